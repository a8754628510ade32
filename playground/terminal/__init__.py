"""The commands that need no page: `playground train` and `playground predict`."""
