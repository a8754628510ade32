"""What an export is made from."""

from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, Self
from unicodedata import normalize

from playground.data.encoding import Categories, Column, Encoding
from playground.experiment.checkpoints import CheckpointLog
from playground.experiment.playback import Playback
from playground.experiment.run import Run
from playground.formats.link import Caption
from playground.nn.model import Layer


def has_lookalikes(column: Column) -> bool:
    """The table reader decides, but it needs Polars. Labels with different letters spare that."""
    labels = column.values if isinstance(column, Categories) else ()
    letters = {"".join(filter(str.isalnum, normalize("NFKC", it).casefold())) for it in labels}
    if len(letters) == len(labels):
        return False
    from playground.data.tables import encoder

    return encoder.has_lookalikes(column)


@dataclass(frozen=True)
class ExportSource:
    run: Run
    past: CheckpointLog
    with_rows: bool = False
    playback: Playback = field(default_factory=Playback)
    caption: Caption = field(default_factory=Caption)

    @classmethod
    def of(cls, run: Run, past: CheckpointLog, **more: Any) -> Self:
        """It holds copies, so the run itself may go on meanwhile."""
        return cls(Run(run.state.paused()), past.copy(), **more)

    @property
    def name(self) -> str:
        """What its files are called."""
        origin = self.run.dataset.origin
        table = PurePath(origin.name).stem if origin else ""
        stem = table if self.run.own_data else self.run.settings.data
        return f"{stem}-network" if stem else "network"

    @property
    def encoding(self) -> Encoding:
        """Of the raw values that go in, before any input features."""
        return self.run.dataset.raw_encoding

    @property
    def layers(self) -> list[Layer]:
        """A unit that is switched off has no weights going out."""
        model = self.run.model
        switches = [1, *(each[:, None] for each in model.switches)]
        return [(w * on, b.copy()) for (w, b), on in zip(model.layers, switches, strict=False)]
