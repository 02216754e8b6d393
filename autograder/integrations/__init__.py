"""Courses that hand out, collect or grade through another tool."""
