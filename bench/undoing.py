"""Forgetting a person with many notes, and undoing that: the time to each reply, and to the end."""

import argparse
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any, cast

from bench.counting import Counted
from bench.generator import NOW
from core.memory.records import Source
from core.repair.undo import finish_undoing
from handlers.cli.chat import tell
from infra.settings import load_settings
from infra.wiring import Farley

NAME = "Marta Lind"
NOTES = (
    "{name} said that batch {n} of the survey is ready.",
    "Lunch with {name}. She wants {n} more sensors for the pilot.",
    "{name} and Ivo Brandt went through invoice {n}.",
    "Call with {name} about order {n}, which is late again.",
)
APART = timedelta(hours=3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=2000)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the notes for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if not (original := options.keep or Path(scratch, "original")).exists():
            _fill(_open(original), options.notes)
        _measure(_open(Path(shutil.copytree(original, Path(scratch, "copy")))))


def _open(home: Path) -> Farley:
    return Farley(load_settings(home=home, backend="local", timezone="UTC", owner_name="Sam Carter"))


def _fill(farley: Farley, count: int) -> None:
    for n in range(count):
        tell(farley, NOTES[n % len(NOTES)].format(name=NAME, n=n), NOW - (count - n) * APART)


def _measure(farley: Farley) -> None:
    tally = Counter[str]()
    farley.store = cast(Any, Counted(farley.store, "store", tally))
    tell(farley, f"Who is {NAME} ordering sensors for?", NOW)  # loads the models
    before = _notes(farley)
    print(f"{f'{len(before):,} notes':<28}{'seconds':>9}{'of CPU':>9}{'Store requests':>16}")
    with _timed("Forgetting, to the reply", tally):
        tell(farley, f"forget everything about {NAME}", NOW)
    with _timed("Undoing, to the end", tally):
        with _timed("Undoing, to the reply", tally):
            tell(farley, "undo", NOW)
        finish_undoing(farley.brain())
    if _notes(farley) != before:
        raise SystemExit("The notes didn't all come back.")


def _notes(farley: Farley) -> set[str]:
    return {source.visible for source in farley.brain().memory.every(Source) if source.live}


@contextmanager
def _timed(what: str, tally: Counter[str]) -> Iterator[None]:
    wall, cpu, requests = time.perf_counter(), time.process_time(), tally["store requests"]
    yield
    taken = f"{time.perf_counter() - wall:>9.2f}{time.process_time() - cpu:>9.2f}"
    print(f"{what:<28}{taken}{tally['store requests'] - requests:>16,}", flush=True)


if __name__ == "__main__":
    main()
