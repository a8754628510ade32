"""What keeps one page from taking more than its share of a server."""
