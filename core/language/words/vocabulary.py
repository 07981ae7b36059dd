"""The schema's word lists, indexed for reading sentences."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from core.language.words.lexicon import entries, key_of
from core.memory.records import Phase
from core.memory.schema import Schema

_PHASES: tuple[Phase, ...] = ("ends", "begins", "holds")


@dataclass(frozen=True, slots=True)
class Frame:
    """One way in which a verb states a predicate."""

    predicate: str
    phase: Phase
    inverted: bool  # the verb's subject is the predicate's object
    vague: bool  # the verb has other uses, so the object must be known to fit
    joint: bool  # whoever it is done "with" does it too
    needs: str  # a word that must follow the verb
    preposition: str  # what introduces the other party; empty for a direct object


@dataclass(frozen=True, slots=True)
class Role:
    """A predicate that a noun such as "CFO" states. If `inverted`, its holder is the object."""

    predicate: str
    inverted: bool = False


class Vocabulary:
    """Finds a schema's predicates by the verbs and nouns that state them or the words that ask."""

    def __init__(self, schema: Schema) -> None:
        self.predicates = schema.predicates
        self.frames: dict[str, list[Frame]] = defaultdict(list)
        self.roles: dict[str, list[Role]] = defaultdict(list)
        self.asked_by: dict[str, list[str]] = defaultdict(list)
        for name, predicate in schema.predicates.items():
            for phase in _PHASES:
                for entry in entries(getattr(predicate, phase)):
                    self._add_frame(name, phase, entry)
            for listed, inverted in ((predicate.nouns, False), (predicate.inverse_nouns, True)):
                for noun in entries(listed):
                    self.roles[key_of(noun)].append(Role(name, inverted))
            for entry in entries(predicate.asked_by):
                self.asked_by[key_of(entry)].append(name)
        for frames in self.frames.values():
            frames.sort(key=lambda frame: not frame.needs)  # "led the round" before "leads"

    def _add_frame(self, predicate: str, phase: Phase, entry: str) -> None:
        verb, *rest = entry.lstrip("<?&").split()
        marks = entry[: entry.index(verb)]
        needs = next((key_of(word[1:]) for word in rest if word.startswith("+")), "")
        preposition = next((key_of(word) for word in rest if not word.startswith("+")), "")
        frame = Frame(predicate, phase, "<" in marks, "?" in marks, "&" in marks, needs, preposition)
        self.frames[key_of(verb)].append(frame)


@cache
def vocabulary(schema: Schema) -> Vocabulary:
    return Vocabulary(schema)
