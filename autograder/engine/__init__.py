"""Grade one submission. `grader.Grader` is the way in."""
