"""`serve --demo`: made-up results, sent through the same services as real ones."""

from parity.demo.loading import load_demo

__all__ = ["load_demo"]
