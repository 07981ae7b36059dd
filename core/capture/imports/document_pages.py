"""Saving one document as a page.

Importing one again adds nothing, and a changed one makes a revision.
"""

from dataclasses import replace
from datetime import datetime, time
from functools import partial

from core.brain import Brain
from core.capture.imports.chats import laid_out
from core.capture.imports.document_cast import DocumentCast, cast_of
from core.capture.imports.fingerprints import content_of, origin_id
from core.capture.meetings import attendance, meeting
from core.capture.meetings.cancellation import call_off
from core.capture.meetings.recurrence import key_of_series, starts
from core.capture.private_notes import withhold
from core.capture.provenance import NOTE_FORMS, provenance, summary_of, thinned, time_of, title_in, type_of
from core.capture.saving import queue_steps, steps_for
from core.capture.stated_jobs import job_line
from core.capture.tombstones import (
    inherit_tombstones,
    with_forgotten_hidden,
    with_former_selves,
)
from core.facts import parties
from core.facts.pages import adopt_mentions, handles_for, owner_page, titled_by
from core.facts.visibility import discreet
from core.language.names.handles import handle
from core.language.requests.privacy_marks import marks_document
from core.language.text.labels import hashtags, tags_from
from core.memory.change import retrying
from core.memory.records import (
    OWNER,
    OWNER_SLUG,
    Page,
    Receipt,
    Source,
    Task,
    Tombstone,
    derived_id,
)
from core.ports.documents import Document, Party
from core.values import Mark, Series

IMPORT = "import"  # the channel of files
MAX_TITLE = 300
MAX_ALIASES = 50


def _says_it_is_private(document: Document) -> bool:
    """Whether a document is marked private: by a field, by a tag or, in a note, by its words.

    The words of a mail or a chat don't count: many mails end by calling themselves confidential.
    """
    is_tagged = bool(document.tags) and marks_document(" ".join(f"#{tag}" for tag in document.tags))
    is_a_note = document.form in NOTE_FORMS and not document.published and document.private is None
    return bool(document.private) or is_tagged or (is_a_note and marks_document(document.text))


def keep_document(
    brain: Brain,
    slug: str,
    document: Document,
    now: datetime,
    origin: str,
    onto: Page | None = None,
    *,
    latest: bool = False,
    afresh: bool = False,
    private: bool = False,
    channel: str = IMPORT,
) -> tuple[Page | None, list[str]]:
    """Saves a document as a new page, or as a revision or another record of an existing one.

    Returns the page (None if it was forgotten) and the sources that may have pending steps.
    `origin` tells apart two files with one slug. `onto` is its page, where the caller knows that.
    `latest` vouches that it is no old copy, even if it has been seen before.
    `afresh` takes it in even if it was here before and has been erased.
    `private` makes it private whatever it says. A revision of something private is private too.
    """
    keeper = Keeper(brain, slug, document, now, origin, private, channel)
    page, sources = retrying(lambda: keeper.keep(onto.id if onto else "", latest, afresh))
    if page and sources and page.handles:
        adopt_mentions(brain, page)
    if page and page.type == "meeting" and document.form in NOTE_FORMS and meeting.listing(document.text):
        sources += attendance.defer_to_notes(brain, page)
    if keeper.outdated:
        sources += call_off(brain, _dropped(brain, keeper.outdated, document.series), now)
    return page, sources


def _dropped(brain: Brain, old: Series, new: Series | None) -> set[str]:
    """Returns the origins of the dates that had pages, and that a revised series no longer has."""
    gone = set(old.paged) - set(new.paged if new else ())
    dates = (brain.memory.read_from(origin_id(brain, f"{old.key} {one}")) for one in gone)
    return {
        one.origin for one in dates if one and not (new and any(starts(new, one.said, one.said, brain.zone)))
    }


