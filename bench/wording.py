"""How well notes are told from requests, and the fit of the models in core/language/data/wording."""

import argparse
import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bench.lives import FOLDER, lives_in
from core.language.requests.intent_rules import classify
from core.language.requests.intents import MESSAGES, message_features
from core.language.statements.jottings import PHRASES, cut, phrase_features
from core.language.words.wording import WordingModel
from core.values import Span

DATA = Path(__file__).parent / "data"
RAREST = 3  # examples that a feature must be in
STEPS, PACE = 400, 0.1
_IN_LIVES = {"unknown": "fact", "promises": "todos", "task": "draft"}
_TAG = re.compile(r"\{(\w+):([^{}]*)\}")

Example = tuple[str, set[str]]  # a label, and the features of a text that has it


def of_lives(*paths: Path) -> Iterator[tuple[str, str]]:
    steps = (step for _, life in lives_in(paths) for step in life.step)
    typed = (step for step in steps if step.kind != "repair" and not step.forwarded_from)
    return ((_IN_LIVES.get(step.kind, step.kind), step.say) for step in typed)


def messages() -> Iterator[tuple[str, str]]:
    for line in _lines("messages"):
        kind, _, text = line.partition("\t")
        yield kind, text
    yield from of_lives(FOLDER / "fitting")
    yield from (("note", _TAG.sub(r"\2", line)) for line in _lines("tasks"))
    for note in tomllib.loads((DATA / "lookalikes" / "development.toml").read_text("utf-8"))["note"]:
        yield from (("note", text) for text in note["earlier"])
    for brain in tomllib.loads((DATA / "answerability.toml").read_text("utf-8"))["brain"]:
        yield from (("note", text) for text in brain["notes"])
        yield from (("fact", one["ask"]) for one in brain["answerable"])


def phrases() -> Iterator[Example]:
    for line in _lines("tasks"):
        text, tagged = line, dict[Span, str]()
        while tag := _TAG.search(text):
            text = text[: tag.start()] + tag[2] + text[tag.end() :]
            tagged[Span(tag.start(), tag.start() + len(tag[2]))] = tag[1]
        for span in cut(text):
            label = next((kind for where, kind in tagged.items() if where.overlaps(span)), "news")
            yield label, phrase_features(text, span)


def _lines(folder: str) -> Iterator[str]:
    for file in sorted((DATA / folder).glob("[ez][nh].*")):
        yield from file.read_text("utf-8").splitlines()


def fit(model: WordingModel[Any], examples: Sequence[Example], shrinkage: float) -> None:
    """Writes the model's weights: a softmax regression, by Adam on all of the examples at once."""
    counts = Counter(name for _, own in examples for name in own)
    numbers = {name: n for n, name in enumerate(sorted(name for name in counts if counts[name] >= RAREST))}
    pairs = ((row, numbers[name]) for row, (_, own) in enumerate(examples) for name in own if name in numbers)
    rows, columns = np.array(sorted(pairs)).T
    right = np.eye(len(model.labels))[[model.labels.index(label) for label, _ in examples]]
    weights, speed, size = np.zeros((3, len(numbers), len(model.labels)))
    for step in range(STEPS):
        odds = np.exp(np.stack([np.bincount(rows, one[columns]) for one in weights.T], 1))
        error = odds / odds.sum(1, keepdims=True) - right
        slope = np.stack([np.bincount(columns, one[rows]) for one in error.T], 1) + shrinkage * weights
        speed, size = 0.9 * speed + 0.1 * slope, 0.99 * size + 0.01 * slope**2
        weights -= PACE * (1 - step / STEPS) * speed / (np.sqrt(size) + 1e-3)
    written = (" ".join(f"{one:g}" for one in row) for row in weights.round(2) + 0)
    lines = (f"{name}\t{row}\n" for name, row in zip(numbers, written, strict=True))
    Path(str(model.file)).write_text("".join(lines), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lives", nargs="*", type=Path, default=[FOLDER / "held_out"])
    parser.add_argument("--fit", action="store_true", help="write the weights instead")
    options = parser.parse_args()
    if options.fit:
        fit(
            MESSAGES,
            [(kind, message_features(text)) for kind, text in dict.fromkeys(messages())],
            shrinkage=0.5,
        )
        fit(PHRASES, list(phrases()), shrinkage=2)
        return
    read = Counter((kind == "note", classify(text).kind == "ask") for kind, text in of_lives(*options.lives))
    print(f"Requests filed as notes: {read[False, False]} of {read[False, False] + read[False, True]}")
    print(f"Notes read as requests: {read[True, True]} of {read[True, True] + read[True, False]}")


if __name__ == "__main__":
    main()
