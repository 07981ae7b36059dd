"""How often the bot answers when it can, and says "I don't know" when it can't.

On a TOML file of short notes, an answer counts if it is the right one. On LoCoMo, each conversation is asked
its own questions, those of another conversation, and those that name the wrong one of its two speakers.
"""

import argparse
import random
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean

import numpy as np

from bench.retrieval_data import read_corpora
from bench.scratch import brain_of, scratch_farley
from core.recall.asking import ask
from core.recall.chances import BY_MODELS, CHECKED, SPOKEN
from core.recall.evidence import gather
from core.recall.inquiry import Inquiry, inquire
from core.recall.judging import judged
from handlers.cli.chat import tell

SAMPLE = Path(__file__).parent / "data" / "answerability.toml"
NOW = datetime(2026, 4, 1, 10, tzinfo=UTC)
ANSWER_WEIGHT = 3  # of a sentence that answers, against one that doesn't; it sets where "I don't know" begins
SHRINKAGE = 0.3

Row = tuple[Mapping[str, float], bool]  # a sentence's signals, and whether it answers


@dataclass(frozen=True, slots=True)
class Trial:
    inquiry: Inquiry
    verdicts: dict[str, bool]  # for each line of the report that it counts in
    answers: Callable[[str], bool] = lambda _: False  # whether a sentence does


def short_notes(path: Path) -> Iterator[Trial]:
    for sample in tomllib.loads(path.read_text("utf-8"))["brain"]:
        with scratch_farley() as farley:
            for note in sample["notes"]:
                tell(farley, note, NOW)
            for one in sample["answerable"]:
                inquiry, has = inquire(farley.brain(), one["ask"], NOW), _having(one["has"])
                yield Trial(inquiry, {"answered": has(ask(inquiry).reply.text)}, has)
            for text in sample["unanswerable"]:
                inquiry = inquire(farley.brain(), text, NOW)
                yield Trial(inquiry, {"refused": not ask(inquiry).reply.found})


def conversations(path: Path, each: int) -> Iterator[Trial]:
    corpora, chooser = read_corpora(path), random.Random(0)
    for number, corpus in enumerate(corpora):
        foreign = [question.text for question in corpora[number - 1].questions]
        with brain_of(corpus.notes) as brain:
            for question in chooser.sample(corpus.questions, min(each, len(corpus.questions))):
                answer, within = (
                    ask(inquiry := inquire(brain, question.text, corpus.asked)),
                    _within(question.turns),
                )
                quoted = any(within(fact.quote) for fact in answer.facts)
                yield Trial(inquiry, {"answered": answer.reply.found, "quoted the evidence": quoted}, within)
            for text in chooser.sample(foreign, min(each, len(foreign))):
                inquiry = inquire(brain, text, corpus.asked)
                kind = "a namesake of somebody here" if inquiry.people else "nobody here"
                yield Trial(
                    inquiry,
                    dict.fromkeys(["refused", f"refused, naming {kind}"], not ask(inquiry).reply.found),
                )
            for text in chooser.sample(corpus.decoys, min(each, len(corpus.decoys))):
                inquiry = inquire(brain, text, corpus.asked)
                yield Trial(inquiry, {"refused, naming the wrong speaker": not ask(inquiry).reply.found})


def _having(answer: str) -> Callable[[str], bool]:
    return lambda text: answer.casefold() in text.casefold()


def _within(turns: str) -> Callable[[str], bool]:
    return lambda sentence: sentence in turns


def sentences_of(trial: Trial) -> Iterator[Row]:
    inquiry = trial.inquiry
    candidates = gather(inquiry, inquiry.pages).candidates
    for one in judged(inquiry, candidates, inquiry.by_text, inquiry.question.topic()):
        yield {"bias": 1} | one.signals, trial.answers(one.candidate.fact.quote)


def fitted(names: Sequence[str], rows: Sequence[Row]) -> dict[str, float]:
    """Logistic regression, by Newton's method."""
    signals = np.array([[own[name] for name in names] for own, _ in rows])
    answers = np.array([holds for _, holds in rows], float)
    importance, weights = np.where(answers, ANSWER_WEIGHT, 1), np.zeros(len(names))
    for _ in range(30):
        expected = 1 / (1 + np.exp(-signals @ weights))
        slope = signals.T @ (importance * (expected - answers)) + SHRINKAGE * weights
        curvature = (signals.T * importance * expected * (1 - expected)) @ signals
        weights -= np.linalg.solve(curvature + SHRINKAGE * np.eye(len(weights)), slope)
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", nargs="?", type=Path, default=SAMPLE)
    parser.add_argument("--each", type=int, default=1000, help="questions of each kind for a conversation")
    parser.add_argument("--fit", action="store_true", help="also fit the weights in core/recall/chances.py")
    options, verdicts, rows = parser.parse_args(), dict[str, list[bool]](), list[Row]()
    path = options.data
    for trial in short_notes(path) if path.suffix == ".toml" else conversations(path, options.each):
        for line, verdict in trial.verdicts.items():
            verdicts.setdefault(line, []).append(verdict)
        rows += sentences_of(trial) if options.fit else []
    for line, own in sorted(verdicts.items()):
        print(f"{line}: {mean(own):.3f} of {len(own)}")
    for name, weights in {"BY_MODELS": BY_MODELS, "CHECKED": CHECKED, "SPOKEN": SPOKEN}.items():
        if complete := [row for row in rows if row[0].keys() >= weights.keys()]:
            print(name, fitted(list(weights), complete))


if __name__ == "__main__":
    main()
