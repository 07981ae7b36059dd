"""Working out which earlier words a correction puts right, and how.

A whole sentence replaces the clause that it contradicts. A fragment ("I meant Thursday") is patched into a
copy of the earlier note, which is then read afresh.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from core.capture.context import sentence_at
from core.language.contrast import Contrast, content, read_contrast
from core.language.parse import Sentence
from core.language.pieces import pieces
from core.language.terms import terms
from core.language.words import NOTHING, Name, Word, extent, word_at
from core.memory.records import Source, Span
from core.recall.evidence import Candidate, candidates_from, gather, last_shown
from core.recall.inquiry import Inquiry

COMPARED = 30  # sentences, besides those of the last note
Run = list[Word]

# What a new value of each kind may stand in for, the likeliest first.
_REPLACES = {"number": ("number", "clock"), "clock": ("clock", "number"), "word": ("word", "name")}


@dataclass(frozen=True, slots=True)
class Correction:
    source: Source
    wrong: Span  # in that source
    right: Span  # in the correcting text
    is_patch: bool  # `right` goes in place of `wrong`; otherwise it is a note of its own
    retracted: Span | None = None  # where the correcting text repeats the mistake


def find_correction(inquiry: Inquiry, last_note: Source | None, sure: bool) -> Correction | None:
    """`sure` is whether the message plainly says that it corrects something."""
    new, found = read_contrast(inquiry.question), []
    if not sure and not new.wrong and inquiry.question.says("change"):  # it was true, and now it has changed
        return None
    if of_the_answer := _of_the_last_answer(inquiry, new, sure):
        return of_the_answer
    for candidate in _candidates(inquiry, last_note) if content(new.right) else ():
        if old := sentence_at(inquiry.brain, candidate.source, candidate.fact.span):
            comparison = _Comparison(candidate, old, new)
            fit = comparison.fit(sure, recent=last_note is not None and candidate.source.id == last_note.id)
            found += [(fit, correction)] if fit and (correction := comparison.correction()) else []
    return max(found, key=lambda one: one[0])[1] if found else None


def _of_the_last_answer(inquiry: Inquiry, new: Contrast, sure: bool) -> Correction | None:
    """ "No, it's 22 November", where just one sentence shown has a date. "I meant Ben" only asks again."""
    if not (new.is_fragment and content(new.right) and inquiry.question.says("gives_the_value")):
        return None
    shown = ((one, sentence_at(inquiry.brain, one.source, one.fact.span)) for one in last_shown(inquiry))
    compared = (_Comparison(one, old, new) for one, old in shown if old and one.source.kind != "web")
    fitting = [one for one in compared if one.gives_only_a_like_value and one.fit(sure, recent=True)]
    return fitting[0].correction() if len(fitting) == 1 else None


def _candidates(inquiry: Inquiry, last_note: Source | None) -> list[Candidate]:
    facts = inquiry.brain.memory.facts_of(last_note.id)[-COMPARED:] if last_note else []
    recent = candidates_from(inquiry, facts, {last_note.id: last_note}) if last_note else []
    others = [one for one in gather(inquiry, inquiry.pages).candidates if one.source.kind != "web"]
    return [*reversed(recent), *sorted(others, key=lambda one: one.rank)[:COMPARED]]


class _Comparison:
    """One earlier sentence beside the correction."""

    def __init__(self, candidate: Candidate, old: Sentence, new: Contrast) -> None:
        self.candidate, self.old, self.new = candidate, old, new
        opening = candidate.turn.opening if candidate.turn else 0  # who spoke is not what was said
        said, known = content(new.right), content([word for word in old.words if word.span.start >= opening])
        self.shared = [
            word for word in said if _among(word, known) or (word.name and self.is_about(word.name))
        ]
        self.novel = [word for word in said if word not in self.shared]
        self.left = [word for word in known if not _among(word, said)]
        self.mistaken = [word for word in known if _among(word, new.wrong)]
        self.swap = self.find_swap()

    def is_about(self, name: Name) -> bool:
        spelled = any(word.name and word.name.handle == name.handle for word in self.old.words)
        return spelled or any(page.id in self.candidate.about for page in name.pages)

    def fit(self, sure: bool, recent: bool) -> float:
        """0 where the correction can't be about this sentence."""
        new, fit = self.new, len(self.shared) + 0.7 * recent
        if new.wrong:
            return 2 + fit if self.mistaken and (recent or self.shared) else 0
        if new.is_denial:  # it withdraws a sentence only by repeating it
            repeats = len(self.shared) > 1 and not any(word.name or not sure for word in self.novel)
            return 1 + fit if repeats else 0
        if not (self.novel and self.left):
            return 0
        if not self.shared:
            only_the_value = self.swap is not None and len(self.novel) - len(self.swap[0]) <= 2 * sure
            return 1 if new.is_fragment and recent and only_the_value and (sure or self.swaps_a_value) else 0
        if not all(map(self.is_about, new.subjects)):  # "sorry, it's Ben who is leaving"
            return fit if sure and recent and len(self.novel) == 1 else 0
        if self.has_another_subject:
            return fit if sure and recent and set(self.novel) <= set(new.subject) else 0
        return fit + self.swaps_a_value if self.is_same_matter(sure, recent) else 0

    @property
    def has_another_subject(self) -> bool:
        """Ellie's birthday is not Dave's, and the garage code is not the alarm code."""
        subject, clauses = self.new.subject, self.old.clauses
        owners = [name for word in subject if word.name or word.has("possessive") for name in word.refers]
        if any(not (name.is_owner or name.weak or self.is_about(name)) for name in owners):
            return True
        alike = [
            one.subject for one in clauses if any(_among(word, subject) for word in content(one.subject))
        ]
        is_narrower = any(word in self.novel or word.has("speaker") for word in subject)
        return is_narrower and bool(alike) and all(set(one) & set(self.left) for one in alike)

    def is_same_matter(self, sure: bool, recent: bool) -> bool:
        if self.candidate.source.kind == "file" and not recent:
            return self.differs_in_one_place
        topical = any(not word.name for word in self.shared)
        if sure:
            return recent or topical or self.swaps_a_value
        one_change = self.swaps_a_value or (recent and len(self.novel) == 1)
        return len(self.shared) >= len(self.novel) and topical and one_change

    @property
    def differs_in_one_place(self) -> bool:
        """Among a document's many sentences, a word in common is too little to go by."""
        if not self.swap:
            return False
        (right, wrong), old, new = self.swap, self.old.words, self.new.right
        following = word_at(old, old.index(wrong[-1]) + 1), word_at(new, new.index(right[-1]) + 1)
        leading = word_at(old, old.index(wrong[0]) - 1), word_at(new, new.index(right[0]) - 1)
        stands_alike = any(content([one]) and _same(one, other) for one, other in (leading, following))
        return stands_alike or len(self.left) - len(wrong) < sum(_among(word, old) for word in self.shared)

    @property
    def swaps_a_value(self) -> bool:
        return self.swap is not None and _kind(self.swap[0][0]) != "word"

    @property
    def gives_only_a_like_value(self) -> bool:
        """A time for a time. "Wait, it's 5pm already" and "that was yesterday" correct nothing."""
        if not (self.swap and self.swaps_a_value):
            return False
        (right, wrong), said = self.swap, self.new.right
        rest = [*self.novel, *(word for word in said[said.index(right[0]) :] if word.has("adverb"))]
        is_alike = _kind(right[0]) == _kind(wrong[0]) and not _counts_from_today(right[0])
        return is_alike and set(rest) <= set(right)

    def find_swap(self) -> tuple[Run, Run] | None:
        """The one run of new words, and the run of old words that it stands in for."""
        novel = _runs(self.novel, self.new.right)
        if self.mistaken and novel:
            wrong = _runs(self.mistaken, self.old.words)[0]
            return next((run for run in novel if _kind(run[0]) == _kind(wrong[0])), novel[-1]), wrong
        values = [run for run in novel if _kind(run[0]) != "word"] or novel
        if len(values) != 1 or self.new.is_denial:
            return None
        right, old = values[0], _runs(self.left, self.old.words)
        for kind in _REPLACES.get(_kind(right[0]), (_kind(right[0]),)):
            if options := [run for run in reversed(old) if _kind(run[0]) == kind]:
                return right, max(options, key=lambda run: self.likeness(run[0], right[0]))
        return None

    def likeness(self, old: Word, new: Word) -> tuple[bool, bool, int]:
        """The same word before it, the same type of name, and for a typo, the same characters."""
        lead = word_at(self.new.right, self.new.right.index(new) - 1)
        same_lead = (
            lead is not NOTHING and word_at(self.old.words, self.old.words.index(old) - 1).norm == lead.norm
        )
        types = {word.name.kind or word.name.guess for word in (old, new) if word.name}
        return same_lead, len(types) == 1, len(set(old.norm) & set(new.norm)) if _kind(new) != "word" else 0

    def correction(self) -> Correction | None:
        source, swap = self.candidate.source, self.swap
        anchor = (
            swap[1] if swap else self.mistaken or [w for w in content(self.old.words) if w not in self.left]
        )[-1:]
        clause = next(
            (one for one in pieces(self.old) for word in anchor if one.overlaps(word.span)), self.old.span
        )
        if swap:
            right, wrong = swap
            # Replacing the whole clause would lose details that the correction doesn't dispute.
            details = [w for w in self.left if clause.overlaps(w.span) and w not in wrong and w.tag != "verb"]
            says_more = [w for w in self.novel if w not in right and not (self.mistaken and w.tag == "verb")]
            if self.new.is_fragment or (details and not says_more):
                return Correction(source, extent(wrong), extent(right), is_patch=True)
        if self.new.is_fragment:
            return None
        return Correction(
            source, clause, extent(self.new.right), is_patch=False, retracted=self.new.retracted
        )


