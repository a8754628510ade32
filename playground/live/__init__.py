"""One page's conversation: messages in, frames out.

It has no socket, thread, database or clock of its own. Its `Host` supplies what it needs.
"""
