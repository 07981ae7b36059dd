"""What a quote needs around it to make sense: the rest of its note or list, its speaker, its heading."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from core.answer.answer import BULLET
from core.answer.citations import LINE, Citations, distinct
from core.answer.evidence import Candidate, Note, sentences_in
from core.answer.filler import frames_a_mail, is_filler
from core.answer.inquiry import Inquiry
from core.answer.relevance.eligibility import day_told
from core.capture.links import pages_linked, title_read
from core.capture.meetings.meeting import own_title
from core.language.speakers.turns import BOT, OWNER, Turn, turn_at, turns
from core.language.text.letters import letter_in
from core.language.text.outline import outline, plain
from core.language.voice import clipped
from core.language.words.lexicon import says
from core.language.words.terms import terms
from core.memory.records import Fact, Page, Repair, Source
from core.values import Span

TITLES, TITLE = 3, 100  # how many, and the characters of each

LISTED, ROOM = 15, 900  # lines of a list, and their characters
SHORT_REPLY = 60  # characters
_ONE_VALUE = ("time", "number", "count", "money", "person")


def excerpt(note: Note, own: Sequence[Candidate], room: int) -> list[Candidate]:
    """All that a note tells if there is room, or else its likeliest sentence with as much as fits around it.

    `own` are the sentences that may answer, the likeliest first. Others are shown only with a short note.
    """
    told = [one for one in note.sentences if one is own[0] or not frames_a_mail(one.fact, one.source)]
    own = [one for one in own if one in told]
    if length_of(told) <= room and not note.first.turn:
        return told
    key, chosen = own[0], [own[0]]
    # People name a subject first and then go on about it, so what follows is taken before what leads up.
    others = sorted(own[1:], key=lambda one: abs(told.index(one) - told.index(key) - 0.3))
    for one in [*own[1:2], *others]:
        is_filling = one.turn and is_filler(one.wording, [one.speaker])
        if one not in chosen and not is_filling and length_of([*chosen, one]) <= room:
            chosen.append(one)
    return sorted(chosen, key=lambda one: one.fact.span)


def length_of(sentences: Sequence[Candidate]) -> int:
    return sum(len(one.fact.quote) + 1 for one in sentences)


def lines_of(
    inquiry: Inquiry, citations: Citations, sentences: Sequence[Candidate], key: Candidate, limit: int
) -> Iterator[str]:
    """Yields the lines that quote a note, led by its speaker, heading or date where it needs them.

    A short reply in a conversation comes after the question that it replies to.
    """
    first = sentences[0]
    if first.hit and first.prompt and length_of(sentences) < SHORT_REPLY:
        before = Span(max(0, first.fact.span.start - len(first.prompt) - 4), first.fact.span.start - 2)
        for asked in sentences_in(inquiry, first.hit, before)[-1:]:
            citations.as_context([asked.fact])
            yield ": ".join([*unlabelled_speaker(asked.turn, asked.fact), citations.quoted(asked.fact)])
    lead = [*_whose(inquiry, sentences), *_titles(inquiry, key), *_heading(key), *_date(inquiry, key)]
    joint = " " if lead and lead[-1].endswith("?") else ": "  # a heading may be a question
    yield joint.join(filter(None, [", ".join(lead), _quoted(citations, sentences, key, limit)]))


def dated_line(
    inquiry: Inquiry,
    citations: Citations,
    sentences: Sequence[Candidate],
    key: Candidate,
    limit: int,
    line: str = "entry",
) -> str:
    """One of several notes, on a line that stands alone: with its date, its speaker and what it is from."""
    source, page, voice = key.source, key.page, inquiry.voice
    day = [voice.date(source.said.date())] if source.dated else []
    title = (
        [clipped(undated_title(page), TITLE // 2)]
        if source.kind in ("file", "web") and not page.handles
        else []
    )
    lead = dict.fromkeys([*day, *_whose(inquiry, sentences), *title, *_titles(inquiry, key), *_heading(key)])
    quote = _quoted(citations, sentences, key, limit)
    return voice(line, lead=voice("comma").join(lead), words=quote) if lead else BULLET + quote


def undated_title(page: Page) -> str:
    """A title without the date by which the pages of a recurring meeting are told apart."""
    return clipped(own_title(page), 120)


def _quoted(citations: Citations, sentences: Sequence[Candidate], key: Candidate, limit: int) -> str:
    if key.line and key.line.columns:
        return quoted_row(key, citations)
    citations.as_context(one.fact for one in sentences if one is not key)
    return citations.passage([one.fact for one in sentences], limit)


def unlabelled_speaker(turn: Turn | None, first: Fact) -> list[str]:
    """Gives the speaker's name to put before a quote, unless the quote opens with it.

    The owner and the bot are not named.
    """
    is_unlabelled = turn and turn.opening <= first.span.start and turn.speaker not in ("", OWNER, BOT)
    return [turn.speaker.title()] if turn and is_unlabelled else []


def _whose(inquiry: Inquiry, sentences: Sequence[Candidate]) -> list[str]:
    """Who speaks, if it isn't the asker; or else whom the pronouns mean."""
    first = sentences[0]
    if first.turn and first.turn.speaker:
        return unlabelled_speaker(first.turn, first.fact)
    if first.source.form == "chat":  # its author is only whoever wrote first
        return unlabelled_speaker(turn_at(turns(first.text), first.fact.span.start), first.fact)
    letter = letter_in(first.source.text)
    author = first.source.author or (letter.sender if letter else "")
    if author and author != inquiry.author and first.source.kind != "web":
        return [clipped(author, 40)]
    return [inquiry.voice.listed(unsaid)] if (unsaid := _behind_pronouns(inquiry, sentences)) else []


def _heading(candidate: Candidate) -> list[str]:
    """Gives the nearest heading, since "Confirmation: 8821" may be the flight's or the hotel's.

    It leaves out the page's title, which stands with the sources.
    """
    return [one for one in candidate.headings[-1:] if one != candidate.page.title]


def _date(inquiry: Inquiry, key: Candidate) -> list[str]:
    """Gives the date to put before a quote, but only where the question asks when."""
    question, fact = inquiry.question, key.fact
    if question.wants != "time" or not (when := day_told(inquiry, key) if question.is_past else fact.when):
        return []
    is_spelled_out = fact.when and key.headings and str(when.day.year) in fact.quote
    return [] if is_spelled_out else [inquiry.voice.period(when)]


def _titles(inquiry: Inquiry, comment: Candidate) -> list[str]:
    """Gives the titles of the articles that a message's sentence links to or comments on."""
    if comment.source.kind not in ("note", "forward"):
        return []
    pages = [comment.page] if comment.page.url else pages_linked(inquiry.brain, comment.fact.quote)
    titles = filter(None, map(title_read, pages[:TITLES]))
    return [inquiry.voice("titled", title=clipped(title, TITLE)) for title in titles]


def _behind_pronouns(inquiry: Inquiry, sentences: Sequence[Candidate]) -> list[str]:
    text, about = " ".join(one.fact.quote for one in sentences), sentences[0].fact.about
    is_own = says(text, "speaker", "speakers") or sentences[0].fact.target
    if is_own and not says(text, "male", "female", "plural"):
        return []  # a name before "I'm to rest" or "pushed the audit" would look like its speaker's
    said, pages = set(terms(text)), inquiry.brain.memory.pages(about[:3]).values()
    people = [page for page in pages if page.type == "person" and inquiry.asker not in about]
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
