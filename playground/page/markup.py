"""Filling in the page's template."""

from typing import NamedTuple

from playground.assets import icon_url, loading_script, style, templates
from playground.data.builtin.catalogue import DATASETS
from playground.data.tables.choices import SEPARATORS
from playground.experiment.playback import REGIONS, Playback
from playground.experiment.settings import Settings
from playground.formats.exports import EXPORTS
from playground.formats.link import MAX_NOTE, MAX_TITLE
from playground.live.host import NO_ROOMS, NO_TABLES
from playground.live.lessons import LESSONS
from playground.nn.model import MAX_HIDDEN_LAYERS, MAX_UNITS
from playground.page import thumbnails
from playground.page.glossary import GLOSSARY


class Preview(NamedTuple):
    """What a chat app or a search engine says of the page."""

    title: str = "Neural Playground"
    description: str = "Watch a neural network learn, and reshape it while it does."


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
        "datasets": DATASETS,
        "groups": thumbnails.groups(),
        "thumbnail": thumbnails.thumbnail,
        "glossary": GLOSSARY,
        "regions": REGIONS,
        "lessons": LESSONS,
        "no_rooms": NO_ROOMS,
        "no_tables": NO_TABLES,
        "limits": {
            "layers": MAX_HIDDEN_LAYERS,
            "units": MAX_UNITS,
            "title": MAX_TITLE,
            "note": MAX_NOTE,
            "table": table_mb,
        },
    }
    return templates().get_template("index.html").render(values | more)
