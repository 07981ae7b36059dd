"""What an agent is told when its session starts: active projects, recent knowledge, and any trouble."""

from datetime import datetime, timedelta
from itertools import islice

from core.agents import for_an_agent
from core.agents.hints import current, line
from core.brain import Brain
from core.facts.claims import Claim, claims_from
from core.language.names.handles import handle
from core.memory.records import Fact
from core.upkeep.health import troubles

READ = 200  # the newest facts
LATELY = timedelta(days=30)
LINES = 5  # under each heading


def briefing(brain: Brain, folder: str, now: datetime) -> str:
    """Writes the text that opens an agent's session, or "" if there is nothing to say.

    `folder` is the name of the one that the agent works in.
    """
    memory, key, today = brain.memory, handle(folder), now.astimezone(brain.zone).date()
    here = [page for page in memory.named([key]).get(key, []) if page.type == "project"][:1]
    own = _newest(
        brain, [fact for page in here for fact in memory.timeline_until(page, today, 4 * LINES)], now
    )
    recent = [
        one
        for one in _newest(brain, list(islice(memory.newest(Fact), READ)), now)
        if now - one.source.said <= LATELY
    ]
    projects = {page.id: page for claim in recent for page in claim.about if page.type == "project"}
    told = {claim.id for claim in own[:LINES]}
    sections = {
        "This project": list(map(line, own)),
        "Active projects": [f"- {page.title} ({page.slug})" for page in projects.values()],
        "Recently learned": [
            line(claim) for claim in recent if claim.source.kind != "file" and claim.id not in told
        ],
        "Farley needs attention; tell the user": [f"- {trouble}" for trouble in troubles(brain, now)],
    }
    return for_an_agent({heading: lines[:LINES] for heading, lines in sections.items()})


def _newest(brain: Brain, facts: list[Fact], now: datetime) -> list[Claim]:
    claims = current(brain, claims_from(brain.memory, facts), now)
    return sorted(claims, key=lambda claim: claim.source.said, reverse=True)
