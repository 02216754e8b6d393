"""Grade programming assignments by comparing outputs and gradients with a reference."""

__version__ = "0.2.0.dev0"
