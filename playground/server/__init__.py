"""The Flask app, its socket, and the drivers that pace runs."""
