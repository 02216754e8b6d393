"""From the files that students hand in to programs that can be run. Runs none of them."""
