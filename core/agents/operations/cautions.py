"""What the brain knows against something that an agent is about to do."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from core.agents.operations.definition import operation
from core.answer.evidence import gather, notes_from, read_as
from core.answer.inquiry import inquire
from core.answer.kinds.promise_lists import open_with
from core.brain import Brain
from core.language.voice import clipped
from core.language.words.lexicon import says
from core.language.words.terms import telling_terms
from core.replies import Commitment

SHOWN, LONGEST = 5, 800  # notes of each kind, and the characters of each


class Action(BaseModel):
    action: Annotated[
        str, Field(min_length=1, max_length=2000, description="What you are about to do, in one sentence.")
    ]


class Known(BaseModel):
    text: str
    said: str  # the date, or "" if it has none
    source: str  # the slug of the page that says it


class Precheck(BaseModel):
    verdict: Literal["caution", "related", "nothing_known"]
    cautions: list[Known]
    related: list[Known]
    commitments: list[Commitment]


@operation(Action, writes=False)
def precheck(brain: Brain, request: Action, now: datetime) -> Precheck:
    """Call this before a step that is risky or hard to undo, to see what the brain knows against it.

    `cautions` are notes on it that warn or forbid. Read `related` too. `nothing_known` is no approval.
    """
    inquiry = inquire(brain.without_language_model(), request.action, now)
    evidence = gather(inquiry, inquiry.pages)
    asked, named = set(telling_terms(request.action)), {id for page in inquiry.pages for id in page.ids}
    notes = [one for one in notes_from(evidence.candidates) if asked & one.terms or named & one.about]
    notes.sort(key=lambda one: -len(asked & one.terms))
    known = [
        Known(
            text=clipped(read_as(one.sentences), LONGEST),
            said=str(one.source.said.date()) if one.source.dated else "",
            source=one.first.page.slug,
        )
        for one in notes
        if one.source.kind != "web"
    ]
    cautions = [one for one in known if says(one.text, "negation", "warning")][:SHOWN]
    related = [one for one in known if one not in cautions][:SHOWN]
    promises = open_with(brain.memory, inquiry.pages)[:SHOWN] if inquiry.pages else []
    return Precheck(
        verdict="caution" if cautions else "related" if related else "nothing_known",
        cautions=cautions,
        related=related,
        commitments=[one.commitment for one in promises],
    )
