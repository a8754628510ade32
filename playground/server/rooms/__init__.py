"""Rooms, in which one page presents and any number watch."""
