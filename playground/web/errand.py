"""Work that is too long for a page's turn, such as reading a table: it waits for a thread."""

import logging
from collections.abc import Callable
from typing import Generic, TypeVar

from playground.data.tables.choices import Progress
from playground.errors import InputError
from playground.web.fairness import Processor

Result = TypeVar("Result")


class Errand(Generic[Result]):
    def __init__(
        self, work: Callable[[Progress], Result], processor: Processor, wake: Callable[[], None]
    ) -> None:
        self.share = 0.0
        self._work: Callable[[Progress], Result] | None = work
        self._future = processor.later(lambda: self._wanted()(self._note))
        self._future.add_done_callback(lambda _: wake())

    @property
    def is_done(self) -> bool:
        return self._future.done()

    def cancel(self) -> None:
        """It lets go of what it holds. If it has begun, it ends when it next reports progress."""
        self._work = None
        self._future.cancel()

    def result(self) -> Result:
        try:
            return self._future.result()
        except InputError:
            raise
        except Exception:
            logging.getLogger("playground").exception("An errand failed.")
            raise InputError("That failed on the server. Its log says why.") from None

    def _wanted(self) -> Callable[[Progress], Result]:
        if not (work := self._work):
            raise InputError("Cancelled.")
        return work

    def _note(self, share: float) -> None:
        self._wanted()
        self.share = share