def _kind(word: Word) -> str:
    has_digit = any(map(str.isdigit, word.norm))
    if word.name and not word.name.weak and not has_digit:
        return "name"
    if (has_digit and not word.date) or (word.has("number") and word.tag == "noun"):
        return "clock" if word.norm.endswith(("am", "pm")) or ":" in word.norm else "number"
    return "date" if word.date or (word.has("time_word") and word.norm.endswith("days")) else "word"


def _counts_from_today(word: Word) -> bool:
    """In an older note, "tomorrow" would be another day."""
    return word.date is not None and len(word.date.options) == 1 and not any(map(str.isdigit, word.norm))


def _among(word: Word, others: Sequence[Word]) -> bool:
    return any(_same(word, other) for other in others)


def _same(one: Word, other: Word) -> bool:
    if one.name and other.name:
        first, second = (set(name.handle.split()) for name in (one.name, other.name))
        return first <= second or second <= first or any(page in other.name.pages for page in one.name.pages)
    if one.date and other.date:  # "Tuesday" is in "Tuesday the 7th"
        return one.norm in other.norm or other.norm in one.norm
    return one.norm == other.norm or terms(one.text) == terms(other.text) != []


def _runs(words: Sequence[Word], among: Sequence[Word]) -> list[Run]:
    """The words in groups that stand next to each other and are of one kind."""
    runs: list[Run] = []
    for word in words:
        last = runs[-1][-1] if runs else None
        adjacent = last and among.index(word) - among.index(last) == 1 and _kind(word) == _kind(last)
        runs.append([*runs.pop(), word] if adjacent else [word])
    return runs
