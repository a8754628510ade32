"""One experiment: its settings, state, commands and history. No sockets, threads or clocks."""
