"""Lessons and challenges: their format, the course, and marking what students hand in."""
