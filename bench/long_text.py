"""The CPU time of importing one long text until it is fully searchable, in all and by step."""

import argparse
import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from bench.generator import NOW, YEARS, Population, text_of
from bench.scratch import scratch_farley
from bench.timing import report
from core.capture.imports.importer import File, save_file
from core.capture.steps import QUICK_STEPS, run_steps
from core.capture.transcriptions import Pieces

SEED = 1
PAGES = 5000  # of the brain whose people and companies the text tells of

_DATED = (
    "On {day.day} {day:%B %Y}, {person} spent most of the afternoon at {company}.",
    "{person} joined {company} in {day:%B %Y}, and has said little about it since.",
    "By {day:%A} nobody had heard from {person}, so the meeting was put off until {day:%B} {day.day}.",
)


def main() -> None:
    gc.set_threshold(400_000)  # as the command line sets it
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kilobytes", type=int, default=5000)
    parser.add_argument("--one-line", action="store_true", help="leave out the breaks between paragraphs")
    options = parser.parse_args()
    data = prose(1000 * options.kilobytes, " " if options.one_line else "\n\n").encode()
    print(f"{f'{len(data):,} bytes':<52}{'CPU, s':>9}")
    with scratch_farley() as farley, timed("In all"):
        brain, file = farley.brain().without_language_model(), File("long", "long.txt", "long", lambda: data)
        with timed("Reading the file and saving it"):
            _, sources = save_file(brain, farley.reader, file, NOW, Pieces(brain))
        for step in QUICK_STEPS:
            with timed(f"The step for {step}"):
                progress = run_steps(brain, sources, [step])
        if errors := [one.error for one in progress.values() if one.error]:
            raise SystemExit(errors[0])


def prose(size: int, between: str = "\n\n") -> str:
    """Paragraphs with names and dates, of about this many characters. Caches would flatter a repeated one."""
    population, paragraphs = Population(PAGES, SEED), []
    while size > 0:
        paragraphs.append(_paragraph(population))
        size -= len(paragraphs[-1]) + len(between)
    return between.join(paragraphs)


def _paragraph(population: Population) -> str:
    chance, person = population.random, population.person()
    day = NOW - timedelta(days=chance.randrange(365 * YEARS))
    dated = chance.choice(_DATED).format(
        day=day, person=person.title, company=population.employer(person).title
    )
    return " ".join([dated, *(text_of(population.note()) for _ in range(chance.randint(1, 4)))])


@contextmanager
def timed(what: str) -> Iterator[None]:
    start = time.process_time()
    yield
    report(what, time.process_time() - start)


if __name__ == "__main__":
    main()
