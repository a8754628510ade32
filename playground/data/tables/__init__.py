"""People's own tables: one reader for the page, the command and Python.

`sources` opens bytes as `records`. They become a `grid` of text under a `header`, and then a
`table` of typed `columns`. A `plan` finds the `target` and gives the other columns their `roles`,
and `prepare` makes the rows for a network. All but `choices`, `matching` and `split` load Polars,
so other packages import them only when there is a table to read.
"""
