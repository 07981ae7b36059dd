"""What each filter and word table is worth: the answers that change when it alone is switched off."""

import argparse
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast
from unittest.mock import patch

from bench.answers import Trial, short_notes
from core.answer.relevance import expected_values, filters, scores
from core.answer.routes import ask
from core.answer.trace import Trace
from core.language.words.lexicon import Language, Normed
from core.language.words.word_classes import WordClass, WordClasses

DATA = Path(__file__).parent / "data"
UNSEEN = ("fresh", "held_out", "documents_held_out")
RULES = (filters.OFF_SUBJECT, filters.NO_ANSWER, filters.ANOTHERS, filters.ANOTHER_KEY, scores.MISFITS)
TABLES: WordClasses = ("attribute", "asks_after")

# Puts a function around a rule or a table. The function gets what that found, and gives what counts.
Switch = Callable[[Callable[[Any], Any]], AbstractContextManager[object]]


def switches() -> Iterator[tuple[str, Switch]]:
    for rules in RULES:
        yield from ((reason, partial(_around_rule, rules, reason)) for reason in rules)
    yield from ((f"the table {table}", partial(_around_table, table)) for table in TABLES)


def _around_rule(
    rules: Mapping[str, Callable[..., bool]], reason: str, outcome: Callable[[Any], Any]
) -> AbstractContextManager[object]:
    rule = rules[reason]
    return cast(
        AbstractContextManager[object], patch.dict(rules, {reason: lambda *given: outcome(rule(*given))})
    )


def _around_table(name: WordClass, outcome: Callable[[Any], Any]) -> AbstractContextManager[object]:
    groups = expected_values._groups

    def looked_up(language: Language, parts: Sequence[Normed], table: WordClass) -> object:
        found = groups(language, parts, table)
        return outcome(found) if table == name else found

    return patch.object(expected_values, "_groups", looked_up)


def is_right(trial: Trial) -> bool:
    [verdict] = trial.verdicts(ask(replace(trial.inquiry, trace=Trace()))).values()
    return verdict


def changes(trial: Trial) -> Iterator[tuple[str, str]]:
    """Each switch that had a say in this question, with whether the reply is better for it."""

    fired: set[str] = set()

    def noted(name: str, found: object) -> object:
        fired.update([name] if found else [])
        return found

    with ExitStack() as stack:
        for name, switch in switches():
            stack.enter_context(switch(partial(noted, name)))
        with_all = is_right(trial)
    yield (
        "all of them",
        f"{'answerable' if trial.answers else 'unanswerable'} {'right' if with_all else 'wrong'}",
    )
    for name, switch in switches():
        if name in fired:
            with switch(lambda found: type(found)()):
                without = is_right(trial)
            yield name, "no change" if without == with_all else "gained" if with_all else "lost"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", nargs="*", type=Path, default=[DATA / f"answerability_{one}.toml" for one in UNSEEN]
    )
    for path in parser.parse_args().data:
        counts = {name: Counter[str]() for name in ("all of them", *dict(switches()))}
        for trial in short_notes(path):
            for name, change in changes(trial):
                counts[name][change] += 1
        print(path.name)
        for name, count in counts.items():
            print(
                f"  {name}: {', '.join(f'{n} {change}' for change, n in sorted(count.items())) or 'no say'}",
                flush=True,
            )


if __name__ == "__main__":
    main()
