"""Noun phrases that say what somebody is: "Acme's CFO", "an adviser to Lumen", "my sister"."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from core.language.grammar.clauses import heads
from core.language.words.dictionary import lemmas
from core.language.words.tokens import is_han
from core.language.words.units import NOTHING, Name, Word, word_at
from core.language.words.vocabulary import Role, Vocabulary

WORKS_AT = "works_at"
MODIFIERS = 4  # words before the role itself
_AGENT_ENDINGS = ("er", "or", "ist", "ant", "ian", "man", "gr")  # the last as in "mgr"
OPENS_ASIDE = frozenset(",(-:")


@dataclass(slots=True)
class RolePhrase:
    """A phrase that names a role. In "Acme's CFO, Ana", Acme is the owner and Ana is the holder."""

    words: list[Word]
    title: list[Word]  # the role alone: "head of data"
    roles: list[Role]
    owners: list[Word]  # whose it is, where that is said
    holders: list[Name] = field(default_factory=list)


def role_phrases(words: Sequence[Word], vocabulary: Vocabulary) -> list[RolePhrase]:
    """Finds a sentence's role phrases with their owners. Their holders are not filled in yet."""
    finder, found, end = _RoleFinder(words, vocabulary), [], 0
    for i in range(len(words)):
        if i >= end and finder.roles(i):
            phrase, end = finder.phrase_around(i, floor=end)
            found.append(phrase)
    return found


class _RoleFinder:
    def __init__(self, words: Sequence[Word], vocabulary: Vocabulary) -> None:
        self.words, self.listed = words, vocabulary.roles

    def at(self, i: int) -> Word:
        return word_at(self.words, i)

    def roles(self, i: int) -> list[Role]:
        word, following = self.at(i), self.at(i + 1)
        if word.tag != "noun":
            return []
        noun = lemmas(word.norm).get("NOUN") or word.norm.removesuffix("s")
        # 市场总监
        endings = [word.norm[cut:] for cut in range(2, len(word.norm) - 2, 2)] if is_han(word.norm) else []
        for spelling in (f"{self.at(i - 1).norm} {noun}", word.norm, noun, *endings):
            if spelling in self.listed:
                # In "investor update" the role only describes the next noun.
                describes = following.tag == "noun" and not (
                    is_han(word.norm) or following.has("department") or _is_a_state(following)
                )
                return [] if describes else self.listed[spelling]
        # Any trade will do in "Ana is a sommelier at Noma".
        start = next((j for j in range(i, -1, -1) if self.words[j].tag != "noun"), -1)
        lead = start - self.at(start).has("determiner")
        after_name = (
            self.at(lead).norm in OPENS_ASIDE and _before_a_date(self.words, lead - 1).name is not None
        )
        introduced = (lead < start or word.norm.endswith(_AGENT_ENDINGS)) and (
            self.at(lead).has("be", "as") or after_name
        )
        employer = self.at(i + 2 + self.at(i + 2).has("article"))
        is_trade = introduced and not word.has("not_a_trade") and following.has("at") and employer.name
        return [Role(WORKS_AT)] if is_trade else []

    def phrase_around(self, at: int, floor: int) -> tuple[RolePhrase, int]:
        first, last, roles = at, at + 1, list(self.roles(at))
        while first > max(floor, at - MODIFIERS) and (
            self.at(first - 1).tag == "noun" or self.is_department(first - 1)
        ):
            first -= 1
        while more := self.next_part(last):
            roles += [] if self.at(last).has("of") else self.roles(more - 1)
            last = more
        start, before = self.owner_before(first) if first > floor else (first, [])
        end, after = self.owners_after(last, unowned=not before)
        words, title = list(self.words[start:end]), list(self.words[first:last])
        return RolePhrase(words, title, list(dict.fromkeys(roles)), after or before), end

    def next_part(self, i: int) -> int:
        """Gives the end of a further part of the title that starts here, or 0 if none does.

        "head of data", "founder and CEO" and "VP Sales" each have one.
        """
        joiner = self.at(i)
        start = i + (joiner.has("of", "and") or joiner.norm == "/")
        start += joiner.has("of") and self.at(start).has("article")
        end = start
        while (self.at(end).tag == "noun" and not _is_a_state(self.at(end))) or self.is_department(end):
            end += 1
        return end if end > start and (start == i or joiner.has("of") or self.roles(end - 1)) else 0

    def is_department(self, i: int) -> bool:
        """Whether a capitalised word is a department and no company, as in "VP of Sales at Acme"."""
        name = self.at(i).name
        if name is None or not name.is_plain_words:
            return False
        return self.at(i).has("department") or (self.at(i - 1).has("of") and self.at(i + 1).has("at"))

    def owner_before(self, first: int) -> tuple[int, list[Word]]:
        before = self.at(first - 1)
        if before.has("genitive") and self.at(first - 2).refers:
            return first - 2, [self.at(first - 2)]
        if before.has("possessive") or (before.has("pronoun") and is_han(before.norm)):
            return first - 1, [before]
        # "Acme CEO Ana Ruiz"; but "an Android developer" names no employer.
        start = first - 1 - self.at(first - 2).has("former")
        lead = self.at(start - 1)
        is_one_of_many = lead.has("determiner") and not lead.has("article") and not self.at(start).has("ex")
        is_a_tool = is_one_of_many and self.at(first).has("works_a_tool")  # a Salesforce admin
        if (
            before.name
            and not is_a_tool
            and (
                before.name.seems("company") or not (before.name.guess or before.name.weak or is_one_of_many)
            )
        ):
            return start - lead.has("determiner"), [before]
        return first - before.has("determiner"), []

    def owners_after(self, last: int, unowned: bool) -> tuple[int, list[Word]]:
        if self.at(last).has("there"):
            return last + 1, [self.at(last)]
        link = last + (self.at(last).norm in ("over", "here", "now"))
        named = link + 1 + self.at(link + 1).has("article")
        if self.at(link).has("role_link") and not self.is_owner(named):
            # "a postdoc in the soil lab at MIT"
            link = next((j for j in range(named, named + 4) if not self.at(j).nominal), link)
            named = link + 1 if self.at(link).has("at") else named
        if self.at(link).has("role_link") and self.is_owner(named):
            also = self.at(named + 1).has("and") and self.is_owner(named + 2) and self.ends_clause(named + 3)
            return named + 1 + 2 * also, [self.at(named), *([self.at(named + 2)] if also else [])]
        # "Head of Sales, Acme"
        listed = self.at(last + 1).name if unowned and self.at(last).norm == "," else None
        if listed and (listed.seems("company") or (may_employ(listed) and self.ends_clause(last + 2))):
            return last + 2, [self.at(last + 1)]
        return last, []

    def is_owner(self, i: int) -> bool:
        word, following = self.at(i), self.at(i + 1)
        is_on_the_way = following.has("genitive") and self.at(i + 3).has("at")  # in Keller's lab at EPFL
        is_on_the_way |= following.has("genitive") and bool(
            self.roles(i + 2) or self.roles(i + 3)
        )  # Ana's boss
        describes = following.has("unit_of_work")  # on the Helix project
        return bool(word.name or word.norm in ("me", "mine")) and not (is_on_the_way or describes)

    def ends_clause(self, i: int) -> bool:
        return self.at(i).tag in ("mark", "date") or self.at(i).has("preposition", "conjunction")


