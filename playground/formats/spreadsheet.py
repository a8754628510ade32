"""Keeping people's text from being run by a spreadsheet."""

FORMULA = r"^\s*[=+\-@\t\r]"
"""A spreadsheet would run a cell that starts like this, unless a quote comes first."""
