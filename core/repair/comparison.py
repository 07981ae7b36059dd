"""One earlier sentence beside a correction: how well they fit, and what would change."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from core.answer.evidence import Candidate
from core.facts.claims import SHORT
from core.language.grammar.parser import Sentence
from core.language.grammar.sentence_parts import entries_in, pieces
from core.language.requests.contrasts import Contrast, Edit, content, edits_for
from core.language.words.lexicon import says
from core.language.words.terms import terms
from core.language.words.tokens import CURRENCIES
from core.language.words.units import NOTHING, Name, Word, extent, word_at
from core.memory.records import Source
from core.repair.word_matches import Run, are_same, counts_from_today, is_among, kind_of, runs, spells
from core.values import Span

LONGEST_VALUE = 2  # ordinary words

# What a new value of each kind may stand in for, the likeliest first.
_REPLACES = {"number": ("number", "clock", "date"), "clock": ("clock", "number"), "word": ("word", "name")}


@dataclass(frozen=True, slots=True)
class Correction:
    """A planned change to one earlier sentence."""

    source: Source
    sentence: Span  # in that source
    clause: Span  # the part of it that is wrong
    edits: Sequence[Edit] = ()  # with none, the correcting text takes the clause's place
    says_more: bool = False  # the correcting text has news beside its edits
    retracted: Span | None = None  # where the correcting text repeats the mistake
    is_plain: bool = True  # nothing else could be meant, and nothing else would be lost


class Comparison:
    """Compares one earlier sentence with a correction, word by word."""

    def __init__(self, candidate: Candidate, old: Sentence, new: Contrast) -> None:
        self.candidate, self.old, self.new = candidate, old, new
        opening = candidate.turn.opening if candidate.turn else 0  # who spoke is not what was said
        said, known = content(new.right), content([word for word in old.words if word.span.start >= opening])
        self.shared = [word for word in said if self.is_known(word, known)]
        self.novel = [word for word in said if word not in self.shared]
        # A wrong surname is looked for where it is written, and not wherever its bearer is meant.
        self.mistaken = [
            word
            for word in known
            if is_among(word, new.wrong) and (not new.respells or spells(word, new.wrong))
        ]
        self.respelt = self.names_respelt(known) if new.respells else []
        self.mistaken = self.mistaken if new.wrong else self.respelt
        self.left = [word for word in known if not is_among(word, said) or word in self.respelt]
        self.swap = self.find_swap()

    def names_respelt(self, known: Sequence[Word]) -> list[Word]:
        """The full name of the person whose first name or surname the correction gives.

        In "Beth's surname is Nakamoto", the name that is mentioned is also the one that is wrong.
        """
        full = [word for word in known if word.name and " " in word.norm]
        owners = [name for word in self.new.subject for name in word.refers]
        pages = {page.id for name in owners for page in name.pages}
        meant = [
            word
            for word in full
            if is_among(word, self.new.right) or any(page.id in pages for page in word.refers[0].pages)
        ]
        people = [word for word in full if word.refers[0].may_be("person")]
        return meant or (people if len(people) == 1 and not owners else [])

    def is_known(self, word: Word, known: Sequence[Word]) -> bool:
        """Whether the earlier sentence has this word, or is about whomever it names."""
        return is_among(word, known) or bool(word.name and self.is_about(word.name))

    def is_about(self, name: Name) -> bool:
        """Whether the earlier sentence has this name, or is filed under its page."""
        spelled = any(word.name and word.name.handle == name.handle for word in self.old.words)
        return spelled or any(page.id in self.candidate.about for page in name.pages)

    def fit(self, sure: bool, recent: bool) -> float:
        """Scores how well the correction fits this sentence: 0 where it can't be about it.

        `sure`: the message plainly says that it corrects. `recent`: the sentence was just said or shown.
        """
        new, fit = self.new, len(self.shared) + 0.7 * recent
        if new.wrong:
            is_near = recent or bool(self.shared) or (sure and self.spells_the_mistake)
            return 1 + self.spells_the_mistake + fit if self.mistaken and is_near else 0
        if not sure and says(new.text, "one_more") and not self.old.says("one_more"):
            return 0  # "actually had another at 1" tells of a second time
        if new.respells and not new.is_denial:  # no other words than that person's name can be meant
            return 2 + fit if self.mistaken and self.novel else 0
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
        may_fit = self.is_same_matter(sure, recent) or self.gives_only_a_like_value
        return fit + self.swaps_a_value if may_fit else 0

    @property
    def spells_the_mistake(self) -> bool:
        """Whether the earlier sentence has the wrong words themselves, and not just another name for them.

        "It's Maria, not Mario" is not about "Okafor likes tea", though he is Mario Okafor.
        """
        wrong = {part for word in self.new.wrong for part in word.norm.split()}
        return any(not (word.name and wrong.isdisjoint(word.norm.split())) for word in self.mistaken)

    @property
    def has_another_subject(self) -> bool:
        """Whether the correction is about somebody or something else than the earlier sentence.

        Ellie's birthday is not Dave's, and the garage code is not the alarm code.
        """
        subject, clauses = self.new.subject, self.old.clauses
        owners = [name for word in subject if word.name or word.has("possessive") for name in word.refers]
        if any(not (name.is_owner or name.weak or self.is_about(name)) for name in owners):
            return True
        alike = [
            one.subject for one in clauses if any(is_among(word, subject) for word in content(one.subject))
        ]
        is_narrower = any(word in self.novel or word.has("speaker") for word in subject)
        return is_narrower and bool(alike) and all(set(one) & set(self.left) for one in alike)

    def is_same_matter(self, sure: bool, recent: bool) -> bool:
        """Whether the two have enough in common to be about the same thing."""
        if self.candidate.source.kind == "file" and not recent:
            return self.differs_in_one_place
        topical = any(not word.name for word in self.shared)
        if sure:
            return recent or topical or self.swaps_a_value
        one_change = self.swaps_a_value or (recent and len(self.novel) == 1)
        return len(self.shared) >= len(self.novel) and topical and one_change

    @property
    def differs_in_one_place(self) -> bool:
        """Whether the swapped words have the same neighbour in both, or most other words are shared.

        Among a document's many sentences, a word in common is too little to go by.
        """
        if not self.swap:
            return False
        (right, wrong), old, new = self.swap, self.old.words, self.new.right
        following = word_at(old, old.index(wrong[-1]) + 1), word_at(new, new.index(right[-1]) + 1)
        leading = word_at(old, old.index(wrong[0]) - 1), word_at(new, new.index(right[0]) - 1)
        stands_alike = any(content([one]) and are_same(one, other) for one, other in (leading, following))
        return stands_alike or len(self.left) - len(wrong) < sum(is_among(word, old) for word in self.shared)

    @property
    def swaps_a_value(self) -> bool:
        """Whether the new words are a name, a number, a time or a date that replaces old words."""
        return self.swap is not None and kind_of(self.swap[0][0]) != "word"

    @property
    def gives_only_a_like_value(self) -> bool:
        """Whether the correction only swaps a value for one of the same kind, such as a time for a time.

        "Wait, it's 5pm already" and "that was yesterday" correct nothing.
        """
        if not (self.swap and self.swaps_a_value) or self.has_another_unit:
            return False
        (right, wrong), said = self.swap, self.new.right
        rest = [*self.novel, *(word for word in said[said.index(right[0]) :] if word.has("adverb"))]
        is_alike = kind_of(right[0]) == kind_of(wrong[0]) and not counts_from_today(right[0])
        return is_alike and set(rest) <= set(right)

    def find_swap(self) -> tuple[Run, Run] | None:
        """The one run of new words, and the run of old words that it stands in for."""
        novel = runs(self.novel, self.new.right)
        if self.mistaken and novel:
            wrong = max(runs(self.mistaken, self.old.words), key=self.shared_around)
            return next((run for run in novel if kind_of(run[0]) == kind_of(wrong[0])), novel[-1]), wrong
        values = [run for run in novel if kind_of(run[0]) != "word"] or novel
        if len(values) != 1 or self.new.is_denial:
            return None
        return self.swap_for(values[0])

    def swap_for(self, right: Run) -> tuple[Run, Run] | None:
        """Pairs a run of new words with the old run that it most likely replaces, if there is one."""
        old = runs(self.left, self.old.words)
        for kind in _REPLACES.get(kind_of(right[0]), (kind_of(right[0]),)):
            if options := [run for run in reversed(old) if kind_of(run[0]) == kind]:
                return right, max(options, key=lambda run: self.likeness(run, right))
        return None

    def shared_around(self, run: Run) -> int:
        """How many of the correction's other words are in the same clause."""
        clause = self.clause_of(run[0])
        return sum(is_among(word, self.shared) for word in self.old.words if clause.overlaps(word.span))

    def clause_of(self, word: Word) -> Span:
        parts = (entry for piece in pieces(self.old) for entry in entries_in(self.old, piece))
        return next((one for one in parts if one.overlaps(word.span)), self.old.span)

    def likeness(self, old: Run, new: Run) -> tuple[int, bool, int, int]:
        """Gives a sort key for how likely the new run is to replace the old one.

        It ranks by the same words on either side, type of name, clause, and then characters.
        """
        types = {word.name.kind or word.name.guess for word in (old[0], new[0]) if word.name}
        letters = len(set(old[0].norm) & set(new[0].norm)) if kind_of(new[0]) != "word" else 0
        return (
            self.neighbours(old, new) + self.shared_around(old),
            len(types) == 1,
            self.shared_around(old),
            letters,
        )

    def neighbours(self, old: Run, new: Run) -> int:
        """How many of the two words before and the one after are the same."""
        return sum(
            (beside := word_at(self.new.right, self.new.right.index(new[end]) + step)) is not NOTHING
            and word_at(self.old.words, self.old.words.index(old[end]) + step).norm == beside.norm
            for end, step in ((0, -2), (0, -1), (-1, 1))
        )

    def swaps(self) -> list[tuple[Run, Run]]:
        """Gives the pairs of new words and the old words that they replace.

        There is one; or for "5 May in Porto", one for each value, if each has its own counterpart.
        """
        values = [run for run in runs(self.novel, self.new.right) if kind_of(run[0]) != "word"]
        found = [swap for run in values if (swap := self.swap_for(run))]
        is_paired = len(values) == len({wrong[0] for _, wrong in found}) and not self.new.is_denial
        return [self.swap] if self.swap else found if is_paired else []

    def correction(self, sure: bool, recent: bool) -> Correction | None:
        """Plans the change to this sentence. Gives None for a fragment that replaces nothing in it."""
        new, swaps = self.new, self.swaps()
        if new.is_fragment and not swaps:
            return None
        right, wrong = ({word for swap in swaps for word in swap[side]} for side in (0, 1))
        known = [word for word in content(self.old.words) if word not in self.left]
        clause = self.clause_of(
            [*known, *self.mistaken, *(swap[1][-1] for swap in swaps[:1]), NOTHING][-2:][0]
        )
        details = [w for w in self.left if clause.overlaps(w.span) and w not in wrong and w.tag != "verb"]
        verbs = [w for w in new.right[1:] if w.tag == "verb"]  # an opening "vet" only looks like one
        news = [w for w in self.novel if w not in right and not (self.mistaken and w in verbs)]
        news += [
            w
            for w in new.rest
            if not (w.has("small_talk", "thanks", "correct") or is_among(w, self.old.words))
        ]
        named, text = " ".join(word.text for word in new.wrong), self.candidate.source.text
        edits = [one for now, was in swaps for one in edits_for(was, text, now, new.text, named)]
        is_partial = any(extent(was) not in (edit.span for edit in edits) for _, was in swaps)
        is_patch = bool(swaps and (new.is_fragment or details or is_partial or clause != self.old.span))
        is_plain = self.is_plainly_meant(sure, recent, news, clause) and (
            is_patch or self.loses_nothing(details)
        )
        says_more = is_patch and (len(news) > 1 or any(word in new.rest for word in news))
        source, sentence = self.candidate.source, self.old.span
        return Correction(
            source, sentence, clause, edits if is_patch else (), says_more, new.retracted, is_plain
        )

    def is_plainly_meant(self, sure: bool, recent: bool, news: Sequence[Word], clause: Span) -> bool:
        """Whether the correction is clear enough to be made without asking.

        A message that only may be a correction has to be about the same thing, and say nothing else.
        """
        new = self.new
        elsewhere = set(terms(self.candidate.source.visible[:SHORT])) if recent else set()
        news = [word for word in news if not set(terms(word.text)) <= elsewhere]
        if (
            self.is_far_fetched(sure, recent)
            or (new.wrong and self.has_another_subject)
            or self.narrows_the_subject(news)
            or self.has_another_unit
        ):
            return False
        if self.swap and not self.swaps_a_value and not self.is_word_for_word(*self.swap):
            return False
        if sure:  # a name in common is too little to replace a sentence by, and so is a word among many
            return len(news) <= max(1, sum(not word.name for word in self.shared))
        is_a_value = bool(new.wrong) or self.swaps_a_value or new.is_denial
        return is_a_value and not news and (new.is_fragment or self.has_the_same_subject(clause))

    def is_far_fetched(self, sure: bool, recent: bool) -> bool:
        """Whether only the wrong value, or only a name, ties the correction to this sentence."""
        if self.new.wrong:
            return not (self.spells_the_mistake and (recent or self.shared))
        is_by_its_matter = bool(self.shared) and not (self.new.respells or self.new.is_denial)
        return is_by_its_matter and not self.is_same_matter(sure, recent)

    def is_word_for_word(self, right: Run, wrong: Run) -> bool:
        """Whether ordinary new words plainly replace these old ones.

        An ordinary word could replace any other, so it must come alone, or in the same place, or with
        the word that it replaces: "red, not blue".
        """
        is_short, names_the_old = len(right) <= LONGEST_VALUE, bool(self.new.wrong)
        is_placed = content(self.new.right) == right or self.neighbours(wrong, right) > 0
        return (is_short or names_the_old) if is_placed else (is_short and names_the_old)

    def narrows_the_subject(self, news: Sequence[Word]) -> bool:
        """Whether the correction adds a word that makes its subject a different thing.

        The return train is not the train, and the flight back is not the flight.
        """
        said, old = self.new.right, {word.norm for word in self.old.words}
        points = (
            one.has("direction") and one.norm not in old and word.tag == "noun"
            for word, one in pairwise(said)
        )
        return any(word in news and word.tag != "verb" for word in self.new.subject) or any(points)

    @property
    def has_another_unit(self) -> bool:
        """Whether the new number counts something else: "3 nights" is no correction of "120 a night".

        Nor is "£28" one of "comes at 8".
        """
        if not (self.swap and kind_of(self.swap[0][0]) == "number") or self.mistaken:
            return False
        (right, wrong), said, old = self.swap, self.new.right, self.old.words
        unit, following = word_at(said, said.index(right[-1]) + 1), word_at(old, old.index(wrong[-1]) + 1)
        sign, lead = (
            word_at(all_of, all_of.index(run[0]) - 1) for all_of, run in ((said, right), (old, wrong))
        )
        is_no_sum = sign.norm in CURRENCIES and lead.has("at")
        return is_no_sum or (unit in self.shared and not are_same(unit, following))

    def has_the_same_subject(self, clause: Span) -> bool:
        """Whether the correction keeps the clause's subject: "Moira is vegan" is not on "Moira's sister"."""
        subjects = (content(one.subject) for one in self.old.clauses if clause.overlaps(one.verb.span))
        heads = [subject[-1] for subject in subjects if subject][:1]
        right, wrong = self.swap or ([], [])
        stays_subject = self.new.respells or any(word in self.new.subject for word in right)
        is_swapped = stays_subject and any(head in wrong for head in heads)
        return not content(self.new.subject) or is_swapped or all(head not in self.left for head in heads)

    def loses_nothing(self, details: Sequence[Word]) -> bool:
        """Whether the new sentence has a name, a figure or a date for each one that would go."""
        offered = Counter(kind_of(word) for word in self.novel)
        return all(
            count <= offered[kind] + 2 * (kind == "word")
            for kind, count in Counter(map(kind_of, details)).items()
        )
