"""The plan for a table: which columns are targets, and what is done with each of the others."""

from dataclasses import dataclass

from playground.data.tables.choices import Choices, Role
from playground.data.tables.columns import FEW_VALUES, Cells
from playground.data.tables.leaks import leaks
from playground.data.tables.matching import MADE_UP_NAME
from playground.data.tables.one_hot import OneHot, joined, one_hot_groups
from playground.data.tables.pixels import is_square, look_like_pixels
from playground.data.tables.roles import (
    CONSTANT,
    FEW_REPEATS,
    IDENTIFIER,
    ROW_COUNT,
    explains,
    is_bare_identifier,
    is_named,
    proposed_role,
)
from playground.data.tables.split import FEWEST_TO_HOLD_BACK
from playground.data.tables.table import Table, is_padding
from playground.data.tables.target import IN_FRONT, Guess, guess_target, has_classes
from playground.errors import InputError, either

Roles = dict[Cells, tuple[Role, str]]


@dataclass(frozen=True)
class Plan:
    targets: list[Cells]
    is_classification: bool
    roles: Roles
    """For every other column, with the reason for any that is ignored."""
    chosen: set[Cells]
    """The columns whose roles the person gave."""
    markers: tuple[float, ...]
    are_markers_chosen: bool
    guess: Guess | None
    """How the target was found, if the person named none."""
    has_pictures: bool = False
    """Its inputs are the pixels of a square picture, row by row."""

    def markers_of(self, cells: Cells) -> tuple[float, ...]:
        """One that was found elsewhere counts only where it stands far below the rest too."""
        if self.are_markers_chosen:
            return self.markers
        return tuple(each for each in self.markers if cells.is_far_above(each))

    def is_numeric(self, cells: Cells) -> bool:
        if cells not in self.roles:
            return not self.is_classification
        return self.roles[cells][0] == "numbers"

    @property
    def inputs(self) -> list[Cells]:
        return [cells for cells, (role, _) in self.roles.items() if role != "ignored"]

    @property
    def ignored(self) -> dict[str, str]:
        return {
            cells.name: why
            for cells, (role, why) in self.roles.items()
            if role == "ignored" and not is_padding(cells)
        }

    @property
    def people(self) -> Cells | None:
        """A column of identifiers with several rows each, which are better not split apart."""
        repeated = (
            cells
            for cells, (_, why) in self.roles.items()
            if why == IDENTIFIER and FEWEST_TO_HOLD_BACK <= cells.distinct <= cells.filled / 2
        )
        return next(repeated, None)

    @property
    def question(self) -> str:
        """What the person has to settle, if several columns could be the target."""
        if not (self.guess and self.guess.rivals):
            return ""
        names = either(*map(described, (self.guess.target, *self.guess.rivals)))
        return f"The column to predict could be {names}."


def members_of(target: Cells) -> list[Cells]:
    """The table's own columns that make it up."""
    return target.members if isinstance(target, OneHot) else [target]


def described(target: Cells) -> str:
    first, *others = (repr(each.name) for each in members_of(target))
    return f"the group from {first} to {others[-1]}" if others else first


