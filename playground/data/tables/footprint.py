"""The most memory that reading a table takes, in bytes. `tests/benchmarks/memory.py` checks it.

Guessing the target can take 25 MB more, whatever the table's size.
"""

PER_TEXT_BYTE = 3
PER_SHEET_CELL = 40
"""A workbook's sheet, or a Parquet file, is first laid out whole."""
PER_ENCODED_CELL = 12

_PER_CELL, _PER_WORD, _PER_ROW, _PER_COLUMN = 16, 80, 130, 8000
_PER_CELL_OF_A_BLOCK, _PER_CHARACTER_OF_A_BLOCK = 100, 14


def of_block(rows: int, columns: int, characters: int) -> int:
    """While its texts are being turned into numbers."""
    return _PER_CELL_OF_A_BLOCK * rows * (columns + 3) + _PER_CHARACTER_OF_A_BLOCK * characters


def of_columns(rows: int, columns: int, words: int) -> int:
    """With all that is worked out to choose their roles and split their rows."""
    return _PER_CELL * rows * columns + _PER_WORD * words + _PER_ROW * rows + _PER_COLUMN * columns
