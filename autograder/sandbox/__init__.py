"""Run a program in a process of its own, and talk to it."""
