"""Precision and recall of the people's and companies' names that would get a page, beside capitalised runs.

    python -m bench.names DATA [--mistakes]

DATA is a CoNLL file or a folder of them, such as the development parts of WNUT-17 (Derczynski et al., 2017)
and the Broad Twitter Corpus (Derczynski et al., 2016), both CC BY 4.0. Each message is read as a note to an
empty brain. A name counts once a message and must match whole. An @handle counts neither for nor against.
"""

import argparse
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import groupby
from pathlib import Path

from core.language.grammar.parser import Setting, parse
from core.language.names.handles import handle
from core.language.statements.rules import read
from core.language.words.units import Name
from core.language.words.vocabulary import vocabulary
from core.memory.schema import load_schema

Names = Mapping[str, str]  # a folded name -> "person" or "company", or "" where the finder doesn't say
Finder = Callable[[str], Names]

TYPES = {"PER": "person", "person": "person", "ORG": "company", "corporation": "company", "group": "company"}
_TOKENISERS_SPACE = re.compile(r" (?=[.,:;!?)]|['’](?:s|m|d|re|ve|ll|t)\b|n['’]t\b)|(?<=[(@#]) ")
_SPLIT_CLITIC = re.compile(r"(?<=\w) (['’]) (s|m|d|re|ve|ll|t)\b")
_VOCABULARY = vocabulary(load_schema())
_CAPITALISED_RUN = re.compile(r"(?<=[^.!?] )[A-Z][\w-]+(?: [A-Z][\w-]+)*")


@dataclass(frozen=True, slots=True)
class Message:
    text: str
    names: Names  # as labelled
    handles: frozenset[str]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="a CoNLL file, or a folder of them")
    parser.add_argument("--mistakes", action="store_true", help="also list each wrong page")
    arguments = parser.parse_args()
    files = [path for path in (arguments.data, *sorted(arguments.data.rglob("*"))) if path.is_file()]
    if not (corpora := {path.name: messages for path in files if (messages := read_conll(path))}):
        parser.error(f"{arguments.data} holds no CoNLL file")
    report(corpora, {"Farley": paged_names, "capitalised runs": capitalised_runs}, arguments.mistakes)


def read_conll(path: Path) -> list[Message]:
    """Empty unless the file labels somebody."""
    rows = [line.split() for line in path.read_text("utf-8", "replace").split("\n")]
    messages = [
        _message([(row[0], row[-1]) for row in block]) for filled, block in groupby(rows, bool) if filled
    ]
    return messages if any(message.names for message in messages) else []


def _message(tagged: Sequence[tuple[str, str]]) -> Message:
    text = _untokenised([token for token, _ in tagged])
    handles = frozenset(handle(one) for one in re.findall(r"@(\w+)", text))
    names = {handle(written): kind for written, kind in _labelled(tagged)}
    return Message(text, {key: kind for key, kind in names.items() if key and key not in handles}, handles)


def _labelled(tagged: Sequence[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    for start, (_, tag) in enumerate(tagged):
        if tag.startswith("B-") and (kind := TYPES.get(tag[2:])):
            end = start + 1
            while end < len(tagged) and tagged[end][1].startswith("I-"):
                end += 1
            yield _untokenised([token for token, _ in tagged[start:end]]).lstrip("@#"), kind


def _untokenised(tokens: Sequence[str]) -> str:
    return _TOKENISERS_SPACE.sub("", _SPLIT_CLITIC.sub(r"\1\2", " ".join(tokens)))


def paged_names(text: str) -> Names:
    """In a note, a name gets a page once the rules have given it a type."""
    owner = Name("", "", "person", is_owner=True)
    setting = Setting(date(2026, 1, 1), _VOCABULARY, lambda _: {}, owner, owner, [])
    names = (name for sentence in read(parse(text, setting), setting).sentences for name in sentence.names)
    return {name.handle: name.kind for name in names if name.handle and name.kind in TYPES.values()}


def capitalised_runs(text: str) -> Names:
    """Except at the start of a sentence."""
    return {key: "" for run in _CAPITALISED_RUN.findall(text) if (key := handle(run))}


def report(corpora: Mapping[str, Sequence[Message]], finders: Mapping[str, Finder], mistakes: bool) -> None:
    print("| Corpus | Case | Finder | Names | Pages | Precision | With the right type | Recall |")
    print("|---" * 8 + "|")
    wrong = []
    for corpus, written in corpora.items():
        lowered = [replace(message, text=message.text.lower()) for message in written]
        for case, messages in (("as written", written), ("lower", lowered)):
            for finder, find in finders.items():
                pages = [
                    (message, key, kind)
                    for message in messages
                    for key, kind in find(message.text).items()
                    if key not in message.handles
                ]
                print(f"| {corpus} | {case} | {finder} | {_figures(messages, pages)} |", flush=True)
                wrong += [(one, key, kind) for one, key, kind in pages if kind and key not in one.names]
    if mistakes:
        print("", *(f"{kind} {key!r}: {message.text}" for message, key, kind in wrong), sep="\n")


def _figures(messages: Sequence[Message], pages: Sequence[tuple[Message, str, str]]) -> str:
    labelled = sum(len(message.names) for message in messages)
    right = sum(key in message.names for message, key, _ in pages)
    typed = sum(message.names.get(key) == kind for message, key, kind in pages)
    precision = f"{right / len(pages):.3f}" if pages else "-"
    typed_precision = f"{typed / len(pages):.3f}" if any(kind for *_, kind in pages) else "-"
    return f"{labelled} | {len(pages)} | {precision} | {typed_precision} | {right / labelled:.3f}"


if __name__ == "__main__":
    main()
