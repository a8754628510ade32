"""What a network's inputs look like, when they are the pixels of a square grey picture."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

MAX_SIDE = 32

_Fraction = Annotated[float, Field(ge=0.01, le=1.1)]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class PenStyle(_Frozen):
    """How to lay out a drawing so that it looks like the pictures that a network knows.

    The sizes are fractions of the picture's side.
    """

    width: _Fraction
    height: _Fraction
    thickness: _Fraction
    is_upright: bool = False
    """The pictures have no slant, so a drawing's is taken out."""


class PictureFormat(_Frozen):
    """An input of 0 is the background's grey or, in photos, a middling one."""

    side: Annotated[int, Field(ge=2, le=MAX_SIDE)]
    pen: PenStyle
    black: Annotated[float, Field(ge=-1, le=0)] = 0
    """The input for a black pixel. That for a white one is greater by 1."""
    has_paper: bool = True
    """The pictures have a plain background, unlike most photos."""
    table_side: Annotated[int, Field(ge=0, le=100)] = 0
    """If they came from a table and had to be shrunk, the side that they had there."""

    @property
    def ink(self) -> float:
        return ink_of(self.black)

    def greys(self, inputs: NDArray[Any]) -> NDArray[np.uint8]:
        """From 0 for black to 255 for white."""
        fractions = (np.nan_to_num(inputs) - np.float32(self.black)).clip(0, 1)
        return np.asarray(255 * fractions + 0.5).astype(np.uint8)


def ink_of(black: float) -> float:
    """The input for black or for white, whichever is further from the paper."""
    return black if black < -0.5 else black + 1


def pixel_names(side: int) -> list[str]:
    """By row and then column, from 0 at the top left, as scikit-learn names them."""
    return [f"pixel_{row}_{column}" for row in range(side) for column in range(side)]
