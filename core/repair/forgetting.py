"""Working out which words "forget ..." means. Hiding them is in hiding.py."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from core.answer.evidence import Candidate, Evidence, gather
from core.answer.filler import lists_people
from core.answer.graph.described_pages import fitting, naming
from core.answer.inquiry import Inquiry
from core.answer.relevance.ownership import has_as_an_owner
from core.answer.relevance.scores import Scored, score_as_written
from core.brain import Brain
from core.capture.meetings.meeting import listing
from core.errors import Unavailable
from core.facts.web_findings import attached_to
from core.folding import words
from core.language.grammar.sentence_parts import kinds_named
from core.language.names.handles import handle
from core.language.questions.question import Description, descriptions
from core.language.requests.enquiries import is_a_question
from core.language.speakers.turns import BOT, OWNER, Turn, labels_for, turn_at, turns
from core.language.statements.minutes import ATTENDED
from core.language.text.sentences import sentences
from core.language.words.lexicon import WordClass, WordClasses, says
from core.language.words.terms import terms
from core.memory.records import Fact, Page, Source, blank
from core.repair.calendar_events import Named, events_named, events_titled_by
from core.repair.partial_forgetting import Match, details_asked_for, parts_meant, same_things
from core.search.retrieval import NO_INDEX, REBUILDING, retrieve
from core.values import Span

Place = tuple[str, Span]  # a source's id, and where in it

LIKELY = 0.3
MOST = 0.75  # of the words that describe a sentence
MAX_SPANS = 5000
REPAIRS_SEARCHED = 50  # the newest
_ENTRY = re.compile(r"(?P<name>[^\s,;(][^,;(]*)(?:\([^()]*\))?")  # Ana Ruiz (Acme, CFO)
_FRAMING: WordClasses = ("describing", "everything", "whole_note", "for_good", "memory", "filler", "a_link")


@dataclass(frozen=True, slots=True)
class Target:
    """What a request to forget would hide, or the choices to ask about first."""

    spans: tuple[Place, ...] = ()
    page: Page | None = None  # set when everything on a person or a company is to go
    unclear: Sequence[Page] = ()  # the pages that the name may mean, when it may mean several
    options: tuple["Target", ...] = ()  # in place of spans, where the words fit several different things
    is_a_guess: bool = False  # none of the words is in the sentence, which says other things too
    is_partial: bool = False  # only some of the words are

    def along_with(self, other: "Target") -> "Target":
        """Gives this target with the other's spans added, and with all options of both turned to spans."""
        spans = (span for one in (self, other) for part in (one, *one.options) for span in part.spans)
        return replace(self, spans=tuple(dict.fromkeys(spans)), options=())


def whole(source: Source) -> Place:
    """Gives the place that covers all of a source's content."""
    return source.id, Span(source.start, len(source.text))


def whole_note(brain: Brain, source: Source) -> Target:
    """Targets a whole message. An article takes its comments, and a link's only comment its article."""
    siblings = [one for one in brain.memory.sources_of(source.page) if one.id != source.id and one.live]
    siblings = [one for one in siblings if not (one.found_at or source.found_at)]
    together = source.kind == "web" or all(one.kind == "web" for one in siblings)
    return Target(tuple(whole(one) for one in [source, *(siblings if together else [])]))


def find_target(inquiry: Inquiry, strict: bool = False) -> Target:
    """Works out which words a request to forget means.

    `strict` is for a message that may just be a chore: then all its words must be in the sentence.
    Raises Unavailable if it finds none in a search that lacked the index, since there may still be some.
    """
    question = inquiry.question
    # "The dentist" might be any dentist, which is too little to forget by.
    if described := next((one for one in descriptions(question)[:1] if one.owner), None):
        if question.says("everything") and set(question.topic(*_FRAMING)) <= set(described.words):
            return _all_of_somebody(inquiry, described, strict)
        if described.is_an_owner_in(question):  # "that Ana is my dentist" is only a sentence
            return _a_detail_of_somebody(inquiry, described, strict)
    return _as_worded(inquiry, strict)


