"""Saving a message or a thread that somebody points at, and following its edits and deletion."""

from dataclasses import dataclass

from core.brain import Brain
from core.capture.private_notes import withhold
from core.capture.readers import intent_of
from core.capture.saving import source_from
from core.capture.steps import QUICK_STEPS
from core.chat.dialogue.heard import MAX_MESSAGE, hear
from core.chat.dialogue.router import handle
from core.chat.lines import line
from core.chat.messages.traces import How, Trace, trace_name
from core.facts.pages import titled_by
from core.language.requests.privacy_marks import privacy_marks
from core.memory.directory import Directory
from core.memory.records import Page, Source, derived_id
from core.ports.channel import Channel
from core.repair.revisions import place, revise, withdraw, withdraw_lines
from core.replies import Reply
from core.signals import Excerpt, Forward, Message, Quote


def asks_to_keep(message: Message) -> bool:
    """Whether a message asks to save another: a reaction, a shortcut, or a bare "remember this" reply."""
    answers = bool(message.reply_to) and not (message.forward or message.attachments)
    return message.action == "keep" or (answers and _is_bare_request(message.text))


@dataclass(frozen=True, slots=True)
class Keeper:
    """Saves a message or a thread that somebody points at."""

    directory: Directory
    brain: Brain
    channel: Channel

    def keep(self, request: Message) -> Reply:
        """Saves the message or thread that the request points at, or updates an earlier copy of it."""
        how: How = "quote" if request.quoted or request.action == "keep" else "thread"
        trace = Trace(brain=self.brain.id, how=how, id=request.reply_to, until=request.at)
        excerpt = request.quoted or self.look_up(request, trace)
        if not excerpt or not (quotes := _worth_keeping(excerpt, trace)):
            return Reply(intent="chat", text=line("nothing_to_keep"))
        message, name = _as_message(request, quotes), trace_name(request.origin, how, trace.id)
        source, earlier = source_from(self.brain, message), self.directory.get(Trace, name)
        is_cut = excerpt.cut or len(_words(quotes)) > MAX_MESSAGE
        in_part = line("kept_in_part") if is_cut else ""
        old = self.brain.memory.get(Source, earlier.source) if earlier else None
        if old and old.live and old.id != source.id:
            pending = revise(self.brain, old, source)
            self.directory.update(
                Trace, name, lambda _: trace.but(source=(old if pending is None else source).id)
            )
            return Reply(intent="remember", text=in_part or line("kept_again"), unfinished=pending or [])
        self._save(source, excerpt.url)
        self.directory.update(Trace, name, lambda _: trace.but(source=source.id))
        reply = handle(self.brain, hear(self.brain, message), QUICK_STEPS)
        opening = in_part or (line("kept_thread", count=len(quotes)) if len(quotes) > 1 else "")
        return reply.but(text="\n".join([opening, reply.text, excerpt.url]).strip())

    def look_up(self, message: Message, trace: Trace) -> Excerpt | None:
        """Fetches the traced message or thread from the chat."""
        return self.channel.excerpt(message.origin.room, trace.id, whole_thread=trace.how == "thread")

    def _save(self, source: Source, url: str) -> None:
        page = Page(
            id=derived_id(source.id, "page"), slug="", title="", type="note", created=source.learned, url=url
        )
        self.brain.memory.add_missing(Page, [titled_by(self.brain, page, source)])
        place(self.brain, source.but(page=page.id))


def _worth_keeping(excerpt: Excerpt, trace: Trace) -> list[Quote]:
    """Returns the messages up to the time of the request, less blanks and any bare "remember this"."""
    asked_for = (quote for quote in excerpt.quotes if not trace.until or quote.at <= trace.until)
    return [quote for quote in asked_for if quote.text.strip() and not _is_bare_request(quote.text)]


def _as_message(request: Message, quotes: list[Quote]) -> Message:
    """Turns quoted messages into one forward, so that their words are never taken for a command."""
    forward = Forward(author=quotes[0].author if len(quotes) == 1 else "", at=quotes[0].at)
    is_private = request.private or bool(privacy_marks(request.text))
    return request.but(text=_words(quotes)[:MAX_MESSAGE], forward=forward, private=is_private)


def _words(quotes: list[Quote]) -> str:
    """Joins quoted messages into a text. Each of several takes one line, so none can pose as another."""
    if len(quotes) == 1:
        return quotes[0].text
    return "\n".join(f"{quote.author}: {' '.join(quote.text.split())}" for quote in quotes)


def _is_bare_request(text: str) -> bool:
    intent = intent_of(text)
    return bool(text.strip()) and intent.kind == "remember" and not intent.body.of(text).strip()


@dataclass(frozen=True, slots=True)
class Follower:
    """Applies a chat's edits and deletions to one brain."""

    directory: Directory
    brain: Brain
    channel: Channel

    def follow(self, change: Message, trace: Trace) -> list[str] | None:
        """Revises or withdraws what was saved from a message that has been edited or deleted.

        Returns the sources that still have steps pending, or None if there is no new revision.
        """
        # One change may reach a note, a quote and a thread.
        change = change.but(id=f"{change.id}:{trace.how}")
        if change.action == "delete" and trace.how != "thread":
            sources = self.brain.memory.get_many(Source, [trace.source, *trace.attached])
            withdraw(self.brain, sources.values(), self._cause(change), change.at)
            return None
        if not (old := self.brain.memory.get(Source, trace.source)):
            return None
        follow = self._reworded if trace.how in ("said", "heard") else self._reread
        return follow(change, trace, old)

    def _reworded(self, change: Message, trace: Trace, old: Source) -> list[str] | None:
        """Replaces a note with its message's new words, even if they read like a command."""
        if not (message := self.channel.complete(change)).text.strip():
            return None
        intent = intent_of(message.text, "note")
        start = intent.body.start if intent.kind == "remember" and old.kind == "note" else 0
        new = source_from(self.brain, message, start, intent.private).but(
            kind=old.kind, author=old.author, said=old.said, context=old.context, meant=old.meant
        )
        for file in self.brain.memory.get_many(Source, trace.attached if new.private else ()).values():
            withhold(self.brain, file)
        return self._revised(message, trace, old, new)

    def _reread(self, change: Message, trace: Trace, old: Source) -> list[str] | None:
        excerpt = Keeper(self.directory, self.brain, self.channel).look_up(change, trace)
        if excerpt is None:
            return None
        if not (quotes := _worth_keeping(excerpt, trace)):
            withdraw(self.brain, [old], self._cause(change), change.at)
            return None
        new = source_from(self.brain, _as_message(change, quotes))
        pending = self._revised(change, trace, old, new)
        if change.action == "delete":
            withdraw_lines(self.brain, new.but(page=old.page), self._cause(change), change.at)
        return pending

    def _revised(self, change: Message, trace: Trace, old: Source, new: Source) -> list[str] | None:
        if (pending := revise(self.brain, old, new, change.links)) is not None:
            name = trace_name(change.origin, trace.how, trace.id)
            self.directory.update(Trace, name, lambda now: (now or trace).but(source=new.id))
        return pending

    def _cause(self, change: Message) -> str:
        return derived_id(self.brain.id, change.id, "withdrawn")
