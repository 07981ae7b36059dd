"""To-dos that are asked for outright, and the wording and due date of anything that is to be done."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from core.language.dates.clock import time_phrases
from core.language.dates.stretches import repeat_in
from core.language.grammar.parser import Sentence
from core.language.words.lexicon import WordClasses, joined, says
from core.language.words.tokens import is_han
from core.language.words.units import Claim, Name, Word, extent, phrases, word_at
from core.memory.records import PROMISE
from core.values import When

_EDGES = " ,.;:!-()，。！"


def to_dos(sentence: Sentence) -> list[Claim]:
    """Reads "remind me to ...", "todo: ..." and "add ... to my list"."""
    return _asked_for(sentence) or _added_to_list(sentence)


def task(sentence: Sentence, words: Sequence[Word], debtor: Name, creditor: Name | None) -> Claim:
    """Makes a promise to do what the words say. Its due date is taken out of the wording."""
    debtor.kind = debtor.kind or ("company" if debtor.guess == "company" else "person")
    dated = [i for i, word in enumerate(words) if word.date and not _names_a_thing(words, i)]
    leads = {i: i - 1 - word_at(words, i - 1).has("article") for i in dated}
    deadlines = [i for i in dated if word_at(words, leads[i]).has("deadline") or _is_marked_after(words, i)]
    parts, due = [words], None
    for at in (deadlines or dated)[:1]:
        start, end = at, at + 1 + _is_marked_after(words, at)
        while at - start < 3 and word_at(words, start - 1).has("deadline", "article", "at"):
            start -= 1
        # 说周五送到 and "tell her it is on Friday" read badly without it.
        is_needed = (is_han(words[at].norm) and start and words[end:]) or word_at(words, start - 1).has("be")
        parts, due = parts if is_needed else [words[:start], words[end:]], due_date(words[at : at + 1])
    wording = " ".join(filter(None, (sentence.wording(part).strip(_EDGES) for part in parts)))
    return Claim(PROMISE, debtor, creditor, extent(words), wording.replace("**", ""), due)


def tasks_by_deadline(
    sentence: Sentence, words: list[Word], debtor: Name, creditor: Name | None
) -> list[Claim]:
    """Makes a promise for each deadline. A later one takes the words that it leaves out from the first.

    "Send Jo the deck by Friday and the budget by Monday" also gives "send Jo the budget".
    """
    first, *others = _cut_at_deadlines(words)
    found = [task(sentence, first, debtor, creditor)]
    for part in others:
        lead = _left_out(first, part)
        claim = task(sentence, part, debtor, recipient([*lead, *part], debtor) or creditor)
        found.append(replace(claim, value=f"{sentence.wording(lead)} {claim.value}".strip(_EDGES)))
    return found


def _cut_at_deadlines(words: list[Word]) -> list[list[Word]]:
    """Cuts after each date that "and" and another date follow, or a comma in such a list."""
    for i, word in enumerate(words):
        if word_at(words, i - 1).date and (word.has("and") or word.norm == ","):
            has_an_and = word.has("and") or word_at(words, i + 1).has("and")
            rest = words[i + 1 + (has_an_and and word.norm == ",") :]
            parts = _cut_at_deadlines(rest)
            is_dated = any(two.date and not one.has("regarding") for one, two in pairwise(parts[0]))
            if is_dated and (has_an_and or parts[1:]):
                return [words[:i], *parts]
    return [words]


def _left_out(first: list[Word], part: list[Word]) -> list[Word]:
    """The opening of the first deed, up to the word whose place the later part takes."""
    if first[0].tag != "verb" or is_han(first[0].norm) or any(word.lemma for word in part):
        return []
    if part[0].has("preposition"):  # "send the deck to Jo by Friday and to Ben by Monday"
        return first[: next((i for i, word in enumerate(first) if word.norm == part[0].norm), 0)]
    whom, thing = word_at(first, 1), word_at(first, 2)
    if _is_somebody(whom, thing) and not _is_somebody(part[0], word_at(part, 1)):
        return first[: 3 if thing.has("regarding") else 2 if thing.nominal else 1]
    return first[: 2 if whom.has("preposition") else 1]


def _is_somebody(word: Word, following: Word) -> bool:
    """Whether it is a name or a pronoun by itself, and not the owner in "Jo's deck" or "my deck"."""
    is_an_owner = following.has("genitive") or (word.has("possessive") and following.tag == "noun")
    return bool(word.refers) and not is_an_owner


def _is_marked_after(words: Sequence[Word], at: int) -> bool:
    """Whether a Chinese date has a word for a deadline after it, as in 周五前."""
    return is_han(words[at].norm) and word_at(words, at + 1).has("deadline")


def _names_a_thing(words: Sequence[Word], at: int) -> bool:
    """Whether the date only describes a noun: "the Q3 forecast" needn't be due in Q3.

    "By the Friday meeting" is a deadline all the same.
    """
    before, date = word_at(words, at - 1), words[at].date
    if date and (
        date.options[-1].last < date.today
        or (before.has("from", "of") and date.read("nearest").day < date.today)
    ):
        return True  # "the notes from last Friday"
    if before.has("condition"):
        return True  # "ask if Tuesday works"
    is_a_period = (
        date is not None
        and date.when.precision in ("quarter", "month", "year")
        and not before.has("deadline")
    )
    is_a_modifier = (before.has("article") or is_a_period) and word_at(words, at + 1).tag == "noun"
    return is_a_modifier and not word_at(words, at - 2).has("deadline", "at")


def due_date(words: Sequence[Word]) -> When | None:
    """The first date among the words that says when, and doesn't just describe a thing."""
    dates = (word.date for i, word in enumerate(words) if word.date and not _names_a_thing(words, i))
    return next((date.read("future") for date in dates), None)


