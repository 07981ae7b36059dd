"""Making what was saved follow a message that is edited or deleted in its chat."""

from dataclasses import dataclass

from core.brain import Brain
from core.capture.private_notes import withhold
from core.capture.readers import intent_of
from core.capture.saving import source_from
from core.chat.messages.threads import Keeper, as_message, worth_keeping
from core.chat.messages.traces import Trace, trace_name
from core.memory.directory import Directory
from core.memory.records import Source, derived_id
from core.ports.channel import Channel
from core.repair.revisions import revise, withdraw, withdraw_lines
from core.signals import Message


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
        if not (quotes := worth_keeping(excerpt, trace)):
            withdraw(self.brain, [old], self._cause(change), change.at)
            return None
        new = source_from(self.brain, as_message(change, quotes))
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
