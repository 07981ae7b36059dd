"""Fitting the weights in core/answer/relevance/chances.py."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bench.retrieval_data import ANOTHERS, UNKNOWN_DETAIL, UNKNOWN_SUBJECT, WRONG_SPEAKER
from bench.retrieval_fit import Example, fit
from core.answer.relevance.chances import (
    BY_MODELS,
    CHECKED,
    DETAIL,
    LINE,
    SPEAKER,
    SUBJECT,
    Signals,
    Weights,
)

ANSWER_WEIGHT = 3  # of a sentence that answers, against one that doesn't; it sets where "I don't know" begins
SHRINKAGE, LIGHTLY = 0.3, 0.03
# A wrong refusal is as bad as a wrong answer, and there are two ways to ask about what never came up.
SHARES = {"": 1.0, ANOTHERS: 0.5, UNKNOWN_SUBJECT: 0.5}

Row = tuple[Signals, bool]  # a sentence's signals, and whether it answers


@dataclass(frozen=True, slots=True)
class Asked:
    rows: Sequence[Row]
    fault: str  # why nothing in a conversation answers it, or empty


def report_fit(questions: Sequence[Asked]) -> None:
    rows = [row for one in questions for row in one.rows]
    for name, weights in {"BY_MODELS": BY_MODELS, "CHECKED": CHECKED}.items():
        _print(name, _leaning_to_answers(weights, rows, SHRINKAGE))
    spoken = ([row for row in one.rows if "alone" in row[0]] for one in questions)
    _print("LINE", _ranking([own for own in spoken if any(answers for _, answers in own)]))
    _print("SUBJECT", _by_shares(SUBJECT, questions))
    _print("DETAIL", _leaning_to_answers(DETAIL, _against(questions, UNKNOWN_DETAIL), LIGHTLY))
    _print("SPEAKER", _leaning_to_answers(SPEAKER, _against(questions, WRONG_SPEAKER), LIGHTLY))


def _against(questions: Sequence[Asked], fault: str) -> list[Row]:
    """The verdicts on the questions that have an answer, and on those with this one fault."""
    return _verdicts(questions, "") + _verdicts(questions, fault)


def _verdicts(questions: Sequence[Asked], fault: str) -> list[Row]:
    every = (signals for one in questions if one.fault == fault for signals, _ in one.rows)
    return [(signals, not fault) for signals in every if "anywhere" in signals]


def _by_shares(shipped: Weights, questions: Sequence[Asked]) -> Weights:
    """Each kind counts for its share. That includes its questions that are refused before any verdict."""
    asked = Counter(one.fault for one in questions)
    rows = [(row, fault) for fault in SHARES for row in _verdicts(questions, fault)]
    importance = [SHARES[fault] * asked[""] / asked[fault] for _, fault in rows]
    return _logistic(shipped, [row for row, _ in rows], importance, LIGHTLY)


def _leaning_to_answers(shipped: Weights, rows: Sequence[Row], shrinkage: float) -> Weights:
    """On the rows that have all of the model's signals."""
    rows = [row for row in rows if {"bias", *row[0]} >= shipped.keys()]
    return _logistic(shipped, rows, [ANSWER_WEIGHT if answers else 1 for _, answers in rows], shrinkage)


def _print(name: str, weights: Weights) -> None:
    if weights:
        print(name, {signal: round(weight, 2) for signal, weight in weights.items()})


def _logistic(shipped: Weights, rows: Sequence[Row], counts: Sequence[float], shrinkage: float) -> Weights:
    """By Newton's method."""
    if not rows:
        return {}
    names = list(shipped)
    signals = np.array([[own.get(name, 1) for name in names] for own, _ in rows])
    answers = np.array([holds for _, holds in rows], float)
    importance, weights = np.array(counts), np.zeros(len(names))
    for _ in range(30):
        expected = 1 / (1 + np.exp(-signals @ weights))
        slope = signals.T @ (importance * (expected - answers)) + shrinkage * weights
        curvature = (signals.T * importance * expected * (1 - expected)) @ signals
        weights -= np.linalg.solve(curvature + shrinkage * np.eye(len(weights)), slope)
    return dict(zip(names, weights.tolist(), strict=True))


def _ranking(questions: Sequence[Sequence[Row]]) -> Weights:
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
