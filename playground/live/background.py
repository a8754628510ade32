"""Work that is too long for one turn of a session, such as reading a table."""

import logging
from collections.abc import Callable

from playground.data.tables.choices import Progress
from playground.errors import InputError
from playground.live.host import FullError, Host


class BackgroundTask[Result]:
    def __init__(self, work: Callable[[Progress], Result], host: Host) -> None:
        self.fraction_done = 0.0
        self._work: Callable[[Progress], Result] | None = work
        self._outcome: tuple[Result] | InputError | FullError | None = None
        self._wait = host.submit(self._run)

    @property
    def is_done(self) -> bool:
        return self._outcome is not None

    def cancel(self) -> None:
        """It lets go of what it holds. If it has begun, it ends when it next reports progress."""
        self._work = None

    def result(self) -> Result:
        """Waits for the work to end, if need be."""
        self._wait()
        if isinstance(self._outcome, tuple):
            return self._outcome[0]
        raise self._outcome or InputError("Cancelled.")

    def _run(self) -> None:
        try:
            self._outcome = (self._wanted()(self._note),)
        except (InputError, FullError) as error:
            self._outcome = error.with_traceback(None)  # Its frames hold all that was made.
        except Exception:
            logging.getLogger("playground").exception("A background task failed.")
            self._outcome = InputError(
                "That failed. The server's log or the browser's console says why."
            )

        self._work = None  # It may hold a whole file.

    def _wanted(self) -> Callable[[Progress], Result]:
        if not (work := self._work):
            raise InputError("Cancelled.")
        return work

    def _note(self, fraction: float) -> None:
        self._wanted()
        self.fraction_done = fraction
