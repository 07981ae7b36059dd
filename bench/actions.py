"""Precision and recall of the promises found in imported transcripts, beside every sentence with "will".

    python -m bench.actions DATA [--mistakes] [--model]

DATA is a folder of meetings from the AMI corpus (Carletta et al., 2005; CC BY 4.0), each a JSON object with
`utterances` (speaker, start, text) and `actions` (text, and the positions of its utterances). A sentence is
right if it overlaps an utterance that AMI's annotators linked to an action item. They linked only what made
it into a meeting's summary, so precision is a lower bound. The brains are made in a scratch folder.
"""

import argparse
import html
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

from pydantic import BaseModel, ValidationError

from core.brain import Brain
from core.capture.imports.importer import File, import_files
from core.facts.name_context import setting_of
from core.language.grammar.parser import parse
from core.language.statements.rules import read
from core.language.text.sentences import sentences
from core.memory.records import PROMISE, Source
from core.values import Span
from infra.settings import OFF, Settings, load_settings
from infra.wiring import Farley

NOW = datetime(2026, 1, 5, 12, tzinfo=UTC)
SPEAKERS = ("Ana Ruiz", "Tom Baker", "Mei Chen", "Omar Haddad")  # AMI gives roles, where a call gives names
_WILL = re.compile(r"\bwill\b|'ll\b", re.IGNORECASE)


class Utterance(BaseModel):
    speaker: str
    start: float
    text: str


class Action(BaseModel):
    utterances: list[int]


class Meeting(BaseModel):
    utterances: list[Utterance]
    actions: list[Action]


@dataclass(frozen=True, slots=True)
class Imported:
    brain: Brain
    source: Source
    actions: list[list[Span]]  # where each action item was spoken of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of meetings")
    parser.add_argument("--mistakes", action="store_true", help="also list each wrong promise")
    parser.add_argument("--model", action="store_true", help="have the settings' language model read them")
    arguments = parser.parse_args()
    try:
        meetings = [
            Meeting.model_validate_json(path.read_bytes()) for path in sorted(arguments.data.glob("*.json"))
        ]
    except ValidationError:
        meetings = []
    if not any(action.utterances for meeting in meetings for action in meeting.actions):
        parser.error(f"{arguments.data} is not a folder of meetings with action items")
    with tempfile.TemporaryDirectory() as scratch:
        homes = (Path(scratch, str(n)) for n in count())
        report([_imported(one, next(homes), arguments.model) for one in meetings], arguments.mistakes)


def _imported(meeting: Meeting, home: Path, with_model: bool) -> Imported:
    # Built without the environment, so that no key or deployed stack in the settings takes part.
    farley = Farley(Settings.model_construct(home=home, embedding_model=OFF, rerank_model=OFF))
    farley.model = Farley(load_settings()).model if with_model else None
    brain, captions = farley.brain(), _as_captions(meeting).encode()
    import_files(brain, farley.reader, [File("call.vtt", "call.vtt", "call.vtt", lambda: captions)], NOW)
    source = max(brain.memory.every(Source), key=lambda one: len(one.text))
    places = list(_places(meeting.utterances, source.text))
    actions = [[places[n] for n in action.utterances] for action in meeting.actions if action.utterances]
    return Imported(brain, source, actions)


def _as_captions(meeting: Meeting) -> str:
    roles, cues = list(dict.fromkeys(one.speaker for one in meeting.utterances)), ["WEBVTT"]
    for one in meeting.utterances:
        at, speaker = timedelta(seconds=int(one.start)), SPEAKERS[roles.index(one.speaker) % len(SPEAKERS)]
        cues.append(f"0{at}.000 --> 0{at}.999\n<v {speaker}>{html.escape(one.text)}")
    return "\n\n".join(cues)


def _places(utterances: Sequence[Utterance], text: str) -> Iterator[Span]:
    end = 0
    for utterance in utterances:
        words = " ".join(utterance.text.split())
        start = text.index(words, end)
        end = start + len(words)
        yield Span(start, end)


def stored_promises(meeting: Imported) -> set[Span]:
    facts = meeting.brain.memory.facts_of(meeting.source.id)
    return {fact.span for fact in facts if fact.predicate == PROMISE}


def any_promises(meeting: Imported) -> set[Span]:
    """What the same words would give in a note, where a promise needs no date to be kept."""
    setting = setting_of(meeting.brain, meeting.source)
    reading = read(parse(meeting.source.text, setting), setting)
    return {one.span for one in reading.sentences if any(claim.predicate == PROMISE for claim in one.claims)}


def will_sentences(meeting: Imported) -> set[Span]:
    text = meeting.source.text
    return {span for span in sentences(text) if _WILL.search(span.of(text))}


FINDERS: dict[str, Callable[[Imported], set[Span]]] = {
    "Farley": stored_promises,
    "Farley, read as a note": any_promises,
    'every "will" sentence': will_sentences,
}


def report(meetings: Sequence[Imported], mistakes: bool) -> None:
    total, wrong = sum(len(meeting.actions) for meeting in meetings), []
    print(f"{len(meetings)} meetings, {total} action items with linked utterances\n")
    print("| Finder | Sentences | Right | Precision | Items found | Recall |\n" + "|---" * 6 + "|")
    for finder, find in FINDERS.items():
        found = right = recalled = 0
        for meeting in meetings:
            spans = find(meeting)
            hits = [{one for one in spans if any(map(one.overlaps, action))} for action in meeting.actions]
            missed = sorted(spans.difference(*hits))
            found += len(spans)
            right += len(spans) - len(missed)
            recalled += sum(map(bool, hits))
            wrong += [
                f"{finder}: {one.of(meeting.source.text)}" for one in missed if find is not will_sentences
            ]
        precision = f"{right / found:.3f}" if found else "-"
        print(f"| {finder} | {found} | {right} | {precision} | {recalled} | {recalled / total:.3f} |")
    if mistakes:
        print("", *wrong, sep="\n")


if __name__ == "__main__":
    main()
