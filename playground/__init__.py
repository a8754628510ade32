"""Watch a neural network learn, and reshape it while it does."""

from typing import TYPE_CHECKING, Any

from playground.errors import DivergedError, InputError, LearningWarning

if TYPE_CHECKING:
    from playground.network import Network

__all__ = ["DivergedError", "InputError", "LearningWarning", "Network"]


def __getattr__(name: str) -> Any:
    # Numba takes half a second to load, which `playground --help` should not wait for.
    if name == "Network":
        from playground.network import Network

        return Network
    raise AttributeError(f"module 'playground' has no attribute {name!r}")
