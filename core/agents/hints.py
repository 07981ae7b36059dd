"""What an agent is told unasked: a briefing when its session starts, and notes that bear on each prompt.

It runs before each prompt, so it uses no model and imports little.
"""

from datetime import datetime, timedelta
from functools import cache
from itertools import islice

from core.agents import PREAMBLE, for_an_agent
from core.brain import Brain
from core.facts.claims import Claim, claims_from, claims_like, superseded
from core.language.names.handles import handle
from core.language.words.terms import data_lines, terms
from core.language.words.tokens import is_han, split
from core.memory.records import OWNER, Fact, Page
from core.upkeep.agent_sessions import Progress, SessionNote
from core.upkeep.health import troubles

PROMPT_READ = 2000  # characters of a prompt
HINTS, LINE = 3, 240
MENTIONS = 30  # the newest facts on a page that the prompt names
LONGEST_NAME = 4  # words
# The terms to be shared: how many, and what part of the prompt's or the sentence's, whichever has fewer.
# Documents hold so many sentences that two words in common are mere chance.
IN_A_NOTE, IN_A_DOCUMENT = (2, 0.4), (4, 0.6)
HEADING = 3  # terms; a document's line with no more says nothing alone
REMEMBERED = 500  # hints that a session isn't given again

FACTS_READ = 200  # the newest facts
LATELY = timedelta(days=30)
LINES = 5  # under each heading


def hints(brain: Brain, prompt: str, session: str, now: datetime) -> str:
    """Returns a few notes that bear on a prompt and are new to the session, or "" if none fits well."""
    asked, pages = _telling(prompt[:PROMPT_READ]), _named(brain, prompt[:PROMPT_READ])
    memory, today = brain.memory, now.astimezone(brain.zone).date()
    groups = [claims_from(memory, memory.timeline_until(page, today, MENTIONS)) for page in pages[:HINTS]]
    alike = claims_like(brain, prompt[:PROMPT_READ]) if len(asked) > 1 else []
    wanted = {
        claim.id for claim in current(brain, [*alike, *(one for group in groups for one in group)], now)
    }

    def worth(claim: Claim) -> tuple[int, bool, datetime]:
        return len(asked & _telling(claim.text)), any(fact.predicate for fact in claim.facts), claim.began

    def ranked(claims: list[Claim]) -> list[Claim]:
        return sorted((claim for claim in claims if claim.id in wanted), key=worth, reverse=True)

    fitting = [claim for claim in ranked(alike) if _fits(asked, claim)]
    best = {claim.id: claim for claim in [*fitting, *(one for group in groups for one in ranked(group)[:1])]}
    note = SessionNote(brain.memory, "hints", session)
    shown = note.read().shown if session else []
    if not (new := [claim for claim in list(best.values())[:HINTS] if claim.id not in shown]):
        return ""
    if session:
        note.write(now, Progress(shown=[*shown, *(claim.id for claim in new)][-REMEMBERED:]))
    return "\n".join([PREAMBLE, *map(line, new)])


def current(brain: Brain, claims: list[Claim], now: datetime) -> list[Claim]:
    """Keeps the claims that still hold and are fit to show an agent unasked.

    A stranger's page or mail is not.
    """
    over = superseded(brain, claims, now)
    return [
        claim
        for claim in claims
        if claim.id not in over
        and claim.source.kind != "web"
        and not claim.source.author
        and claim.source.form in ("", "markdown")
        and (claim.source.kind != "file" or len(terms(claim.text)) > HEADING)
        and (claim.source.kind != "forward" or claim.source.provenance)
        and not (claim.source.expires and claim.source.expires <= now)
    ]


def line(claim: Claim) -> str:
    """Writes a claim as one bullet, with its date and its page's slug."""
    text, about = " ".join(claim.text.split()), claim.about[0] if claim.about else claim.home
    return f"- {text[:LINE]}{'…' if text[LINE:] else ''} ({claim.day}, {about.slug})"


def _fits(asked: set[str], claim: Claim) -> bool:
    said = _telling(" ".join([claim.text, *(page.title for page in claim.about[:1])]))
    fewest, share = IN_A_DOCUMENT if claim.source.kind == "file" else IN_A_NOTE
    return len(asked & said) >= max(fewest, share * min(len(asked), len(said)))


def _telling(text: str) -> set[str]:
    """Returns the terms worth matching, without the usual words of coding chores or single characters.

    One Chinese character says as little as one letter.
    """
    return {term for term in terms(text) if len(term) > 1} - _chores()


@cache
def _chores() -> frozenset[str]:
    return frozenset(term for words in data_lines("chores") for term in terms(" ".join(words)))


def _named(brain: Brain, prompt: str) -> list[Page]:
    """Returns the pages that a prompt names without ambiguity.

    A single word needs a capital that isn't due to opening a sentence, as in "Mark it as skipped".
    """
    tokens, handles = split(prompt), []
    for start, token in enumerate(tokens):
        opens = (
            not start
            or tokens[start - 1].norm in ".!?:-*"
            or "\n" in prompt[tokens[start - 1].span.end : token.span.start]
        )
        shortest = 1 if token.text[0].isupper() and not opens else 2
        if token.text[0].isalnum() and (is_han(token.text) or terms(token.text)):
            runs = (tokens[start : start + length] for length in range(shortest, LONGEST_NAME + 1))
            handles += [
                " ".join(one.norm for one in run).removesuffix("'s") for run in runs if run[shortest - 1 :]
            ]
    unique = (pages[0] for pages in brain.memory.named(handles).values() if len(pages) == 1)
    return list({page.id: page for page in unique if page.id != OWNER}.values())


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
        for one in _newest(brain, list(islice(memory.newest(Fact), FACTS_READ)), now)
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
