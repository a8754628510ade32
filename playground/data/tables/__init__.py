"""People's own tables: one reader for the page, the command and Python.

Bytes become `records`, then a `grid` of text under a header, then typed `columns`. A `table` gives
each column a role, and `encoder` turns it into rows for a network. Polars loads only with these.
"""
