"""Finds the names in Chinese, and groups its characters into words: it has no spaces or capitals."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from core.language.names.handles import handle_of
from core.language.names.recognition import Known
from core.language.words.lexicon import Language, WordClass, joined
from core.language.words.tokens import Token, is_han
from core.language.words.units import Name
from core.language.words.vocabulary import Vocabulary

LONGEST = 12  # characters in a word or a name
BRAND = 4  # characters before a word such as 科技

# jieba's parts of speech
_PERSON, _PLACE = "nr", "ns"
_PROPER = {_PERSON: "", _PLACE: "place", "nt": "company", "nz": ""}
_VERBS = ("v", "vg")
_NOT_IN_NAMES = ("v", "d", "p", "c", "r", "t")

Found = tuple[range, str] | None  # where a name is, and the type that it seems to have


class Segment(NamedTuple):
    """A word as jieba cut it: its tokens, and its part of speech."""

    where: range
    part: str


class ChineseReader:
    """Finds the names and the words in one Chinese sentence.

    It starts from jieba's segments, and corrects them where a listed word or a name says otherwise.
    """

    def __init__(
        self,
        tokens: Sequence[Token],
        taken: Collection[int],
        language: Language,
        vocabulary: Vocabulary,
        known: Known,
    ) -> None:
        self.tokens, self.language, self.vocabulary, self.known = tokens, language, vocabulary, known
        # A link with Chinese in it is one long token, and no word.
        characters = (i for i, token in enumerate(tokens) if len(token.text) == 1 and is_han(token.norm))
        self.free = {i for i in characters if i not in taken}
        self.segments: dict[int, Segment] = {}
        self.openers = {handle.partition(" ")[0] for handle in known}

    def names(self) -> list[tuple[range, Name]]:
        """Finds the names by trying each rule in turn. Later rules can't use the characters taken."""
        found = []
        for rule in (
            self.company,
            self.employer,
            self.known_name,
            self.titled_person,
            self.person,
            self.acting_person,
            self.other,
        ):
            self.segment()
            for i in sorted(self.free):
                if i in self.free and (match := rule(i)):
                    found.append((match[0], self.name(*match)))
                    self.free -= set(match[0])
        return found

    def words(self) -> list[tuple[range, bool]]:
        """Groups the characters that no name or date took into words, and says if each can be a verb."""
        self.segment()
        found: list[tuple[range, bool]] = []
        for i in sorted(self.free):
            if not found or i >= found[-1][0].stop:
                segment = self.segments[i]
                whole = [
                    range(i, end) for end in self.ends(i) if self.listed(i, end) and self.is_boundary(end)
                ]
                for piece in whole[:1] or self.taken_apart(segment.where):
                    tagged = piece == segment.where and segment.part in _VERBS
                    found.append((piece, tagged or self.is_listed_verb(piece.start, piece.stop)))
        return found

    def segment(self) -> None:
        """Has jieba cut the characters that are still free into words."""
        import rjieba  # its dictionary takes a moment to load, and most text has no Chinese

        self.segments = {}
        for start in sorted(i for i in self.free if i - 1 not in self.free):
            end = next(i for i in range(start, len(self.tokens) + 1) if i not in self.free)
            for word, part in rjieba.tag("".join(token.text for token in self.tokens[start:end])):
                where = range(start, start + len(word))
                self.segments |= dict.fromkeys(
                    where, Segment(where, _PERSON if part.startswith(_PERSON) else part)
                )
                start = where.stop

    def taken_apart(self, segment: range) -> list[range]:
        """Splits a segment that is made of listed words, or that has a past marker inside.

        发给 is 发 and 给, and 吃了饭 has 了 in it. 会议 stays whole.
        """
        pieces, i = [], segment.start
        while i < segment.stop:
            end = next((end for end in range(segment.stop, i, -1) if self.listed(i, end)), segment.stop)
            pieces.append(range(i, end))
            i = end
        inflected = any(self.has(piece.start, "past") for piece in pieces[1:])
        return pieces if inflected or self.listed(pieces[-1].start, pieces[-1].stop) else [segment]

    def name(self, where: range, guess: str) -> Name:
        tokens = self.tokens[where.start : where.stop]
        key = handle_of(tokens)
        return Name(
            "".join(token.text for token in tokens), key, guess=guess, pages=tuple(self.known.get(key, ()))
        )

    def company(self, i: int) -> Found:
        """Finds a company's name: a brand, then a word for a kind of organisation, as in 星河科技."""
        end = start = i
        while (length := self.has(end, "organisation", "legal_form")) and self.is_free(end, end + length):
            end += length
        while end > i and self.extends_brand(start, i - start):
            start = self.segments[start - 1].where.start
        if self.has(i - 1, "schooling"):  # 在上海读大学
            return None
        if i - start < 2 or any(page.type == "person" for page in self.known.get(self.key(start, i), ())):
            return None
        only_says_company = i + self.has(i, "legal_form") == end
        return (
            None
            if only_says_company and self.segments[start].part not in _PROPER
            else (range(start, end), "company")
        )

    def employer(self, i: int) -> Found:
        """Finds a company by its standing where an employer does: 在北辰云图当经理, 是北辰云图的法务.

        It is skipped if jieba takes it for one word, or if it may be a person's name.
        """
        if not any(self.has(start, "before_employer") == i - start for start in range(max(0, i - 3), i)):
            return None
        for end in range(i + 2, i + 2 * BRAND + 1):
            if not self.is_free(i, end) or self.is_function(end - 1):
                return None
            has_role = self.has(end, "genitive") and self.has_role_soon(end + 1)
            if has_role or self.has(end, "after_employer"):
                where, part = self.segments[i]
                may_be_person = end - i < 4 and (part == _PERSON or self.has(i, "surname"))
                return None if where == range(i, end) or may_be_person else (range(i, end), "company")
        return None

    def has_role_soon(self, i: int) -> bool:
        spans = ((start, end) for start in range(i, i + BRAND) for end in self.ends(start))
        return any(
            role.predicate == "works_at"
            for span in spans
            for role in self.vocabulary.roles.get(self.key(*span), ())
        )

    def extends_brand(self, start: int, length: int) -> bool:
        if start - 1 not in self.free or length >= BRAND or self.is_function(start - 1):
            return False
        return length < 2 or self.segments[start - 1].part == _PLACE

    def known_name(self, i: int) -> Found:
        """Finds the longest known name that starts here, unless it is only part of another person's."""
        ends = self.ends(i) if self.tokens[i].norm in self.openers else ()
        end = next((end for end in ends if end > i + 1 and self.key(i, end) in self.known), 0)
        where, part = self.segments[i]
        # 王丽华 is not 王丽, and neither is the end of a longer name.
        is_part_of_another = part == _PERSON and (
            where.start < i
            or (where.stop > end and not (self.starts_phrase(end) or self.has(end, "deliver")))
        )
        return (range(i, end), "") if end and not is_part_of_another else None

    def titled_person(self, i: int) -> Found:
        """Finds a surname with a familiar prefix or a title: 老赵, 张总, 李医生."""
        if self.segments[i].where.start != i:
            return None
        familiar = self.has(i, "familiar") and self.has(i + 1, "surname") == 1 and self.is_boundary(i + 2)
        surname = self.has(i, "surname")
        honorific = self.has(i + surname, "honorific") if surname else 0
        end = i + 2 if familiar else i + surname + honorific
        return (range(i, end), "person") if (familiar or honorific) and self.is_free(i, end) else None

    def person(self, i: int) -> Found:
        """Finds a surname and the given name after it.

        jieba must take the surname for part of a name, or it must stand alone where a phrase begins.
        """
        (where, part), given = self.segments[i], i + self.has(i, "surname")
        if given == i or where.start != i or self.listed(i, where.stop):
            return None
        if part != _PERSON and not (where.stop == given and self.opens_phrase(i)):
            return None
        length = next((n for n in (0, 1) if not self.continues_name(where, given + n, second=bool(n))), 2)
        return (range(i, given + length), "person") if length else None

    def continues_name(self, segment: range, i: int, second: bool) -> bool:
        """Whether this character belongs to the given name, which has one or two.

        jieba may have taken the next word for the second.
        """
        if i not in self.free or self.is_function(i) or (second and self.starts_phrase(i)):
            return False
        own, part = self.segments[i]
        if second and self.has(i - 3, "preposition") and self.has(i, "deliver") == 1:  # 给王丽发报价
            return any(self.is_listed_verb(i + 1, i + n) for n in (2, 3)) and not self.is_boundary(i)
        if second and own == range(i, i + 2) and self.is_listed_verb(i + 1, i + 2):  # 何子墨通了电话
            return True
        return i in segment or (own.stop - i <= 2 - second and not (second and part in _NOT_IN_NAMES))

    def acting_person(self, i: int) -> Found:
        """Finds a name before a verb that only people do, whatever jieba says: 方圆答应了, 跟程一诺聊了."""
        given = i + self.has(i, "surname")
        opens = i - 1 not in self.free or self.has(i - 1, "company")
        if (
            given == i
            or not opens
            or self.segments[i].part in ("t", "d")
            or self.listed(i, self.segments[i].where.stop)
        ):
            return None
        verbs = (
            ("person_verb", "commit", "contact_verb")
            if self.has(i - 1, "company")
            else ("person_verb", "commit")
        )
        end = next(
            (end for end in (given + 1, given + 2) if self.is_free(i, end) and self.has(end, *verbs)), 0
        )
        return (range(i, end), "person") if end else None

    def other(self, i: int) -> Found:
        """Finds any other word that jieba tags as a proper noun, unless it is a listed word."""
        where, part = self.segments[i]
        is_listed = any(self.listed(i, end) for end in self.ends(i) if end >= where.stop)
        whole = where.start == i and len(where) > 1 and not is_listed
        return (where, _PROPER[part]) if part in _PROPER and whole else None

    def opens_phrase(self, i: int) -> bool:
        return i - 1 not in self.free or self.is_function(i - 1)

    def starts_phrase(self, i: int) -> bool:
        """Whether a word that begins a new phrase stands here: 是, 的, 说, or the 住 of 住在."""
        verb_with_goal = self.is_listed_verb(i, i + 1) and self.has(i + 1, "goal", "past")
        return bool(verb_with_goal or self.has(i, "be", "genitive", "report", "preposition", "modal"))

    def is_function(self, i: int) -> bool:
        """Whether this character is part of a listed word."""
        pieces = self.taken_apart(self.segments[i].where)
        return any(self.listed(piece.start, piece.stop) for piece in pieces if i in piece)

    def listed(self, start: int, end: int) -> bool:
        """Whether these characters make a word of the schema or of the language's word lists."""
        key = self.key(start, end)
        in_schema = key in self.vocabulary.frames or key in self.vocabulary.roles
        return in_schema or not self.language.classes(key).isdisjoint(
            ("grammar_words", "meanings", "wh", "nickname")
        )

    def is_listed_verb(self, start: int, end: int) -> bool:
        key = self.key(start, end)
        return key in self.vocabulary.frames or not self.language.classes(key).isdisjoint(
            self.language.verb_classes
        )

    def is_boundary(self, i: int) -> bool:
        return i not in self.segments or self.segments[i].where.start == i

    def is_free(self, start: int, end: int) -> bool:
        return self.free.issuperset(range(start, end))

    def ends(self, i: int) -> list[int]:
        """Gives each place at which a run of free characters from here could end, the furthest first."""
        return [end for end in range(i + LONGEST, i, -1) if self.is_free(i, end)]

    def key(self, start: int, end: int) -> str:
        return joined(self.tokens[start:end])

    def has(self, i: int, *classes: WordClass) -> int:
        return self.language.at(self.tokens, i, *classes)
