"""A course on disk: its manifests, and the source text made from its reference."""
