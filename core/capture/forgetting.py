"""Working out which words "forget ..." means. Hiding them is in hiding.py."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import accumulate

from core.brain import Brain
from core.capture.context import sentence_at
from core.capture.forgetting_details import details_asked_for, details_worded
from core.capture.speakers import reply_to
from core.language.contact_details import kinds_named
from core.language.descriptions import Description, descriptions
from core.language.handles import handle
from core.language.lexicon import language_of
from core.language.parse import LONGEST_LABEL
from core.language.pieces import pieces
from core.language.sentences import sentences
from core.language.terms import terms, words
from core.memory.records import Page, Source, Span, blank
from core.recall.described import fitting, naming
from core.recall.evidence import Candidate, gather
from core.recall.inquiry import Inquiry
from core.recall.relevance import Scored, score_as_written
from core.recall.retrieve import retrieve
from core.recall.role_holders import has_as_an_owner
from core.recall.talk.remarks import asks
from core.recall.web_findings import attached_to

Place = tuple[str, Span]  # a source's id, and where in it

LIKELY = 0.5
MAX_SPANS = 5000
_FRAMING = ("describing", "everything", "whole_note", "for_good", "memory", "filler", "a_link")


@dataclass(frozen=True, slots=True)
class Target:
    spans: tuple[Place, ...] = ()
    page: Page | None = None  # set when everything on a person or a company is to go
    unclear: Sequence[Page] = ()  # the pages that the name may mean, when it may mean several

    def along_with(self, other: "Target") -> "Target":
        return replace(self, spans=tuple(dict.fromkeys([*self.spans, *other.spans])))


def whole(source: Source) -> Place:
    return source.id, Span(source.start, len(source.text))


def whole_note(brain: Brain, source: Source) -> Target:
    """A message. With an article go its comments, and with a link's only comment goes its article."""
    siblings = [one for one in brain.memory.sources_of(source.page) if one.id != source.id and one.live]
    siblings = [one for one in siblings if not (one.found_at or source.found_at)]
    together = source.kind == "web" or all(one.kind == "web" for one in siblings)
    return Target(tuple(whole(one) for one in [source, *(siblings if together else [])]))


def find_target(inquiry: Inquiry, strict: bool = False) -> Target:
    """`strict` is for a message that may just be a chore: then all its words must be in the sentence."""
    question = inquiry.question
    # "The dentist" might be any dentist, which is too little to forget by.
    if described := next((one for one in descriptions(question)[:1] if one.owner), None):
        if question.says("everything") and set(question.topic(*_FRAMING)) <= set(described.words):
            return _all_of_somebody(inquiry, described, strict)
        if described.is_an_owner_in(question):  # "that Ana is my dentist" is only a sentence
            return _a_detail_of_somebody(inquiry, described, strict)
    return _as_worded(inquiry, strict)


def _all_of_somebody(inquiry: Inquiry, described: Description, strict: bool) -> Target:
    """ "Everything about my mum" is Ruth's page, and the notes that only say "Mum"."""
    worded, pages = _as_worded(inquiry, strict), [one.page for one in fitting(inquiry, described)]
    if len(pages) != 1:
        return Target(unclear=pages) if pages and not strict else worded
    return everything_on(inquiry.brain, pages[0], inquiry.now).along_with(worded)


def _a_detail_of_somebody(inquiry: Inquiry, described: Description, strict: bool) -> Target:
    """ "My dentist's birthday" is Farah's, unless a note has those very words. Every number of hers goes."""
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
    places, role = _as_worded(inquiry, strict=True).spans, described.title[-1]
    sources = inquiry.brain.memory.get_many(Source, [id for id, _ in places])
    return any(has_as_an_owner(span.of(sources[id].text), role) for id, span in places)


