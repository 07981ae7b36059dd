"""Gathering what might answer a question: sentences, grouped into whole short notes or passages.

"He's in for 50k" means nothing alone, so a short note is never cut up.
"""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, partial
from heapq import nlargest
from itertools import groupby

from core.answer.citations import distinct
from core.answer.inquiry import Inquiry
from core.facts.claims import SHORT, sentence_fact
from core.folding import words
from core.language.requests.enquiries import is_a_question
from core.language.speakers.turns import BOT, OWNER, Turn, is_a_time_stamp, turn_at, turns
from core.language.text.outline import Line, cells, labels_only, line_at, outline, plain, section_around
from core.language.text.sentences import sentences
from core.language.voice import clipped
from core.language.words.terms import terms
from core.language.words.tokens import URL
from core.memory.records import OWNER as ME
from core.memory.records import Fact, Page, Source
from core.memory.repository import Memory
from core.search.retrieval import Hit, retrieve_widely
from core.values import Span

HITS = 12
PAGES, MENTIONS = 4, 60  # pages that the question names, and the newest facts on each
NEWS = 20  # of those facts, how many are read for the latest word
COMMENTS = 5
STAFF, COMPLETED = 6, 8  # a company's newest jobs; notes on a timeline that are read whole
LINES = 4  # of a conversation
LEAD = 200  # characters before a sentence that a model reads with it
TURNS = 4  # with fewer, a text reads like a note, unless a chatbot takes them
HEADING = 80  # characters
NEARBY = 400  # characters around a sentence that count as its context

WHOLE = 800  # characters; a longer text is read in passages
PASSAGE = 400


@dataclass(frozen=True, slots=True)
class Candidate:
    """A sentence that might answer a question, with its source and what stands around it."""

    facts: tuple[Fact, ...]  # all that the sentence gave; if it gave none, a stand-in without an id
    source: Source
    page: Page
    before: str  # the words that lead up to it
    after: str
    rank: int  # of its source in the search, or HITS if the search didn't find it
    hit: Hit | None = None
    turn: Turn | None = None  # only in a conversation
    speaker: str = ""  # as a turn has it, or else the source's author
    text: str = ""  # all that is visible of the source
    line: Line | None = None  # outside a conversation, its place in the layout

    @property
    def fact(self) -> Fact:
        return self.facts[0]

    @property
    def as_written(self) -> str:
        """The sentence's text. A table's row has each cell after the name of its column."""
        if not (self.line and self.line.kind == "row" and self.line.columns):
            return self.fact.quote
        filled = (cell for cell in cells(self.text, self.line) if cell.value)
        return ", ".join(": ".join(filter(None, cell)) for cell in filled)

    @property
    def wording(self) -> str:
        """The sentence for a model to read: without addresses, whose words say nothing."""
        return URL.sub("", labels_only(self.as_written)[0])

    @property
    def headings(self) -> list[str]:
        """The page title and headings that the sentence needs to be understood.

        Prose gets them only for its first sentence, since it soon says for itself what it is about.
        """
        line = self.line
        if not line or line.kind == "heading":
            return []
        if line.kind == "prose" and not (line.is_first and self.fact.span.start == line.span.start):
            return []
        title = [] if self.page.titled_by else [self.page.title]
        over = (plain(labels_only(one.of(self.text))[0]) for one in line.under)
        return [clipped(one, HEADING) for one in dict.fromkeys([*title, *over]) if one]

    @property
    def tells_of_its_day(self) -> bool:
        """Whether its source's date may be that of what it says. A list or a table is kept up over time."""
        is_an_entry = self.line and self.line.kind in ("field", "row", "item") and len(self.headings) > 1
        return self.source.dated and not is_an_entry

    @property
    def in_full(self) -> str:
        """The wording, after its headings."""
        return ": ".join(filter(None, [", ".join(self.headings), self.wording]))

    @property
    def prompt(self) -> str:
        """The question that it replies to, if it opens a turn after one."""
        start = self.fact.span.start
        if not (self.turn and start <= self.turn.opening):
            return ""
        above = self.text[max(0, start - NEARBY) : start].rpartition("\n")[0]
        line = above.rstrip().rpartition("\n")[2]
        last = [one.of(line) for one in sentences(line)[-1:]]
        return "".join(filter(is_a_question, last))

    @property
    def about(self) -> set[str]:
        """The ids of the pages that its facts name or refer to."""
        return {id for fact in self.facts for id in (*fact.about, fact.subject, fact.object) if id}


