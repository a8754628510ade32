"""Work that is too long for a page's turn, such as reading a table: it goes on a thread."""

import logging
from collections.abc import Callable
from threading import Thread
from typing import Generic, TypeVar

from playground.data.tables.choices import Progress
from playground.errors import InputError
from playground.web.fairness import Processor

Result = TypeVar("Result")


class Errand(Generic[Result]):
    def __init__(
        self, work: Callable[[Progress], Result], processor: Processor, wake: Callable[[], None]
    ) -> None:
        self.share, self.is_done, self._is_cancelled = 0.0, False, False
        self._outcome: Result | InputError

        def begin() -> Result:
            self._note(0)  # It may have been cancelled while it waited for its turn.
            return work(self._note)

        def run() -> None:
            try:
                self._outcome = processor.in_turn(begin)
            except InputError as error:
                self._outcome = error
            except Exception:
                logging.getLogger("playground").exception("An errand failed.")
                self._outcome = InputError("That failed on the server. Its log says why.")
            self.is_done = True
            wake()

        Thread(target=run, daemon=True).start()

    def cancel(self) -> None:
        """It ends when it next reports its progress."""
        self._is_cancelled = True

    def result(self) -> Result:
        if isinstance(self._outcome, InputError):
            raise self._outcome
        return self._outcome

    def _note(self, share: float) -> None:
        if self._is_cancelled:
            raise InputError("Cancelled.")
        self.share = share
