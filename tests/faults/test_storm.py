"""People write through a storm, to a bot whose language model can't be trusted.

FARLEY_TEST_MESSAGES sets the size and FARLEY_TEST_SEED the seed. With `-s`, a long run shows its progress.
"""

import json
import logging
import os
import random
import secrets
import time
from collections import defaultdict
from datetime import UTC, datetime, timedelta

import pytest

from core.agents.operations import maintenance
from core.errors import Unavailable
from core.memory.records import Task
from core.ports.queue import MAX_ATTEMPTS
from core.signals import Message, decode, encode
from tests.faults.fickle_model import FickleModel
from tests.faults.people import Person
from tests.faults.stand_ins import Chat, Embedder, Reranker
from tests.faults.weather import Killed, Weather
from tests.support.aws import running_aws
from tests.support.bot import Bot

MESSAGES = int(os.environ.get("FARLEY_TEST_MESSAGES", "200"))
SEED = int(os.environ.get("FARLEY_TEST_SEED", "7"))
# The people come in groups, each with its share of the messages, so that the time is linear in the size.
GROUP, SHARE = 4, 250
START = datetime(2026, 4, 1, 9, tzinfo=UTC)
# Parts of a prompt that don't come from a brain: a search's query, and what the model itself has just said.
HANDED_BACK = ("query", "your_draft", "rejected", "searched")


