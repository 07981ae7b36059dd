"""Whether a sentence holds the kind of thing that a question asks for: a time, a number, a name.

It also tells when a sentence gives another attribute, or is about another thing of the same kind.
"""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from core.folding import words
from core.language.dates.clock import time_phrases
from core.language.dates.phrases import dates_in
from core.language.grammar.sentence_parts import KINDS, kinds_written
from core.language.questions.question import Question, Wanted
from core.language.words.dictionary import is_ordinary, lemmas
from core.language.words.lexicon import Language, Normed, WordClass, joined, language_of, says
from core.language.words.shapes import Shapes
from core.language.words.terms import terms
from core.language.words.tokens import Token, is_han
from core.language.words.units import phrases, word_at

_SIX_DIGITS = re.compile(r"\d(?:[ ().-]{0,2}\d){5}")
_HOUR = re.compile(r"[0-2]?[0-9](?:[:.][0-5][0-9].*|-[0-9]{1,2}(?:am|pm)?|[ap]m?)|[01][0-9][03]0")
_AT_AN_HOUR = re.compile("[0-9:.-]+[ap]m")
_YEAR = re.compile("(?:1[6-9]|20)[0-9]{2}")


@dataclass(frozen=True, slots=True)
class _Offer:
    """What a sentence says beyond the question's own words."""

    language: Language
    tokens: list[Token]
    new: list[int]  # positions of the tokens that the question doesn't have
    dated: set[int]

    def has(self, i: int, *classes: WordClass) -> bool:
        return bool(self.language.at(self.tokens, i, *classes))

    def is_clock(self, i: int) -> bool:
        norm = self.tokens[i].norm
        marked = (
            ":" in norm or norm.endswith(("am", "pm", "st", "nd", "rd", "th")) or self.has(i + 1, "clock")
        )
        return (norm[0].isdigit() or self.has(i, "number")) and (marked or self.has(i - 1, "at"))

    def time(self) -> bool:
        return bool(self.dated) or any(
            self.has(i, "time_word", "season") or self.is_clock(i) or _YEAR.fullmatch(self.tokens[i].norm)
            for i in self.new
        )

    def figures(self) -> list[int]:
        counts = (i for i in self.new if self.has(i, "number", "quantity") and not self.has(i, "determiner"))
        digits = (i for i in self.new if any(character.isdigit() for character in self.tokens[i].norm))
        return [i for i in (*counts, *digits) if i not in self.dated]

    def number(self) -> bool:
        return any(not _AT_AN_HOUR.fullmatch(self.tokens[i].norm) for i in self.figures())

    def count(self) -> bool:
        """Whether it has a figure that counts something. A price doesn't, nor a code such as EA-2291."""
        norms = (self.tokens[i].norm for i in self.figures() if not self.is_price(i))
        return any(norm[0].isdigit() or norm.isalpha() for norm in norms)

    def is_price(self, i: int) -> bool:
        return self.has(i - 1, "money_verb") and self.has(i + 1, "preposition")

    def money(self) -> bool:
        """Whether it has a figure that may be a price: a bare one may, one before "years" or "rooms" not."""
        counted = {i for i in self.figures() if i + 1 in self.new and self.tokens[i + 1].norm.isalpha()}
        priced = {
            i for i in counted if self.has(i + 1, "currency", "quantity") or self.has(i - 1, "currency")
        }
        sums = set(self.figures()) - (counted - priced)
        return any(not (self.is_clock(i) or (self.has(i, "number") and self.has(i + 1, "of"))) for i in sums)

    def name(self) -> bool:
        return any(self.is_name(i) for i in self.new if i not in self.dated)

    def is_name(self, i: int) -> bool:
        text, _, norm = self.tokens[i]
        unfamiliar = not is_ordinary(norm) and not self.language.classes(norm)
        if self.has(i, "time_word"):
            return False
        return text[0].isalpha() and (unfamiliar or (text[0].isupper() and i > 0) or is_han(text))

    def person(self) -> bool:
        names = (i for i in self.new if i not in self.dated and self.is_name(i))
        return any(map(self.may_be_somebody, names)) or any(
            self.has(i, "person_noun", "any_staff") for i in self.new
        )

    def may_be_somebody(self, i: int) -> bool:
        """Whether the name at `i` may be a person's: it is not a code, and not where something is."""
        if any(character.isdigit() for character in self.tokens[i].norm):
            return False
        while (
            i
            and (self.tokens[i - 1].text.istitle() or self.has(i - 1, "genitive"))
            and not self.has(i - 1, "preposition")
        ):
            i -= 1
        return not self.has(i - 1, "place_before", "at")

    def place(self) -> bool:
        located = any(self.has(i, "locative") and i + 1 not in self.dated for i in range(len(self.tokens)))
        holds = any(
            self.has(i, "have") and i - 1 in self.new for i in range(len(self.tokens))
        )  # the safe has it
        return located or holds or self.name()


_CHECKS: dict[Wanted, Callable[[_Offer], bool]] = {
    "time": _Offer.time,
    "number": _Offer.number,
    "count": _Offer.count,
    "money": _Offer.money,
    "name": _Offer.name,
    "company": _Offer.name,
    "person": _Offer.person,
    "place": _Offer.place,
}


