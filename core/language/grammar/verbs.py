"""Deciding which English words are verbs, from the words around them."""

from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import Literal

from core.language.words.dictionary import lemmas
from core.language.words.lexicon import Language, WordClass, WordClasses
from core.language.words.tokens import CURRENCIES
from core.language.words.units import NOTHING, Word, word_at

Form = Literal["base", "s", "past", "ing"]

AUXILIARY: WordClasses = ("be", "have", "do", "modal", "semi_modal")
_BOUNDARY = frozenset(',;:-("')
# The classes before "will have it done", by their distance.
_HAS_IT_DONE: tuple[tuple[int, WordClass], ...] = ((3, "future"), (2, "receive"), (1, "leans_back"))


def form(verb: Word) -> Form:
    """Gives the verb's form by its spelling: "base", "s", "past" or "ing"."""
    return _form(verb.norm, verb.lemma)


def tag_verbs(words: Sequence[Word], language: Language) -> None:
    """Tags, in place, the words that are verbs here, and gives them their base form and its classes.

    Until then, every word that is no name, date or grammar word is tagged as a noun.
    """
    previous = NOTHING  # the last word that is no adverb and no date
    has_verb = False  # in the current clause
    for i, word in enumerate(words):
        if word.has("floating") and (previous.name or previous.has("nominative")):  # "Ana and Ben both work"
            word.classes = frozenset({"adverb", "grammar_words"})
        elif _stands_for_be(words, i):
            tense: WordClasses = ("past",) if word.has("past") or word.norm == "got" else ()
            word.tag, word.classes, word.lemma = "function", frozenset({"be", "grammar_words", *tense}), "be"
        elif word.has(*AUXILIARY):
            word.lemma = lemmas(word.norm).get("VERB", word.norm)
        elif _may_be_verb(word, previous) and _Position(words, i, previous, has_verb).is_verb():
            word.tag, word.lemma = "verb", lemmas(word.norm)["VERB"]
        if word.lemma:
            word.classes |= (
                language.classes(word.lemma).difference({"grammar_words"})
                if word.tag == "verb"
                else _meanings(word, language)
            )
        has_verb = bool(word.lemma) or (has_verb and not (_opens_clause(word) or word.has("relative")))
        if word.lemma or not (word.has("adverb", "negation") or word.date or _is_adverb(word)):
            previous = word


def _meanings(auxiliary: Word, language: Language) -> frozenset[WordClass]:
    """Gives the classes that an auxiliary such as "is" or "has" takes if it is the main verb."""
    return language.classes(auxiliary.lemma) & {"copula", "stative", "receive", "finish"}


def _form(norm: str, lemma: str) -> Form:
    if norm == lemma:
        return "base"
    return "ing" if norm.endswith("ing") else "s" if norm.endswith("s") else "past"


def _is_adverb(word: Word) -> bool:
    return word.tag == "noun" and word.norm.endswith("ly") and "NOUN" not in lemmas(word.norm)


def _opens_clause(word: Word) -> bool:
    return word is NOTHING or word.norm in _BOUNDARY or word.has("conjunction", "subordinator")


def _may_be_verb(word: Word, previous: Word) -> bool:
    is_open = word.tag == "noun" or (
        word.norm == "back" and previous.has("nominative", "modal", "infinitive")
    )
    return is_open and "VERB" in lemmas(word.norm)


def _stands_for_be(words: Sequence[Word], i: int) -> bool:
    """Whether a "'s" or a "got" here acts as "be".

    It does in "Ana's the new CFO", "Ana's moving to Oslo" and "Ana got laid off".
    """
    following, after = word_at(words, i + 1), word_at(words, i + 2)
    verb = lemmas(following.norm).get("VERB", following.norm)
    shape = _form(following.norm, verb)
    if words[i].norm in ("got", "gets"):
        return shape == "past" and (after.has("preposition") or after.tag in ("mark", "date"))
    if not words[i].has("genitive"):
        return False
    if following.has("determiner", "possessive", "preposition", "negation", "adverb", "be", "semi_modal"):
        return True
    takes_more = after.tag == "name" or after.has("preposition", "determiner", "pronoun", "possessive")
    return shape in ("past", "ing") and takes_more and not following.has("contact_noun", "person_noun")


