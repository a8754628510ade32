"""Rewrite address.md's table from the declared settings: python -m docs.settings_table"""

import re
from pathlib import Path

from playground.experiment.declaration import as_text
from playground.experiment.playback import Playback
from playground.experiment.settings import Settings

PAGE = Path(__file__).with_name("address.md")


def table():
    lines = ["| Key | Meaning | Values | Default |", "| --- | --- | --- | --- |"]
    for group in Settings(), Playback():
        for name, setting in group.declared().items():
            default = getattr(group, name)
            text = "" if default is None else as_text(default)
            values = "see below" if name == "hide" else setting.allowed
            lines.append(
                f"| `{setting.key}` | {setting.help} | {values} | {text and f'`{text}`'} |"
            )
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    text = PAGE.read_text(encoding="utf-8")
    PAGE.write_text(re.sub(r"\| Key .*?\n(?=\n)", table(), text, flags=re.DOTALL), encoding="utf-8")
