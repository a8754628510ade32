"""Questions about a run. A long answer is a job, which yields after each slice of work."""

from collections.abc import Generator
from typing import cast

type Job[Result] = Generator[None, None, Result]

JOB_SLICE_WORK = 5_000_000
"""How much a job does between yields, in the units of `work_per_row`."""


def finish[Result](job: Job[Result]) -> Result:
    """A job's answer, without pauses."""
    while True:
        try:
            next(job)
        except StopIteration as end:
            return cast(Result, end.value)
