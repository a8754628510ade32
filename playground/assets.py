"""Where the page's files are, for the server and for recordings."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, select_autoescape

from playground.palette import scales_as_css

_PACKAGE = Path(__file__).parent
# A wheel holds static/ and templates/ inside the package; a checkout, beside it.
ROOT = _PACKAGE if (_PACKAGE / "static").is_dir() else _PACKAGE.parent
STATIC = ROOT / "static"

# plotly.js comes in the plotly wheel, whose Python we have no need to import.
_PLOTLY = distribution("plotly")
PLOTLY_VERSION = _PLOTLY.version
PLOTLY_SCRIPT = Path(str(_PLOTLY.locate_file("plotly/package_data/plotly.min.js")))

_SHEETS = (
    "base",
    "controls",
    "page",
    "figures",
    "results",
    "sharing",
    "studies",
    "tables",
    "upload",
    "recording",
)


@cache
def style() -> str:
    """Pages hold it inline, so that their first paint waits for no request."""
    sheets = [(STATIC / f"css/{name}.css").read_text("utf-8") for name in _SHEETS]
    return "".join(sheets) + scales_as_css(sheets[0])


@cache
def loading_script() -> str:
    return (STATIC / "loading.js").read_text("utf-8")


@cache
def templates() -> Environment:
    """For use without a server."""
    return Environment(
        loader=FileSystemLoader(ROOT / "templates"),
        autoescape=select_autoescape(),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