def _asked_for(sentence: Sentence) -> list[Claim]:
    """Reads the to-dos of the speaker's: "remind me to ...", "todo: ...", "remind me on Friday to ..."."""
    words, language = sentence.words, sentence.language
    if not language.may_hold(joined(words).split(), "to_do"):
        return []
    timed = {i for found in time_phrases(words, language) for i in found}
    timed |= {i for i, w in enumerate(words) if w.date or (w.has("deadline") and word_at(words, i + 1).date)}
    repeats, repeated = repeat_in(words, language, sentence.today) or (None, range(0))
    undated = [word for i, word in enumerate(words) if i not in timed and i not in repeated]
    cue = next(phrases(language, undated[:12], "to_do"), None)
    polite: WordClasses = ("filler", "conjunction", "modal", "listener", "before_date")
    leads = (word for word in undated[: cue.start if cue else 0] if not _is_a_chinese_time(word))
    if cue is None or not all(word.tag == "mark" or word.has(*polite) for word in leads):
        return []
    rest = [word for word in words if word.span > undated[cue[-1]].span and word.norm != "?"]
    is_a_list = undated[cue[-1]].norm == ":" or len(cue) == 1 or undated[cue[-1]].norm == "待 办"
    items = [one for one in _items(rest, is_a_list) if any(word.tag not in ("mark", "date") for word in one)]
    if repeats and not items[1:]:
        left = [[word for word in one if word.span not in {words[i].span for i in repeated}] for one in items]
        return [
            replace(
                _own(sentence, _before_any_gap(one, words)), span=sentence.span, when=None, repeats=repeats
            )
            for one in left
            if one
        ]
    speaker = sentence.speaker
    claims = [
        claim for one in items for claim in tasks_by_deadline(sentence, one, speaker, recipient(one, speaker))
    ]
    return (
        claims
        if claims[1:]
        else [replace(one, span=sentence.span, when=one.when or due_date(words)) for one in claims]
    )


def _is_a_chinese_time(word: Word) -> bool:
    """Whether it is a word such as 八点, which has its number in it."""
    return is_han(word.norm) and says(word.text, "clock_mark", "half_day")


def _items(words: list[Word], is_a_list: bool) -> list[list[Word]]:
    """Splits "todo: call Ana, book the room" into its items. A date after a comma stays with its item."""
    items: list[list[Word]] = [[]]
    for i, word in enumerate(words):
        following = word_at(words, i + 1)
        is_a_slash = word.norm == "/" and following.span.start > word.span.end
        opens_another = following.tag in ("noun", "verb", "name") or is_han(following.norm)
        if (
            is_a_list
            and (is_a_slash or word.text in ",;，；、")
            and opens_another
            and not following.has("deadline")
        ):
            items.append([])
        else:
            items[-1].append(word)
    return items


def _before_any_gap(kept: list[Word], words: list[Word]) -> list[Word]:
    """The first run of the kept words, where some in the middle of the sentence have been taken out."""
    first = words.index(kept[0])
    return [
        word for word, _ in takewhile(lambda pair: pair[0] is pair[1], zip(kept, words[first:], strict=False))
    ]


def _own(sentence: Sentence, words: Sequence[Word]) -> Claim:
    return task(sentence, words, sentence.speaker, recipient(words, sentence.speaker))


def _added_to_list(sentence: Sentence) -> list[Claim]:
    """Reads a to-do that is put on a list.

    For example: "add call the bank to my list", "put the tax return on my list for Friday".
    """
    language, words = sentence.language, sentence.words
    verb = _past_politeness(sentence)
    onto = language.find(words, "onto_list")
    if not (onto and language.at(words, verb, "adds") and onto.start > verb + 1):
        return []
    claim = _own(sentence, words[verb + 1 : onto.start])
    return [replace(claim, span=sentence.span, when=claim.when or due_date(words))]


def _past_politeness(sentence: Sentence) -> int:
    i = 0
    while (
        length := sentence.language.at(sentence.words, i, "filler") or word_at(sentence.words, i).norm == ","
    ):
        i += length
    return i


def recipient(words: Sequence[Word], debtor: Name) -> Name | None:
    """The person or company that is to get what the words promise."""
    for i, word in enumerate(words):
        before = word_at(words, i - 1)
        receives = (i == 1 or before.tag == "verb" or before.has("recipient")) and not word_at(
            words, i + 1
        ).has("genitive")
        for name in word.refers if receives else ():
            if name is not debtor and (name.seems("person") or name.seems("company")):
                return name
    return None
