"""The Flask app and its socket, which carry sessions, with rooms, stored links and limits."""
