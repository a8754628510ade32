"""What an export is made from."""

from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, Self

from playground.data.encoding import Encoding
from playground.data.own_rows import described, raw_encoding
from playground.engine.model import Layer
from playground.formats.link import Caption
from playground.run.checkpoint import Checkpoint
from playground.run.playback import Playback
from playground.run.run import Run


@dataclass(frozen=True)
class Subject:
    run: Run
    past: list[Checkpoint] = field(default_factory=list)
    with_rows: bool = False
    playback: Playback = field(default_factory=Playback)
    caption: Caption = field(default_factory=Caption)

    @classmethod
    def of(cls, run: Run, past: list[Checkpoint], **more: Any) -> Self:
        """Of a copy, so that the run itself may go on meanwhile."""
        dataset = described(run.dataset)
        copy = Checkpoint.of(run).to_run(dataset)
        copy.flow, copy.recalled = run.flow.model_copy(update={"playing": False}), run.recalled
        copy.curve, copy.test_curve = map(deepcopy, run.curves())
        copy.chosen, copy.scales_arrays = set(run.chosen), run.scales_arrays
        return cls(copy, list(past), **more)

    @property
    def name(self) -> str:
        """For its files."""
        encoding = self.run.dataset.encoding
        given = encoding.origin.name if encoding and encoding.origin else ""
        stem = PurePath(given).stem if encoding else self.run.settings.data
        return f"{stem}-network" if stem else "network"

    @property
    def encoding(self) -> Encoding:
        """Of the raw values that go in, before any input features."""
        return raw_encoding(self.run.dataset)

    @property
    def layers(self) -> list[Layer]:
        """A unit that is switched off has no weights going out."""
        model = self.run.model
        switches = [1, *(each[:, None] for each in model.switches)]
        return [(w * on, b.copy()) for (w, b), on in zip(model.layers, switches, strict=False)]
