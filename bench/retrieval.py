"""Recall@5 of Farley's text search on LoCoMo, LongMemEval or BrainBench, beside plain BM25.

    python -m bench.retrieval DATA... [--index qdrant | --fit]

The models are those of your settings. The brains are made in a scratch folder.
"""

import argparse
import math
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from statistics import mean, median
from unittest.mock import patch

from bench.long_conversations import long_ones
from bench.retrieval_data import Corpus, Note, Question, read_corpora
from bench.retrieval_fit import Example, report_fit
from core.brain import Brain
from core.language.words.terms import terms
from core.memory.records import Page, Source
from core.search.circumstances import Voices, voices
from core.search.indexing import index_meaning, index_words
from core.search.layout import Layout
from core.search.measures import Evidence, weigh
from core.search.retrieval import best_hits, retrieve
from core.search.weights import WITH_VECTORS, Weights, weights_for
from infra.settings import load_settings
from infra.wiring import Farley

TOP = 5
LIMIT = 20
FARLEY, BASELINE = "Farley", "plain BM25"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", nargs="+", type=Path, help="a benchmark's file, or a folder in bench/data")
    parser.add_argument("--index", choices=["local", "qdrant"], default="local")
    parser.add_argument("--fit", action="store_true", help="fit the weights again, and cross-validate them")
    args = parser.parse_args()

    recalls: dict[str, list[tuple[str, float]]] = defaultdict(list)
    examples, seconds = [], []
    corpora = [(str(path), one) for path in args.data for one in (*read_corpora(path), *long_ones(path))]
    for number, (kind, corpus) in enumerate(corpora):
        with tempfile.TemporaryDirectory() as scratch:
            brain = scratch_brain(Path(scratch), args.index)
            keep(brain, corpus)
            baseline = bm25(corpus.notes)
            for question in corpus.questions:
                started = time.perf_counter()
                result = retrieve(brain, question.text, corpus.asked, LIMIT)
                seconds.append(time.perf_counter() - started)
                if result.degraded:
                    raise SystemExit(result.degraded)
                rankings = {FARLEY: [hit.page.id for hit in result.hits], BASELINE: baseline(question.text)}
                if args.index == "local":  # Qdrant's local mode is too slow to ask everything four times
                    evidence = weigh(brain, question.text, corpus.asked.date(), LIMIT)
                    rankings.update(ablations(brain, corpus, question, evidence))
                    pages = [section.page.id for section in evidence.sections]
                    examples.append(Example(number, pages, evidence.signals, question.evidence, kind))
                for name, pages in rankings.items():
                    recall = len(question.evidence.intersection(pages[:TOP])) / len(question.evidence)
                    recalls[name].append((question.group, recall))
    report(recalls)
    print(f"\n{len(seconds)} questions; the median search took {median(seconds) * 1000:.0f} ms")
    if args.fit:
        report_fit(examples, TOP)


def scratch_brain(folder: Path, index: str) -> Brain:
    """Takes only the models from the settings, so that nobody's real brain is touched."""
    qdrant = str(folder / "qdrant") if index == "qdrant" else ""
    scratch = {"home": folder, "backend": "local", "qdrant_url": qdrant, "timezone": "UTC", "owner_name": ""}
    return Farley(load_settings().model_copy(update=scratch)).brain()


def keep(brain: Brain, corpus: Corpus) -> None:
    entries = []
    for note in corpus.notes:
        page = Page(id=note.id, slug=f"notes/{note.id}", title=note.title, type="note", created=corpus.asked)
        source = Source(
            id=note.id,
            page=note.id,
            kind="file",
            text=note.text,
            channel="bench",
            said=note.said or corpus.asked,
            dated=note.said is not None,
            learned=corpus.asked,
        )
        brain.memory.change().add(page, source).commit()
        entries.append((page, source))
    index_words(brain, entries)
    index_meaning(brain, entries)


def ablations(
    brain: Brain, corpus: Corpus, question: Question, evidence: Evidence
) -> Iterator[tuple[str, list[str]]]:
    def ranked(evidence: Evidence, weights: Weights | None = None) -> list[str]:
        return [hit.page.id for hit in best_hits(evidence, weights or weights_for(evidence.signals), TOP)]

    def nobody(query: str, owner_name: str, layout: Layout) -> Voices:
        return replace(voices("", owner_name, layout), first_person=query)

    weights = weights_for(evidence.signals)
    for signal in sorted(weights.keys() - {"fetched"}):
        yield f"  without {signal}", ranked(evidence, {**weights, signal: 0})
    with patch("core.search.measures.voices", nobody):
        yield "  without speakers", ranked(weigh(brain, question.text, corpus.asked.date(), LIMIT))
    yield "Passage vectors, no tokens", ranked(evidence, WITH_VECTORS)
    yield "No model", ranked(weigh(replace(brain, embedder=None), question.text, corpus.asked.date(), LIMIT))


def bm25(notes: list[Note]) -> Callable[[str], list[str]]:
    """Over whole pages, with Farley's own stemming and stop words."""
    counts = {note.id: Counter(terms(f"{note.title}\n{note.text}")) for note in notes}
    holding = Counter(term for page in counts.values() for term in page)
    typical = mean(page.total() for page in counts.values())

    def score(asked: set[str], page: Counter[str]) -> float:
        damping = 1.2 * (0.25 + 0.75 * page.total() / typical)
        return sum(
            math.log((len(notes) + 1) / (holding[term] + 0.5)) * page[term] / (page[term] + damping)
            for term in asked
        )

    def search(query: str) -> list[str]:
        asked = set(terms(query))
        return sorted(counts, key=lambda id: -score(asked, counts[id]))

    return search


def report(recalls: Mapping[str, list[tuple[str, float]]]) -> None:
    print(f"Recall@{TOP}")
    for name, scored in recalls.items():
        print(f"{name:30}{mean(recall for _, recall in scored):.3f}")
    print(f"\n{'':36}{FARLEY:8}{BASELINE}")
    for group, size in sorted(Counter(group for group, _ in recalls[FARLEY]).items()):
        ours, plain = (mean(r for g, r in recalls[name] if g == group) for name in (FARLEY, BASELINE))
        print(f"{f'{group} ({size})':36}{ours:<8.3f}{plain:.3f}")


if __name__ == "__main__":
    main()
