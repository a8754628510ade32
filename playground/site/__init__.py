"""The playground as static files: what builds them, and what then runs in the browser."""
