"""Acting on what a queue delivers, and deciding what becomes of a delivery that fails."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from core.capture.spending import metered
from core.capture.steps import run_steps
from core.chat.conversation import Conversation
from core.chat.dialogue.lookup_requests import promised_look_up
from core.chat.dialogue.receipts import link_line
from core.chat.lines import line
from core.chat.messages.attachments import Errands, open_parcel
from core.chat.messages.overheard import overhear
from core.chat.phone.calls import PHONE
from core.chat.scheduled.rounds import Rounds
from core.deadlines import within
from core.errors import BadInput, FarleyError, NewerFormat, Unavailable, report
from core.language.voice import voice
from core.memory.records import Source, Task
from core.ports.queue import MAX_ATTEMPTS, Delivery, Queue
from core.repair.undo import continue_undoing, queue_next_share
from core.signals import Errand, Job, LookupJob, Message, Parcel, Signal, UndoJob, Upkeep, decode

Outcome = Literal["done", "retrying", "set aside"]

# Seconds before the first retry; each later wait is four times as long. A conversation waits on a message.
MESSAGE_PAUSE, JOB_PAUSE = 2, 10
SPOKEN_TURN = 15  # seconds for which a caller is kept waiting


@dataclass(frozen=True, slots=True)
class Consumer:
    conversation: Conversation
    errands: Errands
    rounds: Rounds
    patience: float | None  # seconds for a message

    def consume(self, queue: Queue, delivery: Delivery) -> Outcome:
        """Acts on one delivery. If that fails, it schedules a retry or sets the delivery aside.

        Only the outcome "done" is left for the caller to tell the queue.
        """
        signal = None
        try:
            signal = decode(delivery.body)
            self._act(signal, delivery.attempt)
        except Exception as error:
            report(error)
            if _may_pass(error) and delivery.attempt < MAX_ATTEMPTS:
                pause = MESSAGE_PAUSE if isinstance(signal, Message) else JOB_PAUSE
                queue.retry(delivery, pause * 4 ** (delivery.attempt - 1))
                return "retrying"
            queue.set_aside(delivery)
            self._apologise(signal, error)
            return "set aside"
        return "done"

    def _act(self, signal: Signal, attempt: int) -> None:
        match signal:
            case Message():
                is_spoken = signal.origin.channel == PHONE and signal.origin.callback
                with within(SPOKEN_TURN if is_spoken else self.patience):
                    self.conversation.receive(signal)
            case Errand(message=message) if message.action == "overhear":
                brain = self.conversation.open_brain(self.conversation.directory.brain_for(message))
                overhear(self.conversation.outbox, brain, message)
            case Errand():
                self.errands.run(signal.message)
            case Parcel():
                brain = self.conversation.open_brain(signal.brain)
                open_parcel(brain, brain.reader(), signal)
            case Job():
                self._finish(signal, attempt)
            case LookupJob():
                self._look_up(signal)
            case UndoJob():
                self._undo(signal)
            case Upkeep():
                self.rounds.run(signal)

    def _look_up(self, job: LookupJob) -> None:
        brain = metered(self.conversation.open_brain(job.brain), datetime.now(UTC))
        if found := promised_look_up(brain, job.page, voice(job.language)):
            self.conversation.outbox.follow_up(job, found.text)

    def _undo(self, job: UndoJob) -> None:
        """Does one share and queues the next, so that no job is long and others get their turn."""
        brain = metered(self.conversation.open_brain(job.brain), datetime.now(UTC))
        if continue_undoing(brain):
            queue_next_share(brain, self.conversation.outbox.jobs)

    def _finish(self, job: Job, attempt: int) -> None:
        brain = metered(self.conversation.open_brain(job.brain), datetime.now(UTC))
        task, source = brain.memory.get(Task, job.source), brain.memory.get(Source, job.source)
        if not task or not source:
            return
        progress = run_steps(brain, [job.source])[job.source]
        if "fetch" in task.steps and ("fetch" not in progress.pending or not task.failures):
            self.conversation.outbox.follow_up(
                job, link_line(brain, voice(job.language), job.source, progress)
            )
        # The steps stay recorded in the Store, so after the last attempt the schedule catches up on them.
        if progress.pending and not progress.deferred and attempt < MAX_ATTEMPTS:
            raise Unavailable(progress.error)

    def _apologise(self, signal: Signal | None, error: Exception) -> None:
        message = signal.message if isinstance(signal, Errand) else signal
        if not isinstance(message, Message) or message.action in ("edit", "delete", "move", "overhear"):
            return
        reason = str(error) if isinstance(error, FarleyError) else line("unexpected")
        with suppress(Exception):  # whatever failed may be what this needs
            if self.conversation.directory.admits(message.origin.channel, message.speaker.id):
                self.conversation.outbox.tell(
                    message, line("set_aside", reason=reason[:1].upper() + reason[1:])
                )


def _may_pass(error: Exception) -> bool:
    """Whether an error may be temporary. Bad input or a fault in the code would only fail again."""
    return isinstance(error, FarleyError | OSError | MemoryError) and not isinstance(
        error, BadInput | NewerFormat
    )
