"""Where the page's files are, for the server, for a static site and for recordings."""

import base64
from functools import cache
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, select_autoescape

from playground.bundle import bundle
from playground.palette import scales_as_css

_PACKAGE = Path(__file__).parent
# A wheel holds static/ and templates/ inside the package; a checkout, beside it.
ROOT = _PACKAGE if (_PACKAGE / "static").is_dir() else _PACKAGE.parent
STATIC = ROOT / "static"

_SHEETS = (
    "base",
    "controls",
    "page",
    "transport",
    "figures",
    "results",
    "sharing",
    "studies",
    "comparison",
    "prose",
    "lessons",
    "teaching",
    "tables",
    "upload",
    "pictures",
    "how",
    "phone",
    "filled",
    "recording",
)


@cache
def style() -> str:
    """Pages hold it inline, so that their first paint waits for no request."""
    sheets = [(STATIC / f"css/{name}.css").read_text("utf-8") for name in _SHEETS]
    return "".join(sheets) + scales_as_css(sheets[0])


@cache
def script(entry: str) -> bytes:
    return bundle(STATIC, entry).encode()


def plotly_script() -> bytes:
    """plotly.js comes in the plotly wheel."""
    return (files("plotly") / "package_data" / "plotly.min.js").read_bytes()


def data_url(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


@cache
def icon_url() -> str:
    return data_url("image/svg+xml", (STATIC / "icon.svg").read_bytes())


@cache
def loading_script() -> str:
    return (STATIC / "loading.js").read_text("utf-8")


@cache
def templates() -> Environment:
    return Environment(
        loader=FileSystemLoader(ROOT / "templates"),
        autoescape=select_autoescape(),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
