"""Long conversations out of short ones. The more was said, the likelier that some line fits by chance."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench.retrieval_data import Corpus, Question, read_corpora

JOINED = 3


def long_ones(path: Path) -> list[Corpus]:
    """Only of a folder in bench/data. The public benchmarks are measured as they are."""
    corpora = read_corpora(path) if path.is_dir() else []
    pairs = [one for one in corpora if len(names := _speakers(one)) == 2 and all(map(str.istitle, names))]
    return [_joined(pairs[n : n + JOINED]) for n in range(0, len(pairs) - JOINED + 1, JOINED)]


def _joined(corpora: Sequence[Corpus]) -> Corpus:
    """The first one's speakers live all the lives, so a few questions that had no answer gain one."""
    notes, questions, unanswerable = [], [], dict[str, list[str]]()
    for number, corpus in enumerate(corpora):
        renamed = partial(_renamed, dict(zip(_speakers(corpus), _speakers(corpora[0]), strict=True)))
        notes += [replace(one, id=f"{number}-{one.id}", text=renamed(one.text)) for one in corpus.notes]
        for one in corpus.questions:
            evidence = frozenset(f"{number}-{id}" for id in one.evidence)
            questions.append(Question(one.group, renamed(one.text), evidence, renamed(one.turns)))
        for what, texts in corpus.unanswerable.items():
            unanswerable.setdefault(what, []).extend(map(renamed, texts))
    return Corpus(notes, questions, corpora[0].asked, unanswerable)


def _speakers(corpus: Corpus) -> list[str]:
    lines = (line for note in corpus.notes for line in note.text.splitlines() if line)
    return sorted({line.partition(":")[0] for line in lines})


def _renamed(names: Mapping[str, str], text: str) -> str:
    return re.sub(rf"(?i)\b({'|'.join(names)})(?=s?\b)", lambda old: names[old[0].title()], text)
