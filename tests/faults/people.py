"""The people in a storm: what each one writes, and what their brain and their replies may then hold.

Every note has a word of its own, by which it is followed through replies, prompts, the Store and the index.
"""

import re
from collections import Counter, defaultdict

from core.agents.operations import searches
from core.memory.records import Fact, Page, Source, Task, derived_id
from core.search.sections import sections_of
from core.signals import Address, Message, Speaker

LETTERS = "bdgklmnprstvz"
WORD = re.compile(f"[{LETTERS}]{{7}}olog")  # as far as a stemmer leaves it
NOTES = (
    "Ana Ruiz said that the codeword is {word}.",
    "I promised Omar Haddad the {word} report by Friday.",
    "Teo Marchetti joined Tarn Labs to work on {word}.",
    "The locker phrase is {word}.",
    "Had lunch with {Word} Okafor.",
    "Don't forget the {word} report.",  # the last two have words that can signal a repair
    "Ana Ruiz is not going to the {word} fair.",
)
QUESTIONS = (
    "What is the locker phrase?",
    "What do I owe Omar Haddad?",
    "What do I know about Ana Ruiz?",
    "remind me of the codeword",
    "What did I say about {word}?",
)


def words_in(text):
    return {f"{stem}y" for stem in WORD.findall(text.lower())}