def offers(wanted: Wanted, sentence: str, asked: Collection[str], today: date) -> bool:
    """Whether a sentence holds the kind of thing that is wanted, such as a time or a place.

    `asked` holds the question's terms, which can't be its answer.
    """
    if wanted not in _CHECKS:
        return True
    language = language_of(sentence)
    tokens = language.tokens(sentence)
    dated = {i for mention in dates_in(tokens, language, today) for i in mention.tokens}
    each = [terms(token.text) for token in tokens]
    new = [i for i, own in enumerate(each) if own and own[0] not in asked]
    stopwords = (i for i, own in enumerate(each) if not own)
    new += [i for i in stopwords if language.at(tokens, i, "time_word", "number")]
    return _CHECKS[wanted](_Offer(language, tokens, new, dated))


def only_describes(sentence: str) -> bool:
    """Whether a sentence's only verbs are "be" or "have" in the present, so that it tells of no event.

    For "the shelter has 28 beds", the day it was noted is the date of nothing.
    """
    language = language_of(sentence)
    at = Shapes(language.tokens(sentence), (), language, (), (), casual=True)
    verbs = [at.norm(i) for i in range(len(at.tokens)) if at.surely_finite(i)]
    return bool(verbs) and all(
        language.classes(verb) & {"be", "have"} and "past" not in language.classes(verb) for verb in verbs
    )


def names_the_attribute(question: Question, text: str) -> bool:
    """Whether the text names the attribute that the question asks for, if it asks for one.

    A card's limit is a number too, but no answer to "what is the card's PIN?".
    """
    language, topic = language_of(text), question.topic()
    is_bare = question.names and all(word.has("asks_after") for word in topic)  # "where did Ana study?"
    tables: dict[WordClass, dict[str, set[str]]] = {
        "attribute": _attributes_asked(question),
        "tells_of": _groups(question.language, topic if is_bare else [], "asks_after"),
    }
    for table, asked in tables.items():
        if asked and asked.keys().isdisjoint(_groups(language, language.tokens(text), table)):
            return False
    return True


def lacks_a_phone_number(question: Question, text: str) -> bool:
    """Whether a phone number is asked for, and the text has no run of six digits. A price won't do."""
    labels = list(phrases(question.language, question.words, "phone_number"))
    is_all_it_asks = bool(labels) and not question.topic("phone_number") and question.says("any_phone")
    is_asked = (len(labels) > 1 and question.wants == "number") or is_all_it_asks
    return is_asked and not _SIX_DIGITS.search(text)


def lacks_a_time_of_day(question: Question, text: str) -> bool:
    """Whether "what time?" is asked, and the text has at most a day."""
    language = language_of(text)
    tokens = language.tokens(text)
    has_one = any(time_phrases(tokens, language)) or any(_HOUR.fullmatch(token.norm) for token in tokens)
    return question.says("wants_clock") and not has_one


def lacks_an_email_address(question: Question, text: str) -> bool:
    """Whether somebody's email address is asked for, and the text neither has one nor speaks of one.

    "What is Ana's email?" asks for an address, but "her email about the lease" would be a letter.
    """
    labels = list(phrases(question.language, question.words, "email_address"))
    is_asked = labels and set(question.topic()[-1:]) <= {question.words[i] for i in labels[-1]}
    is_owned = is_asked and word_at(question.words, labels[-1].start - 1).has("genitive", "possessive")
    return bool(is_owned) and not question.wants and "@" not in text and not says(text, "email_address")


def _attributes_asked(question: Question) -> dict[str, set[str]]:
    """Gives the attributes that a question's words name, by group, skipping verbs that tell of a deed.

    "When did I lock myself out?" asks for no combination.
    """
    words = [word for word in question.words if not (word.tag == "verb" and word.has("also_a_deed"))]
    return _groups(question.language, words, "attribute")


def met_by_a_detail(question: Question, text: str) -> set[str]:
    """The question's terms that a bare phone number or address in the text meets: "number", "reach"."""
    if not (kinds := kinds_written(text)):
        return set()
    met = []
    for found in phrases(question.language, question.words, "reaching", *kinds):
        before, label = word_at(question.words, found.start - 1), question.words[found.start]
        if not (label.has("any_number") and before.tag == "noun" and not before.has(*KINDS)):  # policy number
            met += [question.words[i].text for i in found]
    return {term for word in met for term in terms(word)}


def rival_modifiers(question: Question, text: str, nearby: Collection[str]) -> dict[str, list[str]]:
    """Finds where the text narrows a noun differently: "office door", for a question's "garage door".

    It maps each such word of the question that is not `nearby` to the text's words in its place.
    """
    topic, written, found = question.topic(), words(text), {}
    for first, second in pairwise(question.words):
        is_a_pair = first in topic and second in topic and first.tag == second.tag == "noun"
        if is_a_pair and not set(terms(first.text)).intersection(nearby):
            others = [one for one, two in pairwise(["", *written]) if terms(two) == terms(second.text)]
            if others and all(terms(one) and "NOUN" in lemmas(one) for one in others):
                found[first.text] = others
    return found


def _groups(language: Language, parts: Sequence[Normed], table: WordClass) -> dict[str, set[str]]:
    """Finds the phrases of a word table among the parts, and gives them by their group."""
    found: dict[str, set[str]] = {}
    for i in range(len(parts)):
        length, group = language.value(parts, i, table)
        if length:
            found.setdefault(group, set()).add(joined(parts[i : i + length]))
    return found
