"""Everything that the rules find in one text."""

from dataclasses import dataclass
from itertools import pairwise

from core.language.contact import MET, contacts
from core.language.echoes import echoes
from core.language.minutes import Minutes, read_minutes
from core.language.nicknames import take_nicknames
from core.language.parse import Sentence, Setting
from core.language.promises import promises
from core.language.relations import relations
from core.language.rosters import take_rosters
from core.language.slots import type_the_rest
from core.language.words import Claim


@dataclass(frozen=True, slots=True)
class Reading:
    sentences: list[Sentence]
    minutes: Minutes


def read(sentences: list[Sentence], setting: Setting) -> Reading:
    """Gives each sentence its claims, and each name its type."""
    minutes = read_minutes(sentences, setting.owner)
    take_rosters(sentences)
    for sentence in sentences:  # relations come first, because they give the surest types
        take_nicknames(sentence)
        sentence.claims = relations(sentence, setting.vocabulary)
    for before, sentence in pairwise(sentences):
        sentence.claims += echoes(sentence, before, setting.vocabulary)
    for sentence in sentences:
        present = [name for name in minutes.attendees.get(sentence, ()) if name is not sentence.speaker]
        # In minutes, "Agreed to extend the pilot" is what the room decided.
        subjects = [word for clause in sentence.clauses for word in clause.subject]
        is_decision = bool(minutes.attendees) and all(word.has("speakers") for word in subjects)
        sentence.claims += minutes.actions.get(sentence) or (
            [] if is_decision else promises(sentence, setting.owner)
        )
        sentence.claims += contacts(sentence) + [
            Claim(MET, sentence.speaker, one, sentence.span) for one in present
        ]
    type_the_rest(sentences)
    return Reading(sentences, minutes)