@dataclass(frozen=True, slots=True)
class Evidence:
    """The sentences gathered for a question, and a notice if the search was less than whole."""

    candidates: list[Candidate]
    degraded: str
    unread: Sequence[Hit] = ()  # what the search found from before the time asked for


def gather(
    inquiry: Inquiry, pages: Sequence[Page], query: str = "", after: datetime | None = None
) -> Evidence:
    """Collects sentences from the search, the pages' timelines and the previous answer's notes.

    With `after`, it reads only the hits that were said later, and the end of each timeline.
    """
    memory, asked = inquiry.brain.memory, inquiry.question.text
    behind_pronouns = [page.title for page in pages if set(terms(page.title)).isdisjoint(terms(asked))]
    query = " ".join([query or asked, *behind_pronouns])
    memory.expect(Fact, inquiry.shown[:PAGES])
    found, mentions = memory.both(
        partial(retrieve_widely, inquiry.brain, query, inquiry.now, HITS),
        partial(_mentions, memory, pages[:PAGES], after),
    )
    unread = [hit for hit in found.hits if after and hit.source.said <= after]
    hits = [hit for hit in found.hits if not after or hit.source.said > after]
    sources = {hit.source.id: hit.source for hit in hits}
    shown = {fact.source for fact in memory.get_many(Fact, inquiry.shown[:PAGES]).values()}
    stored, *others = memory.together(
        partial(memory.facts_of, *sources),
        partial(memory.each, partial(_comments_on, memory), [hit for hit in found.hits if hit.page.url]),
        partial(in_whole_notes, memory, mentions, skipped=sources),
        partial(memory.each, lambda source: memory.facts_of(source)[:MENTIONS], shown),
    )
    facts = [fact for hit in hits for fact in _sentences_of(hit, stored, windows_of(hit))]
    facts += [fact for own in others for fact in own]
    memory.expect(Page, (id for fact in facts for id in fact.about))
    sources |= memory.get_many(Source, {fact.source for fact in facts} - sources.keys())
    return Evidence(candidates_from(inquiry, facts, sources, found.hits), found.degraded, unread)


