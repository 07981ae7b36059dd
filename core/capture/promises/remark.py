"""A sentence that may bear on a promise: whom it names, and what rules a promise out."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby, pairwise, takewhile

from core.capture.promises.roles import Agreement, Roles
from core.language.grammar.clauses import Clause
from core.language.grammar.parser import Sentence
from core.language.words.dictionary import lemmas
from core.language.words.lexicon import WordClasses, language_of, says
from core.language.words.terms import Deed, keys_of
from core.language.words.tokens import CURRENCIES
from core.language.words.units import NOTHING, Name, Word, phrases, word_at
from core.memory.records import Fact, Page

PageOf = Callable[[Name], Page | None]

NAMED, HINTED = 1.0, 0.5  # words name the thing promised, or only point toward it
MONEY = frozenset(keys_of("money pay repay dollars euros pounds quid bucks 块钱"))
_SUM = re.compile(rf"[{''.join(CURRENCIES)}](\d+(?:,\d{{3}})*)(?![\dkK])")
_NUMBERED = re.compile(r"(?<![^\W\d_])([^\W\d_]{2,}) ?#?(\d+)\b")
_NO_THING: WordClasses = (
    "done",
    "postpone",
    "more_time",
    "contact_noun",
    "contact_verb",
    "time_word",
    "adverb",
    "small_talk",
)


class Remark:
    """A sentence that may bear on a promise, with the people that it names."""

    def __init__(self, sentence: Sentence, page_of: PageOf) -> None:
        self.sentence, self.text = sentence, sentence.span.of(sentence.source)
        self.ids = {
            name: set(page.ids) for name in [*sentence.names, sentence.speaker] if (page := page_of(name))
        }
        self.people = [name for name in self.ids if not name.is_owner and name.seems("person")]
        self.keys = frozenset(keys_of(self.text))
        self.names = frozenset(key for name in self.ids for key in keys_of(name.text))
        self.numbered = {keys_of(noun) for noun, _ in _NUMBERED.findall(self.text.casefold())} - {()}
        self.numbers = re.findall(r"\d+", self.text)

    def shared(self, deed: Deed, keys: Iterable[str]) -> frozenset[str]:
        """The deed's keys that are among these. A relative or a direction alone doesn't point to a deed.

        "Dad's chimney swept" is not about taking Dad to the bank, nor "the back fence" about "bring it back".
        """
        found, has_more = deed.keys.intersection(keys), len(deed.keys - {deed.verb}) > 1
        incidental = (
            keys_of(one.text)
            for one, two in pairwise([*self.sentence.words, NOTHING])
            if (has_more or two.tag == "noun") and says(one.norm.removesuffix("s"), "kin", "direction")
        )
        return found if found and found.difference(*incidental) else frozenset()

    def other_things(self, deed: Deed) -> list[Word]:
        """Its words for things that the deed doesn't mention: nouns, and names that have no page."""
        words = self.sentence.words
        cues = {i for cue in phrases(self.sentence.language, words, "cancel", "postpone") for i in cue}
        others = (one for i, one in enumerate(words) if i not in cues)  # "never mind", "new date"
        nouns = (one for one in others if one.tag == "noun" or (one.name and one.name not in self.ids))
        return [one for one in nouns if _is_another_thing(one.norm, deed)]

    def follows_another_thing(self, deed: Deed, at: int) -> bool:
        """Whether the note has named another thing by this position, here or in an earlier sentence."""
        earlier = re.findall(r"[^\W\d]+", self.sentence.source[: self.sentence.span.start])
        return any(one.span.start < at for one in self.other_things(deed)) or any(
            _is_another_thing(one.casefold(), deed) and self.names.isdisjoint(keys_of(one)) for one in earlier
        )

    def points_back(self, deed: Deed) -> bool:
        """Whether it has an "it" or a "that" for which the note itself offers no other thing."""
        return any(
            word.has("leans_back")
            and not self.follows_another_thing(deed, max(word.span.end, following.span.end))
            for word, following in pairwise([*self.sentence.words, NOTHING])
        )

    def means_another_by_it(self, promise: Fact, deed: Deed) -> bool:
        """Whether the promise has only an "it", and its sentence has none of the things that this names."""
        things = {key for one in self.other_things(deed) for key in keys_of(one.text)}
        is_unnamed = says(" ".join(promise.value.split()[1:2]), "stands_for_thing")
        return is_unnamed and bool(things) and things.isdisjoint(keys_of(promise.quote))

    def agreement(self, promise: Fact, deed: Deed, clauses: Sequence[Clause]) -> Agreement:
        """How well the people of these clauses play the parts that the promise gives them."""
        return Roles(promise, deed, self.ids).agreement(clauses)

    def verdict(self, promise: Fact, deed: Deed) -> Agreement:
        """How far the remark can be a report that the promise is kept, whoever its people are."""
        if (
            self.differs_in_number(promise)
            or self._differs_in_sum(promise)
            or self._only_chases(promise, deed)
            or self._leaves_undone(deed)
        ):
            return Agreement.NONE
        return Agreement.DOUBTFUL if self._leaves_a_doubt(promise, deed) else Agreement.FULL

    def _only_chases(self, promise: Fact, deed: Deed) -> bool:
        """Whether it tells of a reminder or a word about the thing, which keeps only a promise of that."""
        is_a_topic = any(word.has("regarding") for word in self._before_the_thing(deed)[-3:])
        is_talk = self.sentence.says("chases") or (is_a_topic and deed.verb not in self.keys)
        return is_talk and not says(promise.value, "chases", "follows_up", "contact_verb", "regarding")

    def _before_the_thing(self, deed: Deed) -> list[Word]:
        """The words before the first that names the promised thing. Empty if none names it."""
        words = self.sentence.words
        naming = (i for i, word in enumerate(words) if set(deed.thing) & set(keys_of(word.text)))
        return words[: next(naming, 0)]

    def _differs_in_sum(self, promise: Fact) -> bool:
        """Whether both give sums of money and share none, or this gives a part: "paid 100 of the 220".

        A deposit of £150 is not the one of £500. Where only a sum is owed, a bare figure is money.
        """
        figures = [(word, _figures(word.text)) for word in self.sentence.words if word.tag == "number"]
        is_only_a_sum = all(key[0].isdigit() for key in keys_of(promise.value))
        due = _figures(promise.value) if is_only_a_sum else _sums(promise.value)
        bare = (own for word, own in figures if is_only_a_sum or self._is_paid(word))
        paid = _sums(self.text).union(*bare)
        shares = (own for word, own in figures if self._is_a_share(word))
        return bool(due and paid) and (due.isdisjoint(paid) or any(due.isdisjoint(own) for own in shares))

    def _is_paid(self, figure: Word) -> bool:
        """Whether it is the 100 of "paid (me) 100", and not the 2 of "paid for 2 sockets"."""
        words, at = self.sentence.words, self.sentence.words.index(figure)
        verb = word_at(words, at - 1 - bool(word_at(words, at - 1).refers))
        return verb.has("repay") and word_at(words, at + 1).tag != "noun"

    def _is_a_share(self, figure: Word) -> bool:
        words = self.sentence.words
        return bool(self.sentence.language.at(words, words.index(figure) + 1, "share_of"))

    def _leaves_undone(self, deed: Deed) -> bool:
        """Whether it says that the deed itself is still to be done: "but I haven't renewed yet"."""
        own = (one for one in self.sentence.clauses if keys_of(one.verb.text)[:1] == (deed.verb,))
        undone = [one.negated or one.helped_by("obligation", "future") for one in own]
        return bool(undone) and all(undone)

    def _leaves_a_doubt(self, promise: Fact, deed: Deed) -> bool:
        """Whether it tells of only one of two promised things, of another thing, or of a call in vain."""
        named = [not self.keys.isdisjoint(one) for one in _things(promise.value, self.names)]
        is_in_vain = self.sentence.says("unanswered") and says(promise.value, "follows_up")
        return (
            (any(named) and not all(named))
            or is_in_vain
            or self._is_news_of_it(deed)
            or self._is_another(deed)
            or self._has_another_object(deed)
            or self.means_another_by_it(promise, deed)
        )

    def _has_another_object(self, deed: Deed) -> bool:
        """Whether it has another thing in place of the promised one: "sent the invoice for Mill Lane"."""
        if not deed.thing or is_a_debt(deed) or not self.keys.isdisjoint(deed.thing):
            return False
        lead = takewhile(
            lambda word: word.tag == "verb" or deed.keys.isdisjoint(keys_of(word.text)), self.sentence.words
        )
        return not set(self.other_things(deed)).isdisjoint(lead)

    def _is_news_of_it(self, deed: Deed) -> bool:
        """Whether the thing only describes what has come: "the insurance quote came in"."""
        describes = [
            two.tag == "noun" and not two.has("done") and deed.keys.isdisjoint(keys_of(two.text))
            for one, two in pairwise([*self.sentence.words, NOTHING])
            if one.tag == "noun" and deed.thing and deed.thing[-1] in keys_of(one.text)
        ]
        arrives = any(one.verb.has("arrive") for one in self.sentence.clauses)
        return arrives and bool(describes) and all(describes) and deed.verb not in self.keys

    def _is_another(self, deed: Deed) -> bool:
        """Whether another word says which one it is: "water bill" for "gas bill", "my" for "dad's"."""
        which, lacking = [NOTHING, *self._before_the_thing(deed)][-1], set(deed.thing) - self.keys
        if which.has("speaker") and which.has("possessive"):
            return any(lacking & set(keys_of(one)) for one in self.sentence.language.words_of("kin"))
        is_a_party = which.name in self.ids
        is_a_rival = which.tag in ("noun", "name", "date", "number") and not is_a_party
        return bool(lacking) and is_a_rival and not which.has("change")

    def differs_in_number(self, promise: Fact) -> bool:
        """Whether they give one noun different numbers, as with invoice 2041 and invoice 2042.

        A number after "by" or "for" is a day or a quantity, and is ignored.
        """
        promised = _NUMBERED.findall(promise.value.casefold()) if self.numbered else ()
        return any(keys_of(noun) in self.numbered and number not in self.numbers for noun, number in promised)


