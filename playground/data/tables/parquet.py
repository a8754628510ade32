"""A Parquet file, as records."""

from collections.abc import Iterator

from playground.data.tables import footprint
from playground.data.tables.checked_polars import pl
from playground.data.tables.choices import Choices, TableLimits, past_limit
from playground.data.tables.parquet_footer import unpacked_size
from playground.data.tables.records import GAP, Kind, Record, Records
from playground.errors import InputError

_BLOCK_CELLS = 250_000


def _read(data: bytes, limits: TableLimits) -> pl.DataFrame:
    """Its size is checked first, since a small file can hold a huge table."""
    frame = pl.scan_parquet(data)
    schema, rows = frame.collect_schema(), frame.select(pl.len()).collect().item()
    limits.check_shape(rows, len(schema))
    # Lists, records and pictures cannot be inputs, so they stay unread, as empty columns.
    unread = [name for name, kind in schema.items() if kind.is_nested() or kind == pl.Binary]
    size = unpacked_size(data, unread)
    limits.reserve("sheet", footprint.PER_SHEET_CELL * rows * len(schema) + 3 * size)
    frame = frame.with_columns(pl.lit(None, pl.String).alias(name) for name in unread)
    return frame.with_columns(pl.selectors.duration().dt.total_seconds(fractional=True)).collect()


def parquet_records(data: bytes, choices: Choices, limits: TableLimits) -> Records:
    try:
        frame, line = _read(data, limits), 0
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"The Parquet file is damaged: {str(error).splitlines()[0]}.") from None

    def records() -> Iterator[Record]:
        nonlocal line
        characters, cells = 0, pl.all().cast(pl.String).fill_null("")
        for block in frame.iter_slices(1 + _BLOCK_CELLS // max(1, frame.width)):
            block = block.select(cells)
            characters += sum(block.select(pl.all().str.len_bytes().cast(pl.Int64).sum()).row(0))
            if characters > limits.unpacked_bytes:
                raise past_limit("characters", limits.unpacked_bytes)
            plain = pl.all().str.replace_all(GAP, " ", literal=True)
            rows = block.select(pl.concat_str(plain, separator=GAP)).to_series()
            yield from enumerate(rows.to_list(), line + 1)
            line += len(block)

    declared: dict[str, Kind] = {
        name: "booleans" if kind == pl.Boolean else "unknown" for name, kind in frame.schema.items()
    }
    return Records(records(), lambda: line / (frame.height + 1), choices, declared=declared)
