"""File formats shared by the runtime and the gate. Imports nothing else of the product."""
