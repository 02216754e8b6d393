"""Grade programming assignments by comparing outputs and gradients with a reference."""

__version__ = "0.1.0.dev0"