def _is_a_state(word: Word) -> bool:
    """Whether a word for a person can also be an adjective, as in "is my niece allergic?"."""
    return word.has("person_noun") and "ADJ" in lemmas(word.norm)


def take_appositions(words: Sequence[Word], phrases: Sequence[RolePhrase]) -> list[Word]:
    """Finds who holds each phrase that stands next to a name, and returns the sentence without those."""
    aside, last_holder = set[Word](), NOTHING
    for phrase in phrases:
        start, end = words.index(phrase.words[0]), words.index(phrase.words[-1]) + 1
        holder, marks = (
            _name_before(words, start, end, phrase) or _name_after(words, start, end) or (NOTHING, [])
        )
        if holder is NOTHING and phrase.owners and _is_bare_apposition(words, start):
            holder = words[start - 1]
        if holder is NOTHING and word_at(words, start - 1).has("and") and word_at(words, start - 2) in aside:
            closer = [word for word in words[end : end + 1] if word.norm in (",", ")")]
            holder, marks = last_holder, [words[start - 1], *closer]  # "Ana, founder of A and adviser to B,"
        if holder is not NOTHING:
            phrase.holders, last_holder = holder.refers, holder
            aside |= {*phrase.words, *marks}
            if phrase.title[-1].has("several_kin") and holder.span > phrase.words[-1].span:
                phrase.holders = heads(words[words.index(holder) :])
    return [word for word in words if word not in aside]


def _before_a_date(words: Sequence[Word], i: int) -> Word:
    """The word here, or the one before it if this is the day of a meeting: "met Ana today"."""
    is_of_a_meeting = word_at(words, i).date and any(
        word.has("contact_verb", "contact_noun") for word in words[: max(i, 0)]
    )
    return word_at(words, i - bool(is_of_a_meeting))


def _name_before(
    words: Sequence[Word], start: int, end: int, phrase: RolePhrase
) -> tuple[Word, list[Word]] | None:
    """Finds the role's holder just before it, with the punctuation around: "Ana, CFO at Acme,".

    There is none in "Met Ana, her boss is Tom".
    """
    has_an_employer = any(word.name for word in phrase.owners)  # unlike "saw Ana today, dentist at 3"
    name = _before_a_date(words, start - 2) if has_an_employer else word_at(words, start - 2)
    opener, following = word_at(words, start - 1), word_at(words, end)
    is_subject = following.tag == "verb" or following.has("be", "have", "modal")
    if not _can_hold(name) or opener.norm not in OPENS_ASIDE or _can_hold(following) or is_subject:
        return None
    return name, [opener, *([following] if following.norm in (",", ")") else [])]


def _name_after(words: Sequence[Word], start: int, end: int) -> tuple[Word, list[Word]] | None:
    """Finds the role's holder just after it, with any punctuation: "Acme's CFO, Ana,", "my sister Ana".

    There is none in "Ana is our CFO, Tom said".
    """
    opener = [word for word in words[end : end + 1] if word.norm in OPENS_ASIDE or word.has("naming")]
    at = end + len(opener)
    is_predicate = bool(opener) and word_at(words, start - 1).has("be", "as")
    if not _can_hold(word_at(words, at)) or word_at(words, at + 1).has("genitive") or is_predicate:
        return None
    return words[at], opener + [word for word in words[at + 1 : at + 2] if opener and word.norm in (",", ")")]


def _is_bare_apposition(words: Sequence[Word], start: int) -> bool:
    """Whether the role describes the name before it, with no comma: "met ana the cfo of acme".

    It doesn't in "sent Ana my lawyer's number".
    """
    verb = word_at(words, start - 2)
    is_indirect_object = verb.tag == "verb" and not verb.has("contact_verb")
    return _can_hold(word_at(words, start - 1)) and not is_indirect_object and not words[start].name


def _can_hold(word: Word) -> bool:
    return word.name is not None and word.name.may_be("person", "company") and not word.name.seems("place")


def may_employ(name: Name) -> bool:
    """Whether the name is a company's, or could be."""
    return name.kind == "company" or (name.may_be("company") and name.guess in ("", "company"))
