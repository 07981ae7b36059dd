"""To-dos that the grammar of promises misses: jotted ones, and requests in somebody else's message.

Grammar needs a subject and a verb, and "f/u with Luis" or "teardown done" has neither.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import dropwhile, pairwise
from typing import Literal, NamedTuple, get_args

from core.language.grammar.clauses import Clause
from core.language.grammar.parser import Sentence
from core.language.statements.promises import gives_time
from core.language.statements.to_dos import recipient, task
from core.language.text.sentences import sentences, trimmed
from core.language.words.dictionary import lemmas
from core.language.words.lexicon import WordClasses, language_of
from core.language.words.terms import terms
from core.language.words.tokens import is_han
from core.language.words.units import Claim, Name, Word, phrases, word_at
from core.language.words.wording import FITTED, WordingModel, features
from core.values import Span

LIKELY, CERTAIN = 0.7, 0.8  # chances: that a phrase is a to-do, and that it is none whatever the grammar says
LONGEST = 24  # words; a longer phrase is dictated, and holds more than the to-do
_LEADS_IN: WordClasses = ("filler", "conjunction", "obligation", "leads_to_a_task")

Kind = Literal["news", "mine", "theirs", "done"]
PHRASES = WordingModel[Kind]("phrases", get_args(Kind))
_PAUSE = r"[;，；]|,(?!\d{3})| [-–—] |(?<!\bw)/ | /"
_PAUSES = {False: re.compile(_PAUSE), True: re.compile(rf"{_PAUSE}|(?<=[^\x00-\x7f]) +| +(?=[^\x00-\x7f])")}


def with_jottings(sentence: Sentence, found: Sequence[Claim], owner: Name) -> list[Claim]:
    """Adds to the promises that grammar found in a sentence of one's own note those in its other phrases."""
    claims, start = list(found), sentence.span.start
    for phrase in () if sentence.is_question else phrases_of(sentence.span.of(sentence.source)):
        span = Span(start + phrase.span.start, start + phrase.span.end)
        words = [word for word in sentence.words if span.overlaps(word.span)]
        own = [claim for claim in claims if claim.span.overlaps(span)]
        is_news = phrase.chances["news"] > CERTAIN and not sentence.says("to_do")
        if own and is_han(own[0].value) and is_news and _is_within(own, span):
            claims = [claim for claim in claims if claim not in own]
        if not 0 < len(words) <= LONGEST or (own and not _is_overruled(own, phrase, span)):
            continue
        if jotted := list(_jotted(sentence, words, phrase, owner)):
            claims = [*(claim for claim in claims if claim not in own), *jotted]
    return sorted(claims, key=lambda claim: claim.span)


class Phrase(NamedTuple):
    span: Span
    chances: dict[Kind, float]


def _is_overruled(claims: Sequence[Claim], phrase: Phrase, span: Span) -> bool:
    """Whether a Chinese phrase is better taken whole, as the grammar often keeps only its last verb."""
    is_a_task = max(phrase.chances["mine"], phrase.chances["theirs"]) > LIKELY
    return is_a_task and is_han(claims[0].value) and _is_within(claims, span)


def _is_within(claims: Sequence[Claim], span: Span) -> bool:
    return all(span.start <= claim.span.start and claim.span.end <= span.end + 1 for claim in claims)


