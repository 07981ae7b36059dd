"""Which part of a sentence "forget ..." means: some of its clauses, a phone number or an email address."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from core.answer.evidence import Candidate
from core.answer.inquiry import Inquiry
from core.facts.name_context import sentence_at
from core.folding import words
from core.language.grammar.clauses import Clause
from core.language.grammar.parser import LONGEST_LABEL, Sentence
from core.language.grammar.sentence_parts import (
    KINDS,
    Detail,
    details_in,
    entries_in,
    is_needed,
    items_in,
    kinds_named,
    pieces,
)
from core.language.text.sentences import sentences
from core.language.words.lexicon import WordClasses, language_of, says
from core.language.words.terms import terms
from core.language.words.units import Word, extent, word_at
from core.memory.records import OWNER, Source, blank
from core.values import Span

Match = tuple[Candidate, list[Span]]  # a sentence, and the parts of it that would go

_RELATIVE: WordClasses = ("kin", "kinsman", "kinswoman", "several_kin", "tie")


def parts_meant(inquiry: Inquiry, candidate: Candidate, wanted: set[str]) -> list[Span]:
    """Gives the parts of a sentence to forget, or none if it says the words only of somebody else.

    They are the clauses that hold the words, and a next sentence whose "it" would give them away.
    """
    brain, source, span = inquiry.brain, candidate.source, candidate.fact.span
    parts = [span]
    if (sentence := sentence_at(brain, source, span)) and not (parts := details_worded(sentence, wanted)):
        holding = _holding(sentence, wanted)
        if (
            not (parts := [one for part in holding for one in _theirs(inquiry, sentence, part, wanted)])
            and holding
        ):
            return []
    parts = [_item(sentence, part, wanted) for part in parts] if sentence and wanted else parts
    later = (one for one in sentences(source.visible[: span.end + 600]) if one.start >= span.end)
    following = sentence_at(brain, source, next(later, Span(0, 0)))
    leans_on_it = following and _only_adds_to_it(following)
    return [
        *_with_bare_label(source, parts or [span]),
        *([following.span] if following and leans_on_it else []),
    ]


def same_things(inquiry: Inquiry, matches: Sequence[Match], wanted: set[str]) -> list[list[Match]]:
    """Groups the matches by the thing that they state, so that what was said twice is forgotten twice.

    The front door's code and the garage's are two things. A request that states a whole fact,
    "that Tom has diabetes", tells things apart only by their figures.
    """
    names = set(terms(" ".join([*inquiry.by_text, *(page.title for page in inquiry.pages)])))
    is_stated = any(clause.subject for one in inquiry.question.sentences for clause in one.clauses)

    def own_words(match: Match) -> set[str]:
        said = " ".join(span.of(match[0].source.text) for span in match[1])
        found = {
            term
            for word in words(said)
            if not says(word, "forget", "for_good", "filler")
            for term in terms(word)
        }
        return {term for term in found - wanted - names if not is_stated or term[0].isdigit()}

    things: list[list[Match]] = []
    for match in sorted(matches, key=lambda one: -len(own_words(one))):
        alike = [thing for thing in things if own_words(match) <= own_words(thing[0])]
        for thing in alike:
            thing.append(match)
        things += [] if alike else [[match]]
    # In "the back gate", "back" is no topic word, and still says which.
    said = inquiry.question.words
    marks = {one.norm for one, noun in pairwise(said) if one.has("adverb") and noun.tag == "noun"}
    marked = [one for one in things if marks and marks <= set(words(one[0][0].fact.quote))]
    return sorted(marked or things, key=lambda thing: thing[0][0].fact.said)


def _only_adds_to_it(sentence: Sentence) -> bool:
    """Whether a sentence only adds to the last: "It is type 2" does, "This weekend Leo moves" doesn't."""
    first, second = sentence.words[0], word_at(sentence.words, 1)
    is_a_pronoun = first.has("leans_back") and not (first.date or second.tag in ("noun", "date"))
    return is_a_pronoun and not any(word.name and word.name.seems("person") for word in sentence.words)


def _holding(sentence: Sentence, wanted: set[str]) -> list[Span]:
    """Gives the sentence's parts that hold all the wanted words in it, or else those that hold any."""
    parts = [entry for piece in pieces(sentence) for entry in entries_in(sentence, piece)]
    found = {part: wanted & set(terms(part.of(sentence.source))) for part in parts}
    present = set().union(*found.values())
    return [part for part in parts if found[part] == present != set()] or [
        part for part in parts if found[part]
    ]


def _theirs(inquiry: Inquiry, sentence: Sentence, part: Span, wanted: set[str]) -> list[Span]:
    """Narrows a part to what it says of the person asked about: nothing, if it is of somebody else.

    Of "Mia and Leo have diabetes", only Mia's name goes.
    """
    own = [word for word in sentence.words if part.overlaps(word.span)]
    ids = {page.id for page in inquiry.people}
    if not ids or inquiry.question.says(*_RELATIVE):
        return [part]
    them = [word for word in own if _is_among(word, ids)]
    clauses = [one for one in sentence.clauses if part.overlaps(one.verb.span)]
    telling = [one for one in clauses if any(wanted & set(terms(word.text)) for word in one.words)] or clauses
    if shared := next((found for one in telling if (found := _as_one_of_several(one, them))), None):
        return [shared]
    if any(not _owns_a_relative(own, own.index(word)) for word in them):
        return [part]
    subjects = [word for one in telling for word in one.subject] if clauses else own[:1]
    others = [word for word in subjects if not _is_among(word, ids)]  # a shared subject is outside the part
    is_anothers = any((word.name and word.name.seems("person")) or word.has(*_RELATIVE) for word in others)
    is_a_relatives = them and not clauses
    return [] if is_anothers or is_a_relatives else [part]


