"""Fitting the weights in core/recall/chances.py."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bench.retrieval_data import UNKNOWN_DETAIL, UNKNOWN_SUBJECT, WRONG_SPEAKER
from bench.retrieval_fit import Example, fit
from core.recall.chances import BY_MODELS, CHECKED, DETAIL, LINE, SPEAKER, SUBJECT

ANSWER_WEIGHT = 3  # of a sentence that answers, against one that doesn't; it sets where "I don't know" begins
SHRINKAGE, LIGHTLY = 0.3, 0.03

Row = tuple[Mapping[str, float], bool]  # a sentence's signals, and whether it answers


@dataclass(frozen=True, slots=True)
class Asked:
    rows: Sequence[Row]
    fault: str  # why nothing in a conversation answers it, or empty


def report_fit(questions: Sequence[Asked]) -> None:
    rows = [row for one in questions for row in one.rows]
    for name, weights in {"BY_MODELS": BY_MODELS, "CHECKED": CHECKED}.items():
        _print(name, _logistic(weights, rows, ANSWER_WEIGHT, SHRINKAGE))
    spoken = ([row for row in one.rows if "alone" in row[0]] for one in questions)
    _print("LINE", _ranking([own for own in spoken if any(answers for _, answers in own)]))
    _print("SUBJECT", _evenly(SUBJECT, _against(questions, UNKNOWN_SUBJECT)))
    _print("DETAIL", _logistic(DETAIL, _against(questions, UNKNOWN_DETAIL), ANSWER_WEIGHT, LIGHTLY))
    _print("SPEAKER", _logistic(SPEAKER, _against(questions, WRONG_SPEAKER), ANSWER_WEIGHT, LIGHTLY))


def _against(questions: Sequence[Asked], fault: str) -> list[Row]:
    """The verdicts on the questions that have an answer, and on those with this one fault."""
    rows = (
        (signals, not one.fault) for one in questions if one.fault in ("", fault) for signals, _ in one.rows
    )
    return [row for row in rows if "anywhere" in row[0]]


def _evenly(shipped: Mapping[str, float], rows: Sequence[Row]) -> dict[str, float]:
    """The goal is the same for both kinds of question, so they count alike however many there are."""
    answerable = sum(answers for _, answers in rows)
    return _logistic(shipped, rows, (len(rows) - answerable) / max(answerable, 1), LIGHTLY)


def _print(name: str, weights: Mapping[str, float]) -> None:
    if weights:
        print(name, {signal: round(weight, 2) for signal, weight in weights.items()})


def _logistic(
    shipped: Mapping[str, float], rows: Sequence[Row], yes: float, shrinkage: float
) -> dict[str, float]:
    """By Newton's method, on the rows that have all of the model's signals."""
    names = list(shipped)
    if not (rows := [row for row in rows if {"bias", *row[0]} >= shipped.keys()]):
        return {}
    signals = np.array([[own.get(name, 1) for name in names] for own, _ in rows])
    answers = np.array([holds for _, holds in rows], float)
    importance, weights = np.where(answers, yes, 1), np.zeros(len(names))
    for _ in range(30):
        expected = 1 / (1 + np.exp(-signals @ weights))
        slope = signals.T @ (importance * (expected - answers)) + shrinkage * weights
        curvature = (signals.T * importance * expected * (1 - expected)) @ signals
        weights -= np.linalg.solve(curvature + shrinkage * np.eye(len(weights)), slope)
    return dict(zip(names, weights.tolist(), strict=True))


def _ranking(questions: Sequence[Sequence[Row]]) -> dict[str, float]:
    names = list(LINE)
    examples = [
        Example(
            0,
            [str(n) for n in range(len(rows))],
            {name: np.array([signals.get(name, 0) for signals, _ in rows]) for name in names},
            frozenset(str(n) for n, (_, answers) in enumerate(rows) if answers),
        )
        for rows in questions
    ]
    return dict(zip(names, fit(examples, names).tolist(), strict=True)) if examples else {}
