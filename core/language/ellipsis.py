"""A question asked again of another thing: "and the renters one?", "what about the hotel?"."""

from collections.abc import Sequence
from itertools import groupby

from core.language.questions import Question
from core.language.terms import terms
from core.language.words import Word, extent


def with_another_thing(previous: Question, fragment: Question, words: Sequence[Word]) -> str:
    """The previous question with the fragment's words in their place. Empty if they have none in it."""
    thing = [word for word in words if _names_a_thing(word)]
    if not thing or not all(word.nominal or word.norm in ("one", "ones") for word in words):
        return ""
    topic = previous.topic()
    runs = [list(run) for is_one, run in groupby(previous.words, _names_a_thing) if is_one]
    phrases = [run for run in runs if any(word in topic for word in run)]
    phrases = runs[-1:] if previous.says("expertise") else phrases
    if not phrases or not (old := _rival(previous, phrases, thing, words[-1].norm in ("one", "ones"))):
        return ""
    start, end = extent(old)
    return previous.text[:start] + extent(thing).of(fragment.text) + previous.text[end:]


def of_any_sort(previous: Question) -> str:
    """The previous question without the word that says which one: "car" in "car insurance"."""
    runs = (list(run) for is_one, run in groupby(previous.words, _names_a_thing) if is_one)
    if not (phrase := next((run for run in runs if len(run) > 1), None)):
        return previous.text
    return previous.text[: phrase[0].span.start] + previous.text[phrase[1].span.start :]


def _rival(previous: Question, phrases: list[list[Word]], thing: list[Word], says_one: bool) -> list[Word]:
    for phrase in phrases:  # "renters insurance" for the "car insurance" of "car insurance policy"
        for at, word in enumerate(phrase):
            if terms(word.text) == terms(thing[-1].text):
                return phrase[: at + 1]
    is_of_them = previous.names and not previous.says("expertise")
    if is_of_them and not says_one:  # "and the budget?" asks something new
        return []
    last = phrases[-1]
    if len(last) > 1 and says_one:
        return last[:1]
    return last[:-1] if previous.is_focus(last[-1]) and len(last) > 1 else last


def _names_a_thing(word: Word) -> bool:
    return word.tag in ("noun", "name", "number") and word.norm not in ("one", "ones", "other")
