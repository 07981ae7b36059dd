"""A meeting as a note-taker sends it, in Circleback's shape. The sender may leave out any part."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from core.errors import Unreadable
from core.ports.documents import Document, Party
from infra.readers.bylines import is_robot, mail_party, person_name
from infra.readers.captions import Cue, is_named, laid_out
from infra.readers.upload import Upload, clean, marked

LONGEST_SECONDS = 1000 * 3600

_PARTS = re.compile(r'"(?:notes|actionItems|transcript|attendees)"\s*:')
_CLOSED = {"DONE": "Done", "CANCELED": "Dropped"}


class _Shape(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, given: Any) -> Any:
        return (
            {key: one for key, one in given.items() if one is not None} if isinstance(given, dict) else given
        )


class _Person(_Shape):
    name: str = ""
    email: str = ""

    @property
    def party(self) -> Party:
        return mail_party(self.name, self.email) if self.email else Party(person_name(self.name))


class _Action(_Shape):
    title: str = ""
    description: str = ""
    assignee: _Person = _Person()
    status: str = ""


class _Segment(_Shape):
    speaker: str = ""
    text: str = ""
    timestamp: float = 0  # in seconds

    @field_validator("timestamp", mode="wrap")
    @classmethod
    def _unreadable_is_absent(cls, given: Any, validate: Callable[[Any], float]) -> float:
        with suppress(ValidationError):
            return min(validate(given), LONGEST_SECONDS)
        return 0


class _Meeting(_Shape):
    id: str
    name: str = ""
    created: datetime | str = Field(alias="createdAt", union_mode="left_to_right")
    tags: list[str] = []
    private: bool = False
    visibility: str = ""
    attendees: list[_Person] = []
    notes: str = ""
    actions: list[_Action] = Field([], alias="actionItems")
    transcript: list[_Segment] = []


def recognises(upload: Upload) -> bool:
    if not upload.head.startswith("{") or not _PARTS.search(upload.head):
        return False
    with suppress(ValidationError):
        return bool(_Meeting.model_validate_json(upload.decoded.text))
    # A damaged one is reported as that, and doesn't pass for a note.
    return all(f'"{name}"' in upload.head for name in ("createdAt", "attendees", "actionItems"))


def read(upload: Upload) -> Document:
    meeting = _Meeting.model_validate_json(upload.decoded.text)
    cues = [
        Cue(max(0, int(one.timestamp)), person_name(one.speaker), _line(one.text))
        for one in meeting.transcript
    ]
    spoken, people = list(laid_out(cues)), _people(meeting, cues)
    written = [
        clean(meeting.notes),
        *_action_lists(meeting.actions, people),
        "## Transcript" if spoken else "",
    ]
    text, marks = marked([("", "\n\n".join(filter(None, written)) + "\n"), *spoken])
    if not text and not people:
        raise Unreadable("the meeting has no notes, transcript or attendees. Have the note-taker send them.")
    created = None if isinstance(meeting.created, str) else meeting.created
    return Document(
        text.rstrip(),
        title=_line(meeting.name) or "Meeting",
        type="meeting",
        written=created.replace(tzinfo=UTC)
        if created and created.tzinfo and not created.utcoffset()
        else created,
        repairs=() if created else ("Its date couldn't be read, so it has none.",),
        tags=tuple(map(_line, meeting.tags)),
        form="transcript",
        key=f"note-taker {meeting.id}",
        marks=marks if spoken else (),
        people=people,
        private=meeting.private or meeting.visibility.lower() == "private" or None,
    )


def _people(meeting: _Meeting, cues: list[Cue]) -> tuple[Party, ...]:
    listed = [one.party for one in meeting.attendees if not is_robot(one.email)]
    listed = [party for party in listed if is_named(party.name) or party.addresses]
    names = {party.name for party in listed}
    speakers = (Party(cue.speaker) for cue in cues if is_named(cue.speaker) and cue.speaker not in names)
    return tuple(dict.fromkeys([*listed, *speakers]))


def _action_lists(actions: list[_Action], people: tuple[Party, ...]) -> Iterator[str]:
    """Under "Action items" a line is a promise, and the owner's if it names nobody. So only some go there."""
    names = {address: party.name for party in people for address in party.addresses}
    lists: dict[str, list[str]] = {"Action items": [], "Not assigned": [], "Closed": [], "Details": []}
    for action in (one for one in actions if one.title.strip()):
        title, closed = _line(action.title), _CLOSED.get(action.status.upper())
        who = names.get(action.assignee.email.lower()) or action.assignee.party.name
        if closed:
            lists["Closed"].append(f"- {closed}: {title}{f' ({who})' if who else ''}")
        elif is_named(who):
            lists["Action items"].append(f"- {who}: {title}")
        else:
            lists["Not assigned"].append(f"- {title}")
        lists["Details"] += [f"- {title} – {_line(action.description)}"] if action.description.strip() else []
    yield from (f"## {heading}\n\n" + "\n".join(lines) for heading, lines in lists.items() if lines)


def _line(text: str) -> str:
    return " ".join(clean(text).split())
