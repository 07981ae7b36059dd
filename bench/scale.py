"""Speed, memory and requests on a generated brain, each beside a bare FTS5 and NumPy baseline."""

import argparse
import tempfile
import time
from collections import Counter
from datetime import timedelta
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, cast

from bench.bare import Bare
from bench.chat import chat_with
from bench.counting import Counted, Distant
from bench.generator import FULL, NOW, Population, fill, text_of
from bench.processes import Processes
from bench.timing import percentile, report, timings
from core.agents.operations.entities import entity
from core.agents.operations.searches import search
from core.capture.imports.importer import File, import_files
from core.memory.records import Source, new_id
from handlers.cli.chat import tell
from infra.settings import load_settings
from infra.wiring import Farley

SEED = 1
IMPORTED, ASKED, CARDS = 500, 100, 300
ROUND_TRIP = 0.005  # seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=FULL)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the brain for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.keep or Path(scratch, "home"), options.pages)
        bench.count_requests()
        bench.count_waits()
        bench.time_reading(Path(scratch))
        processes = Processes(bench.home)
        processes.time_cold_starts(bench.questions[0], f"Draft a mail to {bench.names[0]}")
        processes.measure_serving([*bench.questions, *bench.briefs])


class Bench:
    def __init__(self, home: Path, pages: int) -> None:
        self.home, self.population, is_new = home, Population(pages, SEED), not home.exists()
        self.farley = self.open()
        if is_new:
            fill(self.farley.brain(), self.population, pages)
        self.population.random.seed(SEED)
        self.questions = [self.population.question() for _ in range(ASKED)]
        self.notes = [text_of(self.population.note()) for _ in range(IMPORTED)]
        busiest = self.population.people[:10]
        self.names = [
            page.title for page in (*busiest, *(self.population.person() for _ in range(CARDS - 10)))
        ]
        self.briefs = [f"What should I know before meeting {name}?" for name in self.names[:ASKED]]
        print(f"{f'{pages:,} pages':<52}{'Farley':>9}{'bare':>9}")

    def open(self) -> Farley:
        return Farley(load_settings(home=self.home, backend="local", timezone="UTC", owner_name="Sam Carter"))

    def say(self, text: str, farley: Farley | None = None) -> None:
        tell(farley or self.farley, text, NOW)

    def fresh_notes(self, count: int) -> list[str]:
        """A note that was said before is only recognised, so each has a word of its own."""
        return [f"{note} Reference {new_id()}." for note in self.notes[:count]]

    def messages(self) -> dict[str, list[str]]:
        questions = [one for one in self.questions[:40] if one[0] in "Ww"]
        return {"note": self.fresh_notes(20), "question": questions, "brief": self.briefs[:40]}

    def count_requests(self) -> None:
        farley, tally = self.open(), Counter[str]()
        farley.store = cast(Any, Counted(farley.store, "store", tally))
        farley.index = cast(Any, Counted(farley.index, "index", tally))
        for kind, messages in self.messages().items():
            tallies = []
            for message in messages:
                tally.clear()
                self.say(message, farley)
                tallies.append(tally.copy())
            for name in sorted(set().union(*tallies)):
                mean, most = (f([one[name] for one in tallies]) for f in (sum, max))
                report(f"{kind}: {name}, mean (most {most})", mean / len(tallies))

    def count_waits(self) -> None:
        """Until the reply, with a round trip added to each request to the Store."""
        farley = self.open()
        farley.store = store = cast(Any, Distant(farley.store, ROUND_TRIP))
        replies: list[tuple[int, float]] = []

        def replied() -> None:
            replies.append((store.waits, time.perf_counter()))

        def in_the_terminal(message: str) -> None:
            self.say(message, farley)
            replied()

        for place, say in {"terminal": in_the_terminal, "chat": chat_with(farley, replied)}.items():
            for kind, messages in self.messages().items():
                waits, taken = [], []
                for message in messages:
                    before, start = store.waits, time.perf_counter()
                    say(message)
                    waits.append(replies[-1][0] - before)
                    taken.append(1000 * (replies[-1][1] - start))
                report(f"{kind}, {place}: waits, median (most {max(waits)})", median(waits))
                report(f"{kind}, {place}: with the round trips, median, ms", median(taken))

    def time_reading(self, scratch: Path) -> None:
        brain = self.farley.brain()
        searches = timings(lambda query: search(brain, NOW, query=query), self.questions)
        cards = timings(lambda name: entity(brain, NOW, name=name), self.names)
        briefs, answers = (timings(self.say, messages) for messages in (self.briefs, self.questions[:30]))
        receipts = timings(self.say, self.fresh_notes(ASKED))

        assert brain.embedder
        bare = Bare(scratch / "bare.sqlite", (one.text for one in brain.memory.every(Source)), brain.embedder)
        by_name = timings(partial(bare.by_words, joiner=" AND "), self.names)
        report(
            "Warm hybrid search, median, ms", median(searches), median(timings(bare.search, self.questions))
        )
        report("Entity card, p99, ms", percentile(cards, 0.99), percentile(by_name, 0.99))
        report("Brief, p95, ms", percentile(briefs, 0.95), percentile(by_name, 0.95))
        report("A cited answer, median, ms", median(answers))
        embedded = timings(bare.add_and_embed, self.notes[:ASKED])
        report("A note's receipt, median, ms", median(receipts), median(embedded))
        self.time_import(1000 * IMPORTED / sum(timings(bare.add, self.notes)), 1000 * ASKED / sum(embedded))

    def time_import(self, bare_saved: float, bare_embedded: float) -> None:
        files = [File(id := new_id(), f"{id}.md", id, note.encode) for note in self.fresh_notes(IMPORTED)]
        start, searchable = time.perf_counter(), list[float]()
        import_files(
            self.farley.brain(),
            self.farley.reader,
            files,
            NOW + timedelta(days=-1),
            lambda *_: searchable.append(time.perf_counter()),
        )
        report("Import until searchable by keyword, pages/s", IMPORTED / (searchable[0] - start), bare_saved)
        report("Import until understood, pages/s", IMPORTED / (time.perf_counter() - start), bare_embedded)


if __name__ == "__main__":
    main()
