"""The reader that a language model leads. Code checks its quotes, ids and dates, and makes the facts.

The model gives pages by id or by name. A new page needs its name in the source.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property

from core.brain import Brain
from core.capture.model_calls import able_model
from core.capture.model_form import (
    PART,
    PARTS,
    Context,
    Named,
    Opinion,
    Promised,
    Quoted,
    Stated,
    Updated,
    context_for,
    interpret,
    is_for_the_model,
)
from core.capture.pages_in_doubt import put_in_doubt
from core.capture.people import created_page, new_page_id
from core.capture.reading import MAX_VALUE, Reading
from core.facts.claims import SHORT, identified, sentence_fact
from core.facts.pages import MAX_ABOUT, better_named, handles_for, owner_page, slug_for
from core.facts.visibility import as_its_author_sees
from core.folding import fold
from core.language.dates.phrases import Leaning, find_dates
from core.language.names.handles import handle
from core.language.statements.events import MET
from core.language.statements.minutes import ATTENDED
from core.language.text.sentences import find_words, sentences
from core.language.words.dictionary import given_names, is_ordinary, lemmas, surnames
from core.language.words.lexicon import says
from core.language.words.terms import terms
from core.language.words.tokens import is_han
from core.language.words.units import Name
from core.memory.records import NOBODY, OWNER, PROMISE, Fact, Page, Source, derived_id
from core.values import Span, When

MOST = 60  # facts, promises or updates from one part
FARTHEST = 730  # days from the source's own, for a date that only the model can work out

LONGEST, NAME_WORDS = 60, 6  # characters and words of a name


def ask_the_model(brain: Brain, source: Source) -> list[Opinion]:
    """Has an able model read the source. Raises Unavailable if it must be tried again."""
    if not (is_for_the_model(source) and (model := able_model(brain, source.learned.date()))):
        return []
    view, text = as_its_author_sees(brain, source), source.told
    context = context_for(view, source)
    starts = [0]
    for span in sentences(text[: PART * PARTS]):
        starts += [span.start] if span.end - starts[-1] > PART and span.start > starts[-1] else []
    ends = [*starts[1:], len(text)]
    parts = [Span(start, min(end, start + PART)) for start, end in zip(starts, ends, strict=True)][:PARTS]
    return [Opinion(interpret(model, view, source, one.of(text), context), context, one) for one in parts]


def reading_of(brain: Brain, source: Source, home: Page, parts: Sequence[Opinion]) -> Reading:
    """The model's facts in place of the rules'. In a document, only where either has found a claim.

    A promise that a later note has already kept, moved or dropped stays as it is.
    """
    earlier = brain.memory.facts_of(source.id)
    shown = [fact for fact in earlier if not fact.hidden_by]
    view = as_its_author_sees(brain, source)
    own = [fact for part in parts for fact in _Checker(view, source, home, part, shown).facts()]
    settled = [fact for fact in shown if fact.predicate == PROMISE and fact.updated]
    own = [one for one in own if not (one.predicate == PROMISE and _touches(one, settled))]
    listed = [fact for fact in shown if fact.predicate == ATTENDED]
    for fact in (*settled, *listed):
        brain.memory.update(Fact, fact.id, lambda old: old.but(pinned=True))
    kept = [fact for fact in shown if fact in settled or fact in listed or not _touches(fact, own)]
    # A reading that was cut short has left its facts, and the model needn't answer the same way twice.
    replaceable = [fact.but(pinned=False) if fact.origin == "said" else fact for fact in earlier]
    return Reading(source, list({fact.id: fact for fact in [*own, *kept]}.values()), earlier=replaceable)


def _touches(fact: Fact, others: Sequence[Fact]) -> bool:
    return any(fact.span.overlaps(one.span) for one in others)


class _Checker:
    def __init__(self, brain: Brain, source: Source, home: Page, part: Opinion, by_rules: list[Fact]) -> None:
        self.brain, self.source, self.home, self.part, self.by_rules = brain, source, home, part, by_rules
        self.text = source.told
        self.parties = Parties(brain, source, part.context, part.said.names[:MOST])
        self.is_a_message = source.kind != "file" and len(source.text) <= SHORT
        spans = {fact.span for fact in by_rules}
        unread = (one for one in sentences(self.text) if not any(map(one.overlaps, spans)))
        every = sorted([*spans, *([] if self.is_a_message else unread)])
        self.spans = [
            one for one in every if one.overlaps(part.span) and one.of(self.text) == one.of(source.text)
        ]

    def facts(self) -> Iterator[Fact]:
        said = self.part.said
        found = [
            *map(self.relation, said.facts[:MOST]),
            *map(self.promise, said.promises[:MOST]),
            *map(self.update, said.updates[:MOST]),
        ]
        typed = [fact for fact in found if fact]
        claimed = {fact.span for fact in self.by_rules if fact.predicate or fact.target}
        replaced = (span for span in self.spans if self.is_a_message or span in claimed)
        plain = [self.plain(span) for span in replaced if all(fact.span != span for fact in typed)]
        for fact in map(identified, [*typed, *plain]):
            yield fact.but(id=derived_id(fact.id, "model"), pinned=True)

    def plain(self, span: Span, *parties: Page | None) -> Fact:
        """The sentence, filed under whom it is about. In a message, that carries on from earlier ones."""
        by_rules = [fact for fact in self.by_rules if fact.span == span]
        is_whole = self.is_a_message and "\n" not in self.text.strip()
        before = (one.of(self.text) for one in reversed(self.spans) if one <= span and self.is_a_message)
        about = [
            *(page.id for page in parties if page and page.id != OWNER),
            *self.parties.named_in([span.of(self.text), *before]),
            *self.parties.implied(),
            *(() if self.is_a_message else (id for fact in by_rules for id in fact.about)),
            *([self.home.id] if self.home.handles else []),
            *filter(None, [self.source.filed]),
        ]
        about = about or (self.parties.named_in([self.text]) if is_whole else [])
        return sentence_fact(self.source, span).but(
            about=tuple(dict.fromkeys(about))[:MAX_ABOUT],
            loose=next((fact.loose for fact in by_rules), ()),
            candidates=self.parties.unclear_in(span.of(self.text))[:MAX_ABOUT],
            when=next(
                (fact.when for fact in by_rules if not (fact.predicate == PROMISE or fact.target)), None
            ),
        )

    def sentence_of(self, one: Quoted) -> Span | None:
        start = self.part.span.start
        if not (found := find_words(one.quote, self.part.span.of(self.text))):
            return None
        quoted = Span(start + found.start, start + found.end)
        touched = (span for span in self.spans if span.overlaps(quoted))
        return max(
            touched, key=lambda span: min(span.end, quoted.end) - max(span.start, quoted.start), default=None
        )

    def relation(self, one: Stated) -> Fact | None:
        predicate, span = self.brain.schema.predicates.get(one.predicate), self.sentence_of(one)
        if not (span and predicate) or one.predicate == PROMISE:
            return None
        subject, target = self.parties.page(one.subject), self.parties.page(one.object)
        value = one.value[:MAX_VALUE] if find_words(one.value, span.of(self.text)) else ""
        is_whole = target.type in predicate.object if target else bool(value) and not predicate.object
        if not (subject and subject.type in predicate.subject and is_whole) or subject == target:
            return None
        fact = self.plain(span, subject, target)
        of_the_owner = OWNER in (subject.id, target and target.id) and one.predicate != MET
        return fact.but(
            predicate=one.predicate,
            subject=subject.id,
            object=target.id if target else "",
            value=value,
            when=self.day(one, "past"),
            phase=one.phase if predicate.state else "holds",
            about=fact.about + ((OWNER,) if of_the_owner else ()),
        )

    def promise(self, one: Promised) -> Fact | None:
        span, debtor, creditor = self.sentence_of(one), self.parties.page(one.by), self.parties.page(one.to)
        if not (span and debtor):
            return None
        what = one.what if _is_worded_from(one.what, self.text) else one.quote
        repeats = next((fact.repeats for fact in self.by_rules if fact.span == span and fact.repeats), None)
        return self.plain(span, debtor, creditor).but(
            predicate=PROMISE,
            subject=debtor.id,
            object=creditor.id if creditor and creditor != debtor else "",
            value=" ".join(what.split())[:MAX_VALUE],
            when=None if repeats else self.day(one, "future"),
            repeats=repeats,
        )

    def update(self, one: Updated) -> Fact | None:
        """Somebody else's words can only bear on a promise that they are a party to."""
        span, promise = self.sentence_of(one), self.part.context.promises.get(one.promise)
        due = self.day(one, "future") if one.outcome == "moved" else None
        if not (span and promise) or (one.outcome == "moved" and not due):
            return None
        is_anothers = self.source.kind == "forward" or (self.source.kind == "file" and self.source.author)
        if is_anothers and {promise.subject, promise.object}.isdisjoint(self.parties.author_ids):
            return None
        fact = self.plain(span)
        about = tuple(dict.fromkeys([*fact.about, *promise.about]))[:MAX_ABOUT]
        return fact.but(target=promise.id, value=one.outcome, when=due, about=about)

    def day(self, one: Quoted, leaning: Leaning) -> When | None:
        """The date that the words give. The model picks among their meanings, or reads what code can't."""
        today, claimed = self.source.said.date(), None
        with suppress(ValueError):
            claimed = date.fromisoformat(one.day)
        if not find_words(one.day_words, self.text):
            return None
        if mentions := find_dates(one.day_words, today, day_first=self.brain.day_first):
            meant = (when for each in mentions for when in each.options if claimed and when.holds(claimed))
            return next(meant, None) or mentions[-1].read(leaning)
        return When(claimed) if claimed and abs((claimed - today).days) <= FARTHEST else None


