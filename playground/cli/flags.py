"""The flags of the subcommands. Nothing heavy is imported, so `--help` is quick."""

import argparse
from collections.abc import Callable
from typing import NoReturn

LEARNING = (
    "activation",
    "rate",
    "batch",
    "optimizer",
    "l1",
    "l2",
    "dropout",
    "balance",
    "variation",
)
"""The settings that have flags, by their keys in an address."""
READING = ("sheet", "encoding", "separator", "decimal", "dates", "header")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")


def whole(what: str, least: int, most: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"{text!r} is not a {what} from {least} to {most}")
        return int(text)

    return read


def _add_force(parser: Parser) -> None:
    text = "let --out replace a file that is not the playground's own earlier output"
    parser.add_argument("--force", action="store_true", help=text)


def _add_reading(parser: Parser) -> None:
    group = parser.add_argument_group("reading (each is worked out from the file if left out)")
    group.add_argument("--sheet", help="a workbook's sheet, by name or by number from 1")
    group.add_argument("--encoding", help="such as cp1250")
    group.add_argument("--separator", help="comma, semicolon, tab, bar or spaces")
    group.add_argument("--decimal", metavar="MARK", help=". or ,")
    group.add_argument("--dates", metavar="ORDER", help="day-first or month-first")
    group.add_argument(
        "--header", action=argparse.BooleanOptionalAction, help="whether the first row has names"
    )


def train_parser() -> Parser:
    parser = Parser(
        prog="playground train",
        description="Train on a table or on pictures, and report the result.",
    )
    add = parser.add_argument
    add(
        "file",
        metavar="FILE",
        help="a table, such as a CSV file; a folder or zip file of images, with a folder for each "
        "class; or a saved network to go on with",
    )
    add(
        "--target",
        metavar="NAME_OR_NUMBER",
        action="append",
        help="the column to learn, counting from 1; may be repeated",
    )
    add("--task", help="classification or regression")
    add("--layers", metavar="16,8", help="the hidden layers' sizes (default: chosen from the data)")
    add(
        "--epochs",
        metavar="N",
        type=whole("number", 0, 10**9),
        help="(default: chosen from the data)",
    )
    add("--seed", metavar="N", type=whole("number", 0, 2**32 - 1), help="picks split and weights")
    add(
        "--out",
        metavar="FILE",
        action="append",
        default=[],
        help="write .onnx, .py, .svg, .png, .csv (losses) or .html (a recording), or the saved "
        "network, as in net.nnp; may be repeated",
    )
    add("--with-rows", action="store_true", help="put the rows in a saved network or a recording")
    _add_force(parser)
    add("--table", metavar="FILE", help="the table on which a saved network goes on")
    add("--json", action="store_true", help="print the report as JSON")
    columns = parser.add_argument_group("columns (the first three may be repeated)")
    for flag, text in (
        ("ignore", "leave a column out"),
        ("numbers", "use a column as numbers"),
        ("categories", "use a column as categories"),
    ):
        columns.add_argument(f"--{flag}", metavar="COLUMN", action="append", help=text)
    columns.add_argument(
        "--missing", metavar="N", nargs="*", help="numbers that mark a gap, or none"
    )
    columns.add_argument(
        "--pictures",
        action=argparse.BooleanOptionalAction,
        help="whether the columns are the pixels of a square picture (default: by their looks)",
    )
    columns.add_argument("--split", metavar="PERCENT", help="the rows for training (default: 75)")
    _add_reading(parser)
    learning = parser.add_argument_group("learning (as in the page's address)")
    for flag in LEARNING:
        learning.add_argument(f"--{flag}")
    return parser


def predict_parser() -> Parser:
    parser = Parser(prog="playground predict", description="Add a network's answers to a table.")
    parser.add_argument(
        "network", metavar="NETWORK", help="a saved network, a link to one, or an ONNX file"
    )
    parser.add_argument(
        "file",
        metavar="FILE",
        help="a table with the network's input columns; or an image, or a folder or zip of them",
    )
    parser.add_argument("more", nargs="*", metavar="IMAGE", help="more images")
    parser.add_argument("--out", metavar="FILE", help="where to write the CSV (default: print it)")
    _add_force(parser)
    _add_reading(parser)
    return parser


def fetch_parser() -> Parser:
    parser = Parser(
        prog="playground fetch",
        description="Download a set of pictures, once. It then appears under More data.",
    )
    parser.add_argument("name", choices=("mnist", "fashion"), help="digits, or clothes")
    text = "another address that has the same four files"
    parser.add_argument("--mirror", metavar="URL", help=text)
    return parser


def site_parser() -> Parser:
    parser = Parser(
        prog="playground site",
        description="Write the playground as static files. It then runs in each visitor's browser.",
    )
    parser.add_argument("folder", metavar="FOLDER", help="where to write the files")
    parser.add_argument(
        "--open",
        metavar="FILE_OR_LINK",
        help="a saved network, a lesson or a link for visitors to see first",
    )
    text = "a lesson of your own to list under Lessons; may be repeated"
    parser.add_argument("--lesson", metavar="FILE", action="append", default=[], help=text)
    text = "replace an index.html that is not the playground's own earlier output"
    parser.add_argument("--force", action="store_true", help=text)
    return parser


def mark_parser() -> Parser:
    parser = Parser(
        prog="playground mark",
        description="Score students' networks on fresh points, by a challenge's rules.",
    )
    add = parser.add_argument
    add(
        "lesson",
        metavar="LESSON",
        help="a lesson's file or link, or a name such as smallest-spiral",
    )
    add(
        "files",
        metavar="FILES",
        nargs="+",
        help="saved networks, texts or spreadsheets that hold links, or folders or zips of those",
    )
    add("--out", metavar="FILE", help="write the table as CSV too")
    add("--json", action="store_true", help="print the table as JSON")
    _add_force(parser)
    return parser