def _as_worded(inquiry: Inquiry, strict: bool) -> Target:
    """Targets the sentences that fit, and the whole of each calendar event whose title does."""
    worded, question = _in_sentences(inquiry, strict), inquiry.question
    if worded.page or worded.unclear:
        return worded

    def named(*without: WordClass) -> Named:
        words = [word.text for word in question.topic(*_FRAMING, *without)]
        return events_named(inquiry, " ".join([*words, *inquiry.by_text]))

    events, is_sure = named()
    if not events and worded == Target() and question.says("meeting_talk"):  # its title needn't say "meeting"
        events, is_sure = named("meeting_talk").events, False
    if not events:
        return worded
    places = worded.along_with(Target()).spans
    sources = inquiry.brain.memory.get_many(Source, [id for id, _ in places])
    elsewhere = (
        tuple(place for place in one.spans if sources[place[0]].form != "event")
        for one in (worded, *worded.options)
    )
    targets = [
        *(Target(spans) for spans in elsewhere if spans),
        *(Target(tuple(map(whole, one))) for one in events),
    ]
    if question.says("everything"):
        targets = [Target().along_with(Target(options=tuple(targets)))]
    return replace(_one_of(targets), is_a_guess=not is_sure)


def _all_of_somebody(inquiry: Inquiry, described: Description, strict: bool) -> Target:
    """Targets everything on somebody who is described and not named.

    "Everything about my mum" is Ruth's page, and the notes that only say "Mum".
    """
    worded, pages = _as_worded(inquiry, strict), [one.page for one in fitting(inquiry, described)]
    if len(pages) != 1:
        return Target(unclear=pages) if pages and not strict else worded
    return everything_on(inquiry.brain, pages[0], inquiry.now).along_with(worded)


def _a_detail_of_somebody(inquiry: Inquiry, described: Description, strict: bool) -> Target:
    """Targets one detail of somebody who is described and not named.

    "My dentist's birthday" is Farah's, unless a note has those very words. If a phone number is
    meant, every number of hers goes.
    """
    question, pages = inquiry.question, [one.page for one in fitting(inquiry, described)]
    named = naming(inquiry, described, pages[0]) if len(pages) == 1 else None
    # With no topic left, "my landlord's name" would take his whole page.
    theirs = find_target(named, strict) if named and named.question.topic(*_FRAMING) else Target()
    if _is_said_in_these_words(inquiry, described):
        worded = _as_worded(inquiry, strict)
        return worded.along_with(theirs) if kinds_named(question.language, question.words) else worded
    if pages[1:] and not strict:
        return Target(unclear=pages)
    return _as_worded(inquiry, strict) if theirs == Target() else theirs


def _is_said_in_these_words(inquiry: Inquiry, described: Description) -> bool:
    places, role = _as_worded(inquiry, strict=True).along_with(Target()).spans, described.title[-1]
    sources = inquiry.brain.memory.get_many(Source, [id for id, _ in places])
    return any(has_as_an_owner(span.of(sources[id].text), role) for id, span in places)


def _in_sentences(inquiry: Inquiry, strict: bool) -> Target:
    question, topic, pages = inquiry.question, inquiry.question.topic(*_FRAMING), inquiry.pages
    if not topic and len(inquiry.named) == 1 and pages and not question.says("whole_note", "wh", "a_link"):
        return Target(unclear=pages) if pages[1:] else everything_on(inquiry.brain, pages[0], inquiry.now)
    evidence = gather(inquiry, pages) if topic or inquiry.named else Evidence([], "")
    candidates = evidence.candidates
    if not (strict or question.says("whole_note")) and (
        places := details_asked_for(inquiry, candidates, _FRAMING)
    ):
        return Target(tuple(places))
    scored = score_as_written(inquiry, candidates, inquiry.by_text, topic)
    wanted = {term for word in topic for term in terms(word.text)}
    is_sweeping = question.says("everything")
    own = [(one, parts) for one in scored if (parts := parts_meant(inquiry, one.key, wanted))]
    if not own or not _is_meant(best := own[0][0], strict):
        if evidence.degraded in (NO_INDEX, REBUILDING):
            raise Unavailable(inquiry.voice("cant_search_to_forget"))
        return Target()
    matches = [(one.key, parts) for one, parts in own if one is best or _fits_as_well(one, best, is_sweeping)]
    if question.says("whole_note") or (best.key.page.url and question.says("a_link")):
        return _one_of_the_notes(inquiry, [candidate for candidate, _ in matches])
    things = [matches] if is_sweeping else same_things(inquiry, matches, wanted)
    is_a_guess = bool(topic) and not best.cover and not is_sweeping and "," in best.key.fact.quote
    target = _one_of([_with_replies(inquiry, thing) for thing in things])
    return replace(target, is_a_guess=is_a_guess, is_partial=0 < best.cover < MOST and not is_sweeping)


