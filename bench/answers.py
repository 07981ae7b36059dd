"""How often the bot answers when it can, and says "I don't know" when it can't.

On a file of short notes, an answer counts if it is the right one. A conversation, from LoCoMo or bench/data,
is asked its own questions, those of the one before it, and those that its data says it can't answer.
"""

import argparse
import random
import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean
from typing import TypeVar

from bench.answers_fit import Asked, Row, report_fit
from bench.long_conversations import long_ones
from bench.retrieval_data import UNKNOWN_SUBJECT, Corpus, read_corpora
from bench.scratch import brain_of, scratch_farley
from core.recall.asking import ask
from core.recall.evidence import gather
from core.recall.inquiry import Inquiry, inquire
from core.recall.judging import judged
from core.recall.talk.remarks import asks
from handlers.cli.chat import tell

SAMPLE = Path(__file__).parent / "data" / "answerability.toml"
NOW = datetime(2026, 4, 1, 10, tzinfo=UTC)

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Trial:
    inquiry: Inquiry
    verdicts: dict[str, bool]  # for each line of the report that it counts in
    answers: Callable[[str], bool] | None = None  # whether a sentence does; None if nothing can
    fault: str = ""  # why nothing can, where the data says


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


def conversations(corpora: Sequence[Corpus], each: int, others: int) -> Iterator[Trial]:
    chooser = random.Random(0)

    def some(questions: Sequence[T]) -> list[T]:
        return chooser.sample(questions, min(each, len(questions)))

    for number, corpus in enumerate(corpora):
        with brain_of(corpus.notes) as brain:
            for question in some(corpus.questions):
                inquiry, within = inquire(brain, question.text, corpus.asked), _within(question.turns)
                answer = ask(inquiry)
                quoted = any(within(fact.quote) for fact in answer.facts if not asks(fact.quote))
                evidence = {"quoted the evidence": quoted} if question.turns else {}
                warned = {"answered with a warning": answer.reply.found and bool(answer.reply.gaps)}
                yield Trial(inquiry, {"answered": answer.reply.found, **warned, **evidence}, within)
            for step in range(1, min(others, len(corpora) - 1) + 1):
                for question in some(corpora[number - step].questions):
                    inquiry = inquire(brain, question.text, corpus.asked)
                    kind = "a namesake of somebody here" if inquiry.people else "nobody here"
                    lines, refused = ["refused", f"refused, naming {kind}"], not ask(inquiry).reply.found
                    yield Trial(inquiry, dict.fromkeys(lines, refused), fault=UNKNOWN_SUBJECT)
            for fault, texts in corpus.unanswerable.items():
                for text in some(texts):
                    inquiry = inquire(brain, text, corpus.asked)
                    reply = ask(inquiry).reply
                    verdicts = {
                        f"refused, on {fault}": not reply.found,
                        f"refused or warned, on {fault}": not reply.found or bool(reply.gaps),
                    }
                    yield Trial(inquiry, verdicts, fault=fault)


def _having(answer: str) -> Callable[[str], bool]:
    return lambda text: answer.casefold() in text.casefold()


def _within(turns: str) -> Callable[[str], bool]:
    return lambda sentence: sentence in turns


def sentences_of(trial: Trial) -> Iterator[Row]:
    inquiry = trial.inquiry
    candidates = gather(inquiry, inquiry.pages).candidates
    for one in judged(inquiry, candidates, inquiry.by_text, inquiry.question.topic()):
        yield one.signals, bool(trial.answers and trial.answers(one.candidate.fact.quote))


def trials(path: Path, each: int, others: int) -> dict[str, Iterator[Trial]]:
    """By their heading in the report."""
    if path.suffix == ".toml" and "brain" in tomllib.loads(path.read_text("utf-8")):
        return {path.name: short_notes(path)}
    groups = {path.name: read_corpora(path), f"{path.name}, joined into long ones": long_ones(path)}
    return {name: conversations(corpora, each, others) for name, corpora in groups.items() if corpora}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", nargs="*", type=Path, default=[SAMPLE])
    parser.add_argument("--each", type=int, default=1000, help="questions of each kind for a conversation")
    parser.add_argument(
        "--others", type=int, default=1, help="how many other conversations' questions to ask"
    )
    parser.add_argument("--fit", action="store_true", help="also fit the weights in core/recall/chances.py")
    options, examples = parser.parse_args(), list[Asked]()
    for path in options.data:
        for heading, group in trials(path, options.each, options.others).items():
            verdicts: dict[str, list[bool]] = {}
            for trial in group:
                for line, verdict in trial.verdicts.items():
                    verdicts.setdefault(line, []).append(verdict)
                if options.fit:
                    examples.append(Asked(list(sentences_of(trial)), trial.fault))
            print(heading)
            for line, own in sorted(verdicts.items()):
                print(f"  {line}: {mean(own):.3f} of {len(own)}")
    report_fit(examples)


if __name__ == "__main__":
    main()
