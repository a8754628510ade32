"""Filling in the page's template."""

from typing import NamedTuple

from playground.assets import icon_url, loading_script, style, templates
from playground.data.builtin.catalogue import DATA_CHOICES
from playground.data.samples import SAMPLES
from playground.data.tables.choices import SEPARATORS
from playground.experiment.comparison import COMPARABLE, MOST_VALUES, spelled
from playground.experiment.playback import REGIONS, Playback
from playground.experiment.settings import Settings
from playground.formats.exports import EXPORTS
from playground.formats.link import MAX_NOTE, MAX_TITLE
from playground.lessons.catalogue import CHALLENGES, COURSE, title_of
from playground.lessons.checks import MEASURES
from playground.lessons.collecting import MAX_FILE_BYTES
from playground.lessons.parsing import POINTABLE
from playground.live.host import NO_ROOMS, NO_TABLES
from playground.nn.model import MAX_HIDDEN_LAYERS
from playground.page import thumbnails
from playground.page.glossary import GLOSSARY


class Preview(NamedTuple):
    """What a chat app or a search engine says of the page."""

    title: str = "Neural Playground"
    description: str = "Watch a neural network learn, and reshape it while it does."


_TO_COMPARE: dict[str, list[object]] = {
    "hidden": [(1,), (2,), (4,), (8,), (4, 4), (8, 8), (32, 32), ()],
    "features": [("x", "y"), ("x", "y", "xx", "yy"), ("x", "y", "xy"), ("x", "y", "sinx", "siny")],
    "seed": [0, 1, 2, 3, 4, 5],
    "data_seed": [0, 1, 2, 3, 4, 5],
}
"""These settings have no menu whose values could be offered."""


def _comparable(name: str) -> dict[str, object]:
    setting = Settings.declared()[name]
    offers = (
        {it: spelled(it) for it in _TO_COMPARE[name]} if name in _TO_COMPARE else setting.offers
    )
    return {
        "name": name,
        "label": {"start_bias": "Starting biases", "init": "Starting weights"}.get(
            name, setting.label
        ),
        "offers": [(spelled(value), label) for value, label in offers.items()],
        "isTyped": setting.limits is not None,
    }


def render_page(preview: Preview, table_mb: float, **more: object) -> str:
    """`more` has what depends on the host. The top of `templates/index.html` lists it."""
    values = {
        "preview": preview,
        "style": style(),
        "icon_url": icon_url(),
        "loading": loading_script(),
        "exports": EXPORTS,
        "separators": SEPARATORS,
        "settings": Settings.declared() | Playback.declared(),
        "datasets": DATA_CHOICES,
        "samples": SAMPLES,
        "groups": thumbnails.groups(with_downloads="site" not in more),
        "thumbnail": thumbnails.thumbnail,
        "glossary": GLOSSARY,
        "regions": REGIONS,
        "course": {name: title_of(name) for name in COURSE},
        "challenges": {name: title_of(name) for name in CHALLENGES},
        "pointable": POINTABLE,
        "measures": list(MEASURES),
        "comparable": {key: _comparable(name) for key, name in COMPARABLE.items()},
        "no_rooms": NO_ROOMS,
        "no_tables": NO_TABLES,
        "limits": {
            "layers": MAX_HIDDEN_LAYERS,
            "title": MAX_TITLE,
            "note": MAX_NOTE,
            "table": table_mb,
            "hand_in": MAX_FILE_BYTES,
            "compared": MOST_VALUES,
        },
    }
    return templates().get_template("index.html").render(values | more)