def _one_of_the_notes(inquiry: Inquiry, sentences: Sequence[Candidate]) -> Target:
    """Targets the whole note that holds the sentences, or offers a choice if there are several.

    A note is meant before a document, and a link's page is one note with all its comments.
    """
    notes = [one for one in sentences if one.source.kind != "file"] or sentences[:1]
    sources = {(one.page.id if one.page.url else one.source.id): one.source for one in reversed(notes)}
    return _one_of([whole_note(inquiry.brain, source) for source in reversed(sources.values())])


def _one_of(targets: Sequence[Target]) -> Target:
    """Gives the only target, or offers several as options. Drops any that is a part of another."""
    targets = [
        one for one in dict.fromkeys(targets) if not any({*one.spans} < {*other.spans} for other in targets)
    ]
    return Target(options=tuple(targets)) if targets[1:] else targets[0]


def _with_replies(inquiry: Inquiry, matches: Sequence[Match]) -> Target:
    places = [(one.source.id, span) for one, parts in matches for span in parts]
    replies = () if inquiry.question.says("enquiry") else _replies_to([one for one, _ in matches])
    return Target((*places, *replies))


def _replies_to(sentences: Sequence[Candidate]) -> Iterator[Place]:
    """Yields the replies to those sentences of a conversation that are questions.

    Where "the garage code" is only asked for, the secret is in the reply.
    """
    for one in sentences:
        if one.turn and is_a_question(one.wording) and (reply := reply_to(one.source, one.fact.span)):
            yield one.source.id, reply


def _is_meant(best: Scored, strict: bool) -> bool:
    has_all_that_any_has = best.cover > 0 and best.signals["known"] == 1 and bool(best.signals["named"])
    return (
        best.cover > 0.99 if strict else best.chance >= LIKELY or best.cover >= MOST or has_all_that_any_has
    )


def _fits_as_well(other: Scored, best: Scored, sweeping: bool) -> bool:
    if sweeping:
        return other.chance > 0.8 or other.cover >= best.cover > 0
    is_later = other.note.source.said > best.note.source.said
    replaces_it = is_later and says(other.text, "change")  # "changed the gate to 12"
    return other.cover > 0.6 * best.cover > 0.5 if replaces_it else other.cover >= best.cover > 0.6


def everything_on(brain: Brain, page: Page, now: datetime) -> Target:
    """Targets a page, its own sources and every sentence about it, up to MAX_SPANS at a time."""
    memory = brain.memory
    sources = [source for id in page.ids for source in memory.sources_of(id)]
    spans = [whole(source) for source in sources if not source.found_at]
    facts = [*memory.timeline(page, 2 * MAX_SPANS), *memory.loose(page.handles[:1])]
    events = {one.id: one for one in events_titled_by(brain, facts)}
    spans += [whole(events[one.source]) if one.source in events else _their_part(one, page) for one in facts]
    spans += [whole(source) for source in sources if source.found_at]
    places = tuple(dict.fromkeys([*spans, *_unfiled_mentions(brain, page, now)]))
    # While some are left the page stays, so that asking again finds them.
    return Target(places[:MAX_SPANS], None if places[MAX_SPANS:] else page)


def _their_part(fact: Fact, page: Page) -> Place:
    """A fact's sentence, or the person's entry where it lists several who were at a meeting."""
    entries = list(_ENTRY.finditer(fact.quote, fact.quote.find(":") + 1))
    own = [one for one in entries if handle(one["name"]) in page.handles]
    is_a_list = page.type == "person" and (
        lists_people(fact) or listing(fact.quote) or fact.predicate == ATTENDED
    )
    if not (is_a_list and len(own) == 1 and entries[1:]):
        return fact.source, fact.span
    return fact.source, Span(*(fact.span.start + at for at in own[0].span()))


def hidden_with_another(inquiry: Inquiry, name: str) -> Target:
    """Targets somebody whose page is already hidden, but only because the words that named them are.

    Unless they are forgotten by name, they would come back with those words.
    """
    memory, wanted = inquiry.brain.memory, handle(name)
    repairs = memory.erasable()[:REPAIRS_SEARCHED]
    pages = [one for repair in repairs for one in memory.hidden_by(repair.id, Page) if one.id != repair.page]
    if len(pages := [page for page in pages if wanted in page.handles and not page.titled_by]) != 1:
        return Target()
    facts = (fact for repair in repairs for fact in memory.hidden_by(repair.id, Fact))
    return Target(
        tuple((one.source, one.span) for one in facts if set(one.about) & set(pages[0].ids)), pages[0]
    )


