"""Lives through somebody's messages in one growing brain, and grades each reply.

bench/data/lives/README.md gives the format and the grades.
"""

import argparse
import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel, Field

from bench.scratch import scratch_farley
from core.folding import words
from core.replies import Reply
from handlers.cli.chat import tell
from handlers.cli.files import import_paths
from infra.wiring import Farley

FOLDER = Path(__file__).parent / "data" / "lives"
ROOM = {"brief": 2500, "promises": 2000, "status": 1500, "list": 1500, "task": 1500}  # characters
ROOM_FOR_A_FACT = 700

Grade = Literal["right", "partly", "offered", "missed", "wrong"]


class Step(BaseModel):
    at: datetime
    say: str = ""
    imports: Path | None = Field(None, alias="import")
    forwarded_from: str | None = None
    kind: str = "import"
    has: list[str] = []
    lacks: list[str] = []
    outdated: list[str] = []
    beside: list[str] = []


class Life(BaseModel):
    owner: str
    timezone: str = "UTC"
    people: list[str] = []  # all that its files tell of
    step: list[Step]


def lives_in(paths: Sequence[Path]) -> Iterator[tuple[str, Life]]:
    for path in paths:
        for file in sorted(path.glob("*.toml")) if path.is_dir() else [path]:
            life = Life.model_validate(tomllib.loads(file.read_text("utf-8")))
            for step in life.step:
                step.imports = step.imports and file.parent / step.imports
            yield file.stem, life


def lived(life: Life) -> Iterator[tuple[Farley, Step, Callable[[], Reply]]]:
    """Yields each step with a function that says it. A step that isn't said leaves no trace."""
    with scratch_farley(life.timezone, life.owner) as farley:
        for step in life.step:
            timed = step.model_copy(update={"at": step.at.replace(tzinfo=farley.brain().zone)})
            if step.imports:
                import_paths(farley, [step.imports], timed.at)
                continue
            yield farley, timed, lambda one=timed: tell(farley, one.say, one.at, one.forwarded_from)  # type: ignore[misc]


def place_of(wanted: str, text: str) -> int | None:
    """Where the first of the alternatives "a|b" begins a word of the text, or None."""
    flat = " ".join(text.casefold().split())
    choices = (" ".join(one.casefold().split()) for one in wanted.split("|"))
    patterns = ("(?<![a-z0-9])" * one.isascii() + re.escape(one) for one in choices)
    return min((found.start() for one in patterns if (found := re.search(one, flat))), default=None)


def holds(text: str, wanted: str) -> bool:
    return place_of(wanted, text) is not None


def graded(step: Step, reply: Reply) -> Grade:
    text = re.split("\n(?:Sources|来源)\n", reply.text)[0]
    held = [holds(text, one) for one in step.has]
    is_whole = all(held) and (step.kind == "note" or len(text) <= ROOM.get(step.kind, ROOM_FOR_A_FACT))
    was_filed, is_a_question = reply.intent == "remember", step.kind not in ("note", "repair")
    if is_a_question and was_filed:
        return "wrong"
    if step.kind == "unknown":
        return "wrong" if reply.found else "right"
    if is_a_question and held and not reply.found:
        return "offered" if is_whole else "missed"
    if step.kind == "note":
        is_beside_the_point = not (was_filed or reply.intent == "correct" or holds(text, "saved|已保存"))
    else:
        is_beside_the_point = bool(held) and not any(held)
    return "wrong" if is_beside_the_point or _misleads(step, text) else "right" if is_whole else "partly"


def _misleads(step: Step, text: str) -> bool:
    current = place_of(step.has[0], text) if step.has else None
    others = [at for one in (*step.outdated, *step.beside) if (at := place_of(one, text)) is not None]
    leads_with_another = bool(others) and (current is None or min(others) < current)
    return leads_with_another or any(holds(text, one) for one in step.lacks)


def cast_of(farley: Farley, life: Life, verbose: bool) -> str:
    """How many of the real people got a page, and how many pages are of nobody. Part of a name will do."""
    titles = [one["title"] for one in farley.brain().memory.listing("person")]
    made = {title: set(words(title)) - {"dr", "mr", "ms", "mrs"} for title in titles}
    real = {name: set(words(name)) for name in [life.owner, *life.people]}
    false = [
        title for title, own in made.items() if not any(own <= one or one <= own for one in real.values())
    ]
    missed = [
        name
        for name in life.people
        if not any(one <= real[name] or real[name] <= one for one in made.values())
    ]
    count = len(life.people)
    counts = f"{count - len(missed)} of {count} people made; {len(false)} of {len(titles)} false"
    return f"{counts}\n  missed: {missed}\n  false: {false}\n  made: {titles}" if verbose else counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lives", nargs="*", type=Path, default=[FOLDER / "held_out"])
    parser.add_argument("-v", "--verbose", action="store_true", help="print every reply")
    options = parser.parse_args()
    kinds, people = defaultdict[str, Counter[Grade]](Counter), defaultdict[str, Counter[Grade]](Counter)
    for name, life in lives_in(options.lives):
        for number, (farley, step, say) in enumerate(lived(life)):
            if life.people and not number:
                print(name, cast_of(farley, life, options.verbose))
            grade = graded(step, reply := say())
            kinds[step.kind][grade] += 1
            people[name][grade] += step.kind != "note"
            if options.verbose:
                print(f"{grade.upper()} {step.kind} {name} {step.say!r} {step.has}\n    {reply.text!r}")
    print(f"{'':16}", *(f"{grade:>8}" for grade in get_args(Grade)))
    for name, counts in [*sorted(kinds.items()), *people.items()]:
        print(f"{name:16}", *(f"{counts[grade]:8}" for grade in get_args(Grade)))
    asked = sum(people.values(), Counter[Grade]())
    shares = (f"{asked[grade] / asked.total():.2f} {grade}" for grade in get_args(Grade))
    print(f"Of {asked.total()} questions and repairs:", ", ".join(shares))


if __name__ == "__main__":
    main()
