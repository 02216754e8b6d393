"""Grades in the forms that spreadsheets and learning platforms take."""
