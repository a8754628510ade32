"""What a column is good for, by its name and its cells: numbers, categories, or nothing."""

import re

import numpy as np

from playground.data.encoding import LONGEST_TEXT
from playground.data.tables.choices import Role
from playground.data.tables.columns import FEW_VALUES, Cells
from playground.data.tables.matching import MADE_UP_NAME

EMPTY, CONSTANT, IDENTIFIER = "empty", "constant", "an identifier"
ROW_COUNT, FEW_REPEATS = "a count of the rows", "too varied for its few rows"

_MOST_CATEGORIES = 100
_FEWEST_ROWS_EACH = 5

# These match a column's name as lower-case words.
_PERSON = (
    "(patient|customer|client|user|student|pupil|employee|person|participant|respondent|member|"
    "passenger|player|applicant|owner|author|driver|doctor|teacher|account|"
    "sales ?(person|man|woman|rep)|seller|agent|manager|nurse|operator|staff|who)"
)
_KEY = "(id|no|nr|num|number|key|code|ref)"
_ROW_NAME = (
    r"(.* )?(id|uuid|guid)|id .*|unnamed.*|(row ?)?(index|idx)( level 0)?|(s|sl|sr|serial) ?no|"
    rf"(row|rownames?|serial|record|case|sample|obs|observation|entry|order|invoice)( ?{_KEY})?|"
    r"no|nr|#"
)
_PRIVATE_NAME = (
    rf"((first|last|full|given|family|middle|nick|sur|fore|{_PERSON})s? ?)?name|"
    r"(.* )?(e ?mail|(tele)?phone|mobile|ssn|passport|iban|mrn|nhs|address)( (address|no|number))?|"
    r"(vor|nach)name|nom|nombre|nome|naam|prénom|initials"
)
_PERSON_NAME = rf"{_PERSON}( ?{_KEY})?|subject ?{_KEY}|id"
_PRIVATE_CELL = (
    r"^\S+@\S+\.\S+$|^https?://|^[[:xdigit:]]{8}-[[:xdigit:]-]{27}$|^\d{1,3}(\.\d{1,3}){3}$|"
    r"^\+?[\d()]+([ -][\d()]{2,}){2,}$"
)
_NUMBERED_CELL, _FULL_NAME = r"^\pL+[ _#-]?\d+$", r"^\p{Lu}[\pL.'-]+,?( \p{Lu}[\pL.'-]*){1,3}$"
_THING_NAME = (
    r"(.* )?(role|job|title|occupation|type|category|city|town|state|country|region|location|"
    r"product|model|brand|team|department|line|level|method|status|class|species)s?( .*)?"
)
_MEASURE_NAME = (
    r"(.* )?(year|month|week|day|hour|time|age|temperature|dose|height|weight|length|distance|"
    r"size|speed)s?( .*)?|x"
)


def words_of(name: str) -> str:
    """`CustomerID` and `customer_id` are both `customer id`."""
    return " ".join(re.findall(r"[^\W_]+|^#$", re.sub(r"([a-z])([A-Z])", r"\1 \2", name).lower()))


def is_named(cells: Cells, pattern: str) -> bool:
    return re.fullmatch(pattern, words_of(cells.name)) is not None