def _could_be_target(cells: Cells, why: str, last: Cells) -> bool:
    """A last column of a few names, each on many rows, names kinds and not people."""
    is_few = cells is last and not cells.is_numeric and is_named(cells, "name")
    is_few = is_few and cells.distinct <= min(FEW_VALUES, cells.filled // 5)
    return not cells.date_forms and (why in ("", FEW_REPEATS) or (why == IDENTIFIER and is_few))


def _guess(table: Table, roles: Roles, groups: list[OneHot]) -> Guess:
    filled = [each for each in table.columns if each.filled]
    free = [each for each in filled if _could_be_target(each, roles[each][1], filled[-1])]
    if len(free) < 2:  # As in a table of n and n squared, or of n and n + 10.
        free = [each for each in filled if each in free or roles[each][1] == ROW_COUNT]
    group_of = {member: group for group in groups for member in group.members}
    columns = list(dict.fromkeys(group_of.get(each, each) for each in free or filled))
    has_header = bool(table.found.header)
    last_two = [each.is_numeric and roles[each][1] == CONSTANT for each in filled[-2:]]
    return guess_target(columns, has_header=has_header, ends_early=all(last_two))


def _chosen_targets(table: Table, choices: Choices) -> list[Cells]:
    targets = list(dict.fromkeys(table.column(each, "The target") for each in choices.targets))
    group = choices.task != "regression" and joined(targets)
    return [group] if group else targets


def _picture_roles(roles: Roles, chosen: Roles, *, is_asked: bool) -> Roles | None:
    """If the columns are pixels, every one is an input, even a corner that never changes."""
    numeric = [each for each in roles if each.is_numeric and each.present and each not in chosen]
    numeric += [each for each, (role, _) in chosen.items() if role == "numbers" and each in roles]
    numeric = [each for each in roles if each in {*numeric}] if chosen else numeric
    unnumbered = [each for each in numeric if roles[each][1] not in (IDENTIFIER, ROW_COUNT)]
    pixels = next((each for each in (numeric, unnumbered) if is_square(len(each))), [])
    others = roles.keys() - set(pixels)
    if is_asked and not pixels:
        raise InputError(
            f"{len(unnumbered):,} columns of numbers do not make a square picture of at least "
            "4 by 4. Leave out any that are no pixels."
        )
    is_all = all(roles[each][0] == "ignored" or each.distinct <= 3 for each in others)
    if not (is_asked or (pixels and is_all and look_like_pixels(pixels))):
        return None
    left_out: Roles = {each: ("ignored", roles[each][1] or "no pixel") for each in others}
    return {each: left_out.get(each, ("numbers", "")) for each in roles}


def plan_for(table: Table, choices: Choices) -> Plan:
    if table.has_images:
        target, *pixels = table.columns
        as_pixels: Roles = dict.fromkeys(pixels, ("numbers", ""))
        return Plan([target], True, as_pixels, set(), (), True, None, has_pictures=True)
    if sum(each.filled > 0 for each in table.columns) < 2:
        raise InputError(
            "The file is not a table: it has only one column, and needs an input and a target."
        )
    chosen: Roles = {
        table.column(name): (role, "as you chose" * (role == "ignored"))
        for name, role in choices.roles.items()
    }
    roles = {cells: proposed_role(cells) for cells in table.columns}
    if not table.found.header and is_bare_identifier(table.columns[0], len(table.columns)):
        roles[table.columns[0]] = "ignored", IDENTIFIER
    roles |= chosen
    groups = one_hot_groups([cells for cells, (role, _) in roles.items() if role != "ignored"])
    guess = None if choices.targets else _guess(table, roles, groups)
    targets = [guess.target] if guess else _chosen_targets(table, choices)
    for target in targets:
        for member in members_of(target):
            del roles[member]
    is_classification = choices.task == "classification"
    if not choices.task:  # Several targets are classes only if each is a yes or a no.
        is_in_front = guess is not None and guess.reason == IN_FRONT
        is_classification = is_in_front or has_classes(targets[0])
        if len(targets) > 1:
            is_classification = all(each.distinct == 2 for each in targets)
    if is_classification and len(targets) == 1 and choices.pictures is not False:
        if found := _picture_roles(roles, chosen, is_asked=bool(choices.pictures)):
            return Plan(targets, True, found, set(chosen), (), True, guess, has_pictures=True)
    elif choices.pictures:
        raise InputError("Pictures need one target, whose values are classes.")

    inputs = [cells for cells, (role, _) in roles.items() if role != "ignored"]
    for cells, why in leaks(targets, inputs, groups).items():
        roles[cells] = chosen.get(cells, ("ignored", why))
    for cells, (_, why) in roles.items():
        if why == ROW_COUNT:
            # pandas and R write row numbers under no name.
            is_nameless = table.found.header and is_named(cells, MADE_UP_NAME)
            helps = not (is_nameless or is_classification) and explains(cells, targets[0])
            roles[cells] = ("numbers", "") if helps or not inputs else ("ignored", IDENTIFIER)
    markers = choices.missing
    if markers is None:
        markers = tuple(sorted({each.marker for each in table.columns if each.marker}))
    is_marked = choices.missing is not None
    return Plan(targets, is_classification, roles, set(chosen), markers, is_marked, guess)


def _check_target(table: Table, plan: Plan, target: Cells) -> None:
    if target.distinct < 2:
        may_have_formulas = target.distinct == 0 and table.sheets
        advice = (
            "If it has formulas, save it from a spreadsheet."
            if may_have_formulas
            else "Choose another."
        )
        why = proposed_role(target)[1] or CONSTANT
        raise InputError(f"The target {target.name!r} is {why}. {advice}")
    is_amount = target.is_numeric or len(target.units) == 1
    if len(plan.targets) > 1 and (target.distinct > 2 if plan.is_classification else not is_amount):
        raise InputError(
            f"Several targets must all be numbers, or all have just two values, but "
            f"{target.name!r} does not fit with the others. Train a network for each."
        )
    if not (plan.is_classification or is_amount):
        raise InputError(
            f"Regression needs numbers, but {target.name!r} holds {target.words[0]!r}."
        )


def check_plan(table: Table, plan: Plan) -> None:
    if not plan.inputs:
        reasons = "; ".join(f"{name!r} is {why}" for name, why in list(plan.ignored.items())[:4])
        because = f": {reasons}" if reasons else ""
        raise InputError(f"No column is left to learn {plan.targets[0].name!r} from{because}.")
    for target in plan.targets:
        _check_target(table, plan, target)
    for cells in plan.inputs:
        is_text = len(cells.words) and not (cells.present or cells.units or cells.date_forms)
        if plan.is_numeric(cells) and is_text:
            raise InputError(
                f"{cells.name!r} has no numbers, only text such as {cells.words[0][:40]!r}."
            )
