"""The parts of benchmarks/scale.py that run inside an installation."""
