"""The reader that needs no key: it turns what the grammar rules find in a source into a reading."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import takewhile

from core.brain import Brain
from core.capture.owner import names_given
from core.capture.people import Cast
from core.capture.promises.mail_replies import closed_loops
from core.capture.promises.updates import PARTIES, promise_updates, promises_before
from core.capture.reading import MAX_FACTS, MAX_VALUE, Reading, part_to_read
from core.capture.stated_jobs import card_line, signed_facts, with_cards_job
from core.facts.claims import SHORT, identified, sentence_fact
from core.facts.name_context import letter_of, name_of, setting_of
from core.facts.pages import MAX_ABOUT, titled_by
from core.facts.tags import topics_in
from core.facts.visibility import as_its_author_sees
from core.language.grammar.clauses import date_told
from core.language.grammar.parser import Sentence, parse
from core.language.grammar.roles import WORKS_AT
from core.language.names.handles import handle
from core.language.speakers.turns import is_only_a_time
from core.language.statements.events import MET
from core.language.statements.minutes import ATTENDED
from core.language.statements.rules import read
from core.language.text.sentences import trimmed
from core.language.words.tokens import URL
from core.language.words.units import Claim, Name, Word
from core.memory.records import OWNER, PROMISE, Fact, Page, Source, blank
from core.values import Span

MAX_LOOSE = 8  # names in one sentence that have no page


def read_by_rules(brain: Brain, source: Source, home: Page) -> Reading:
    existing = brain.memory.facts_of(source.id)
    if not source.live:
        return Reading(source, earlier=existing)
    return _Reader(as_its_author_sees(brain, source), source, home, existing).reading()


def _is_a_joiner(word: Word, text: str) -> bool:
    """Whether it only ties what follows to what went before, and so dangles once that is forgotten."""
    is_a_sign = word.norm in ("+", "-") and text[word.span.end : word.span.end + 1].isdigit()  # +44 20, -5
    return (word.has("and", "conjunction") or word.norm in (",", ";", "-")) and not is_a_sign


class _Reader:
    def __init__(self, brain: Brain, source: Source, home: Page, existing: list[Fact]) -> None:
        self.brain, self.source, self.home, self.existing = brain, source, home, existing
        self.is_own_note = len(source.text) <= SHORT and source.kind != "web"
        self.letter, setting = letter_of(source), setting_of(brain, source)
        if source.author:  # in a room, the name on their account stays the title
            setting.speaker.aliases += [name.text for name in names_given(source)]
        if home.handles and source.kind == "file":
            setting = replace(setting, earlier=[name_of(home)])
        # Hidden words are read too, since a later "she" may need them. No fact is made of them.
        unread = [Span(0, source.start), *source.requests, *filter(None, [card_line(source)])]
        parsed = parse(blank(part_to_read(source), unread), setting)
        self.speaker = setting.speaker
        self.cast = Cast(brain, source, home, parsed, {id for fact in existing for id in fact.about})
        self.cast.type_links()
        self.found = read(parsed, setting)
        self.topic: tuple[str, ...] = ()
        self.updated: set[str] = set()

    def reading(self) -> Reading:
        source, minutes = self.source, self.found.minutes
        is_own_page = self.home.type == "note" and self.home.titled_by == source.id
        meeting = minutes.title if minutes.attendees and is_own_page and not source.hidden else None
        if meeting is not None:  # the facts are filed under the page as it will be
            self.home = titled_by(self.brain, self.home.but(type="meeting"), source, meeting)
        topics = topics_in(self.home, source, self.found.sentences)
        facts = self.with_the_forms_own(list(self.facts()))
        return Reading(source, facts, earlier=self.existing, topics=topics, meeting=meeting)

    def with_the_forms_own(self, facts: list[Fact]) -> list[Fact]:
        """Adds what a card, an invitation or a mail shows by its form."""
        letter, source = self.letter, self.source
        if source.form == "contact":
            return with_cards_job(self.brain, source, self.home, facts)
        if source.form == "event":  # its jobs are only guessed from addresses
            return [identified(self.unless_employed(fact)) for fact in facts]
        if not (
            letter and letter.sender and source.kind != "web" and (sender := self.cast.page(self.speaker))
        ):
            return facts
        own = (
            signed_facts(self.brain, source, letter, sender)
            if handle(letter.sender) == handle(source.author or letter.sender)
            else []
        )
        if source.form == "mail":
            told = [fact for fact in facts if letter.tells(fact.span)] or [sentence_fact(source, letter.body)]
            own += closed_loops(self.brain, source, sender, told, self.unsettled())
        return [*facts, *map(identified, own)]

    def unless_employed(self, fact: Fact) -> Fact:
        page = self.brain.memory.page(fact.subject) if fact.predicate == WORKS_AT else None
        jobs = self.brain.memory.outgoing(page, WORKS_AT, 2) if page else []
        is_known = any(one.source != fact.source for one in jobs)
        return fact.but(predicate="", subject="", object="", value="") if is_known else fact

    def facts(self) -> Iterator[Fact]:
        made = 0
        for sentence in self.found.sentences:
            is_read = made < MAX_FACTS and not is_only_a_time(self.source.text, sentence.span)
            for span in self.visible_parts(sentence) if is_read else ():
                facts = self.facts_in(sentence, span)
                yield from map(identified, facts)
                made += len(facts)

    def visible_parts(self, sentence: Sentence) -> Iterator[Span]:
        text, (start, end) = self.source.text, sentence.span
        cuts = sorted(hidden.span for hidden in self.source.hidden if hidden.span.overlaps(sentence.span))
        for cut in [*cuts, Span(end, end)]:
            following = (word for word in sentence.words if word.span.start >= start > sentence.span.start)
            joiners = takewhile(lambda word: _is_a_joiner(word, text), following)
            start = max((word.span.end for word in joiners), default=start)
            part = trimmed(text, Span(start, max(start, cut.start)), ",;，" if cuts else "")
            is_only_a_label = cuts and part.of(text).rstrip("*").endswith((":", "："))
            if any(character.isalnum() for character in URL.sub("", part.of(text))) and not is_only_a_label:
                yield part
            start = max(start, cut.end)

    def facts_in(self, sentence: Sentence, span: Span) -> list[Fact]:
        if self.is_no_news(sentence):
            return [
                self.plain_fact(
                    sentence, span, [one for one in self.names_in(sentence, span, []) if one.pages]
                )
            ]
        gone = self.struck_out(sentence)
        claims = [
            one for one in sentence.claims if self.is_kept(one, sentence, span) and one.subject not in gone
        ]
        names = [name for name in self.names_in(sentence, span, claims) if name not in gone]
        plain = self.plain_fact(sentence, span, names)
        typed = [fact for claim in claims if (fact := self.typed_fact(plain, claim))]
        typed += self.attendance(sentence, span, plain)
        if self.is_own_note and span == sentence.span:
            typed = self.with_updates(sentence, plain, typed)
        speaker = self.cast.page(sentence.speaker)
        names_somebody = (
            sentence.is_in_a_mail or plain.candidates or set(plain.about) - {speaker and speaker.id}
        )
        return typed or ([plain] if self.is_own_note or names_somebody else [])

    def is_no_news(self, sentence: Sentence) -> bool:
        """Whether it only frames a mail, or is a sheet's row. Those make no page, relation or promise."""
        is_framing = self.letter and self.letter.sender and not self.letter.tells(sentence.span)
        return bool(is_framing) or self.source.form == "table"

    def struck_out(self, sentence: Sentence) -> set[Name]:
        """Returns the names that have been forgotten out of a subject that several share.

        That is Mia, once her name alone has been forgotten in "Mia and Leo have diabetes".
        """
        cuts = [one.span for one in self.source.hidden if one.span.overlaps(sentence.span)]
        shown = (word for word in sentence.words if cuts and not any(cut.overlaps(word.span) for cut in cuts))
        named = {name for word in shown for name in word.refers}
        groups = (set(clause.doers) for clause in sentence.clauses if named.intersection(clause.doers))
        return {name for doers in groups for name in doers - named}

    def is_kept(self, claim: Claim, sentence: Sentence, span: Span) -> bool:
        visible = {name for word in sentence.words if span.overlaps(word.span) for name in word.refers}
        partly_hidden = claim.span.end > span.end and (claim.value or claim.object not in visible)
        if not claim.span.overlaps(span) or partly_hidden:
            return False
        if claim.predicate != PROMISE:
            return claim.predicate != MET or self.source.kind != "web"
        # In an old document "I'll try that" is talk. A promise takes a date, a list or the word itself.
        firm = claim.when or sentence in self.found.minutes.actions or sentence.says("promising")
        firm = firm or self.source.form == "mail"
        trusted = self.source.kind in ("note", "forward") or (self.source.kind == "file" and bool(firm))
        return trusted and claim.span.start >= span.start

    def names_in(self, sentence: Sentence, span: Span, claims: list[Claim]) -> list[Name]:
        names = [name for word in sentence.words if span.overlaps(word.span) for name in word.refers]
        names += [
            name for clause in sentence.clauses if span.overlaps(clause.verb.span) for name in clause.doers
        ]
        names += [name for claim in claims for name in (claim.subject, claim.object) if name]
        names += sentence.audience[:2] if sentence.is_in_a_mail and sentence.speaker.is_owner else []
        return [name for name in dict.fromkeys([*names, sentence.speaker]) if not name.is_owner][:MAX_ABOUT]

    def plain_fact(self, sentence: Sentence, span: Span, names: list[Name]) -> Fact:
        options = {name: self.cast.options(name) for name in names}
        about = [pages[0].id for pages in options.values() if len(pages) == 1]
        unclear = [page.id for pages in options.values() if len(pages) > 1 for page in pages]
        loose = [
            name.handle
            for name, pages in options.items()
            if not pages and (self.is_own_note or not name.weak)
        ]
        if self.is_own_note and "\n" not in self.source.text.strip():
            # "Dinner with Nadia. The budget is frozen." is about Nadia throughout.
            new_topic = unclear or any(name.seems("person") for name in names if name is not sentence.speaker)
            about += [] if new_topic else self.topic
            self.topic = tuple(about)
        about += [self.home.id] if self.home.handles else []
        about += [self.source.filed] if self.source.filed else []
        return sentence_fact(self.source, span).but(
            about=tuple(dict.fromkeys(about))[:MAX_ABOUT],
            loose=tuple(filter(None, loose))[:MAX_LOOSE],
            candidates=tuple(unclear[:MAX_ABOUT]),
            when=date_told(sentence.clauses, [word for word in sentence.words if span.overlaps(word.span)]),
        )

    def typed_fact(self, plain: Fact, claim: Claim) -> Fact | None:
        # In a shared room nobody is the owner, so nothing is owed to one.
        in_a_room = self.source.kind == "note" and bool(self.source.author)
        other = None if in_a_room and claim.object and claim.object.is_owner else claim.object
        subject, target = self.cast.page(claim.subject), self.cast.page(other)
        lacks_object = claim.object and not target and claim.predicate != PROMISE
        if not subject or lacks_object or subject == target:
            return None
        of_the_owner = OWNER in (subject.id, target and target.id) and claim.predicate not in (PROMISE, MET)
        return plain.but(
            predicate=claim.predicate,
            subject=subject.id,
            object=target.id if target else "",
            value=claim.value[:MAX_VALUE],
            when=claim.when or (plain.when if claim.predicate == MET else None),
            phase=claim.phase,
            alongside=claim.alongside,
            repeats=claim.repeats,
            about=plain.about + ((OWNER,) if of_the_owner else ()),
        )

    def attendance(self, sentence: Sentence, span: Span, plain: Fact) -> list[Fact]:
        """Makes a fact for each person whom a sentence on a meeting's page shows to have attended.

        The page says who was there in a list, or else by linking to them.
        """
        listed = self.found.minutes.attendees
        if self.home.type != "meeting":
            return []
        people = listed.get(sentence, []) if listed else [name for name in sentence.names if name.link]
        visible = {name for word in sentence.words if span.overlaps(word.span) for name in word.refers}
        pages = [page for name in people if name in visible and (page := self.cast.page(name))]
        return [
            plain.but(predicate=ATTENDED, subject=p.id, object=self.home.id)
            for p in pages
            if p.type == "person"
        ]

    @cached_property
    def earlier_promises(self) -> list[Fact]:
        spoken_of = (name for one in self.found.sentences for word in one.words for name in word.refers)
        names = [self.speaker, *spoken_of]
        named = {page.id: page for name in names for page in name.pages[-PARTIES:] if page.id != OWNER}
        return promises_before(self.brain.memory, self.source, self.existing, list(named.values()))

    def unsettled(self) -> list[Fact]:
        """The earlier promises that no sentence of this source has updated yet."""
        return [one for one in self.earlier_promises if one.id not in self.updated]

    def with_updates(self, sentence: Sentence, plain: Fact, typed: list[Fact]) -> list[Fact]:
        updates = promise_updates(
            self.brain.memory, sentence, self.unsettled, self.cast.page, typed, self.source
        )
        self.updated |= {update.promise.id for update in updates if update.outcome != "maybe"}
        restated = [update.restated_by for update in updates]
        return [fact for fact in typed if fact not in restated] + [
            update.as_fact(plain) for update in updates
        ]