def _jotted(sentence: Sentence, words: list[Word], phrase: Phrase, owner: Name) -> Iterator[Claim]:
    speaker, language = sentence.speaker, sentence.language
    if any(phrases(language, words, "hedge", "condition")) or not terms(sentence.wording(words)):
        return
    labelled = list(dropwhile(lambda word: word.norm != ":", words))[1:]  # "Book tip: ..." books nothing
    looks_ahead = _looks_ahead(labelled or words) or _opens_with_a_follow_up(sentence, words)
    if not looks_ahead or any(phrases(language, words, "reminds_me", "cancel", "no_longer")):
        return
    if any(
        one.verb in words and (gives_time(one) or _only_denies(sentence, one)) for one in sentence.clauses
    ):
        return
    if (
        (words[0].has("ticks") and language.find(words, "ticked"))
        or _reschedules(words)
        or words[0].norm == "forget"
    ):
        return
    first = 0
    while length := language.at(words, first, *_LEADS_IN):
        first += length
    deed = words[first:] or words
    if phrase.chances["mine"] > LIKELY or _opens_with_a_follow_up(sentence, deed):
        yield task(sentence, deed, speaker, recipient(words, speaker))
    elif phrase.chances["theirs"] > LIKELY and (debtor := _who_owes(sentence, words)):
        # "Ana says she is going to" is no part of the deed.
        leads: WordClasses = ("report", "nominative", "future", "be", "infinitive")
        told = list(dropwhile(lambda word: debtor in word.refers or word.has(*leads), deed))
        yield task(sentence, told or deed, debtor, owner)


def _only_denies(sentence: Sentence, clause: Clause) -> bool:
    """Whether a note opens as "haven't sent it yet" does, which names nothing to do."""
    opens = clause is sentence.clauses[0] and not terms(sentence.source[: clause.span.start])
    return opens and clause.negated and any(word.has("stands_for_thing") for word in clause.rest)


def _opens_with_a_follow_up(sentence: Sentence, words: Sequence[Word]) -> bool:
    """Whether it begins as "f/u with Ana" does. "Follow up call went well" has no preposition next."""
    found = next(phrases(sentence.language, words, "follow_up_jotted"), None)
    return found is not None and found.start == 0 and word_at(words, found.stop).has("preposition")


def _reschedules(words: Sequence[Word]) -> bool:
    """Whether it announces a new day, as "move the dentist to Friday" does."""
    return words[0].has("reschedule") and any(to.has("span_end") and day.date for to, day in pairwise(words))


def _looks_ahead(words: Sequence[Word]) -> bool:
    """Whether the phrase has a sign of what is yet to be done: a day, a duty, or a verb with no tense."""
    is_dated = any(word.date and word.date.read("future").last >= word.date.today for word in words)
    is_a_duty = any(
        word.has("future", "obligation", "commit", "owe", "await", "request", "still_to_do")
        and not (word.has("tell") and word_at(words, i + 2).has("nominative"))  # told me he is ill
        for i, word in enumerate(words)
    )
    verbs = (
        word for word in words if lemmas(word.norm).get("VERB") == word.norm and not word.has("grammar_words")
    )
    is_untensed = any(word is words[0] or word.tag == "verb" or word.has("deliver") for word in verbs)
    is_undone = any(word.has("deliver") and is_han(word.norm) for word in words)
    return is_dated or is_a_duty or is_untensed or is_undone


def _who_owes(sentence: Sentence, words: Sequence[Word]) -> Name | None:
    """The first person in the phrase, or else the first before it in the same note."""
    before = [word for word in sentence.words if word.span < words[0].span]
    if words[0].has("article") and not any(word.refers for word in words):
        return None  # "the hospital will write"
    if word_at(words, 1).has("report") and not any(name.seems("person") for name in words[0].refers):
        return None  # "council says they'll write"
    names = [name for word in (*words, *before) for name in word.refers]
    names += [sentence.topic.name] if sentence.topic.name and sentence.topic.is_local else []
    others = (name for name in names if name is not sentence.speaker and not name.is_owner)
    return next((name for name in others if name.seems("person")), None)


