"""Finding names in text that has spaces, whether or not it has capitals."""

from collections.abc import Container, Mapping, Sequence

from core.language.names.handles import company_stem, handle_of, spellings
from core.language.words.dictionary import companies, given_names, lemmas, places, surnames
from core.language.words.lexicon import WordClasses, says
from core.language.words.shapes import Shapes
from core.language.words.units import Name
from core.memory.records import Page

Known = Mapping[str, Sequence[Page]]

LONGEST = 8  # tokens in a name
_CLOSERS = {'"': '"', "(": ")", "'": "'"}
_ADJECTIVES = ("ic", "iac", "arian", "ous")  # endings of words that the dictionary lacks: she is coeliac
_INTRODUCES: WordClasses = ("grammar_words", "contact_noun", "person_noun", "company_noun", "kinship", "tie")


def openers_of(known: Known) -> set[str]:
    """Gives the first word of each known name."""
    return {handle.partition(" ")[0].removesuffix("'s") for handle in known}


class NameFinder:
    """Finds the names in one sentence's tokens, by capitals, word lists and the known pages."""

    def __init__(self, text: str, shapes: Shapes, known: Known, openers: Container[str]) -> None:
        self.text, self.at, self.known, self.openers = text, shapes, known, openers

    def find(self) -> list[tuple[range, Name]]:
        found, i = [], 0
        while i < len(self.at.tokens):
            if match := self.titled(i) or self.with_nickname(i) or self.plain(i):
                found.append(match)
            i = match[0].stop if match else i + 1
        return found

    def titled(self, i: int) -> tuple[range, Name] | None:
        """Finds a person's name after a title: "Dr. Okafor"."""
        at, start = self.at, i + 1 + (self.at.norm(i + 1) == ".")
        if not (at.has(i, "title") and at.usable(start)) or at.has(start, "grammar_words"):
            return None
        if at.has(i, "kinship") and at.has(i - 1, "possessive", "genitive"):  # "my aunt" is a role
            return None
        if not (at.capital(start) or at.unusual(start) or at.given(start)):
            return None
        words = range(start, self.run_from(start))
        name = self.name(words, kind="person")
        if len(words) == 1:
            name.text = self.spelled(range(i, words.stop))
            gender = _gender_by_title(at.norm(i))
            others = [page for page in name.pages if gender and _gender_of(page) not in ("", gender)]
            name.pages = tuple(page for page in name.pages if page not in others)  # Mrs Benson isn't Kyle
        return range(i, words.stop), name

    def with_nickname(self, i: int) -> tuple[range, Name] | None:
        """Finds a full name with a nickname inside it, as in 'Elizabeth "Liz" Moore'."""
        at = self.at
        enclosed = _CLOSERS.get(at.norm(i + 1)) == at.norm(i + 3)
        if not (enclosed and all(at.usable(j) and at.capital(j) for j in (i, i + 2, i + 4))):
            return None
        key = handle_of([at.token(i), at.token(i + 4)])
        name = Name(f"{at.token(i).text} {at.token(i + 4).text}", key, "person", pages=tuple(self.pages(key)))
        name.aliases.append(at.token(i + 2).text)
        return range(i, i + 5), name

    def plain(self, i: int) -> tuple[range, Name] | None:
        """Finds a known or a new name that starts here, with any legal form such as "Inc." after it."""
        end = self.known_end(i)
        if not self.at.usable(i) and (end < i + 3 or i in self.at.taken):  # a title may begin with "1:1"
            return None
        if end <= i + 1 or (self.at.capital(end) and not self.is_known_person(i)):
            if not self.opens_name(i):
                return None
            end = max(end, self.run_from(i))
        where = range(i, self.past_legal_form(end))
        return where, self.name(where)

    # Where a name begins

    def opens_name(self, i: int) -> bool:
        at = self.at
        if at.has(i, "grammar_words"):  # Will, May
            return at.given(i) and self.stands_as_name(i) and at.norm(i + 1) not in ("be", "have", "do")
        if any(at.language.at(at.tokens, i - back, "holiday") > back for back in range(1, 4)):  # not Eve
            return False
        if not at.language.has_grammar:
            return self.opens_foreign_name(i)
        if at.common_noun(i):
            return at.given(i) and self.stands_as_name(i)
        if at.norm(i - 1) in ("a", "an") and at.token(i).text.isupper() and at.has(i + 1, "at"):  # a GP at
            return False
        if at.capital(i) and (at.unusual(i) or not at.initial(i)):
            return True
        if at.unusual(i):  # "a sommelier" is just a word that the dictionary lacks
            if at.has(i - 1, "be") and at.norm(i).endswith(_ADJECTIVES) and not at.given(i):
                return at.norm(i) in self.known
            is_expected = at.casual or at.has(i - 1, "preposition") or at.verb_has(i - 1, "contact_verb")
            return at.norm(i) in self.known or at.given(i) or (is_expected and not self.is_described(i))
        if at.norm(i) in self.known and at.initial(i) and at.has(i + 1, "same_in_past"):  # Tom quit
            return True
        may_be_given = at.given(i) and (at.capital(i) or at.casual)
        if (may_be_given or at.norm(i) in self.known) and self.stands_as_name(i):
            return True
        return self.opens_sentence(i) if at.capital(i) else at.casual and self.opens_casual_company(i)

    def is_described(self, i: int) -> bool:
        """Whether the word ends a phrase for a thing: "a sommelier", "the walkthru", "insurance cert"."""
        at, before = self.at, self.at.norm(i - 1)
        introduces = before in at.roles or at.has(i - 1, *_INTRODUCES)
        describes = bool(lemmas(before)) and not (at.verb(i - 1) or at.given(i - 1) or introduces)
        is_last = at.after_phrase(i + 1) or at.surely_finite(i + 1)
        return before in ("a", "an") or (is_last and (describes or at.has(i - 1, "article")))

    def opens_foreign_name(self, i: int) -> bool:
        """Whether a name starts here. With no dictionary, only capitals and known names tell."""
        at = self.at
        if at.norm(i) in self.known or at.given(i):
            return at.capital(i) or (at.casual and len(at.norm(i)) > 3)
        return at.capital(i) and not at.initial(i) and not at.language.capitalises_nouns

    def opens_sentence(self, i: int) -> bool:
        """Whether an ordinary word that opens the sentence with a capital begins a name.

        It does in "Birch Capital led", but not in "Call Dana" or "Lunch with".
        """
        at = self.at
        if at.has(i, "intents", "wh", "contact_noun", "contact_verb", "hedge") or at.surely_finite(i):
            return False
        if at.has(i, "before_a_name"):
            return False
        if at.has(i + 1, "and") and at.capital(i + 2) and at.usable(i + 2):  # Birch and Index both invested
            end = self.run_from(i + 2)
            return not at.has(i + 2, "pronoun") and at.surely_finite(end + at.has(end, "floating"))
        if not (at.capital(i + 1) and at.usable(i + 1)) or at.common_noun(i + 1):
            was_left = at.has(i + 1, "alumnus") and at.norm(i) in companies()  # Google alum Ana Ruiz
            return was_left or at.after_subject(i + 1) or self.past_legal_form(i + 1) > i + 1
        if self.begins_own_name(i + 1):
            return False
        end = self.run_from(i + 1)
        return not at.verb(i) or at.after_subject(end) or (end == i + 2 and at.has(i + 1, "organisation"))

    def stands_as_name(self, i: int) -> bool:
        """Whether a word such as "will", "mark" or "birch" stands where only a name could."""
        at = self.at
        if at.capital(i) and not at.initial(i):
            return True
        if at.has(i, "season") and at.norm(i) not in self.known:
            return False
        is_recipient = at.has(i - 1, "infinitive") and not at.has(
            i + 1, "determiner", "possessive", "pronoun"
        )
        if at.has(i - 1, "determiner", "possessive", "nominative", "modal", "infinitive"):
            return is_recipient and not at.has(i, "modal") and at.after_phrase(i + 1)
        if at.surname(i + 1) and not self.begins_own_name(i + 1):
            return not (at.has(i, "modal") and at.initial(i) and at.bare_verb(i + 2))  # Will Okafor come?
        if at.has(i, "modal"):
            owns_or_does = at.surely_finite(i + 1) or at.has(i + 1, "genitive")
            return owns_or_does or (at.has(i - 1, "preposition") and at.after_phrase(i + 1))
        return at.after_subject(i + 1) or self.is_listed(i) or self.is_object(i)

    def begins_own_name(self, i: int) -> bool:
        """Whether it is a first name or the start of a known name, and so not the end of another."""
        pages = self.known_at(i)
        return (self.at.given(i) and self.at.norm(i) not in surnames()) or any(
            page.handles[0].split()[0] == self.at.norm(i) for page in pages
        )

    def is_listed(self, i: int) -> bool:
        """Whether a given name is followed by "and" or an aside: "Tom and I", "Tom, our banker"."""
        at = self.at
        return at.given(i) and (at.has(i + 1, "and") or (at.capital(i) and at.norm(i + 1) in ",:-("))

    def is_object(self, i: int) -> bool:
        at = self.at
        if at.norm(i - 1) == "who" and at.finite(i):  # who said that; who drew the plans
            return False
        governed = at.has(i - 1, "preposition", "wh", "be", "do", "and")
        governed = governed or at.verb_has(i - 1, "contact_verb", "tell", "owe", "request", "deliver")
        return governed and (at.after_phrase(i + 1) or at.norm(i) in self.known)

    def opens_casual_company(self, i: int) -> bool:
        """Whether a company's name starts here, in text without capitals.

        For example: "works at beacon", "joined blue river labs", "sarah chen from bluebird".
        """
        at, words = self.at, self.at.open_words(i)
        if at.has(i, "not_an_employer", "questions") or at.norm(i).endswith("ing") or at.surely_finite(i):
            return False
        described = any(at.has(j, "organisation", "legal_form") for j in words[1:3])
        after_name = at.has(i - 1, "from") and (at.given(i - 2) or at.given(i - 3) or at.unusual(i - 2))
        if at.has(i - 1, "at") or after_name or at.verb_has(i - 1, "employer_verb"):
            return described or len(words) == 1 or at.surely_finite(i + 1)
        is_subject = i == 0 and at.after_subject(self.run_from(i)) and not at.has(i + 1, "also_a_thing")
        return described and (at.has(i - 1, "from", "of") or is_subject)

    # Where it ends

    def run_from(self, start: int) -> int:
        """Gives where the name that begins at `start` ends."""
        end = start + 1
        while end - start < LONGEST and (step := self.continues(start, end) or 2 * self.links(start, end)):
            end += step
        return end

    def continues(self, start: int, i: int) -> bool:
        """Whether the token at `i` is the next word of the name that begins at `start`."""
        at = self.at
        if not at.usable(i):
            return self.numbers_the_name(start, i)
        if at.has(i, "organisation") and (at.capital(i) or at.casual):
            # "acme ventures into", "acme pay late"
            may_be_verb = (at.finite(i) and at.has(i, "company_or_verb")) or at.has(i, "deliver")
            is_verb = may_be_verb and not at.has(start - 1, "preposition")
            return at.capital(i) or not (at.given(start) or is_verb or at.has(i - 1, "organisation"))
        names_an_occasion = at.has(i, "occasion") and self.known_end(start) == i
        if at.common_noun(i) or at.has(i, "pronoun") or names_an_occasion:
            return False
        if at.capital(i):
            greets = (
                at.initial(start)
                and not at.given(start)
                and bool(self.known_at(i))
                and self.begins_own_name(i)
            )
            return not greets and (at.capital(i - 1) or at.has(i - 1, "particle"))  # "Woohoo Melanie"
        # A phone gives the first word its capital, so "Kenji watanabe" is one name.
        if i > start + 1 or (at.capital(start) and not (at.casual and at.initial(start))):
            return False
        if at.norm(i).endswith("s") and not (at.given(start) or at.norm(i) in surnames()):
            return False  # more likely a plural: "Thornby headshots"
        if at.given(start) or at.unusual(start):
            return at.surname(i) and not self.begins_own_name(i)
        return at.has(i + 1, "organisation") and not (at.finite(i) or at.has(i, "grammar_words"))

    def links(self, start: int, i: int) -> bool:
        """Whether the token joins two parts of one name.

        For example: Ana de Souza, Bank of America, Marks & Spencer, John F. Kennedy, St. Mary's Hospital.
        """
        at = self.at
        if not at.usable(i + 1):
            return False
        if at.has(i, "particle"):
            return at.capital(i + 1) or (at.casual and at.unusual(i + 1))
        if not at.capital(i + 1):
            return False
        joins = {
            "of": i == start + 1 and at.has(start, "organisation"),
            "&": not at.given(start),
            ".": len(at.norm(i - 1)) == 1 or at.has(i - 1, "abbreviation"),
            "'s": at.has(i + 1, "institution") or self.ends_a_shops_name(start, i + 1),
            "'": at.has(i + 1, "institution"),
        }
        return joins.get(at.norm(i), False)

    def ends_a_shops_name(self, start: int, i: int) -> bool:
        """Whether the word after "'s" completes a business's name: "Joe's Cafe", "works at Joe's Pizza".

        It doesn't in "at Acme's Berlin office" or "at Tom's Wedding".
        """
        at = self.at
        if self.is_known_person(start):
            return False
        is_an_employer = at.has(start - 1, "at") and at.verb_has(start - 2, "work")
        return at.has(i, "business") or (is_an_employer and not at.given(i) and at.after_phrase(i + 1))

    def numbers_the_name(self, start: int, i: int) -> bool:
        """Whether a number is part of the name, as in "Studio 54 is closed" but not "sent Ana 54 files"."""
        at = self.at
        if not at.norm(i).isdigit() or i in at.taken or i != start + 1 or at.given(start):
            return False
        return at.capital(start) and (
            at.after_subject(i + 1) or at.after_phrase(i + 1) or at.has(i + 1, "organisation")
        )

    def past_legal_form(self, end: int) -> int:
        at, form = self.at, end + (self.at.norm(end) == ",")
        return (
            form + 1 if at.has(form, "legal_form") and (at.capital(form) or len(at.norm(form)) > 2) else end
        )

    def known_end(self, i: int) -> int:
        """Gives the end of the longest known name that starts here, or `i` if none does."""
        if self.at.norm(i) not in self.openers:
            return i
        return max((end for end, key in spellings(self.at.tokens, i) if key in self.known), default=i)

    def known_at(self, i: int) -> Sequence[Page]:
        """Gives the pages of the longest known name that starts here."""
        return self.known.get(handle_of(self.at.tokens[i : self.known_end(i)]), ())

    def is_known_person(self, i: int) -> bool:
        return any(page.type == "person" for page in self.known_at(i))

    # What it is

    def name(self, where: range, kind: str = "") -> Name:
        """Makes a Name of these tokens, with its likely type and gender and the pages that it may mean."""
        at, first, last = self.at, where[0], where[-1]
        key = handle_of(at.tokens[first : last + 1])
        kind = "company" if len(where) > 1 and at.has(last, "legal_form") else kind
        lower_case = not (at.capital(last) or at.norm(last).isdigit())
        any_word = len(where) == 1 and (
            at.has(first, "nationality") or (at.initial(first) and not at.unusual(first))
        )
        name = Name(self.spelled(where), key, kind, self.guess(where, key))
        surely_given = at.given(first) and (len(where) > 1 or not at.has(first, "given_or_word"))
        name.weak = (lower_case or any_word) and not (surely_given or kind)
        name.gender = given_names().get(at.norm(first), "")
        name.another = at.has(first - 1, "another") and (at.given(first) or name.guess == "person")
        pages = [page for page in self.pages(key) if kind in ("", page.type)]
        name.pages = tuple(page for page in pages if kind or not _only_as_surname(key, page))
        return name

    def spelled(self, where: range) -> str:
        """Gives the name as written, with capitals added if it ends in a lower-case word."""
        words = self.text[self.at.token(where[0]).span.start : self.at.token(where[-1]).span.end].split()
        return " ".join(word.title() if word.islower() and words[-1].islower() else word for word in words)

    def pages(self, key: str) -> Sequence[Page]:
        """Gives the known pages for a handle. "Tern Systems" also finds a company known only as "Tern"."""
        stem = company_stem(key)
        shorter = (page for page in self.known.get(stem, ()) if page.type == "company")
        return self.known.get(key) or [page for page in shorter if _only_as(stem, page)]

    def guess(self, where: range, key: str) -> str:
        """Guesses a name's type from its words and those beside it. Empty if they suggest none."""
        at, first, last = self.at, where[0], where[-1]
        if key in places() or (first < last and at.has(last, "landmark") and not at.given(first)):
            return "place"
        if key in companies() and (at.unusual(first) or at.capital(first)):
            return "company"
        if first < last and (at.has(last, "organisation") or at.has(first + 1, "of")):
            return "company"
        if first < last and at.has(first, "project"):
            return "project"
        if any(character.isdigit() for character in key) or (
            at.has(last, "occasion") and not (first < last and at.given(first))
        ):
            return ""
        if any(at.has(i, "genitive") for i in where):
            return ""
        if at.given(first):
            return "person"
        if at.has(first - 1, "at") and not at.has(last + 1, "genitive"):  # a lawyer at Hexley Okoro
            return ""
        shouted = at.token(first).text.isupper() or at.token(last).text.isupper()
        full = 1 < len(where) < 5 and at.unusual(first) and (at.unusual(last) or at.norm(last) in surnames())
        return "person" if full and not shouted and at.language.has_grammar else ""


def _only_as(stem: str, page: Page) -> bool:
    return page.handles[0] == stem and not any(other.startswith(f"{stem} ") for other in page.handles)


def _only_as_surname(key: str, page: Page) -> bool:
    """Whether a given name matches the page only as its surname. A bare "Kim" is not David Kim."""
    is_surname = page.type == "person" and page.handles[0].endswith(f" {key}")
    return is_surname and key in given_names() and key not in {alias.casefold() for alias in page.aliases}


def _gender_of(page: Page) -> str:
    first = page.title.split()[0].lower().rstrip(".")
    return page.pronoun or _gender_by_title(first) or given_names().get(first, "")


def _gender_by_title(title: str) -> str:
    return "male" if says(title, "mans_title") else "female" if says(title, "womans_title") else ""
