"""Whether a sentence says that the speaker was in touch with somebody."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from core.language.clauses import Clause, heads
from core.language.clock import clock_times
from core.language.dates import Leaning
from core.language.parse import Sentence
from core.language.words import Claim, Name, Word, extent
from core.memory.records import Span, When

MET = "met"

Contact = tuple[list[Name], When | None, Span]


def contacts(sentence: Sentence) -> list[Claim]:
    found: dict[Name, Claim] = {}
    for people, when, span in () if sentence.is_question else (*_by_noun(sentence), *_by_verb(sentence)):
        for name in people:
            if name is not sentence.speaker and name.may_be("person") and _could_be_somebody(name):
                name.kind = "person"
                found.setdefault(name, Claim(MET, sentence.speaker, name, span, when=when))
    return list(found.values())


def _could_be_somebody(name: Name) -> bool:
    return name.seems("person") or not (name.guess or name.is_plain_words or name.text.isupper())


def _by_noun(sentence: Sentence) -> Iterator[Contact]:
    """ "Lunch with Ana", "had a call with Ana yesterday"; not "lunch with Ana tomorrow"."""
    words = sentence.core
    for i, noun in enumerate(words):
        if not (noun.has("contact_noun") and noun.tag == "noun") or any(w.has("upcoming") for w in words[:i]):
            continue
        phrase = list(takewhile(_within_phrase, words[i + 1 :]))
        link = next((j for j, word in enumerate(phrase[:4]) if word.has("company")), None)
        clause = next((clause for clause in sentence.clauses if noun in clause.words), None)
        if link is None or (clause and not _took_place(clause, noun, sentence.speaker)):
            continue
        date = next((word.date for word in [*words[:i], *phrase] if word.date), None)
        when = date.read("past" if clause else leaning_of_jotting(sentence)) if date else None
        if not (date and when and when.day > date.today):
            yield heads(phrase[link + 1 :]), when, extent([noun, phrase[link]])


def leaning_of_jotting(sentence: Sentence) -> Leaning:
    """Which Monday "lunch with Ana on Monday" means. A plan has a time, and a report goes on to say more."""
    if any(clause.tense == "past" for clause in sentence.clauses):
        return "past"
    if any(clock_times(sentence.words, sentence.language)):
        return "future"
    is_all = not sentence.clauses and not sentence.source[sentence.span.end :].strip()
    return "nearest" if is_all else "past"


def _within_phrase(word: Word) -> bool:
    return not (word.tag == "verb" or word.has("be", "have", "modal", "nominative"))


def _took_place(clause: Clause, noun: Word, speaker: Name) -> bool:
    if noun in clause.subject:  # "Lunch with Ana went well"
        return clause.tense == "past" and not clause.verb.has("postpone", "cancel")
    return speaker in clause.doers and _happened(clause) and not clause.verb.has("arrange")


def _by_verb(sentence: Sentence) -> Iterator[Contact]:
    """ "Met Ana", "Ana and I spoke", "Ana called", "Ana told me"."""
    speaker = sentence.speaker
    for clause in filter(_happened, sentence.clauses):
        verb, others = clause.verb, _met_in(sentence, clause)
        when = next((word.date.read("past") for word in clause.words if word.date), None)
        if speaker in clause.doers:
            together = verb.has("contact_verb") or _is_contact(sentence, verb, "with")
            yield others + (clause.doers if together else []), when, clause.span
        elif speaker in others or _addresses(verb, clause.objects(), speaker):
            yield clause.doers, when, clause.span


def _met_in(sentence: Sentence, clause: Clause) -> list[Name]:
    verb = clause.verb
    found = clause.objects() if verb.has("contact_verb") else []
    for preposition, words in clause.phrases():
        in_chinese = clause.is_chinese and verb.has("contact_verb") and preposition.has("company")
        if in_chinese or _is_contact(sentence, verb, preposition.norm):
            found += heads(words)
    return found


def _is_contact(sentence: Sentence, verb: Word, preposition: str) -> bool:
    return "contact_verb" in sentence.language.classes(f"{verb.lemma} {preposition}")


def _addresses(verb: Word, objects: Sequence[Name], speaker: Name) -> bool:
    return (verb.has("tell") and speaker in objects) or (verb.has("reach_out") and not objects)


def _happened(clause: Clause) -> bool:
    ahead = any(word.date and word.date.read("past").day > word.date.today for word in clause.words)
    past = clause.tense == "past" or (clause.is_chinese and clause.tense == "present")
    is_doubtful = clause.unsure or clause.negated or clause.was_only_planned
    return past and not (is_doubtful or ahead or clause.link == "infinitive")
