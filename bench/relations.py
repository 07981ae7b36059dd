"""Recall@5 of `search` on BrainBench's relationship questions, as they are written and in other words."""

import argparse
import tomllib
from collections import defaultdict
from itertools import cycle
from pathlib import Path
from statistics import mean

from bench.retrieval_data import Question, read_corpora
from bench.scratch import brain_of
from core.agents.operations import searches
from core.search.retrieval import retrieve

REWORDINGS = Path(__file__).parent / "data" / "rewordings.toml"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="BrainBench, as .json or .json.gz")
    (corpus,) = read_corpora(parser.parse_args().data)
    pages = {note.id for note in corpus.notes}
    titles = sorted((note.title for note in corpus.notes), key=len, reverse=True)
    wordings = {
        group: cycle(listed) for group, listed in tomllib.loads(REWORDINGS.read_text("utf-8")).items()
    }
    recalls: dict[str, list[float]] = defaultdict(list)

    def record(name: str, question: Question, slugs: list[str]) -> None:
        top = [slug for slug in slugs if slug in pages][:5]
        recalls[name].append(len(question.evidence.intersection(top)) / len(question.evidence))

    with brain_of(corpus.notes) as brain:
        for question in corpus.questions:
            title = next(title for title in titles if title in question.text)
            for name, text in {
                "as written": question.text,
                "reworded": next(wordings[question.group]).format(title),
            }.items():
                results = searches.search(brain, corpus.asked, query=text, limit=20).results
                record(name, question, [result.slug for result in results])
                hits = retrieve(brain, text, corpus.asked, 20).hits
                record(f"{name}, without the graph", question, [hit.page.slug for hit in hits])
    for name, values in recalls.items():
        print(f"{name}: {mean(values):.3f} ({len(values)} questions)")


if __name__ == "__main__":
    main()