def _is_among(word: Word, ids: set[str]) -> bool:
    return word.name is not None and any(page.id in ids for page in word.name.pages)


def _item(sentence: Sentence, part: Span, wanted: set[str]) -> Span:
    """Narrows a part to the one item of a list that has the wanted words, if there is just one."""
    items, text = items_in(sentence, part), sentence.source
    found = [one for one in items if wanted & set(terms(one.of(text)))]
    return found[0] if len(found) == 1 else part


def _owns_a_relative(words: Sequence[Word], i: int) -> bool:
    return word_at(words, i + 1).has("genitive") and any(one.has(*_RELATIVE) for one in words[i + 2 : i + 4])


def _as_one_of_several(clause: Clause, them: Sequence[Word]) -> Span | None:
    """Gives the span of their name with its "and", where the clause has other subjects too."""
    named = [word for word in clause.subject if word.name]
    if len(own := [word for word in named if word in them]) != 1 or len(named) < 2:
        return None
    for one, other in pairwise(clause.subject):
        if (one is own[0] is named[0] and (other.has("and") or other.norm == ",")) or (
            other is own[0] and one.has("and")
        ):
            return extent([one, other])
    return None


def _with_bare_label(source: Source, parts: list[Span]) -> list[Span]:
    """Widens the parts to take a label such as "todo:" when none of its words would be left."""
    text, first, language = source.visible, min(parts), language_of(source.text)
    line = max(source.start, source.text.rfind("\n", 0, first.start) + 1)
    around = (Span(line + a, line + b) for a, b in sentences(source.text[line : first.end + 600]))
    sentence = next((one for one in around if one.overlaps(first)), first)
    label, colon, rest = sentence.of(blank(text, parts)).replace("：", ":").partition(":")
    left = [word for word in words(rest) if "conjunction" not in language.classes(word)]
    is_label = colon and len(words(label)) <= LONGEST_LABEL and sentence.start + len(label) < first.start
    if left or not is_label:
        return parts
    # Around what went earlier, so that the reply doesn't show that again.
    gone = sorted(one.span for one in source.hidden if one.span.overlaps(sentence))
    starts = accumulate([sentence.start, *(one.end for one in gone)], max)
    runs = map(Span, starts, [*(one.start for one in gone), max(sentence.end, max(parts).end)])
    return [run for run in runs if run.of(text).strip()]


def details_asked_for(
    inquiry: Inquiry, candidates: Sequence[Candidate], framing: WordClasses
) -> list[tuple[str, Span]]:
    """Finds each of somebody's contact details, for a request like "her phone number" or "Tom's email".

    A detail is known by its shape, however its sentence was worded.
    """
    question, whose = inquiry.question, _only_person(inquiry)
    kinds = kinds_named(question.language, question.words)
    if not (kinds and whose) or question.topic(*framing, *KINDS):
        return []
    found: list[tuple[str, Span]] = []
    for one in candidates:
        is_theirs = not whose.isdisjoint(one.about) or OWNER in whose
        if is_theirs and (sentence := sentence_at(inquiry.brain, one.source, one.fact.span)):
            details = (detail for detail in details_in(sentence) if detail.kind in kinds)
            meant = [detail for detail in details if whose & _owners(detail, one)]
            found += [(one.source.id, span) for span in _narrowed(sentence, meant)]
    return found


def _only_person(inquiry: Inquiry) -> set[str]:
    """The ids of the one page that is named, or the asker's for "my"."""
    if not inquiry.named:
        return {inquiry.asker} if inquiry.question.says("speaker") else set()
    return set(inquiry.pages[0].ids) if len(inquiry.named) == len(inquiry.pages) == 1 else set()


def _owners(detail: Detail, candidate: Candidate) -> set[str]:
    """Gives the ids of a detail's owner: whoever is named before it, or else whom its sentence is about."""
    if not (name := detail.owner):
        return candidate.about
    return {OWNER} if name.is_owner else {id for page in name.pages for id in page.ids}


def details_worded(sentence: Sentence, wanted: set[str]) -> list[Span]:
    """Gives the spans of the contact details that hold every wanted word that the sentence has.

    The words may be "work phone", or the number itself.
    """
    present = wanted.intersection(terms(sentence.span.of(sentence.source)))
    details = details_in(sentence) if present else []
    return _narrowed(
        sentence, [one for one in details if present <= set(terms(one.span.of(sentence.source)))]
    )


def _narrowed(sentence: Sentence, details: Sequence[Detail]) -> list[Span]:
    """Gives the span of each detail alone, or of its whole clause where that says nothing else."""
    spans: list[Span] = []
    for part in pieces(sentence) if details else ():
        if inside := [one for one in details if part.start < one.span.end <= part.end]:
            spans += [one.span for one in inside] if is_needed(sentence, part, details) else [part]
    return spans