def _is_worded_from(wording: str, text: str) -> bool:
    """Whether the wording takes all its words from the text, but for an opening verb.

    Words from other notes would outlive the forgetting of those notes.
    """
    han = [one for one in wording if is_han(one)]
    opening, _, rest = wording.strip().partition(" ")
    spaced = {
        term for term in terms(rest if "VERB" in lemmas(opening.lower()) else wording) if not is_han(term)
    }
    return bool(wording.strip()) and spaced <= set(terms(text)) and sum(one not in text for one in han) <= 2


class Parties:
    """Whom one source is about, as the model has it."""

    def __init__(self, brain: Brain, source: Source, context: Context, names: Sequence[Named]) -> None:
        self.brain, self.source, self.context = brain, source, context
        self.unclear = {one.name: pages for one in names if (pages := self._namesakes(one))}
        resolved = ((one.name, self._resolve(one)) for one in names if one.name not in self.unclear)
        self.pages = {name: page for name, page in resolved if page}

    def page(self, said: str) -> Page | None:
        """The page for an id, a name or "me". In a shared room, "me" is whoever wrote the note."""
        if said != "me":
            known = self.context.pages.get(said)
            return self.brain.memory.page(known.id) if known else self.pages.get(said)
        if self.source.kind == "note" and self.source.author:
            return self._resolve(Named(name=self.source.author))
        return owner_page(self.brain, self.source.learned)

    def named_in(self, texts: Iterable[str]) -> list[str]:
        """The ids of the pages in the first of these texts that names any."""
        found = ([page.id for name, page in self._others if _has(text, name)] for text in texts)
        return next(filter(None, found), [])

    def implied(self) -> list[str]:
        """The ids of the pages that the source is about without naming them, such as a forward's author."""
        unnamed = [page.id for name, page in self._others if not _has(self.source.told, name)]
        return unnamed + [id for _, page in self._others if (id := page.id) in self.author_ids]

    def unclear_in(self, text: str) -> tuple[str, ...]:
        return tuple(page.id for name, pages in self.unclear.items() if _has(text, name) for page in pages)

    @cached_property
    def author_ids(self) -> set[str]:
        key = handle(self.source.author)
        if key and key in map(handle, self.brain.owner_names):
            return {OWNER}
        pages = (
            [*self.brain.memory.named([key]).get(key, ()), self.pages.get(self.source.author)] if key else []
        )
        return {id for page in pages if page for id in page.ids}

    @cached_property
    def _others(self) -> list[tuple[str, Page]]:
        return [(name, page) for name, page in self.pages.items() if page.id != OWNER]

    def _namesakes(self, one: Named) -> list[Page]:
        key = handle(one.name)
        is_open = one.page == "unclear" and key and key not in self.source.meant
        pages = self.brain.memory.named([key]).get(key, []) if is_open else []
        return pages if pages[1:] else []

    def _resolve(self, one: Named) -> Page | None:
        memory, source, key = self.brain.memory, self.source, handle(one.name)
        if source.meant.get(key) == NOBODY:
            return None
        if stated := memory.page(source.meant.get(key, "")):
            return stated
        is_written = (
            bool(key) and len(one.name) <= LONGEST and _has(f"{source.author}\n{source.told}", one.name)
        )
        title = one.name.title() if one.name.islower() else one.name
        if one.page in self.context.pages and (page := self.page(one.page)):
            is_fuller = is_written and page.type == "person" and key.startswith(f"{page.handles[0]} ")
            is_fuller &= one.name.istitle() and " " not in page.title and not source.private
            return self._made_over(page, title, page.type) if is_fuller else self._retyped(page, one.type)
        if "me" in (one.page, key) or (is_written and key in map(handle, self.brain.owner_names)):
            return self.page("me") if not source.author or source.kind != "note" else None
        if one.page != "new" or not is_written or not _may_be_a_name(one, source.told):
            return None
        name = Name(title, key, one.type)
        put_in_doubt(memory, source.id, [new_page_id(source, name)])
        return self._retyped(created_page(self.brain, source, name), one.type)

    def _retyped(self, page: Page, type: str) -> Page:
        """Puts right the type of a page that the rules made from this very source."""
        is_its_own = page.created == self.source.learned and self.source.kind != "file" and not page.titled_by
        return self._made_over(page, page.title, type) if is_its_own and page.type != type else page

    def _made_over(self, page: Page, title: str, type: str) -> Page:
        def edit(old: Page) -> Page:
            slug, handles = (
                slug_for(self.brain, type, old.title, old.slug),
                handles_for(old.title, type, old.aliases),
            )
            return better_named(self.brain, old.but(type=type, slug=slug, handles=handles), title)

        key = handle(title)
        namesakes = self.brain.memory.named([key]).get(key, [])
        if any(one.id != page.id and (one.type, one.handles[0]) == (type, key) for one in namesakes):
            return page  # it would be a second page for the same name
        return self.brain.memory.update(Page, page.id, edit) or page


