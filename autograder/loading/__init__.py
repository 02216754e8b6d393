"""Turn files into a program, and run it from top to bottom as Python or Jupyter would."""
