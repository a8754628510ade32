"""Keeping a page's run the same as a Python program's network, whichever of them changes it."""

from collections.abc import Iterator
from contextlib import contextmanager

from playground.errors import InputError
from playground.experiment.run import Run
from playground.experiment.state import RunState, is_same_problem
from playground.live.host import Host, SharedRun
from playground.live.outbox import Outbox
from playground.live.protocol import Open
from playground.live.tab import Tab

_FROM_PYTHON = "the change from Python"


class Mirror:
    def __init__(self, shared: SharedRun, host: Host, tab: Tab, outbox: Outbox) -> None:
        self._shared, self._host, self._tab, self._outbox = shared, host, tab, outbox
        self._is_current = True
        """A page that could not show the program's network must not put an older one back."""
        self._version: int | None = None
        """That of the shared state which this page last took or gave."""
        self._shown: tuple[Run, int] | None = None
        """The page's run and its revision, at that time."""
        self._is_touched = True

    def open(self, message: Open) -> list[str]:
        """A new page shows the program's network, unless it is going on with other work."""
        self._version, state = self._shared.latest
        if message.snapshot is None:
            self._tab.open_state(state)
            self._note_shown()
            return []
        # Its last epoch is in the shared state, so it need not be trained again.
        problems = self._tab.open(message.model_copy(update={"epoch": 0}))
        player = self._tab.active_player
        if self._is_programs(resumed := player.history.latest.state):
            if state.own_data and state.own_data.has_rows and is_same_problem(resumed, state):
                player.attach(state.own_data)
            if not state.has_weights_of(resumed):
                status = state.status._replace(playing=resumed.status.playing)
                player.show_run(Run(state._replace(status=status), self._host.admit), _FROM_PYTHON)
        self._note_shown()
        return problems

    @contextmanager
    def around(self, *, is_command: bool) -> Iterator[None]:
        """For anything that may change the page's run."""
        self._take()
        try:
            yield
        finally:
            self._give(is_command=is_command)

    def _take(self) -> None:
        """Show what the program has done since. A drag is not interrupted."""
        (version, state), player = self._shared.latest, self._tab.player
        if not player or player.run.drag or self._version in (None, version):
            return
        self._version, self._is_current = version, False
        try:
            run = Run(state, self._host.admit)
        except InputError as error:
            self._outbox.problems.append(f"This page no longer follows Python's network. {error}")
            self._outbox.reply_due = True
            return
        self._is_current = True
        if self._is_touched or player.history.is_rewound:
            player.show_run(run, _FROM_PYTHON)
        else:  # One Undo takes back all the slices of a training.
            player.show_after(lambda: player.history.go_on_with(run))
        self._is_touched = False
        self._note_shown()

    def _give(self, *, is_command: bool) -> None:
        """Hand over what the page has done since. Mere training gives way to the program."""
        player = self._tab.player
        if not player or player.run.drag or self._version is None or not self._is_current:
            return
        run, (_, known) = player.history.latest, self._shared.latest
        if self._shown == (run, run.revision):
            return
        self._is_touched, state = True, run.state.paused()
        self._note_shown()
        if self._is_programs(state):
            if not run.dataset.has_rows and is_same_problem(state, known):
                state = state._replace(own_data=known.own_data)
            after = None if is_command else self._version
            self._version = self._shared.put_from_page(state, after) or self._version

    def _is_programs(self, state: RunState) -> bool:
        """With other data, or in a lesson, the page's network is no longer the program's."""
        return not self._tab.guide and any(
            is_same_problem(state, it) for it in self._shared.problems
        )

    def _note_shown(self) -> None:
        run = self._tab.active_player.history.latest
        self._shown = run, run.revision
