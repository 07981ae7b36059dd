"""Whether the people in a report of a deed play the parts that a promise gives them.

"Priya sent me her slides" has every word of "send Priya the slides", and tells of the opposite deed.
"""

from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from itertools import pairwise

from core.language.grammar.clauses import Clause
from core.language.grammar.verbs import form
from core.language.words.dictionary import lemmas
from core.language.words.lexicon import WordClass, language_of, says
from core.language.words.terms import Deed, keys_of
from core.language.words.units import Name, Word, word_at
from core.memory.records import OWNER, Fact


class Agreement(IntEnum):
    """How well a report agrees with a promise. Only a full agreement keeps it without asking."""

    NONE = 0  # it is another deed: the thing went the other way, or is somebody else's
    DOUBTFUL = 1  # it may be: somebody else did it, say, perhaps on a party's behalf
    FULL = 2


class Roles:
    """A promise's debtor, creditor and thing, to compare with the clauses of one sentence."""

    def __init__(self, promise: Fact, deed: Deed, ids: Mapping[Name, set[str]]) -> None:
        self.promise, self.deed, self.ids = promise, deed, ids
        self.things = deed.keys - ({deed.verb} - set(deed.thing))
        # "Get the keys from Ana" fetches them.
        self.is_a_transfer = bool(promise.object) and _gives(promise.value) and not _fetches(promise.value)

    def agreement(self, clauses: Sequence[Clause]) -> Agreement:
        """The best agreement of the clauses that name the thing, or of all of them if none does.

        Words with no clause give nobody a part, and so agree. So does Chinese, in which the name that
        opens a clause is as often its topic as its subject.
        """
        # A verb with no tense reports nothing, and is often a noun: "sent me her RAMS template".
        told = [one for one in clauses if form(one.verb) != "base" or one.tense == "past" or one.is_chinese]
        naming = [one for one in told if self.names_thing(one.words)] or told or clauses
        found = (
            Agreement.FULL if one.is_chinese else min(self.of_people(one), self.of_owner(one))
            for one in naming
        )
        return max(found, default=Agreement.FULL)

    def of_people(self, clause: Clause) -> Agreement:
        """Compares who acted, who gave and who got with the debtor and the creditor."""
        debtor, creditor, verb = self.promise.subject, self.promise.object, clause.verb
        # With no subject, the "s" of "slides done early" is more likely a plural than a verb's.
        is_a_noun = form(verb) == "s" and not clause.subject
        is_active = not (clause.passive or is_a_noun or self.names_thing(clause.subject))
        subjects = [one for one in clause.doers if is_active and (one.seems("person") or _has_object(clause))]
        takers = clause.objects("to") + _indirect_objects(clause) if _gives(verb.lemma) else []
        givers = clause.objects("from", "agent")
        if verb.has("be") or (verb.has("receive") and not takers and not _gets_it_done(clause)):
            takers = subjects if verb.has("receive") else []
        elif not (self.is_among(debtor, givers) or (verb.has("arrive") and not subjects)):
            givers = subjects or givers
            is_by_a_stranger = is_active and clause.subject and not clause.doers and _has_object(clause)
            if is_by_a_stranger and self.names_thing(clause.rest):  # "my sister sent the form"
                return Agreement.DOUBTFUL
            if givers and not self.is_among(debtor, givers):
                is_reversed = self.is_a_transfer and self.is_among(debtor, takers)
                return Agreement.NONE if is_reversed else Agreement.DOUBTFUL
        if not self.is_a_transfer:
            return Agreement.FULL
        if self.is_among(debtor, takers) and not self.is_among(creditor, takers):
            return Agreement.NONE
        is_from_another = givers and not self.is_among(debtor, givers)
        is_to_another = takers and not any(
            self.is_among(one, takers) for one in (creditor, *self.promise.about)
        )
        return Agreement.DOUBTFUL if is_from_another or is_to_another else Agreement.FULL

    def of_owner(self, clause: Clause) -> Agreement:
        """Compares whose the thing is said to be: "Ben's passport" isn't "my passport"."""
        promise, owner = self.promise, self.owner_in(clause.words)
        if owner is None or owner.has("neuter"):
            return Agreement.FULL
        if owner.has("speaker", "speakers"):
            is_anothers = (
                promise.subject == OWNER and not self.is_a_transfer and self.is_promised_as("genitive")
            )
            return Agreement.DOUBTFUL if is_anothers else Agreement.FULL
        if not (owner.has("possessive") or any(name.seems("person") for name in owner.refers)):
            return Agreement.FULL  # "this month's rent"
        if self.is_a_transfer and clause.verb.has("arrive") and self.is_among(promise.object, owner.refers):
            return Agreement.DOUBTFUL  # "Priya's slides arrived" may be from her
        if any(self.is_among(one, owner.refers) for one in (promise.subject, promise.object, *promise.about)):
            return Agreement.FULL
        if not self.is_a_transfer and self.is_promised_as("speaker", "speakers"):
            return Agreement.NONE
        return Agreement.DOUBTFUL if owner.refers else Agreement.FULL

    def owner_in(self, words: Sequence[Word]) -> Word | None:
        """The possessive, or the word before "'s", that leads up to the thing."""
        at = next((i for i, word in enumerate(words) if word.tag == "noun" and self.names_thing([word])), 0)
        while word_at(words, at - 1).tag == "noun":
            at -= 1
        if (before := word_at(words, at - 1)).has("genitive"):
            return word_at(words, at - 2)
        return before if before.has("possessive") else None

    def is_promised_as(self, *owners: WordClass) -> bool:
        """Whether the promise has a word of these classes just before its thing."""
        language = language_of(self.promise.value)
        return any(
            not language.classes(one.norm).isdisjoint(owners)
            and not self.things.isdisjoint(keys_of(two.text))
            for one, two in pairwise(language.tokens(self.promise.value))
        )

    def names_thing(self, words: Iterable[Word]) -> bool:
        return any(not self.things.isdisjoint(keys_of(word.text)) for word in words if word.tag != "verb")

    def is_among(self, page: str, names: Iterable[Name]) -> bool:
        return any(page in self.ids.get(name, ()) for name in names)


