"""Grade programming assignments by comparing outputs and gradients with a reference."""
