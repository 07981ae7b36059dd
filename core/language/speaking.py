"""Who speaks each sentence of a transcript, and to whom."""

from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from core.language.turns import OWNER, labels, turn_at, turns
from core.language.words import Name, Word, word_at

if TYPE_CHECKING:
    from core.language.parse import Sentence


_BULLETS = " -*>#"


class Utterance(NamedTuple):
    speaker: Name
    audience: list[Name]  # empty outside a dialogue
    body: list[Word]  # without a label


class _Label(NamedTuple):
    sentence: "Sentence"
    words: list[Word]  # with the colon, and any time stamp
    speaker: str  # as a turn has it
    recurs: bool

    @property
    def name(self) -> Name | None:
        name = next((word.name for word in self.words if word.name and word.name.may_be("person")), None)
        # After a time stamp, the capital of "Caller" passes for a name's.
        return None if name and name.is_plain_words and " " not in name.handle else name

    @property
    def is_an_item(self) -> bool:
        return bool(self.sentence.lead.strip())

    @property
    def is_only_a_name(self) -> bool:
        words = [word for word in self.words if word.tag == "name" or word.norm[0].isalpha()]
        return len(words) == 1 and bool(self.name)


def spoken(text: str, sentences: Sequence["Sentence"], author: Name) -> Iterator[Utterance]:
    """One for each sentence. Whatever is in nobody's turn is the author's."""
    found = {one.sentence: one for one in _labels(text, sentences)}
    is_a_dialogue = len(found) > 1 and any(one.is_question or one.says("listener") for one in sentences)
    openings = _speakers(list(found.values()), sentences, author, is_a_dialogue)
    present = list(dict.fromkeys(openings.values())) if is_a_dialogue else []
    speaker, audience, is_an_item = author, list[Name](), False
    for sentence in sentences:
        body, label = sentence.words, sentence.label
        if sentence in openings:
            speaker, is_an_item = openings[sentence], found[sentence].is_an_item
            audience, body = (
                [name for name in present if name is not speaker],
                body[len(found[sentence].words) :],
            )
        elif len(label) == 1 and not label[0].name:
            body = body[2:]
        if is_an_item and sentence not in openings and not sentence.lead.strip(_BULLETS):
            speaker, audience = author, []  # a turn in a list ends with its line
        audience = _called(body, set(present) - {speaker}) or audience
        yield Utterance(speaker, audience, body)


def _called(body: Sequence[Word], others: Collection[Name]) -> list[Name]:
    """ "Ana, can you?", "thanks Ana", "on Friday, Ana"."""
    for i, word in enumerate(body):
        is_set_off = not i or body[i - 1].norm == "," or body[i - 1].has("small_talk", "thanks")
        if word.name in others and is_set_off and word_at(body, i + 1).tag == "mark":
            return word.refers
    return []


def _speakers(
    found: Sequence[_Label], sentences: Sequence["Sentence"], author: Name, is_a_dialogue: bool
) -> dict["Sentence", Name]:
    """By the first sentence of each turn."""
    # Headings such as "Plan:" and "Result:" recur in a diary too, but ask each other nothing.
    speakers = _in_dialogue(found, sentences) if is_a_dialogue else {}
    own = {one.sentence: author for one in found if one.speaker == OWNER}
    speakers |= _taking_turns(found, sentences, {*speakers.values(), *own.values()})
    return speakers | own if speakers else {}


def _labels(text: str, sentences: Sequence["Sentence"]) -> Iterator[_Label]:
    written = labels(text)
    recurring = {turn.opening for turn in turns(text) if turn.speaker} if len(written) > 1 else set()
    for sentence in sentences:
        label = turn_at(written, sentence.span.start) if written else None
        if label and label.span.start <= sentence.span.start < label.opening:
            words = [word for word in sentence.words if word.span.start < label.opening]
            yield _Label(sentence, words, label.speaker, label.opening in recurring)
        elif len(sentence.label) == 1 and not sentence.lead:  # a long name, or a link
            yield _Label(sentence, sentence.words[:2], "", False)


def _in_dialogue(found: Sequence[_Label], sentences: Sequence["Sentence"]) -> dict["Sentence", Name]:
    """A label that looks like a word is a name if the others use it as one. Else its "I" is nobody known."""
    in_labels = {word for one in found for word in one.words}
    spoken_of = {
        word.name.handle: word.name
        for sentence in sentences
        for i, word in enumerate(sentence.words)
        if word.name and not word.name.weak and word.name.may_be("person")
        if word not in in_labels and not word_at(sentence.words, i - 1).has("determiner", "possessive")
    }
    recurring = [one for one in found if one.recurs and one.speaker != OWNER]
    unknown = {one.speaker: Name(one.speaker, "", weak=True) for one in recurring}  # no handle, so no page
    speakers = {}
    for one in recurring:
        if name := one.name or spoken_of.get(one.speaker):
            name.kind = "person"
        speakers[one.sentence] = name or unknown[one.speaker]
    return speakers


def _taking_turns(
    found: Sequence[_Label], sentences: Sequence["Sentence"], others: set[Name]
) -> dict["Sentence", Name]:
    """Names that label lines. After a bullet, a name more often says whom the line is about."""
    names = {
        one.sentence: one.name for one in found if one.name and one.is_only_a_name and not one.is_an_item
    }
    speakers = set(names.values())
    in_first_person = (word.has("speaker") for sentence in sentences for word in sentence.words)
    if len(speakers | others) < 2 or not (len(names) > len(speakers) or any(in_first_person)):
        return {}
    for name in speakers:
        name.kind = "person"
    return names