def _as_worded(inquiry: Inquiry, strict: bool) -> Target:
    question, topic, pages = inquiry.question, inquiry.question.topic(*_FRAMING), inquiry.pages
    if not topic and len(inquiry.named) == 1 and pages and not question.says("whole_note", "wh", "a_link"):
        return Target(unclear=pages) if pages[1:] else everything_on(inquiry.brain, pages[0], inquiry.now)
    candidates = gather(inquiry, pages).candidates if topic or inquiry.named else []
    if not (strict or question.says("whole_note")) and (
        places := details_asked_for(inquiry, candidates, _FRAMING)
    ):
        return Target(tuple(places))
    scored = score_as_written(inquiry, candidates, inquiry.by_text, topic)
    if not scored or not _is_meant(scored[0], strict):
        return Target()
    best = scored[0]
    if question.says("whole_note") or (best.candidate.page.url and question.says("a_link")):
        return whole_note(inquiry.brain, best.candidate.source)
    wanted = {term for word in topic for term in terms(word.text)}
    matches = [
        one.candidate
        for one in scored
        if one is best or _says_the_same(one, best, question.says("everything"))
    ]
    places = [(one.source.id, span) for one in matches for span in _parts_meant(inquiry.brain, one, wanted)]
    return Target((*places, *(() if question.says("enquiry") else _replies_to(matches))))


def _replies_to(sentences: Sequence[Candidate]) -> Iterator[Place]:
    """Where "the garage code" is only asked for, the secret is in the reply."""
    for one in sentences:
        if one.turn and asks(one.wording) and (reply := reply_to(one.source, one.fact.span)):
            yield one.source.id, reply


def _is_meant(best: Scored, strict: bool) -> bool:
    return best.cover > 0.99 if strict else best.chance >= LIKELY or best.cover >= 0.75


def _says_the_same(other: Scored, best: Scored, sweeping: bool) -> bool:
    """What was said twice has to go twice."""
    if sweeping:
        return other.chance > 0.8 or other.cover >= best.cover > 0
    return other.cover >= best.cover > 0.6


def _parts_meant(brain: Brain, candidate: Candidate, wanted: set[str]) -> Iterator[Span]:
    """The clauses that hold the words, and a next sentence whose "it" would give them away."""
    source, span = candidate.source, candidate.fact.span
    sentence = sentence_at(brain, source, span)
    parts = details_worded(sentence, wanted) if sentence else []
    if sentence and not parts:
        parts = [part for part in pieces(sentence) if wanted & set(terms(part.of(source.text)))]
    yield from _with_bare_label(source, parts or [span])
    later = (one for one in sentences(source.visible[: span.end + 600]) if one.start >= span.end)
    following = sentence_at(brain, source, next(later, Span(0, 0)))
    if following and following.words[0].has("leans_back"):
        yield following.span


def _with_bare_label(source: Source, parts: list[Span]) -> list[Span]:
    """A label such as "todo:" goes with the last of the words that it introduced."""
    text, first, language = source.visible, min(parts), language_of(source.text)
    line = max(source.start, source.text.rfind("\n", 0, first.start) + 1)
    around = (Span(line + a, line + b) for a, b in sentences(source.text[line : first.end + 600]))
    sentence = next((one for one in around if one.overlaps(first)), first)
    label, colon, rest = sentence.of(blank(text, parts)).replace("：", ":").partition(":")
    left = [word for word in words(rest) if "conjunction" not in language.classes(word)]
    is_label = colon and len(words(label)) <= LONGEST_LABEL and sentence.start + len(label) < first.start
    if left or not is_label:
        return parts
    # Around what went earlier, so that the reply doesn't show that again.
    gone = sorted(one.span for one in source.hidden if one.span.overlaps(sentence))
    starts = accumulate([sentence.start, *(one.end for one in gone)], max)
    runs = map(Span, starts, [*(one.start for one in gone), max(sentence.end, max(parts).end)])
    return [run for run in runs if run.of(text).strip()]


def everything_on(brain: Brain, page: Page, now: datetime) -> Target:
    memory = brain.memory
    sources = [source for id in page.ids for source in memory.sources_of(id)]
    spans = [whole(source) for source in sources if not source.found_at]
    facts = [*memory.timeline(page, 2 * MAX_SPANS), *memory.loose(page.handles[:1])]
    spans += [(fact.source, fact.span) for fact in facts]
    spans += [whole(source) for source in sources if source.found_at]
    places = tuple(dict.fromkeys([*spans, *_unfiled_mentions(brain, page, now)]))
    # While some are left the page stays, so that asking again finds them.
    return Target(places[:MAX_SPANS], None if places[MAX_SPANS:] else page)


def _unfiled_mentions(brain: Brain, page: Page, now: datetime) -> Iterator[Place]:
    """Sentences that name them in full and gave no fact: in web pages, or deep in long files."""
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
    """The same words in earlier revisions of the same pages have to go too."""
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
