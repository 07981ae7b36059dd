"""Fits the weights in core/answer/relevance/weights.toml, on the questions that bench/data keeps for it.

Each step of the ranking chooses what the next reads, so the fit is run again until little changes.
"""

import argparse
import tomllib
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np

from bench.answers import NOW, Trial, conversations, having, short_notes
from bench.lives import FOLDER, Step, holds, lived, lives_in
from bench.retrieval_data import read_corpora
from bench.scratch import scratch_farley
from core.answer.evidence import read_as
from core.answer.inquiry import Inquiry, inquire
from core.answer.relevance.chances import WEIGHTS, Model, Signal, Signals
from core.answer.relevance.later_notes import later_notes
from core.answer.relevance.scores import Scored, weighed_notes
from core.language.words.terms import telling_terms
from handlers.cli.chat import tell

DATA = Path(__file__).parent / "data"
EACH = 14  # questions of each kind for a conversation
FEW = 4  # notes in a new brain
SHRINKAGE = 1.0
# What a note that answers counts for, against one that doesn't. It sets where being sure begins.
LEANING: dict[Model, float] = {
    "words": 0.9, "chinese": 0.75, "meaning": 0.8, "checked": 0.7,
    "spoken": 4.5, "spoken_checked": 4.0, "update": 3.0,
}  # fmt: skip
_BY_MODELS: tuple[Signal, ...] = ("meaning", "rerank", "less_near", "check")
_UNREAD: dict[Model, Sequence[Signal]] = {
    "words": _BY_MODELS,
    "chinese": _BY_MODELS,
    "meaning": ["check"],
    "spoken": ["check"],
}


class Row(NamedTuple):
    model: Model
    signals: Signals
    is_right: bool


def rows_of(trial: Trial) -> list[Row]:
    """A row for each note that was weighed, for each model that could have weighed it."""
    rows = []
    for one in weighed_notes(trial.inquiry, trial.inquiry.topic())[1]:
        is_right = bool(trial.answers and any(map(trial.answers, _parts(one))))
        tiers: list[Model] = ["spoken", "spoken_checked"] if one.key.turn else ["words", "meaning", "checked"]
        tiers = ["chinese"] if one.model == "chinese" else tiers
        rows += [
            Row(model, one.signals, is_right)
            for model in tiers[: tiers.index(one.model) + 1 if one.model in tiers else 0]
        ]
    return rows


def _parts(one: Scored) -> list[str]:
    return [sentence.fact.quote for sentence in one.own] if one.key.turn else [read_as(one.note.sentences)]


def of_lives() -> Iterator[list[Row]]:
    for _, life in lives_in([FOLDER / "fitting"]):
        for farley, step, say in lived(life):
            if step.kind in ("note", "repair"):
                say()
            elif step.kind in ("fact", "unknown"):
                inquiry = inquire(farley.brain(), step.say, step.at)
                answers = partial(_holds_any, [*step.has[:1], *step.outdated]) if step.has else None
                yield [*rows_of(Trial(inquiry, dict, answers)), *_updates(inquiry, step)]  # type: ignore[arg-type]
            elif step.kind == "status":
                inquiry = inquire(farley.brain(), step.say, step.at)
                yield list(_updates(inquiry, step)) if inquiry.question.is_yes_or_no else []


def _holds_any(wanted: Sequence[str], text: str) -> bool:
    return any(holds(text, one) for one in wanted)


def _updates(inquiry: Inquiry, step: Step) -> Iterator[Row]:
    """The later notes of the best one that answers or once did. One is right if only it has today's value.

    "Did the claim go through?" was once answered by whichever note is best.
    """
    _, scored = weighed_notes(inquiry, inquiry.topic())
    told = [
        one for one in scored[:3] if step.has and _holds_any([step.has[0], *step.outdated], _parts(one)[0])
    ]
    for best in scored[:1] if step.kind == "status" else told[:2]:
        is_current = holds(_parts(best)[0], step.has[0])
        for one in later_notes(inquiry, best, scored):
            has_it = holds(_parts(one)[0], step.has[0])
            yield from [] if has_it and is_current else [Row("update", one.signals, has_it)]


def among_few(path: Path) -> Iterator[list[Row]]:
    """The same questions in brains of a few notes each, where most that share a word have no answer."""
    for sample in tomllib.loads(path.read_text("utf-8"))["brain"]:
        asked = [*sample["answerable"], *({"ask": text, "has": ""} for text in sample["unanswerable"])]
        for start in range(0, len(sample["notes"]), 2 * FEW):
            notes = sample["notes"][start : start + FEW]
            with scratch_farley() as farley:
                for note in notes:
                    tell(farley, note, NOW)
                said = {term for term in telling_terms(" ".join(notes)) if len(term) > 1}
                for one in asked:
                    answers = having(one["has"]) if one["has"] else None
                    if said.intersection(telling_terms(one["ask"])) or (answers and any(map(answers, notes))):
                        yield rows_of(Trial(inquire(farley.brain(), one["ask"], NOW), dict, answers))  # type: ignore[arg-type]


def questions() -> Iterator[list[Row]]:
    yield from of_lives()
    for name in ("answerability.toml", "answerability_documents.toml", "answerability_chinese.toml"):
        yield from map(rows_of, short_notes(DATA / name))
    for name in ("answerability.toml", "answerability_chinese.toml"):
        yield from among_few(DATA / name)
    yield from map(rows_of, conversations(read_corpora(DATA / "conversations" / "fitting"), EACH, others=0))


def fitted(model: Model, rows: Sequence[Row]) -> Signals:
    """A logistic regression, by Newton's method."""
    given = {name for row in rows for name in row.signals}.difference(_UNREAD.get(model, ()))
    names: list[Signal] = ["bias", *sorted(given)]
    signals = np.array([[1, *(row.signals.get(name, 0) for name in names[1:])] for row in rows])
    right = np.array([row.is_right for row in rows], float)
    importance, weights = np.where(right, LEANING[model], 1), np.zeros(len(names))
    for _ in range(30):
        expected = 1 / (1 + np.exp(-signals @ weights))
        slope = signals.T @ (importance * (expected - right)) + SHRINKAGE * weights
        curvature = (signals.T * importance * expected * (1 - expected)) @ signals
        weights -= np.linalg.solve(curvature + SHRINKAGE * np.eye(len(weights)), slope)
    return dict(zip(names, weights.tolist(), strict=True))


def write(rows: Sequence[Row]) -> None:
    lines = ["# Written by `python -m bench.answers_fit`."]
    for model in get_args(Model):
        weights = fitted(model, [row for row in rows if row.model == model])
        lines += ["", f"[{model}]", *(f"{name} = {weight:.2f}" for name, weight in weights.items())]
    Path(str(WEIGHTS)).write_text("\n".join([*lines, ""]), "utf-8")


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    write([row for own in questions() for row in own])


if __name__ == "__main__":
    main()
