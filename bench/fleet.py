"""Two hours of the real scheduler and its jobs, over many brains of which a few are in use.

Each brain in use is told of a reminder. The idle ones are entered as their last round would have left them.
"""

import argparse
import random
from collections import Counter
from datetime import UTC, datetime, timedelta
from typing import Any, cast

from bench.counting import Counted
from bench.scratch import scratch_farley
from core.chat.scheduled.next_work import CHECK_UP
from core.chat.scheduled.schedule import schedule
from core.memory.directory import Account
from core.memory.timetable import WORKS
from core.ports.channel import Channel
from core.replies import Reply
from core.signals import Address, Attachment, Message, Speaker
from infra.wiring import Farley

TICK, TICKS = timedelta(minutes=5), 24


class Chat(Channel):
    def __init__(self) -> None:
        self.reminded: list[str] = []

    def send(self, to: Address, reply: Reply) -> list[str]:
        self.reminded += [to.room] * (reply.intent == "reminder")
        return []

    def download(self, attachment: Attachment) -> bytes:
        return b""

    def check(self) -> str:
        return "bench"


def measure(farley: Farley, brains: int, in_use: int) -> None:
    tally, chat, chance = Counter[str](), Chat(), random.Random(0)
    farley.store, farley.channels = cast(Any, Counted(farley.store, "store", tally)), {"telegram": chat}
    start = datetime.now(UTC).replace(second=0, microsecond=0)
    _enter_idle(farley, brains - in_use, start, chance)
    due = {str(one): start + timedelta(minutes=chance.randrange(45, 115)) for one in range(in_use)}
    for user, at in due.items():
        _tell(farley, user, f"Remind me in {(at - start).seconds // 60} minutes to call the dentist", start)
    farley.directory.timetable.complete({}, start)
    _drain(farley)
    tally.clear()
    jobs, delays, scheduling = Counter[str](), list[float](), 0
    for number in range(1, TICKS + 1):
        now = start + number * TICK
        for work in WORKS[:2] if number % 12 == 3 else WORKS[:1]:
            before = tally["store requests"]
            jobs[work] += schedule(farley.directory, farley.jobs, work, now)
            scheduling += tally["store requests"] - before
        _drain(farley)
        delays += [(now - due[user]).total_seconds() / 60 for user in chat.reminded]
        chat.reminded.clear()
    print(f"jobs: {dict(jobs)}, where one for each brain would be {brains * (TICKS + 2):,}")
    print(f"Store requests: {tally['store requests']:,}, of which the scheduler's: {scheduling}")
    print(f"reminders sent: {len(delays)} of {in_use}; the latest by {max(delays):.0f} minutes")


def _enter_idle(farley: Farley, count: int, now: datetime, chance: random.Random) -> None:
    for number in range(count):
        brain, until = farley.directory.brain_of(f"person/idle-{number}"), now + CHECK_UP * chance.random()
        for work in WORKS:
            farley.directory.timetable.put_off(brain, work, until, now)


def _tell(farley: Farley, user: str, text: str, at: datetime) -> None:
    farley.directory.put(Account(channel="telegram", id=user, holder=f"person/{user}"), ("telegram", user))
    origin = Address(channel="telegram", room=user)
    farley.accept(Message(id=user, text=text, at=at, speaker=Speaker(id=user), origin=origin))


def _drain(farley: Farley) -> None:
    for queue in (farley.signals, farley.jobs):
        while delivery := queue.receive():
            if farley.consumer.consume(queue, delivery) == "done":
                queue.done(delivery)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--brains", type=int, default=100_000)
    parser.add_argument("--in-use", type=int, default=1000)
    given = parser.parse_args()
    with scratch_farley() as scratch:
        measure(scratch, given.brains, given.in_use)