def is_a_debt(deed: Deed) -> bool:
    return any(key[0].isdigit() or key in MONEY or says(key[-1], "money_unit") for key in deed.keys)


def only_prepares(verb: Word, deed: Deed) -> bool:
    """Drafting a contract isn't sending it, and checking a bill isn't paying it."""
    return verb.has("prepare") and (deed.hands_over or deed.verb in MONEY)


def _is_another_thing(word: str, deed: Deed) -> bool:
    keys, parts = keys_of(word), lemmas(word)
    is_past = parts.get("VERB", word) != word and not word.endswith(("s", "ing"))  # "spoke"
    may_be_a_noun = not parts or ("NOUN" in parts and "ADJ" not in parts and not is_past)
    return bool(keys) and may_be_a_noun and deed.keys.isdisjoint(keys) and not says(word, *_NO_THING)


def _sums(text: str) -> set[str]:
    return {one.replace(",", "") for one in _SUM.findall(text)}


def _figures(text: str) -> set[str]:
    return set(re.findall(r"\d+(?:\.\d+)?", text.replace(",", "")))


def _things(wording: str, names: frozenset[str]) -> list[set[str]]:
    """The keys of each thing that a deed is done to: two in "send the plan and the certificate"."""
    language = language_of(wording)
    direct = takewhile(
        lambda one: "preposition" not in language.classes(one.norm), language.tokens(wording)[1:]
    )
    parts = groupby(direct, lambda one: one.norm == "," or "and" in language.classes(one.norm))
    found = ({key for one in part for key in keys_of(one.text)} - names for joins, part in parts if not joins)
    return [one for one in found if one]