class Keeper:
    """Finds or makes the page for one document, and saves the document's words there as a source."""

    def __init__(
        self,
        brain: Brain,
        slug: str,
        document: Document,
        now: datetime,
        origin: str,
        private: bool = False,
        channel: str = IMPORT,
    ) -> None:
        self.private, self.channel = private or _says_it_is_private(document), channel
        self.brain, self.memory, self.document, self.now = brain, brain.memory, document, now
        self.slug, self.origin = slug, origin_id(brain, document.key or origin)
        self.title = " ".join(document.title.split())[:MAX_TITLE] or title_in(slug)
        self.type = type_of(brain, slug, document)
        self.said = time_of(brain, document)
        self.day = self.said.astimezone(brain.zone).date() if self.said else None
        self.content = content_of(document)
        self.id = derived_id(self.origin, self.content)  # of its receipt, and of its page if that is new
        self.holder = ""  # the page that has its slug already
        self.begun: list[str] = []  # its page's events, which have turned out to have taken place
        self.outdated: Series | None = None  # as the revision that it replaces had it

    @property
    def is_only_a_note(self) -> bool:
        """Whether it is a plain note, and so can't describe a page that exists under another slug."""
        return self.type == "note" and self.slug != OWNER_SLUG

    def keep(self, onto: str, latest: bool, afresh: bool) -> tuple[Page | None, list[str]]:
        """Makes one attempt to save the document. See `keep_document` for the arguments and result."""
        memory = self.memory
        self.holder = memory.slugged([self.slug]).get(self.slug, "")
        current = memory.read_from(self.origin) or self.moved()
        receipt = Receipt(id=self.id)
        seen = memory.get(Receipt, receipt.id)
        old = self.standing(onto or (current.page if current else ""))
        if (current and not old) or (seen and not (current or onto or afresh)):
            return None, []  # forgotten, or erased
        if not afresh and self.is_a_forgotten_event():
            return None, []
        if current and self.private and not current.private:
            withhold(self.brain, current)
            current = memory.get(Source, current.id)
        self.private = self.private or bool(current and current.private)
        # A file may go back to what it was. A mail or an event that was seen before is an old copy.
        is_older = current and (self.document.revision - current.revision, latest or not seen) < (0, True)
        if current and (current.content == self.content or (self.document.key and is_older)):
            attendance.attend(self.brain, [current], self.now)
            if current.content == self.content and memory.get(Task, current.id):  # it was interrupted
                self.keep_original(current)
            return old, [current.id]
        old = old or self.described_page()
        if old and self.document.form == "transcript":  # so that its speakers aren't counted twice
            self.begun += attendance.attend(self.brain, meeting.records_of(self.brain, old), self.now)
        page = self.labelled(old) if old else self.new_page(memory.free_slug(self.slug))
        source = self.source(page, earlier=len(memory.sources_of(page.id)) if old else 0)
        if self.retitles_itself(page):
            page = titled_by(self.brain, page, source)
        change = discreet(self.brain, self.private).memory.change()
        change = change.replace(old, page) if old else change.add(page)
        queue_steps(
            self.brain, change.add(source, *([] if seen else [receipt])), source.id, steps_for(self.brain)
        )
        if current:
            change.replace(current, current.but(replaced_by=source.id))
            queue_steps(self.brain, change, current.id, ("words", "facts"))
        change.commit()
        self.keep_original(source)
        self.outdated = current.series if current else None
        return page, [source.id, *([current.id] if current else []), *self.begun]

    def is_a_forgotten_event(self) -> bool:
        """Whether it was forgotten, or its series was. New dates have new words, which nothing else stops."""
        if self.document.form != "event":
            return False
        keys = self.document.key, key_of_series(self.document.key)
        origins = [
            self.origin,
            *(origin_id(one, key) for one in with_former_selves(self.brain) for key in keys),
        ]
        return bool(self.memory.get_many(Tombstone, origins))

    def standing(self, id: str) -> Page | None:
        """Returns the page with this id, or the one that it was merged into. None if it is gone.

        A Markdown note's revisions stay with the merged page, so that the merge can be undone.
        """
        page = self.memory.page(id)
        return self.memory.get(Page, id) if page and self.document.form == "markdown" else page

    def keep_original(self, source: Source) -> None:
        """Stores the document's original file.

        Call it after saving the source, since a file that no source names could never be erased.
        """
        if self.document.original and source.original:
            self.memory.put_file(source.original, self.document.original.data)

    def moved(self) -> Source | None:
        """Finds this file's source from before the file was moved, by its slug and its content."""
        sources = self.memory.sources_of(self.holder) if self.holder and not self.document.key else []
        return next((one for one in sources if one.content == self.content and not one.replaced_by), None)

    def described_page(self) -> Page | None:
        """Finds the existing page of the person, company or meeting that the document is about."""
        brain, memory, document = self.brain, self.memory, self.document
        is_own_card = document.form == "contact" and handle(self.title) == handle(brain.owner_names[0]) != ""
        if self.slug == OWNER_SLUG or is_own_card:
            return owner_page(brain, self.now)
        if document.thread:
            return self.thread_page()
        if document.series:  # a transcript is a record of one of its dates
            return None
        if self.type == "meeting" or document.form == "event":
            return meeting.joined(brain, document, self.title, self.said)
        card = self.card()
        known = parties.by_address(brain, card) if card else None
        if known and document.form == "contact":
            return known
        # By name, a page takes only one file of a kind: two cards for a John Smith are two people.
        candidates = list(memory.pages([self.holder]).values())
        if self.type in ("person", "company"):
            named = memory.named([key]).get(key, []) if (key := handle(self.title)) else []
            candidates += [page for page in named if page.handles[0] == key and len(named) == 1]
        for page in [known, *candidates] if known else candidates:
            has_file = any(one.form == document.form and one.origin for one in memory.sources_of(page.id))
            if page.type == self.type and page.handles and (not has_file or self.adds_to(page, card)):
                return page
        return None

    def adds_to(self, page: Page, card: Party | None) -> bool:
        """Whether a second card of this name is the same person's: from another list, at the same firm."""
        jobs = " ".join(one.visible.partition("\n")[0] for one in self.other_records(page))
        is_theirs = (
            card is not None
            and bool(card.company)
            and f" works at {card.company}".casefold() in jobs.casefold()
        )
        return (
            is_theirs and self.document.form == "contact" and not (card and card.addresses and page.addresses)
        )

    def thread_page(self) -> Page | None:
        """Finds the page of a mail's conversation, whichever of its mails came first."""
        if not (ids := self.thread_ids):
            return None
        answered = (self.memory.read_from(origin_id(self.brain, key)) for key in self.document.thread[:-1])
        pages = self.memory.pages([*ids, *(one.page for one in answered if one and not one.private)]).values()
        return next((page for page in pages if page.title.casefold() == self.title.casefold()), None)

    @property
    def thread_ids(self) -> list[str]:
        """The ids that its conversation's page may have. A private mail keeps a page to itself."""
        keys = () if self.private else self.document.thread
        return [derived_id(self.brain.id, key, self.title.casefold()) for key in keys]

    def card(self) -> Party | None:
        """Returns the contact details in a document about a person, if it has any."""
        people = self.document.people if self.type == "person" else ()
        if people and self.document.form in NOTE_FORMS:
            return replace(people[0], name=self.title)
        return people[0] if people else None

    def new_page(self, slug: str) -> Page:
        id = next((one for one in self.thread_ids[:1] if not self.memory.get(Page, one)), self.id)
        page = Page(
            id=id, slug=slug, title=self.title, type=self.type, created=self.now, private=self.private
        )
        return self.labelled(page, new=True)

    def labelled(self, page: Page, new: bool = False) -> Page:
        """Returns the page with the title, type, aliases, date, summary and tags from the document."""
        document = self.document
        others = [] if new else self.other_records(page)
        # Of a page's records, a note names it, or else its calendar event, or else the first.
        outranks = document.form == "event" and all(one.form == "transcript" for one in others)
        names_it = document.form == "markdown" or outranks or not (others or document.form == "contact")
        if names_it and page.id != OWNER and not self.retitles_itself(page):
            has_moved = document.form == "event" and page.held not in (None, self.day)
            is_free = (document.form == "markdown" or has_moved) and not self.holder
            slug = self.slug if is_free else page.slug
            page = page.but(title=self.title, slug=slug, titled_by="", url=document.url or page.url)
        type = self.type if not others or self.type == "meeting" else page.type
        aliases = tuple(dict.fromkeys([*page.aliases, *document.aliases]))[:MAX_ALIASES]
        # A calendar is full of titles such as "Lunch", which mustn't capture that word everywhere.
        nameless = page.id == OWNER or (document.form in ("event", "transcript") and " " not in page.title)
        is_meeting = type == "meeting" or document.form == "event"
        page = page.but(
            type="person" if page.id == OWNER else type,
            aliases=aliases,
            handles=() if nameless else handles_for(page.title, type, aliases),
            held=self.day if is_meeting and self.day else page.held,
            summary=document.summary[:2000] or (summary_of(document.text) if type == "article" else ""),
            tags=tags_from([*(page.tags if others else ()), *document.tags, *hashtags(document.text)]),
        )
        card = self.card()
        return parties.with_party(self.brain, page, card) if card else page

    def retitles_itself(self, page: Page) -> bool:
        """Whether this is an edited message, whose page is still titled by its first words.

        That way, forgetting those words takes the title too.
        """
        is_edit = page.type == "note" and self.document.form == "markdown"
        return is_edit and bool(page.titled_by) and not self.document.title

    def other_records(self, page: Page) -> list[Source]:
        """Returns the page's live sources that didn't come from this document."""
        return [one for one in self.memory.sources_of(page.id) if one.live and one.origin != self.origin]

    def source(self, page: Page, earlier: int) -> Source:
        """Builds the document's source, with forgotten words hidden, and makes pages for its people."""
        brain, document = self.brain, self.document
        cast = cast_of(brain, document, partial(self.other_records, page), self.now, self.private)
        text, marks = self.words(page, cast)
        source = Source(
            id=derived_id(page.id, self.origin, self.content, earlier),
            page=page.id,
            kind="web" if document.published else "file",
            text=text or self.title,
            channel=self.channel,
            private=self.private,
            said=self.now,
            learned=self.now,
            meant=cast.by_name(text if document.form == "event" else None),
            content=self.content,
            origin=self.origin,
            form=document.form,
            revision=document.revision,
            marks=thinned(marks),
            series=document.series,
        ).but(**provenance(brain, document, self.now.astimezone(brain.zone)))
        if (
            not source.dated
            and page.held
            and (dated := [one for one in self.other_records(page) if one.dated])
        ):
            source = source.but(said=dated[0].said, dated=True)
        if document.form in ("mail", "chat") and cast.people:
            source = source.but(author=cast.name_of(cast.people[0]))
        inherit_tombstones(brain, source.text)
        source = attendance.until_it_begins(_scheduled(source, document), self.now)
        screened = with_forgotten_hidden(brain, source)
        if document.original and screened.text == source.text:  # else the file holds erased words
            return screened.but(original=f"{source.id}.{document.original.suffix}")
        return screened

    def words(self, page: Page, cast: DocumentCast) -> tuple[str, tuple[Mark, ...]]:
        """Returns the text to store and its marks. An attendee list or a contact's job may lead it."""
        document = self.document
        if document.messages:
            return laid_out(document.messages, cast.name_of)
        lead = ""
        if self.type == "meeting" and document.form in ("event", "transcript"):
            lead = attendance.roster(self.brain, page, self.origin, cast.pages, document.cancelled)
        elif (card := self.card()) and card.company:
            lead = job_line(page.title, card)
        lead += "\n\n" if lead else ""
        return lead + document.text, tuple(Mark(at + len(lead), label) for at, label in document.marks)


def _scheduled(source: Source, document: Document) -> Source:
    if document.length is None or not source.dated:
        return source
    all_day = not isinstance(document.written, datetime)
    start = datetime.combine(source.said, time(), source.said.tzinfo) if all_day else source.said
    return source.but(ends=start + document.length, all_day=all_day, cancelled=document.cancelled)
