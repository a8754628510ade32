"""A step's set-up: an address, or a link that holds weights."""

from typing import NamedTuple

from playground.errors import InputError
from playground.experiment.commands import Play
from playground.experiment.playback import Playback
from playground.experiment.run import Admit, Run, admit_any
from playground.formats.address import Address, parse_address
from playground.formats.link import Caption, read_inline, write_inline
from playground.formats.snapshot import restore
from playground.views.verdict import summary

MAX_SETUP_LENGTH = 12_000


class Setup(NamedTuple):
    """`text` is what follows the # in an address."""

    text: str
    words: str

    @classmethod
    def read(cls, given: str) -> Setup:
        """From a whole link, or the part after its #."""
        if len(given) > MAX_SETUP_LENGTH:
            raise InputError(f"A set-up can have at most {MAX_SETUP_LENGTH:,} characters.")
        is_ours = "#link=" in given or ("#" in given and "tensorflow" not in given)
        if "://" in given and "#" not in given:
            raise InputError("A set-up has to hold the run itself, and a short link does not.")
        text = given.partition("#")[2] if is_ours else given
        run = cls(text, "").start()[0]
        if run.own_data:
            raise InputError("A set-up cannot hold a table of your own.")
        return cls(text, f"{summary(run)}.")

    def start(self, admit: Admit = admit_any) -> tuple[Run, Playback]:
        kind, _, rest = self.text.partition("=")
        if kind == "link":
            link = read_inline(rest)
            return restore(link.snapshot, admit), link.playback.changed({"play": False})
        address, problems = parse_address(self.text)
        if problems:
            raise InputError(" ".join(problems))
        run = Run(address.state(), admit)
        if address.plays:
            Play().apply(run)
        return run, address.playback


def setup_text(run: Run, playback: Playback, *, with_weights: bool) -> str:
    """For the run on a teacher's screen."""
    if run.own_data:
        raise InputError("A set-up cannot hold a table of your own. Choose other data.")
    playback = playback.changed({"play": False})
    if not with_weights or run.is_untouched:
        return str(Address(run.settings, playback, run.chosen))
    paused = Run(run.state.paused())
    if text := write_inline(paused, Caption(), playback, MAX_SETUP_LENGTH - len("link=")):
        return f"link={text}"
    raise InputError("This network has too many weights for a lesson. Take its settings alone.")