def _unfiled_mentions(brain: Brain, page: Page, now: datetime) -> Iterator[Place]:
    """Yields sentences that name the page in full but gave no fact: on the web, or deep in long files."""
    name = set(terms(page.title))
    if page.type == "person" and len(name) < 2:
        return
    hits = retrieve(brain, page.title, now, 50).hits
    may_be_misfiled = "'s " in handle(page.title)  # a note on Joe's Pizza may be under Joe, or under Pizza
    for source in (one for hit in hits for one in (hit.source, *attached_to(brain.memory, hit.page))):
        filed = {fact.span for fact in brain.memory.facts_of(source.id) if fact.about}
        spans = (
            span
            for span in sentences(source.visible)
            if span not in filed or (may_be_misfiled and page.title in span.of(source.text))
        )
        yield from ((source.id, span) for span in spans if name <= set(terms(span.of(source.text))))


def with_earlier_revisions(brain: Brain, spans: Sequence[Place]) -> tuple[Place, ...]:
    """Adds the places of the same words in earlier revisions of the same pages, which must go too."""
    sources, found = brain.memory.get_many(Source, [id for id, _ in spans]), list(spans)
    pages = {source.page for source in sources.values()}
    revisions = {page: [one for one in brain.memory.sources_of(page) if one.replaced_by] for page in pages}
    for source, span in ((sources[id], span) for id, span in spans if id in sources):
        words = span.of(source.text).strip()
        for old in revisions[source.page]:
            if (source.id, span) == whole(source):
                found.append(whole(old))
            elif words and (at := old.text.find(words)) >= 0:
                found.append((old.id, Span(at, at + len(words))))
    return tuple(dict.fromkeys(found))


def minding_labels(
    brain: Brain, places: Sequence[tuple[str, Span]], page: str = ""
) -> tuple[tuple[str, Span], ...]:
    """Adjusts the spans to forget so that a conversation's speaker labels stay right.

    A label stays while any of its turn does, or the rest would pass to the speaker before.
    If it names the page that is being forgotten, it can't stay, and so takes its turn along.
    """
    by_source: dict[str, list[Span]] = defaultdict(list)
    for id, span in places:
        by_source[id].append(span)
    gone = brain.memory.get(Page, page) if page else None
    for id, source in brain.memory.get_many(Source, by_source).items():
        by_source[id] = list(_minding_labels(source.visible, by_source[id], gone))
    return tuple(dict.fromkeys((id, span) for id, spans in by_source.items() for span in spans))


def reply_to(source: Source, question: Span) -> Span | None:
    """Gives the first sentence of the next speaker's turn, if the question ends its own turn."""
    text = source.visible
    talk = turns(text)
    turn, rest = turn_at(talk, question.start), talk[-1].span.end
    if turn.span.end == rest or text[question.end : turn.span.end].strip():
        return None
    reply = turn_at(talk, turn.span.end)
    found = (Span(reply.span.start + a, reply.span.start + b) for a, b in sentences(reply.span.of(text)))
    return next(found, None) if reply.speaker != turn.speaker else None


def other_speaker(brain: Brain, source: Source, span: Span) -> tuple[str, Span]:
    """Gives who said these words of a conversation, and their span without the speaker's label.

    For the owner, the bot or nobody, the name is empty and the span is unchanged.
    """
    turn = turn_at(turns(source.visible), span.start)
    name = "" if turn.speaker in {OWNER, BOT, *labels_for(*brain.owner_names)} else turn.speaker.title()
    return name, Span(max(span.start, turn.opening), span.end) if name else span


def _minding_labels(text: str, spans: list[Span], gone: Page | None) -> Iterator[Span]:
    talk, left = turns(text), blank(text, spans)
    for span in spans:
        turn = turn_at(talk, span.start)
        if span.start >= turn.opening or span.end > turn.span.end or not words(turn.words.of(left)):
            yield span
        elif gone and _is_by(turn, gone):
            yield Span(span.start, turn.span.start + len(turn.span.of(text).rstrip()))
        elif turn.opening < span.end:
            yield Span(turn.opening, span.end)


def _is_by(turn: Turn, page: Page) -> bool:
    return set(turn.speaker.split()) <= set(words(" ".join([page.title, *page.aliases])))
