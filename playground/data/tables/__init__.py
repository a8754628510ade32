"""People's own tables: one reader for the page, the command and Python.

Bytes become `records`, then a `grid` of text under a `header`, then a `table` of typed `columns`.
A `plan` gives each its role, and `prepare` makes the rows for a network. All but `choices` and
`split` load Polars, so other packages import them only when there is a table to read.
"""
