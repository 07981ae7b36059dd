"""How often the bot answers when it can, and says "I don't know" when it can't.

On a file of short notes, an answer counts if it is the right one. A conversation, from LoCoMo or bench/data,
is asked its own questions, those of the one before it, and those that its data says it can't answer.
"""

import argparse
import random
import tomllib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from statistics import mean
from typing import TypeVar

from bench.long_conversations import long_ones
from bench.retrieval_data import ANOTHERS, Corpus, Question, read_corpora
from bench.scratch import brain_of, scratch_farley
from core.answer.answer import Answer, as_reply
from core.answer.inquiry import Inquiry, inquire
from core.answer.routes import ask
from core.language.requests.enquiries import is_a_question
from handlers.cli.chat import tell

SAMPLE = Path(__file__).parent / "data" / "answerability.toml"
NOW = datetime(2026, 4, 1, 10, tzinfo=UTC)

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Trial:
    inquiry: Inquiry
    verdicts: Callable[[Answer], dict[str, bool]]  # for each line of the report that it counts in
    answers: Callable[[str], bool] | None = None  # whether a sentence does; None if nothing can
    fault: str = ""  # why nothing can, where the data says


def short_notes(path: Path) -> Iterator[Trial]:
    for sample in tomllib.loads(path.read_text("utf-8"))["brain"]:
        with scratch_farley() as farley:
            for note in sample["notes"]:
                tell(farley, note, NOW)
            for one in sample["answerable"]:
                has = having(one["has"])
                yield Trial(inquire(farley.brain(), one["ask"], NOW), partial(_answered_rightly, has), has)
            for text in sample["unanswerable"]:
                yield Trial(inquire(farley.brain(), text, NOW), partial(_refused, ["refused"]))


def conversations(corpora: Sequence[Corpus], each: int, others: int) -> Iterator[Trial]:
    chooser = random.Random(0)

    def some(questions: Sequence[T]) -> list[T]:
        return chooser.sample(questions, min(each, len(questions)))

    for number, corpus in enumerate(corpora):
        with brain_of(corpus.notes) as brain:
            for question in some(corpus.questions):
                inquiry = inquire(brain, question.text, corpus.asked)
                yield Trial(inquiry, partial(_answered, question), _within(question.turns))
            for step in range(1, min(others, len(corpora) - 1) + 1):
                for question in some(corpora[number - step].questions):
                    inquiry = inquire(brain, question.text, corpus.asked)
                    kind = "a namesake of somebody here" if inquiry.people else "nobody here"
                    yield Trial(
                        inquiry, partial(_refused, ["refused", f"refused, naming {kind}"]), fault=ANOTHERS
                    )
            for fault, texts in corpus.unanswerable.items():
                for text in some(texts):
                    yield Trial(
                        inquire(brain, text, corpus.asked),
                        partial(_refused, [f"refused, on {fault}"]),
                        fault=fault,
                    )


def _answered_rightly(has: Callable[[str], bool], answer: Answer) -> dict[str, bool]:
    is_shown = has(as_reply(answer).text)
    return {"answered": answer.found and is_shown, "answered or among the nearest": is_shown}


def _answered(question: Question, answer: Answer) -> dict[str, bool]:
    found, turns = answer.found, question.turns
    quoted = any(one.quote in turns for one in (*answer.facts, *answer.steps) if not is_a_question(one.quote))
    return {
        "answered": found,
        f"answered, of the kind {question.group}": found,
        **({"answered with the evidence": found and quoted, "showed the evidence": quoted} if turns else {}),
    }


def _refused(lines: Sequence[str], answer: Answer) -> dict[str, bool]:
    return dict.fromkeys(lines, not answer.found)


def having(answer: str) -> Callable[[str], bool]:
    return lambda text: answer.casefold() in text.casefold()


def _within(turns: str) -> Callable[[str], bool]:
    return lambda sentence: sentence in turns


def trials(path: Path, each: int, others: int) -> dict[str, Iterator[Trial]]:
    """By their heading in the report."""
    if path.suffix == ".toml" and "brain" in tomllib.loads(path.read_text("utf-8")):
        return {path.name: short_notes(path)}
    groups = {path.name: read_corpora(path), f"{path.name}, joined into long ones": long_ones(path)}
    return {name: conversations(corpora, each, others) for name, corpora in groups.items() if corpora}


def report(heading: str, group: Iterable[Trial]) -> None:
    verdicts: dict[str, list[bool]] = {}
    for trial in group:
        for line, verdict in trial.verdicts(ask(trial.inquiry)).items():
            verdicts.setdefault(line, []).append(verdict)
    print(heading)
    for line, own in sorted(verdicts.items()):
        print(f"  {line}: {mean(own):.3f} of {len(own)}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", nargs="*", type=Path, default=[SAMPLE])
    parser.add_argument("--each", type=int, default=1000, help="questions of each kind for a conversation")
    parser.add_argument(
        "--others", type=int, default=1, help="how many other conversations' questions to ask"
    )
    options = parser.parse_args()
    groups = (pair for path in options.data for pair in trials(path, options.each, options.others).items())
    for heading, group in groups:
        report(heading, group)


if __name__ == "__main__":
    main()
