"""Pictures as a data set. Every pixel is an input, and the network is the same as for any other."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self, cast
from weakref import WeakValueDictionary

import numpy as np

from playground.data.dataset import Dataset, Plot
from playground.data.encoding import Encoding
from playground.data.pictures.drawings import Drawn, examples_by_class
from playground.data.pictures.format import PictureFormat
from playground.data.pictures.pen import picture_of
from playground.data.tasks import BINARY, REGRESSION, Labels, Task
from playground.nn.compiled.kernels import Rows


def drawn_rows(classes: Sequence[Drawn], format_: PictureFormat, task: Task) -> Rows:
    pictures = [picture_of(drawing, format_) for each in classes for drawing in each.drawings]
    targets = np.eye(len(classes), dtype=np.float32)[:, 1 if task is BINARY else 0 :]
    return Rows(
        np.array(pictures, np.float32).reshape(-1, format_.side**2),
        targets.repeat([len(each.drawings) for each in classes], axis=0),
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class Pictures(Dataset):
    known_encoding: Encoding | None = None
    credit: str = ""
    drawn: tuple[Drawn, ...] = ()
    """For each class, the drawings that are among its training pictures. Those come first."""
    copies: int = 0
    """The last this many training pictures are copies of the drawings."""
    labelled: Pictures | None = None
    """If the task is to redraw them: the same pictures, with their classes."""

    most_scored = 2000
    row_noun = "pictures"
    is_real = True

    @cached_property
    def encoding(self) -> Encoding:
        return cast(Encoding, self.known_encoding)

    @property
    def format(self) -> PictureFormat:
        return cast(PictureFormat, self.encoding.picture)

    @property
    def picture_side(self) -> int:
        return self.format.side

    @property
    def classes(self) -> tuple[str, ...]:
        return (self.labelled or self).encoding.classes

    @property
    def labels(self) -> Labels:
        """The class of each training picture that is scored."""
        labelled = self.labelled or self
        return labelled.task.decide(labelled.scored[0].targets)

    @cached_property
    def plot(self) -> Plot:
        """They lie on no map, so it has only the outputs' names."""
        nothing, names = np.empty((0, 2), np.float32), tuple(self.encoding.output_names)
        targets, roles = self.train.targets[:0], np.empty(0, np.uint8)
        return Plot(nothing, targets, roles, ("across", "up"), names, view=(-1, 1), ticks=(0,))

    @property
    def has_surface(self) -> bool:
        return False

    @property
    def can_validate(self) -> bool:
        return super().can_validate and not self.drawn  # A few doodles have none to spare.

    @property
    def copied_bytes(self) -> int:
        return sum(each.nbytes for each in self.train) if self.drawn else 0

    def holds_out_rows_of(self, earlier: Dataset) -> bool:
        return bool(self.validation and not earlier.validation)  # No setting moves a test picture.

    @cached_property
    def redrawn(self) -> Self:
        """The same pictures, each as its own target."""
        train, test, validation = (
            rows and Rows(rows.inputs, rows.inputs)
            for rows in (self.train, self.test, self.validation)
        )
        return replace(
            self,
            train=cast(Rows, train),
            test=test,
            validation=validation,
            task=REGRESSION,
            known_encoding=self.encoding.changed(targets=self.encoding.inputs, task=REGRESSION),
            labelled=self,
        )

    def with_examples(self, text: str) -> Self:
        """With these drawings added. One would be lost among so many, so each comes many times."""
        classes = examples_by_class(text, len(self.classes))
        count, rows = sum(len(each.drawings) for each in classes), len(self.train.inputs)
        if not (count and rows):
            return self
        if not (found := self._with_examples.get(text)):
            added = drawn_rows(classes, self.format, self.task)
            times = rows // max(100, 4 * count)
            pairs = zip(added, self.train, strict=True)
            train = Rows(*(np.vstack([new, old, *[new] * times]) for new, old in pairs))
            found = replace(self, train=train, drawn=tuple(classes), copies=count * times)
            self._with_examples[text] = found
        return found

    @cached_property
    def _with_examples(self) -> WeakValueDictionary[str, Self]:
        """Each has a copy of all the rows, so it lasts only while a run uses it."""
        return WeakValueDictionary()

    def __getstate__(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in (each.name for each in fields(self))}
