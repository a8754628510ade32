"""What it takes to declare a setting, and the checks and messages that follow from that."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from playground.errors import InputError, either, first_problem, refusal


@lru_cache(maxsize=1024, typed=True)
def as_text(value: Any) -> str:
    """A setting's value as an address and a control spell it."""
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    if isinstance(value, bool):
        return str(int(value))
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def number_menu(*values: float, template: str = "{:,}") -> dict[Any, str]:
    return {value: template.format(value) for value in values}


def _split(value: Any) -> Any:
    if isinstance(value, str):
        return value.split(",") if value else ()
    return value


def _as_typed(value: Any) -> Any:
    """Allow `1,000` and `0,1`. Some phones have no other decimal mark."""
    if isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", value):
        return value.replace(",", "")
    return value.replace(",", ".") if isinstance(value, str) else value


SPLIT, AS_TYPED = BeforeValidator(_split), BeforeValidator(_as_typed)


def some_of(names: Collection[str]) -> AfterValidator:
    """Allows only these names, and puts them in this order."""

    def in_order(given: tuple[str, ...]) -> tuple[str, ...]:
        if not set(given) <= set(names):
            raise ValueError
        return tuple(name for name in names if name in given)

    return AfterValidator(in_order)


@dataclass(frozen=True)
class Setting:
    """Goes in a field's annotation, beside its type and limits."""

    key: str
    """Its name in an address."""
    label: str
    help: str
    on_change: Literal["live", "rows", "restart"] = "live"
    """Whether a change keeps the weights, keeps them but changes the rows, or starts again."""
    offers: Mapping[Any, str] = field(default_factory=dict)
    """The values that its control lists, with their labels."""
    limits: str | None = None
    """What else is allowed, in words. Without this, only the offers are."""
    place: (
        Literal[
            "data", "pictures", "learning", "updates", "model", "regularization", "start", "help"
        ]
        | None
    ) = None
    """The part of the page that gets a standard control for it."""
    typed: bool = True
    """Whether its control lets people type what `limits` allows."""
    explains: bool = False
    """Its own check says what is wrong, better than `limits` can."""

    @property
    def options(self) -> list[tuple[str, str]]:
        """The offers, as a control spells them."""
        return [(as_text(value), label) for value, label in self.offers.items()]

    @property
    def allowed(self) -> str:
        return self.limits or either(*map(as_text, self.offers))


class Declared(BaseModel):
    """An unchanging group of settings."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    @cache
    def declared(cls) -> dict[str, Setting]:
        return {
            name: next(item for item in info.metadata if isinstance(item, Setting))
            for name, info in cls.model_fields.items()
        }

    @classmethod
    def checked(cls, values: Mapping[str, Any], *, by_key: bool = False) -> Self:
        """A bad value raises an InputError, under its Python name or (`by_key`) its address key."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            name, cause = first_problem(error).field, error.errors()[0].get("ctx", {}).get("error")
        if name not in cls.declared():
            raise refusal("A setting's name", name, either(*cls.declared()))
        setting = cls.declared()[name]
        if setting.explains and isinstance(cause, InputError):
            raise cause
        raise refusal(setting.key if by_key else name, values[name], setting.allowed)

    def changed(self, changes: Mapping[str, Any], *, by_key: bool = False) -> Self:
        good = self.checked(changes, by_key=by_key)
        return self.model_copy(update={name: getattr(good, name) for name in changes})

    @field_validator("*")
    @classmethod
    def _is_offered(cls, value: Any, info: ValidationInfo) -> Any:
        setting = cls.declared()[str(info.field_name)]
        if not (setting.limits or value is None or value in setting.offers):
            raise InputError(setting.allowed)
        return value
