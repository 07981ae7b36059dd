"""What leads a quote in an answer: who said it or is meant, what it stands under or comments on, and when."""

from collections.abc import Iterator

from core.capture.links import pages_linked, title_read
from core.language.lexicon import says
from core.language.terms import terms
from core.language.turns import BOT, OWNER, Turn
from core.language.voice import clipped
from core.memory.records import Fact
from core.recall.citing import Citations
from core.recall.event_days import day_told
from core.recall.evidence import Candidate
from core.recall.inquiry import Inquiry
from core.recall.lists import quoted_row
from core.recall.relevance import Scored

TITLES, TITLE = 3, 100  # how many, and the characters of each


def length_of(fact: Fact, scored: Scored | None) -> int:
    if not (scored and scored.remark):
        return len(fact.quote)
    return sum(len(one.wording) for one in (scored.remark.prompt, *scored.remark.sentences) if one)


def lines_of(
    inquiry: Inquiry, citations: Citations, fact: Fact, scored: Scored | None, limit: int
) -> Iterator[str]:
    """The sentence; or in a conversation its whole remark, after the question that it replies to."""
    candidate, remark = (scored.candidate, scored.remark) if scored else (None, None)
    if remark and (prompt := remark.prompt) and not citations.has_shown(prompt.fact):
        yield ": ".join([*unlabelled_speaker(prompt.turn, prompt.fact), citations.quoted(prompt.fact)])
    facts = [one.fact for one in remark.sentences] if remark else [fact]
    lead = [
        *_whose(inquiry, facts[0], candidate),
        *_titles(inquiry, candidate),
        *_heading(candidate),
        *_date(inquiry, fact, candidate),
    ]
    is_a_row = candidate and candidate.line and candidate.line.columns
    quote = quoted_row(candidate, citations) if candidate and is_a_row else citations.passage(facts, limit)
    joint = " " if lead and lead[-1].endswith("?") else ": "  # a heading may be a question
    yield joint.join(filter(None, [", ".join(lead), quote]))


def unlabelled_speaker(turn: Turn | None, first: Fact) -> list[str]:
    """Their name, unless the quote opens with it."""
    is_unlabelled = turn and turn.opening <= first.span.start and turn.speaker not in ("", OWNER, BOT)
    return [turn.speaker.title()] if turn and is_unlabelled else []


def _whose(inquiry: Inquiry, fact: Fact, candidate: Candidate | None) -> list[str]:
    if candidate and candidate.turn and candidate.turn.speaker:
        return unlabelled_speaker(candidate.turn, fact)
    return [inquiry.voice.listed(unsaid)] if (unsaid := _behind_pronouns(inquiry, fact)) else []


def _heading(candidate: Candidate | None) -> list[str]:
    """ "Confirmation: 8821" may be the flight's or the hotel's. The page's title stands with the sources."""
    if not candidate:
        return []
    return [one for one in candidate.headings[-1:] if one != candidate.page.title]


def _date(inquiry: Inquiry, fact: Fact, candidate: Candidate | None) -> list[str]:
    """Only where the question asks when."""
    question = inquiry.question
    if question.wants != "time":
        return []
    if not (when := day_told(inquiry, candidate) if candidate and question.is_past else fact.when):
        return []
    is_spelled_out = fact.when and candidate and candidate.headings and str(when.day.year) in fact.quote
    return [] if is_spelled_out else [inquiry.voice.period(when)]


def _titles(inquiry: Inquiry, comment: Candidate | None) -> list[str]:
    """Those of the articles that a message's sentence links to or comments on."""
    if not comment or comment.source.kind not in ("note", "forward"):
        return []
    pages = [comment.page] if comment.page.url else pages_linked(inquiry.brain, comment.fact.quote)
    titles = filter(None, map(title_read, pages[:TITLES]))
    return [inquiry.voice("titled", title=clipped(title, TITLE)) for title in titles]


def _behind_pronouns(inquiry: Inquiry, fact: Fact) -> list[str]:
    if says(fact.quote, "speaker", "speakers") and not says(fact.quote, "male", "female", "plural"):
        return []  # a name before "I'm to rest" would look like its speaker's
    said, pages = set(terms(fact.quote)), inquiry.brain.memory.pages(fact.about[:3]).values()
    people = [page for page in pages if page.type == "person" and inquiry.asker not in fact.about]
    return [page.title for page in people if said.isdisjoint(terms(" ".join([page.title, *page.aliases])))]