def _may_be_a_name(named: Named, text: str) -> bool:
    """Whether the words can name a person or a company, which also goes by a part of its name.

    A page for "locker phrase" would gather every note that has "locker". Where the writer uses capitals, an
    ordinary word without one is no part of a name, unless it joins two that have one. Where they use none, a
    word of grammar doesn't join the parts of a person's.
    """
    if named.type not in ("person", "company") or not (span := find_words(named.name, text)):
        return True
    written = span.of(text).split()
    if text.islower():
        return named.type == "company" or all(terms(word) or not _is_no_name(word) for word in written[1:-1])
    ends = written[0], written[-1]
    checked = written if any(map(str.islower, ends)) else ends
    plain = (word for word in checked if word.islower() or not terms(word))
    return len(written) <= NAME_WORDS and not any(map(_is_no_name, plain))


def _is_no_name(word: str) -> bool:
    is_listed = word.lower() in given_names() or word in surnames() or says(word, "particle")
    return (is_ordinary(word) or not terms(word)) and not is_listed


def _has(text: str, name: str) -> bool:
    """Whether the text has the name as a word of its own."""
    if not name.isascii():
        return find_words(name, text) is not None
    return f" {' '.join(_words(name))} " in f" {' '.join(_words(text))} "


def _words(text: str) -> list[str]:
    return "".join(one if one.isascii() and one.isalnum() else " " for one in fold(text)).split()
