"""A run as bytes for the page: the numbers to draw, and the words to show."""