def _mostly(cells: Cells, pattern: str) -> bool:
    sample = cells.words.gather_every(1 + len(cells.words) // 1000)
    return bool(2 * sample.str.contains(pattern).sum() > len(sample))


def _counts_rows(cells: Cells) -> bool:
    """Whether it holds a run of whole numbers once each, in any order, with some left out."""
    count = len(cells.numbers)
    steps = np.diff(cells.numbers)
    is_thinned = (steps > 0).all() and (steps == 1).any() and is_named(cells, MADE_UP_NAME)
    widest = 5 if is_thinned else 1.25
    is_dense = count > FEW_VALUES and count - 1 <= np.ptp(cells.numbers) < widest * count
    return bool(is_dense and cells.is_whole and cells.distinct == count)


def _role_of_numbers(cells: Cells) -> tuple[Role, str]:
    if np.nanmin(cells.numbers) == np.nanmax(cells.numbers):
        return "ignored", CONSTANT
    if cells.date_forms:
        return "numbers", ""
    if is_named(cells, f"{_ROW_NAME}|{_PERSON_NAME}|{_PRIVATE_NAME}") and cells.is_whole:
        is_person = is_named(cells, f"{_PERSON_NAME}|{_PRIVATE_NAME}")
        if 2 * cells.distinct > cells.filled or (is_person and cells.distinct > FEW_VALUES):
            return "ignored", IDENTIFIER
        is_repeated = cells.distinct <= min(_MOST_CATEGORIES, cells.filled // _FEWEST_ROWS_EACH)
        if is_repeated and is_named(cells, ".* id"):  # Store 8 is not twice store 4.
            return "categories", ""
    if _counts_rows(cells) and not is_named(cells, _MEASURE_NAME):
        return "ignored", ROW_COUNT
    return "categories" if cells.is_declared_categorical else "numbers", ""


def _names_people(cells: Cells) -> bool:
    """People may have many rows each, so repeats do not make such a column safe."""
    if _mostly(cells, _PRIVATE_CELL):
        return True
    is_coded, is_full_name = _mostly(cells, _NUMBERED_CELL), _mostly(cells, _FULL_NAME)
    if is_named(cells, _PRIVATE_NAME):  # But "phone: yes or no" is an ordinary question.
        return cells.distinct > 2 or is_coded or is_full_name or cells.filled < 4
    if is_named(cells, _PERSON_NAME):
        return cells.distinct > 5 or is_coded or is_full_name
    if is_full_name and cells.distinct >= 5 and not is_named(cells, _THING_NAME):
        spellings = cells.words.unique()  # Among places and things, some have only one word.
        if spellings.str.contains(_FULL_NAME).sum() >= 0.95 * len(spellings):
            return True
    is_many = (
        not cells.present and cells.distinct > FEW_VALUES and cells.filled < 20 * cells.distinct
    )
    return is_many and (is_coded or is_full_name)


def proposed_role(cells: Cells) -> tuple[Role, str]:
    """Its role and, if it is to be left out, why. Dates and amounts with a unit are numbers."""
    filled = cells.filled
    if filled == 0:
        return "ignored", EMPTY
    if cells.is_numeric:
        return _role_of_numbers(cells)
    if cells.distinct == 1 and filled == len(cells.numbers):
        return "ignored", CONSTANT + " but for its spelling" * (cells.words.n_unique() > 1)
    if cells.date_forms:
        return "numbers", ""
    is_varied = cells.distinct > min(_MOST_CATEGORIES, max(filled // 2, 2))
    if _names_people(cells) or (is_varied and is_named(cells, _ROW_NAME)):
        return "ignored", IDENTIFIER
    if len(cells.units) == 1:
        return "numbers", ""
    if cells.units and cells.distinct > FEW_VALUES:
        return "ignored", f"numbers in different units ({', '.join(cells.units)})"
    if is_varied or (cells.words.str.len_chars() > LONGEST_TEXT).any():
        return "ignored", "a mix of numbers and text" if 2 * cells.present > filled else "free text"
    is_thin = cells.distinct > FEW_VALUES and filled < _FEWEST_ROWS_EACH * cells.distinct
    return ("ignored", FEW_REPEATS) if is_thin or cells.distinct == filled else ("categories", "")


def is_bare_identifier(first: Cells, width: int) -> bool:
    """Whether the first column of a wide table with no header holds long, unrepeated numbers."""
    is_unrepeated = first.is_numeric and first.is_whole and first.distinct > 0.85 * first.filled
    return bool(width > 5 and is_unrepeated and np.nanmedian(first.numbers) >= 1e5)


def explains(counter: Cells, target: Cells) -> bool:
    """Whether a column that counts the rows is a real input, as n is for n squared.

    The target must change smoothly along it. A file that is merely sorted by its target rises
    in uneven steps, and its row numbers would give the answer away.
    """
    values = target.numbers[np.argsort(counter.numbers)]
    values = values[~np.isnan(values)]
    steps = np.diff(values)
    if len(steps) < FEW_VALUES or np.square(steps).mean() > values.var():
        return False
    is_sorted = (steps >= 0).all() or (steps <= 0).all()
    return not is_sorted or bool(np.median(np.abs(np.diff(steps))) < np.median(np.abs(steps)) / 2)