def requests(sentence: Sentence, reader: Name) -> list[Claim]:
    """Reads what a message asks of its reader: "could you send the deck?", "remember to pay"."""
    words, language, urged = sentence.words, sentence.language, urging(sentence)
    cue = urged or next(phrases(language, words, "asks_a_favour"), None)
    if not cue and _is_due(words) and _asks_to_be_told(sentence, words):
        return [_asked(sentence, words, reader)]
    if not cue or (words[cue.start].norm == "if" and not sentence.says("request", "thanks", "musing")):
        return []
    before = word_at(words, cue.start - 1)
    if before.tag in ("noun", "verb") and not (before.has("also", "adverb") or words[cue.start].norm == "if"):
        return []
    deed = [word for word in words[cue.stop :] if word.norm not in ("?", "please")]
    if not is_han(word_at(deed, 0).norm):
        verb = word_at(deed, 0).norm
        is_a_deed = lemmas(verb).get("VERB") == verb and not deed[0].has("stative")
        if is_a_deed and deed[0].has("only_polite"):
            is_a_deed = bool(urged) or _asks_to_be_told(sentence, deed)
        is_a_deed = is_a_deed or (words[cue[-1]].norm == "mind" and verb.endswith("ing"))
        if not is_a_deed or not (urged or terms(sentence.wording(deed[1:]))):
            return []
    claim = _asked(sentence, deed, reader)
    return [claim] if claim.value else []


def _asked(sentence: Sentence, deed: Sequence[Word], reader: Name) -> Claim:
    asker = sentence.speaker if sentence.speaker.handle else None
    return replace(task(sentence, deed, reader, asker), span=sentence.span)


def _is_due(words: Sequence[Word]) -> bool:
    return any(word.date and before.has("by_date") for before, word in pairwise(words))


def urging(sentence: Sentence) -> range | None:
    """Finds an imperative such as "don't forget to". After a subject, as in "I remember to", it is none."""
    words = sentence.words
    for cue in phrases(sentence.language, words, "urges"):
        before = word_at(words, cue.start - 1)
        is_after_a_favour = any(
            one.stop == cue.start for one in phrases(sentence.language, words, "asks_a_favour")
        )
        lead = (word for word in words[: cue.start] if not word.has("filler", "conjunction", "adverb"))
        is_after_a_pause = word_at(words, cue.start - 1 - before.has("conjunction")).tag == "mark"
        opens = is_after_a_pause or all(word.tag in ("mark", "name", "date") for word in lead)
        if opens or is_after_a_favour:
            return cue
    return None


def _asks_to_be_told(sentence: Sentence, deed: Sequence[Word]) -> bool:
    """Whether "let me know" or "let me have" wants something, and isn't "let me know if you need help"."""
    if not (deed[0].norm == "let" and word_at(deed, 1).refers and word_at(deed, 2).norm in ("know", "have")):
        return False
    return _is_due(deed) or sentence.is_question or word_at(deed, 3).has("determiner", "possessive")


def deliveries(sentence: Sentence) -> list[Claim]:
    """Reads a mail's promise that has no "I": "you'll have it by Friday", "tile options to you by Fri"."""
    words = sentence.words
    cue = next(phrases(sentence.language, words, "on_its_way"), None)
    if (
        not (cue and _is_due(words))
        or sentence.is_question
        or sentence.says("condition", "hedge", "negation")
    ):
        return []
    thing = words if words[cue.start].norm == "to" else words[cue.stop :]
    return [replace(task(sentence, thing, sentence.speaker, None), span=sentence.span)]


@lru_cache(maxsize=256)
def phrases_of(sentence: str) -> list[Phrase]:
    """The sentence's phrases, each with its chance of being of each kind. Empty in other languages."""
    if language_of(sentence).code not in FITTED:
        return []
    return [Phrase(span, PHRASES.chances(phrase_features(sentence, span))) for span in cut(sentence)]


def cut(text: str) -> Iterator[Span]:
    """Cuts a text at its pauses. In Chinese, a space is one."""
    for start, end in sentences(text):
        pauses = [one.span() for one in _PAUSES[is_han(text)].finditer(text, start, end)]
        edges = [start, *(edge for pause in pauses for edge in pause), end]
        spans = (trimmed(text, Span(*pair), ".!。！") for pair in zip(edges[::2], edges[1::2], strict=True))
        yield from (span for span in spans if any(map(str.isalnum, span.of(text))))


def phrase_features(text: str, span: Span) -> set[str]:
    language = language_of(text)
    return features(language.tokens(text, span), language)