def _gives(wording: str) -> bool:
    """Whether a deed passes something on, by its verb. A thing that is owed has no verb, and does."""
    language = language_of(wording)
    first = next((token.norm for token in language.tokens(wording)), "")
    return says(first, "hand_over", "gives") or "VERB" not in lemmas(first)


def _fetches(wording: str) -> bool:
    """Whether it is a "get" that has nobody straight after it, unlike "get Ana the keys"."""
    language = language_of(wording)
    tokens = language.tokens(wording)
    is_given = tokens[1:] and (
        tokens[1].text.istitle() or language.at(tokens, 1, "object_pronoun", "listener")
    )
    return bool(language.at(tokens, 0, "receive")) and not is_given


def _has_object(clause: Clause) -> bool:
    first = word_at(clause.rest, 0)
    return first.nominal or first.has("pronoun") or word_at(clause.rest, 1).tag == "number"


def _indirect_objects(clause: Clause) -> list[Name]:
    """Whoever stands straight after the verb: "sent Ana the deck", "paid Ana", but not "sent Ana's deck"."""
    first, second = word_at(clause.rest, 0), word_at(clause.rest, 1)
    owns = second.has("genitive") or (first.has("possessive") and second.tag == "noun")
    return [] if owns else [name for name in first.refers if name.is_owner or name.seems("person")]


def _gets_it_done(clause: Clause) -> bool:
    """Whether "get" causes and doesn't receive: "got the slides done", "got back to her", "got it off"."""
    return word_at(clause.rest, 0).norm == "back" or any(
        (word.has("done") and not word.has("preposition")) or word.norm in ("off", "out")
        for word in clause.rest
    )
