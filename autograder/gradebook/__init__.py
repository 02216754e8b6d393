"""What is kept of a term, and the grades that follow from it."""
