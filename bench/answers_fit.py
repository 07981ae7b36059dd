"""Fitting the weights in core/recall/chances.py."""

from collections.abc import Mapping, Sequence

import numpy as np

from bench.retrieval_fit import Example, fit
from core.recall.chances import BY_MODELS, CHECKED, LINE, SPOKEN

ANSWER_WEIGHT = 3  # of a sentence that answers, against one that doesn't; it sets where "I don't know" begins
SHRINKAGE = 0.3

Row = tuple[Mapping[str, float], bool]  # a sentence's signals, and whether it answers


def report_fit(questions: Sequence[tuple[bool, Sequence[Row]]]) -> None:
    """Each question comes with whether it can be answered, and its sentences."""
    rows = [row for _, own in questions for row in own]
    for name, weights in {"BY_MODELS": BY_MODELS, "CHECKED": CHECKED}.items():
        _print(name, _logistic(weights, rows, ANSWER_WEIGHT, SHRINKAGE))
    verdicts = [(signals, is_answerable) for is_answerable, own in questions for signals, _ in own]
    _print("SPOKEN", _logistic(SPOKEN, verdicts, 1, SHRINKAGE / 10))
    spoken = ([row for row in own if "alone" in row[0]] for _, own in questions)
    _print("LINE", _ranking([own for own in spoken if any(answers for _, answers in own)]))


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
    """Without the checker's weight: it only reads lines that are nearly level."""
    names = [name for name in LINE if name != "check"]
    examples = [
        Example(
            0,
            [str(n) for n in range(len(rows))],
            {name: np.array([signals[name] for signals, _ in rows]) for name in names},
            frozenset(str(n) for n, (_, answers) in enumerate(rows) if answers),
        )
        for rows in questions
    ]
    return dict(zip(names, fit(examples, names).tolist(), strict=True)) if examples else {}
