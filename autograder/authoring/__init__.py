"""Build a course and prove it sound."""
