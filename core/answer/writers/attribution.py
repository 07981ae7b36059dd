"""What a quote needs around it to make sense: its speaker, its heading, the rest of its list, or its row's
column names.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from core.answer.citations import LINE, Citations, distinct
from core.answer.evidence import Candidate, sentences_in
from core.answer.inquiry import Inquiry
from core.answer.relevance.eligibility import day_told
from core.answer.relevance.scores import Scored
from core.capture.links import pages_linked, title_read
from core.language.speakers.turns import BOT, OWNER, Turn
from core.language.text.outline import outline, plain
from core.language.voice import clipped
from core.language.words.lexicon import says
from core.language.words.terms import terms
from core.memory.records import Fact, Repair, Source
from core.values import Span

TITLES, TITLE = 3, 100  # how many, and the characters of each

LISTED, ROOM = 15, 900  # lines of a list, and their characters
_ONE_VALUE = ("time", "number", "count", "money", "person")


def length_of(fact: Fact, scored: Scored | None) -> int:
    """Gives the number of characters that quoting the sentence, or its whole remark, would take."""
    if not (scored and scored.remark):
        return len(fact.quote)
    return sum(len(one.wording) for one in (scored.remark.prompt, *scored.remark.sentences) if one)


def lines_of(
    inquiry: Inquiry, citations: Citations, fact: Fact, scored: Scored | None, limit: int
) -> Iterator[str]:
    """Yields the lines that quote a sentence, led by its speaker, heading or date where it needs them.

    In a conversation it quotes the whole remark, after the question that it replies to.
    """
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
    """Gives the speaker's name to put before a quote, unless the quote opens with it.

    The owner and the bot are not named.
    """
    is_unlabelled = turn and turn.opening <= first.span.start and turn.speaker not in ("", OWNER, BOT)
    return [turn.speaker.title()] if turn and is_unlabelled else []


def _whose(inquiry: Inquiry, fact: Fact, candidate: Candidate | None) -> list[str]:
    if candidate and candidate.turn and candidate.turn.speaker:
        return unlabelled_speaker(candidate.turn, fact)
    return [inquiry.voice.listed(unsaid)] if (unsaid := _behind_pronouns(inquiry, fact)) else []


def _heading(candidate: Candidate | None) -> list[str]:
    """Gives the nearest heading, since "Confirmation: 8821" may be the flight's or the hotel's.

    It leaves out the page's title, which stands with the sources.
    """
    if not candidate:
        return []
    return [one for one in candidate.headings[-1:] if one != candidate.page.title]


def _date(inquiry: Inquiry, fact: Fact, candidate: Candidate | None) -> list[str]:
    """Gives the date to put before a quote, but only where the question asks when."""
    question = inquiry.question
    if question.wants != "time":
        return []
    if not (when := day_told(inquiry, candidate) if candidate and question.is_past else fact.when):
        return []
    is_spelled_out = fact.when and candidate and candidate.headings and str(when.day.year) in fact.quote
    return [] if is_spelled_out else [inquiry.voice.period(when)]


def _titles(inquiry: Inquiry, comment: Candidate | None) -> list[str]:
    """Gives the titles of the articles that a message's sentence links to or comments on."""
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


def whole_list(inquiry: Inquiry, best: Candidate, topic: Collection[str], citations: Citations) -> list[str]:
    """Quotes the whole list under the heading asked about. Gives nothing where one line is asked for."""
    if not (best.hit and (heading := _heading_asked_about(inquiry, best, topic))):
        return []
    lines = [line for line in outline(best.text) if heading in line.under and line.kind != "columns"]
    if sum(line.kind in ("item", "field", "row") for line in lines) < 2:
        return []
    sentences = sentences_in(inquiry, best.hit, Span(lines[0].span.start, lines[:LISTED][-1].span.end))
    told, room = list[str](), ROOM
    for line, group in groupby(sentences, lambda one: one.line):
        if line in lines and room > 0:
            told.append(_listed(list(group), citations))
            room -= len(told[-1])
    more = [inquiry.voice("more", count=len(lines) - len(told))] if len(told) < len(lines) else []
    corrected = [f"• {citations.quoted(fact)}" for fact in _corrections_under(inquiry, best, heading)]
    return [plain(heading.of(best.text)), *told, *corrected, *more]


def quoted_row(row: Candidate, citations: Citations) -> str:
    return f"{clipped(row.as_written, LINE)} {citations.mark(row.fact)}"


def is_in_a_row_quoted(sentence: Candidate, citations: Citations) -> bool:
    """Whether the sentence's table row has been quoted already, since a row is quoted whole."""
    line, quoted = sentence.line, (fact for fact in citations.facts if fact.source == sentence.source.id)
    return bool(line and line.columns and any(line.span.overlaps(fact.span) for fact in quoted))


def _corrections_under(inquiry: Inquiry, best: Candidate, heading: Span) -> list[Fact]:
    """Finds the corrected items of a list. Each has left its document, and lives on as a note."""
    memory, beyond = inquiry.brain.memory, (line for line in outline(best.text) if line.span > heading)
    end = next((line.span.start for line in beyond if heading not in line.under), len(best.text))
    gone = {one.repair for one in best.source.hidden if one.span.overlaps(Span(heading.end, end))}
    added = [one.added for one in memory.get_many(Repair, gone).values() if one.kind == "correct"]
    notes = [id for id, note in memory.get_many(Source, added).items() if note.live]
    return distinct(fact for fact in memory.facts_of(*notes) if not fact.hidden_by)[:LISTED] if notes else []


def _heading_asked_about(inquiry: Inquiry, best: Candidate, topic: Collection[str]) -> Span | None:
    question, line = inquiry.question, best.line
    if not (line and best.headings) or question.is_yes_or_no:
        return None
    over = [set(terms(one.of(best.text))) for one in line.under]
    left = set(topic).difference(*over, terms(best.page.title))
    names = set(terms(" ".join(inquiry.by_text))).difference(*over, terms(best.page.title))
    if (left | names).intersection(terms(best.wording)):
        return None
    is_listed = line.kind == "item" and ":" not in best.wording
    if question.wants in _ONE_VALUE and not (is_listed and question.wants == "person"):
        return None
    asked = [one for one, own in zip(line.under, over, strict=True) if own.intersection(topic)]
    if asked and not left:
        return asked[-1]
    return line.under[-1] if line.under and is_listed else None


def _listed(sentences: Sequence[Candidate], citations: Citations) -> str:
    first = sentences[0]
    assert first.line
    if first.line.kind == "heading":
        return plain(first.line.span.of(first.text))
    if first.line.columns:
        return f"• {quoted_row(first, citations)}"
    number = first.text[first.line.span.start : first.fact.span.start].strip()
    return f"{number if number[:1].isdigit() else '•'} {citations.passage([one.fact for one in sentences])}"