class Person:
    """`fault` is called with the name of an invariant that is broken, and the evidence."""

    def __init__(self, id, chance, fault):
        self.id, self.chance, self.fault = id, chance, fault
        self.notes = {}  # word -> the message that first had it
        self.settled = []  # the words of notes that have had their receipt, and no request since
        self.requests = {}  # word -> the message that asked to forget or correct it
        self.repaired = set()  # the words whose request a reply says is carried out
        self.gone = set()  # those of them that it showed to be gone, as against other words
        self.subjects = {}  # the id of a request, or of the yes that confirms it -> its word
        self.unanswered = {}  # by id
        self.offer = None  # the button that would confirm what they asked for, and its word

    def write(self, number, at):
        """Their next message. They repair only a note that every earlier message has finished with."""
        pick, kind, fields = self.chance.choice, self.chance.random(), {}
        new, old = "".join(self.chance.choices(LETTERS, k=7)) + "ology", pick(self.settled or [""])
        is_free = old and not any(old in one.text.lower() for one in self.unanswered.values())
        subject = ""
        if self.offer:
            (button, subject), self.offer = self.offer, None
            token, _, text = button.value.partition(":")
            fields = {"action": "press", "reply_to": token}
        elif kind < 0.12 and is_free:
            text, subject = f"forget {old}", old
        elif kind < 0.16 and is_free and old in self.notes[old].text:
            text, subject = f"Correction: it's {new}, not {old}.", old
        elif kind < 0.3:
            text = pick(QUESTIONS).format(word=old or "the fair")
        else:
            text = pick(NOTES).format(word=new, Word=new.title())
        origin = Address(channel="telegram", room=self.id, message=str(number))
        message = Message(
            id=f"telegram:{self.id}:{number}",
            text=text,
            at=at,
            speaker=Speaker(id=self.id),
            origin=origin,
            **fields,
        )
        self.unanswered[message.id] = message
        if new in text.lower():
            self.notes[new] = message
        if subject:
            self.subjects[message.id] = subject
        if subject and not fields:
            self.requests[subject] = message
            self.settled.remove(subject)
        return message

    def was_answered(self, message):
        if self.unanswered.pop(message.id, None) and message.id not in self.subjects:
            self.settled += [word for word in words_in(message.text) if self.notes[word].id == message.id]

    def read(self, reply, cause):
        """Takes in a reply. `cause` is the message that was being handled, if any was."""
        self.see(reply.model_dump_json(), cause, "a reply")
        if not (word := self.subjects.get(cause and cause.id)):
            return
        if reply.text.startswith(("Forgotten", "Corrected")):
            self.repaired.add(word)
            now, _, was = reply.text.rpartition("That replaces")
            listed = was.replace(f"• {self.requests[word].text}", "").removeprefix(
                f"Forgotten: {word.title()}"
            )
            self.gone |= {word} & (words_in(listed) - words_in(now))
        choices = {
            "yes": reply.text.partition("say “yes”:")[2],
            **dict(re.findall(r"(?m)^(\d)\. (.*)", reply.text)),
        }
        for button in reply.buttons:
            if words_in(choices.get(button.value.partition(":")[2], "")) == {word}:
                self.offer = button, word

    def see(self, text, cause, where):
        """Checks words that are shown to them, or sent to the model for their brain."""
        for word in words_in(text) - {self.subjects.get(cause and cause.id)}:
            if word in self.gone or word not in self.notes:
                at = text.lower().index(word[:-1])
                evidence = f"{word} in {where} for {self.id} | {text[max(0, at - 120) : at + 80]}"
                self.fault("came back" if word in self.gone else "leaked", evidence)

    def check_store(self, brain):
        sources = {one.id: one for one in brain.memory.every(Source)}
        facts = [one for one in brain.memory.every(Fact) if not one.hidden_by]
        pages = [one for one in brain.memory.every(Page) if one.live]
        for text in (*(one.visible for one in sources.values()), *map(repr, facts), *map(repr, pages)):
            self.see(text, None, "the Store")
        self._check_notes(brain, sources)
        # A source with steps pending may have too few facts, or too many.
        read = sources.keys() - {task.id for task in brain.memory.every(Task)}
        for source in (sources[id] for id in read - {fact.source for fact in facts}):
            if source.told == source.text and words_in(source.text) - self.requests.keys():
                self.fault("lost", f"the facts of {source.text} | {source!r}")
        claims = Counter(
            (one.quote, one.source, one.span, one.predicate, one.subject, one.object, one.value, one.target)
            for one in facts
            if one.source in read
        )
        titles = Counter((self.id, one.type, one.title) for one in pages if one.type in ("person", "company"))
        for twice in (one for one, count in (*claims.items(), *titles.items()) if count > 1):
            self.fault("doubled", str(twice))

    def _check_notes(self, brain, sources):
        holders = defaultdict(set)
        for source in sources.values():
            for word in words_in(source.visible):
                holders[word].add(source.id)
        for word, message in self.notes.items():
            own, request = sources.get(derived_id(brain.id, message.id)), self.requests.get(word, message)
            # A correction is kept as it came, or as a copy of the note that it puts right, or both.
            is_a_correction = message.id in self.subjects
            asking = {derived_id(brain.id, request.id)} if is_a_correction or word in self.requests else set()
            if len(holders[word] - asking) > 1:
                self.fault("doubled", f"{message.text} as {[sources[id].visible for id in holders[word]]}")
            if word in self.repaired:
                continue
            if not (holders[word] if is_a_correction else own and own.text == message.text):
                self.fault("lost", f"{message.text} | it is kept as {own and own.text!r}")
            elif not is_a_correction and (own.hidden or own.replaced_by):
                self.fault("changed unasked", f"{message.text} | it is now {own.visible!r}")

    def check_index(self, brain, now):
        """A source with steps pending may be behind."""
        behind = {task.id for task in brain.memory.every(Task)}
        live = [one for one in brain.memory.every(Source) if one.live and one.id not in behind]
        listed = set(brain.index.listing(brain.id, "", 10_000)[0]) - behind
        sections = [
            one for source in live for one in sections_of(brain.memory.get(Page, source.page), source)
        ]
        keys = {passage.key for section in sections for passage in section.content.passages}
        embedded = brain.index.meanings(brain.id, brain.embedder.space, list(keys)).keys()
        if amiss := (listed ^ {one.id for one in live}) | (keys - embedded):
            self.fault("index differs", f"{amiss} for {self.id}")
        for word in self.gone:
            if any(place.source not in behind for place in brain.index.by_words(brain.id, {word[:-1]: 1}, 5)):
                self.fault("index differs", f"it still has {word}")
        for word in [*sorted(self.gone)[:3], *self.settled[:3]]:
            results = searches.search(brain, now, query=word).results
            self.see(repr(results), None, "a search")
            is_indexed = word in self.settled and derived_id(brain.id, self.notes[word].id) not in behind
            if is_indexed and word not in words_in(repr(results)):
                self.fault("index differs", f"a search misses {word}")
