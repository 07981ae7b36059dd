"""A page in a few lines, for an agent: what holds now, what is open, and what it is tied to."""

from dataclasses import dataclass
from datetime import datetime

from core.answer.filler import without_framing
from core.answer.kinds.promise_lists import Promise, open_with
from core.brain import Brain
from core.facts.claims import Claim, claims_from, superseded
from core.facts.truth import Tenure, relations_of
from core.language.voice import clipped
from core.memory.records import Page

READ = 50  # the newest facts of a page
TIES = 10
SUMMARY, LINE = 600, 240  # characters


@dataclass(frozen=True, slots=True)
class Card:
    page: Page
    summary: str
    claims: list[Claim]  # those that still hold, newest first
    promises: list[Promise]
    ties: list[Tenure]  # those that still hold, its own first
    updated: datetime


def card_of(brain: Brain, page: Page, now: datetime) -> Card:
    memory, today = brain.memory, now.astimezone(brain.zone).date()
    said = claims_from(memory, without_framing(memory, memory.timeline_until(page, today, READ)))
    over = superseded(brain, said, now)
    claims = [claim for claim in said if claim.id not in over]
    ties = [one for one in relations_of(brain, page, TIES) if not one.ended_by(today)][:TIES]
    own = [source for id in page.ids for source in memory.sources_of(id, 5) if source.live]
    # The owner's words come before the web's.
    lines = [
        *(source.visible[: 4 * LINE] for source in own if not source.found_at),
        *(one.best.quote for one in ties if one.subject.id == page.id),
        *(claim.text for claim in sorted(claims, key=lambda claim: claim.source.kind == "web")),
    ]
    return Card(
        page=page,
        summary=_within(lines, SUMMARY),
        claims=claims,
        promises=open_with(memory, [page]),
        ties=ties,
        updated=max([*(one.source.learned for one in said), *(one.learned for one in own)], default=now),
    )


def _within(lines: list[str], room: int) -> str:
    summary = ""
    for line in (clipped(line, LINE) for line in lines):
        if len(summary) + len(line) >= room:
            break
        if line not in summary:
            summary = f"{summary} {line}".strip()
    return summary
