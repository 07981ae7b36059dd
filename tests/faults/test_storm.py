"""Several people write through a storm. FARLEY_TEST_MESSAGES=2000 makes it the long run."""

import os
import random
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from core.agents.operations import maintenance, searches
from core.errors import Unavailable
from core.memory.records import Fact, Source, Task
from core.ports.queue import MAX_ATTEMPTS
from core.search.sections import sections_of
from core.signals import Address, Message, Speaker, encode
from tests.faults.weather import Killed, Weather
from tests.support.aws import running_aws
from tests.support.bot import Bot
from tests.support.cohere import Cohere, chat_reply
from tests.support.telegram import Telegram

MESSAGES = int(os.environ.get("FARLEY_TEST_MESSAGES", "120"))
PEOPLE = ("101", "102", "103", "104")
START = datetime(2026, 4, 1, 9, tzinfo=UTC)
NOTES = (
    "Ana Ruiz said that the codeword is {word}.",
    "I promised Omar Haddad the {word} report by Friday.",
    "Teo Marchetti joined Tarn Labs to work on {word}.",
    "The locker phrase is {word}.",
)


class FindsNothing(Cohere):
    def respond(self, request):
        return chat_reply('{"facts": []}') if "response_format" in request.json else super().respond(request)


@pytest.fixture(params=["local", "aws"])
def storm(request, tmp_path, monkeypatch):
    with Telegram() as telegram, FindsNothing() as cohere, running_aws() as aws:
        settings = aws.settings(monkeypatch, tmp_path) if request.param == "aws" else {}
        bot = Bot(
            telegram_token=telegram.token,
            telegram_url=telegram.url,
            telegram_users=",".join(PEOPLE),
            cohere_key=cohere.key,
            cohere_url=cohere.url,
            cohere_dimensions=256,
            daily_budget=1000,
            **settings,
        )
        yield Storm(bot.farley, telegram, MESSAGES // 10 if settings else MESSAGES)


class Storm:
    def __init__(self, farley, telegram, count):
        self.farley, self.telegram, self.count = farley, telegram, count
        self.chance = random.Random(int(os.environ.get("FARLEY_TEST_SEED", "7")))
        self.weather = weather = Weather(self.chance)
        self.sent, self.told, self.to_forget = [], {}, set()
        farley.store, farley.index = (
            weather.around(farley.store, "store"),
            weather.around(farley.index, "index"),
        )
        farley.embedder, farley.model = (
            weather.around(one, "cohere") for one in (farley.embedder, farley.model)
        )
        farley.telegram = weather.around(farley.telegram, "chat")
        for queue in (farley.signals, farley.jobs):
            queue.retry = lambda delivery, delay, retry=queue.retry: retry(delivery, 0)

    def run(self):
        for number in range(self.count):
            self.weather.turn()
            self.farley.accept(message := self.next_message(number))
            self.sent.append(message)
            if (
                self.chance.random() < 0.2
            ):  # again, at once or long after the queue would know it for a repeat
                again = self.chance.choice([message, self.chance.choice(self.sent)])
                self.farley.signals.send(
                    encode(again), group=f"telegram:{again.origin.room}", key=f"{number}"
                )
            self.weather.is_on = True
            self.work(self.chance.randint(0, 6))
            self.weather.is_on = False
        while self.work(100 * MAX_ATTEMPTS) or self.farley.signals.replay() or self.farley.jobs.replay():
            pass

    def next_message(self, number):
        person, word = (
            self.chance.choice(PEOPLE),
            "".join(self.chance.choices("bdgklmnprstvz", k=7)) + "ology",
        )
        earlier = self.chance.choice([one for one, who in self.told.items() if who == person] or [""])
        if (kind := self.chance.random()) < 0.15 and earlier and self.was_answered(earlier):
            self.to_forget.add(word := earlier)
            text = f"forget {word}"
        elif kind < 0.25:
            text = "What is the locker phrase?"
        else:
            text, self.told[word] = self.chance.choice(NOTES).format(word=word), person
        origin = Address(channel="telegram", room=person, message=str(number))
        at = START + timedelta(minutes=number)
        return Message(
            id=f"telegram:{person}:{number}", text=text, at=at, speaker=Speaker(id=person), origin=origin
        )

    def was_answered(self, word):
        """People forget only what they have had a receipt for."""
        note = next(message for message in self.sent if word in message.text)
        answered = {reply.get("reply_parameters", {}).get("message_id") for reply in self.telegram.sent}
        return int(note.origin.message) in answered and word not in self.to_forget and self.is_stored(note)

    def is_stored(self, note):
        return any(note.text == source.text for source in self.brain_of(note.speaker.id).memory.every(Source))

    def work(self, deliveries):
        done = 0
        for queue in (self.farley.signals, self.farley.jobs):
            while done < deliveries and (delivery := queue.receive()):
                done += 1
                try:
                    if self.farley.consumer.consume(queue, delivery) == "done":
                        queue.done(delivery)
                except (Killed, Unavailable):
                    queue.retry(delivery, 0)  # as when its lease runs out
        return done

    def brain_of(self, person):
        directory = self.farley.directory
        return self.farley.brain(directory.brain_of(directory.holder("telegram", person)))


def test_every_message_is_there_once_nothing_forgotten_returns_and_the_index_converges(storm):
    storm.run()
    print(f"{storm.count} messages, {len(storm.to_forget)} forgotten: {dict(storm.weather.struck)}")
    assert storm.to_forget or storm.count < 100
    assert storm.weather.struck
    now = START + timedelta(days=30)
    for person in PEOPLE:
        brain = storm.brain_of(person)
        assert not [one for one in maintenance.dream(brain, now).phases if one.error or one.left]
        sources, facts = list(brain.memory.every(Source)), list(brain.memory.every(Fact))
        kept = {word for word, who in storm.told.items() if who == person} - storm.to_forget
        for texts in ([source.text for source in sources], {(fact.source, fact.quote) for fact in facts}):
            assert Counter(word for text in texts for word in storm.told if word in str(text)) == Counter(
                kept
            )
        assert len(facts) == len({(fact.source, fact.span, fact.predicate) for fact in facts})
        titles = [page["title"] for type in ("person", "company") for page in brain.memory.listing(type)]
        assert len(titles) == len(set(titles))

        assert not list(brain.memory.every(Task))
        assert set(brain.index.listing(brain.id, "", 10 * MESSAGES)[0]) == {source.id for source in sources}
        sections = [one for source in sources for one in sections_of(brain.memory.page(source.page), source)]
        keys = {passage.key for section in sections for passage in section.content.passages}
        assert brain.index.meanings(brain.id, brain.embedder.space, list(keys)).keys() == keys
        for word in sorted(kept)[:5]:
            results = searches.search(brain, now, query=word).results
            assert [word in one.snippet for one in results if "words" in one.why] == [True]