def _mentions(memory: Memory, pages: Sequence[Page], after: datetime | None) -> list[Fact]:
    """The newest facts on these pages, and on the staff of those that are companies, who share one limit."""
    limit = NEWS if after else MENTIONS

    def of_the_staff() -> list[Fact]:
        staff = memory.each(partial(staff_of, memory), pages)[: 2 * PAGES - len(pages)]
        return memory.each(lambda one: memory.timeline(one, limit // len(staff)), staff)

    own, theirs = memory.both(
        partial(memory.each, partial(memory.timeline, limit=limit), pages), of_the_staff
    )
    facts = [fact for fact in (*own, *theirs) if not after or fact.said > after]
    memory.expect(Source, (fact.source for fact in facts))
    return facts


def staff_of(memory: Memory, page: Page) -> list[Page]:
    """The people who were last said to work at a company. What is about them is about it too."""
    jobs = memory.incoming(page, "works_at", STAFF) if page.type == "company" else []
    left = {fact.subject for fact in jobs if fact.phase in ("ends", "ended", "denied")}
    return list(memory.pages(fact.subject for fact in jobs if fact.subject not in (*left, ME)).values())


def in_whole_notes(
    memory: Memory, facts: Sequence[Fact], skipped: Container[str] = (), most: int = COMPLETED
) -> list[Fact]:
    """Adds the other sentences of the newest short sources that these facts come from."""
    ids = dict.fromkeys(fact.source for fact in sorted(facts, key=lambda fact: fact.said, reverse=True))
    sources = memory.get_many(Source, [id for id in ids if id not in skipped]).values()
    memory.expect(Page, [*(one.page for one in sources), *(id for fact in facts for id in fact.about)])
    short = [one.id for one in sources if len(one.text) <= SHORT and not one.found_at][:most]
    return [*facts, *(memory.facts_of(*short) if short else ())]


def windows_of(hit: Hit) -> Sequence[Span]:
    """All of a short source; of a long one, its best passages and a conversation's nearest lines."""
    if len(hit.source.text) <= SHORT:
        return [Span(0, len(hit.source.text))]
    if not hit.talk:
        return hit.spans
    nearest = nlargest(LINES, zip(hit.talk.likeness(1), (line.span for line in hit.talk.lines), strict=True))
    return [*hit.spans[:1], *(span for _, span in nearest)]


def sentences_in(inquiry: Inquiry, hit: Hit, window: Span) -> list[Candidate]:
    """Gives the sentences in one window of a search hit's source, in the order said."""
    facts = list(_sentences_of(hit, inquiry.brain.memory.facts_of(hit.source.id), [window]))
    found = candidates_from(inquiry, facts, {hit.source.id: hit.source}, [hit])
    return sorted(found, key=lambda one: one.fact.span)


def last_shown(inquiry: Inquiry) -> list[Candidate]:
    """The sentences of the previous answer."""
    memory = inquiry.brain.memory
    shown = distinct(memory.get_many(Fact, inquiry.shown).values())
    return candidates_from(inquiry, shown, memory.get_many(Source, {fact.source for fact in shown}))


def candidates_from(
    inquiry: Inquiry, facts: Sequence[Fact], sources: Mapping[str, Source], hits: Sequence[Hit] = ()
) -> list[Candidate]:
    """Groups facts into one Candidate for each sentence whose words are still visible.

    It leaves out time stamps, words that only ask, and the question's own message.
    """
    homes = inquiry.brain.memory.pages(source.page for source in sources.values())
    texts = {id: one.visible for id, one in sources.items() if one.page in homes and not one.replaced_by}
    groups: dict[tuple[str, Span], dict[str, Fact]] = {}
    for fact in facts:
        text = texts.get(fact.source, "")
        stands = not fact.hidden_by and fact.span.of(text) == fact.quote and fact.source != inquiry.own_source
        if stands and not (is_a_time_stamp(text, fact.span) or _only_asks(sources[fact.source], fact.span)):
            groups.setdefault((fact.source, fact.span), {})[fact.id] = fact
    found = {hit.source.id: (rank, hit) for rank, hit in enumerate(hits)}
    talks = {id: turns(text) for id, text in texts.items()}
    conversations = {id for id, talk in talks.items() if _is_a_conversation(talk)}
    candidates = []
    for (id, (start, end)), own in groups.items():
        home, (rank, hit) = homes[sources[id].page], found.get(id, (HITS, None))
        turn, text = turn_at(talks[id], start), texts[id]
        speaker = turn.speaker or " ".join(words(sources[id].author))
        spoken, line = (turn, None) if id in conversations else (None, line_at(text, start))
        before, after = _around(text, Span(start, end), line)
        candidates.append(
            Candidate(
                tuple(own.values()), sources[id], home, before, after, rank, hit, spoken, speaker, text, line
            )
        )
    return candidates


def _only_asks(source: Source, span: Span) -> bool:
    return any(request.overlaps(span) for request in source.requests)


def _around(text: str, sentence: Span, line: Line | None) -> tuple[str, str]:
    """Gives the text before and after a sentence, within its own section or row.

    Another section, like another row, is about something else.
    """
    first, last = max(0, sentence.start - NEARBY), sentence.end + NEARBY // 2
    if line and (line.under or line.kind != "heading"):
        within = line.span if line.kind in ("row", "heading") else section_around(text, line)
        first, last = max(first, within.start), min(last, within.end)
    return " ".join(text[first : sentence.start].split()), " ".join(text[sentence.end : last].split())


def _is_a_conversation(talk: Sequence[Turn]) -> bool:
    speakers = [turn.speaker for turn in talk if turn.speaker]
    return (len(speakers) >= TURNS and len(set(speakers)) > 1) or {OWNER, BOT} <= set(speakers)


def _sentences_of(hit: Hit, stored: Sequence[Fact], windows: Sequence[Span]) -> Iterator[Fact]:
    source, text = hit.source, hit.source.visible
    facts = (fact for fact in stored if fact.source == source.id and not fact.hidden_by)
    known = [fact for fact in facts if any(window.overlaps(fact.span) for window in windows)]
    yield from known
    for window in windows:
        offset = max(0, window.start - NEARBY)  # from further back, so that no sentence is cut
        for inner in sentences(text[offset : window.end + NEARBY]):
            span = Span(offset + inner.start, offset + inner.end)
            if span.overlaps(window) and not any(fact.span.overlaps(span) for fact in known):
                yield sentence_fact(source, span).but(about=(hit.page.id,) if hit.page.handles else ())


def _comments_on(memory: Memory, hit: Hit) -> Iterator[Fact]:
    for source in memory.sources_of(hit.page.id, COMMENTS):
        if source.id != hit.source.id and source.kind in ("note", "forward"):
            yield from memory.facts_of(source.id)


@dataclass(frozen=True, eq=False)
class Note:
    """Sentences of one source that are read and quoted together, in the order said."""

    sentences: Sequence[Candidate]

    @property
    def first(self) -> Candidate:
        return self.sentences[0]

    @property
    def source(self) -> Source:
        return self.first.source

    @cached_property
    def about(self) -> set[str]:
        """The ids of the pages that any of it names."""
        return {id for one in self.sentences for id in one.about}

    @cached_property
    def terms(self) -> set[str]:
        """Its search terms, with those of its headings and its author."""
        return set(terms(f"{self.source.author} {read_as(self.sentences)}"))

    @property
    def lead(self) -> str:
        """In a conversation, the end of what was said before it. A reply leans on its question."""
        return self.first.before[-LEAD:] if self.first.turn else ""


def read_as(sentences: Sequence[Candidate]) -> str:
    """The sentences as one text, after any headings that they need."""
    return " ".join([sentences[0].in_full, *(one.wording for one in sentences[1:])])


def notes_from(sentences: Iterable[Candidate]) -> list[Note]:
    """Groups sentences into notes. A long text gives one for each turn, row, item or few lines of prose."""
    by_source: dict[str, list[Candidate]] = {}
    for one in sentences:
        by_source.setdefault(one.source.id, []).append(one)
    return [note for own in by_source.values() for note in _cut(sorted(own, key=lambda one: one.fact.span))]


def _cut(sentences: Sequence[Candidate]) -> Iterator[Note]:
    if _is_read_whole(sentences[0]):
        yield Note([replace(one, line=None) for one in sentences])
        return
    for _, group in groupby(sentences, lambda one: one.turn or one.line):
        passage: list[Candidate] = []
        for one in group:
            if passage and one.fact.span.end - passage[0].fact.span.start > PASSAGE:
                yield Note(passage)
                passage = []
            passage.append(one)
        yield Note(passage)


def _is_read_whole(sentence: Candidate) -> bool:
    """Whether its source is short, and neither a conversation nor laid out as a document."""
    if sentence.turn or len(sentence.text.strip()) > WHOLE:
        return False
    if sentence.source.form in ("chat", "event"):  # a day with only a few messages, or an invitation
        return True
    kinds = [line.kind for line in outline(sentence.text)]
    is_a_message = sentence.source.kind in ("note", "forward") or sentence.source.form == "mail"
    return "row" not in kinds and (kinds.count("heading") < 2 if is_a_message else set(kinds) <= {"prose"})
