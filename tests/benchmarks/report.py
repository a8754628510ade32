"""Printing measurements beside their targets."""

import sys
import time


def timed(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


class Report:
    def __init__(self):
        self._misses = 0

    def at_least(self, name, value, target, unit=""):
        self._line(name, value, "at least", target, unit, value >= target)

    def at_most(self, name, value, target, unit=""):
        self._line(name, value, "at most", target, unit, value <= target)

    def _line(self, name, value, relation, target, unit, met):
        self._misses += not met
        figure = f"{value:,.{2 if abs(value) < 10 else 1}f}{unit}"
        print(f"{'ok  ' if met else 'MISS'} {name:<62}{figure:>11}  ({relation} {target:,}{unit})")

    def finish(self):
        sys.exit(1 if self._misses else 0)
