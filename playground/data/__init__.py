"""What networks learn from: built-in sets, pictures, and people's own tables and arrays."""