class _Position:
    """A word that can be a verb, and its surroundings. Each rule is for one kind of word before it."""

    def __init__(self, words: Sequence[Word], i: int, previous: Word, has_verb: bool) -> None:
        self.words, self.i, self.previous, self.has_verb = words, i, previous, has_verb
        self.word, self.following = words[i], word_at(words, i + 1)
        parts = lemmas(self.word.norm)
        self.lemma, self.shape = parts["VERB"], _form(self.word.norm, parts["VERB"])
        self.only_verb = not parts.keys() & {"NOUN", "ADJ"}
        self.has_object = self.following.tag in ("name", "number") or self.following.norm in CURRENCIES
        self.has_object |= self.following.has("determiner", "possessive", "pronoun", "indefinite")

    def is_verb(self) -> bool:
        previous = self.previous
        if self.is_another_thing_due():
            return False
        if previous.has("modal", "semi_modal", "nominative"):
            return True
        if previous.has("be", "have", "do"):
            return self.after_auxiliary()
        if previous.has("infinitive"):
            likely = (
                self.only_verb or self.has_object or self.word.has("deliver") or self.following.tag == "noun"
            )
            return (self.shape == "base" and likely) or (self.shape == "ing" and self.has_object)
        if previous.has("preposition"):
            return self.shape == "ing" and self.has_object
        if previous.has("relative", "wh"):
            inflected = self.shape in ("s", "past") or (self.word.has("same_in_past") and self.has_object)
            return inflected and not self.following.has(*AUXILIARY)
        if previous.has("determiner", "possessive", "genitive"):
            return False
        if _opens_clause(previous):
            return self.without_subject()
        if previous.tag == "verb":
            return self.shape == "ing" and (self.has_object or previous.has("aspectual"))
        return self.after_subject()

    def is_another_thing_due(self) -> bool:
        """Whether it is a noun between two deadlines, where the second verb is left out.

        It is in "by Friday and the gas bill by Monday", and not in "by Friday and pay by Monday".
        """
        words, counted = self.words, self.following.tag == "number"
        lead = word_at(words, self.i + 1 + counted)
        if self.only_verb or not (lead.has("deadline") and word_at(words, self.i + 2 + counted).date):
            return False
        start = self.i - len(list(takewhile(lambda word: word.nominal, reversed(words[: self.i]))))
        dated = word_at(words, start - 2 - (word_at(words, start - 2).norm == ","))
        if not (word_at(words, start - 1).has("and") and dated.date):
            return False
        if start < self.i:  # as a verb, it would not agree with its subject
            return self.shape == "base" and lemmas(self.previous.norm).get("NOUN") == self.previous.norm
        if self.shape == "s":
            return lead.has("by_date")
        return self.shape == "base" and counted and not self.word.has("deliver")

    def after_auxiliary(self) -> bool:
        if not self.previous.has("do"):
            perfect = self.previous.has("have") and self.word.has("same_as_participle")  # has become
            return self.shape in ("past", "ing") or perfect
        negated = any(word.has("negation") for word in self.words[max(0, self.i - 2) : self.i])
        return self.shape == "base" and (self.only_verb or self.has_object or negated)

    def without_subject(self) -> bool:
        """Whether the word is a verb, where it opens a clause that has no subject.

        It is in "Sent the deck", "and joined Tessel" and "Call the bank", but not in "Call with Ana".
        """
        word, following = self.word, self.following
        if following.has("be", "have", "modal") or (
            word.has("contact_noun") and following.has("preposition")
        ):
            return False
        if self.shape == "past":
            return True
        if self.shape == "s" and not self.only_verb and self.is_before_a_participle():
            return False
        rest = takewhile(
            lambda later: not _opens_clause(later) and not later.has("nominative"), self.words[self.i :]
        )
        # "Engineers at Acme are"
        if not self.has_object and any(later.has("copula", "be") for later in rest):
            return False
        if self.shape == "ing":
            return (self.has_object and following.tag != "number") or following.has("preposition")
        before_phrase = following.has("preposition") and not following.has("of", "from")
        earlier = [form(one) for one in self.words[: self.i] if one.tag == "verb"]
        parallel = self.previous.has("and") and earlier[-1:] == [self.shape]
        if before_phrase and (self.shape == "s" or word.has("deliver", "same_in_past")):
            return True
        is_due = any(one.has("by_date") and two.date for one, two in pairwise(self.words[self.i :]))
        if is_due and word.has("deliver") and following.tag == "noun" and not following.norm.endswith("ed"):
            return True  # "pay rent by Friday"
        return (
            self.only_verb or self.has_object or (following.tag == "noun" and (parallel or self.shape == "s"))
        )

    def is_before_a_participle(self) -> bool:
        """Whether a past form with no noun of its own follows: "slides sent", but not "sells used cars"."""
        parts, after = lemmas(self.following.norm), word_at(self.words, self.i + 2)
        is_past = _form(self.following.norm, parts.get("VERB", self.following.norm)) == "past"
        is_a_deed = self.following.has("done") or not parts.keys() & {"NOUN", "ADJ"}  # not "looks tired"
        return is_past and is_a_deed and self.following.tag == "noun" and after.tag != "noun"

    def after_subject(self) -> bool:
        previous, following = self.previous, self.following
        named = previous.tag == "name" or previous.has("pronoun")
        if following.has("be", "have", "modal") and not (self.only_verb or self.lemma in ("say", "think")):
            return False
        # "give Ana comments"
        if named and self.shape == "s" and word_at(self.words, self.i - 2).has("ditransitive"):
            return False
        if self.shape == "past" and all(
            word_at(self.words, self.i - n).has(kind) for n, kind in _HAS_IT_DONE
        ):
            return False
        if self.shape == "past" and self.has_verb and following.tag == "mark" and not named:
            norm = self.word.norm
            if not norm.endswith("ed") and lemmas(norm).get("NOUN") == norm:
                return False  # "lend her the camping stove"
        if self.shape == "past":
            return named or not self.word.has("naming")  # "a guy called Olu"
        if self.shape == "ing":
            return named and (self.has_object or following.has("preposition"))
        # It would not agree with a singular subject, so the dictionary merely lacks it as a noun.
        is_singular = previous.tag == "noun" and not previous.norm.endswith("s")
        follows_verb = self.has_verb and any(word.tag == "verb" for word in self.words[: self.i])
        if self.shape == "base" and is_singular and follows_verb and not self.has_object:
            return False
        if self.only_verb or (named and self.word.has("leaves_job")):
            return True
        if self.shape == "s":
            first_verb = not self.has_verb and (named or following is not NOTHING)
            return self.has_object or first_verb or (named and following.has("preposition"))
        return self.bare_after_subject(named)

    def bare_after_subject(self, named: bool) -> bool:
        """Whether a base form after a possible subject is a verb.

        It is in "does Ana work" and "Ana and Ben work for Acme", but not in "the Acme pilot".
        """
        before, following = self.words[: self.i], self.following
        verbs = [word for word in before if word.tag == "verb" or word.has(*AUXILIARY)]
        # The helper still lacks its verb, unlike that of "will have the purchase order".
        inverted = bool(verbs) and verbs[-1].has("do", "modal") and not any(w.tag == "verb" for w in verbs)
        # "does my Acme contact speak"
        only_describes = word_at(before, len(before) - 2).has("possessive") and "VERB" in lemmas(
            following.norm
        )
        if inverted and ((named and not only_describes) or following.tag != "noun"):
            return True
        employer, is_former = self.previous.name, word_at(before, len(before) - 2).has("former")
        is_a_title = following.name and following.name.seems("person") and not self.only_verb
        if employer and (is_former or (is_a_title and employer.seems("company"))):
            return False  # "Stripe engineer Carl Diaz"
        plural = self.previous.norm.endswith("s") or any(word.has("and") for word in before[-3:])
        takes_more = self.has_object or (plural and following.has("preposition"))
        return not self.has_verb and (plural or named) and takes_more
