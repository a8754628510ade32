"""Links that are too long for an address, and so are stored."""