@pytest.fixture(params=["local", "aws"])
def storm(request, tmp_path, monkeypatch, caplog, cohere):
    ids = random.Random(SEED)
    monkeypatch.setattr(secrets, "token_hex", lambda size=32: ids.randbytes(size).hex())
    caplog.set_level(logging.ERROR)
    with running_aws() as aws:
        settings = aws.settings(monkeypatch, tmp_path) if request.param == "aws" else {}
        count = MESSAGES // 16 if settings else MESSAGES
        people = [str(101 + number) for number in range(GROUP * -(-count // SHARE))]
        # Cohere's key puts a price on each call, and the stand-ins take the calls.
        settings |= {"cohere_key": cohere.key, "cohere_url": cohere.url, "daily_budget": 1000}
        yield Storm(Bot(telegram_users=",".join(people), **settings).farley, people, count)


class Storm:
    def __init__(self, farley, people, count):
        self.farley, self.count, self.chance = farley, count, random.Random(SEED)
        self.faults = defaultdict(dict)
        self.people = {id: Person(id, self.chance, self.fault) for id in people}
        self.served = self.cause = None  # the person who is being worked for, and their message
        self.weather = weather = Weather(self.chance)
        self.model = FickleModel(self.chance, self.on_prompt)
        farley.store.scrub = farley.index.scrub = lambda: None  # each would rewrite everybody's data
        farley.store = weather.around(farley.store, "store")
        farley.index = weather.around(farley.index, "index")
        farley.embedder, farley.reranker = (weather.around(one, "cohere") for one in (Embedder(), Reranker()))
        farley.model = weather.around(self.model, "model")
        farley.telegram = weather.around(Chat(self.on_reply), "chat")
        for queue in (farley.signals, farley.jobs):
            queue.retry = lambda delivery, delay, retry=queue.retry: retry(delivery, 0)

    def run(self):
        people, began = list(self.people.values()), time.monotonic()
        for number, first in enumerate(range(0, self.count, SHARE)):
            group, last = people[number * GROUP :][:GROUP], min(first + SHARE, self.count)
            self.blow(group, range(first, last))
            for person in group:
                self.check(person, START + timedelta(minutes=last))
            rate, faults = last / (time.monotonic() - began), sum(map(len, self.faults.values()))
            print(f"{last} of {self.count} messages, {rate:.1f} a second, {faults} faults", flush=True)

    def blow(self, group, numbers):
        sent, self.model.is_fickle = [], True
        for number in numbers:
            self.weather.turn()
            message = self.chance.choice(group).write(number, START + timedelta(minutes=number))
            self.farley.accept(message)
            sent.append(message)
            if (
                self.chance.random() < 0.2
            ):  # again, at once or long after the queue would know it for a repeat
                again = self.chance.choice([message, self.chance.choice(sent)])
                self.farley.signals.send(
                    encode(again), group=f"telegram:{again.origin.room}", key=f"{number}"
                )
            self.weather.is_on = True
            self.work(self.chance.randint(0, 7))
            self.weather.is_on = False
        while self.work(100 * MAX_ATTEMPTS) or self.farley.signals.replay() or self.farley.jobs.replay():
            pass

    def work(self, deliveries):
        done = 0
        for queue in (self.farley.signals, self.farley.jobs):
            while done < deliveries and (delivery := queue.receive()):
                done += 1
                signal = decode(delivery.body)
                if isinstance(signal, Message):
                    self.serve(self.people[signal.speaker.id], signal)
                else:
                    self.serve(self.people[signal.reply_to.room])
                try:
                    if self.farley.consumer.consume(queue, delivery) == "done":
                        queue.done(delivery)
                        if self.cause:
                            self.served.was_answered(self.cause)
                except (Killed, Unavailable):
                    queue.retry(delivery, 0)  # as when its lease runs out
        return done

    def serve(self, person, cause=None):
        """For one person in each group the model fails its trial, so that the rules are in the storm too."""
        self.served, self.cause = person, cause
        self.model.is_able = int(person.id) % GROUP != 0

    def check(self, person, now):
        """Checks a brain as the storm left it, and again after a night, which would cover some faults up."""
        directory = self.farley.directory
        if not (holder := directory.holder("telegram", person.id)):
            return
        brain = self.farley.brain(directory.brain_of(holder))
        self.serve(person)
        self.model.is_fickle = False
        person.check_store(brain)
        person.check_index(brain, now)
        phases = maintenance.dream(brain, now := now + timedelta(days=30)).phases
        if left := [*(one for one in phases if one.error or one.left), *brain.memory.every(Task)]:
            self.fault("unfinished", f"{left} for {person.id}")
        person.check_store(brain)
        person.check_index(brain, now)

    def on_prompt(self, given):
        shown = {name: value for name, value in given.items() if name not in HANDED_BACK}
        self.served.see(json.dumps(shown), self.cause, "a prompt")

    def on_reply(self, room, reply):
        self.people[room].read(reply, self.cause)

    def fault(self, invariant, evidence):
        self.faults[invariant].setdefault(evidence.partition(" | ")[0], evidence)  # each once

    def tally(self):
        people = self.people.values()
        return {
            "messages": self.count,
            "people": len(people),
            "notes": sum(len(one.notes) for one in people),
            "repairs asked for": sum(len(one.requests) for one in people),
            "repairs made": sum(len(one.gone) for one in people),
            "trouble": dict(sorted(self.weather.struck.items())),
            "model's answers": dict(sorted(self.model.answers.items())),
            "faults": {invariant: len(found) for invariant, found in self.faults.items()},
        }


def test_no_note_is_lost_doubled_leaked_or_changed_and_nothing_forgotten_returns(storm, caplog):
    storm.run()
    for record in caplog.records:  # an exception that the consumer didn't expect
        storm.fault("crashed", record.getMessage()[-1000:])
    tally = storm.tally()
    print(*(f"{name}: {value}" for name, value in tally.items()), sep="\n")
    assert not tally["faults"], "\n".join(
        f"{invariant}: {one}"
        for invariant, found in storm.faults.items()
        for one in list(found.values())[:10]
    )
    assert storm.weather.struck
    if storm.count >= 200:
        assert tally["repairs made"] > tally["repairs asked for"] / 2
        assert all(storm.model.answers[f"{form}: sensible"] for form in ("read", "write", "check"))
        assert all(storm.model.answers[f"{form}: nonsense"] for form in ("read", "write"))
