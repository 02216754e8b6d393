"""Show and store results."""
