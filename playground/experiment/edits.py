"""The commands that edit the data which people make in the page."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from playground.data.builtin import editable, typed
from playground.data.pictures import drawings
from playground.data.pictures.dataset import Pictures
from playground.data.pictures.drawings import Drawn
from playground.errors import InputError, check_index
from playground.experiment.commands import Command, Effect, Message, Play, set_values
from playground.experiment.run import Run
from playground.experiment.status import EPOCHS_AFTER_CHANGE

MAX_STROKE_POINTS = 1000

_Point = Annotated[
    list[Annotated[float, Field(ge=-1e6, le=1e6)]], Field(min_length=2, max_length=2)
]
_Stroke = Annotated[list[_Point], Field(min_length=1, max_length=MAX_STROKE_POINTS)]


def _check_data(run: Run, needed: str, command: str) -> None:
    if run.settings.data != needed:
        raise InputError(f"Only data={needed} can be changed by {command}.")


class Toggle(Command):
    """Flip a target in one's own truth table or, with no `output`, whether the row is known."""

    type: Literal["toggle"] = "toggle"
    row: int
    output: int | None = None

    def apply(self, run: Run) -> Effect:
        _check_data(run, "table", self.type)
        table = editable.with_target(run.settings.table, self.row, self.output)
        return set_values(run, {"table": table})


class ShapeTable(Command):
    type: Literal["shape-table"] = "shape-table"
    inputs: int
    outputs: int

    def apply(self, run: Run) -> Effect:
        _check_data(run, "table", self.type)
        table = editable.with_shape(run.settings.table, self.inputs, self.outputs)
        return set_values(run, {"table": table})


class TypeRows(Command):
    """As setting `rows`, but a mistake is reported by its row."""

    type: Literal["type-rows"] = "type-rows"
    text: str

    def apply(self, run: Run) -> Effect:
        _check_data(run, "rows", self.type)
        typed.check_commas(self.text)
        return set_values(run, {"rows": typed.tidy_rows(self.text)})


class Draw(Command):
    """Add a point to one's own drawing or, with no `label`, erase those near it."""

    type: Literal["draw"] = "draw"
    x: float
    y: float
    label: int | None = None
    continues: bool = False
    """It is a later point of one stroke."""

    def apply(self, run: Run) -> Effect:
        _check_data(run, "draw", self.type)
        points = editable.with_point(run.settings.points, self.x, self.y, self.label)
        return set_values(run, {"points": points}, "the stroke")._replace(continues=self.continues)


class Strokes(Message):
    """What is on the pad. Each point is across and down, in any units."""

    strokes: Annotated[list[_Stroke], Field(max_length=drawings.MAX_STROKES)]

    @property
    def drawing(self) -> str:
        return drawings.drawing_of(list(map(np.array, self.strokes))) if self.strokes else ""


def pictures_of(run: Run) -> Pictures:
    if not isinstance(run.dataset, Pictures):
        raise InputError("That needs pictures to learn from, such as data=handwriting.")
    return run.dataset


def _drawn(run: Run) -> list[Drawn]:
    if run.settings.data == "doodles":
        return drawings.read_classes(run.settings.doodles)
    return drawings.examples_by_class(run.settings.examples, len(pictures_of(run).classes))


def _set_drawn(run: Run, classes: list[Drawn], label: str) -> Effect:
    name = "doodles" if run.settings.data == "doodles" else "examples"
    return set_values(run, {name: drawings.write_classes(classes)}, label)


class AddExample(Strokes, Command):
    """Add a drawing to the training pictures of a class, counted from 0, and learn it."""

    type: Literal["add-example"] = "add-example"
    label: int

    def apply(self, run: Run) -> Effect:
        classes = _drawn(run)
        if not self.strokes:
            raise InputError("Draw something on the pad first.")
        if run.own_data and not run.own_data.has_rows:
            raise InputError("This network came without its pictures. Open those first.")
        classes = drawings.with_drawing(classes, self.label, self.drawing)
        effect = _set_drawn(run, classes, "the added drawing")
        stop, status = run.settings.stop, run.status
        if isinstance(stop, int) and status.stop_from is not None:  # It may be about to stop.
            least = run.epoch + min(stop, EPOCHS_AFTER_CHANGE)
            run.set_status(status._replace(stop_from=max(status.stop_from, least)))
        Play().apply(run)
        return effect._replace(trains=True)


class RemoveExample(Command):
    type: Literal["remove-example"] = "remove-example"
    label: int
    drawing: str

    def apply(self, run: Run) -> Effect:
        classes = drawings.without_drawing(_drawn(run), self.label, self.drawing)
        return _set_drawn(run, classes, "the removal of a drawing")


class NameClass(Command):
    """Rename a class of doodles, or with no `label` add one, or with no `name` remove it."""

    type: Literal["name-class"] = "name-class"
    label: int | None = None
    name: Annotated[str, Field(max_length=1000)] | None = None

    def apply(self, run: Run) -> Effect:
        _check_data(run, "doodles", self.type)
        classes, at = _drawn(run), self.label
        if at is None:
            taken = {each.name.casefold() for each in classes}
            names = (f"class {len(classes) + more}" for more in range(1, len(classes) + 2))
            name = self.name or next(each for each in names if each not in taken)
            return _set_drawn(run, [*classes, Drawn(name)], "the new class")
        check_index("The class", at, len(classes))
        classes[at : at + 1] = [] if self.name is None else [classes[at]._replace(name=self.name)]
        return _set_drawn(run, classes, "the change to a class")


AnyEdit = Toggle | ShapeTable | TypeRows | Draw | AddExample | RemoveExample | NameClass
