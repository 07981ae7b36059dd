"""From a text to the words of its sentences, with each name and each date as one word."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from core.language.dates.phrases import dates_in
from core.language.names.chinese import ChineseReader
from core.language.names.handles import company_stem, handle, handle_of, handles, spellings
from core.language.names.recognition import Known, NameFinder, openers_of
from core.language.text.outline import EMPHASIS, labels_only
from core.language.text.sentences import sentences
from core.language.words.dictionary import employer_in, lemmas
from core.language.words.lexicon import joined, language_of, says
from core.language.words.shapes import Shapes
from core.language.words.tokens import Token
from core.language.words.units import Name, Tag, Word, word_at
from core.language.words.vocabulary import Vocabulary
from core.values import Span

MESSAGE = 2000  # characters; in a longer text only capitalised words are looked up as names


@dataclass(frozen=True, slots=True)
class Setting:
    """What the parser must know beyond the text: the day, who is speaking, and the known names."""

    today: date
    vocabulary: Vocabulary
    look_up: Callable[[Iterable[str]], Known]
    speaker: Name
    owner: Name
    earlier: Sequence[Name] = ()  # whom the conversation or the page is about
    together: Sequence[Name] = ()  # whom a "they" means before the text names anybody
    cast: Collection[str] = ()  # the handles of those whom a chat or a transcript is known to label
    audience: Sequence[Name] = ()  # whom it was written to, where that isn't the owner
    day_first: bool = False  # 03/06 is the third of June
    also_asks: bool = False  # the text comes with a request, so its fragments may only lead up to that
    is_a_mail: bool = False
    is_a_message: bool = False  # typed or forwarded to the bot, and not a document or a transcript


class Tokenised:
    """One text cut into sentences of tokens, before anything is known of its names."""

    def __init__(self, text: str) -> None:
        self.language, self.is_message = language_of(text), len(text.strip()) < MESSAGE
        self.text, self.links = labels_only(text)
        lines = ((span, self.language.tokens(self.text, span)) for span in sentences(text))
        self.lines = [(span, kept) for span, tokens in lines if (kept := self.cleaned(tokens))]

    def cleaned(self, tokens: Sequence[Token]) -> list[Token]:
        """Drops marks of emphasis, and makes the "ex" of "ex-Google" a word of its own."""
        kept: list[Token] = []
        for token in (token for token in tokens if token.norm not in EMPHASIS):
            prefix, _, rest = token.norm.partition("-")
            if rest and "ex" in self.language.classes(prefix):
                (start, end), cut = token.span, len(prefix) + 1
                kept.append(Token(prefix, Span(start, start + len(prefix)), prefix))
                token = Token(token.text[cut:], Span(start + cut, end), rest)
            is_former = kept and "former" in self.language.classes(kept[-1].norm)
            if is_former and (company := employer_in(token.norm)):  # "ex-Googler" reads as "Google alum"
                (start, end), cut = token.span, len(company)
                kept[-1] = Token(token.text[:cut], Span(start, start + cut), company)
                token = Token(token.text[cut:], Span(start + cut, end), "alum")
            kept.append(token)
        return kept

    def possible_handles(self) -> set[str]:
        """Gives each run of words that could be a known name, so that one request looks them all up."""
        found = {handle(link.label) for link in self.links.values()}
        for _, tokens in self.lines:
            for i, first in enumerate(tokens):
                if first.norm[0].isalnum() and (self.is_message or not first.text.islower()):
                    runs = [(key, tokens[end - 1]) for end, key in spellings(tokens, i)]
                    found.update(key for key, last in runs if self.is_message or not last.text.islower())
                    found.update(company_stem(key) for key, last in runs[1:3] if last.text.istitle())
                    found.add(first.norm.removesuffix("s"))
        return found - {""}


class Lexer(Tokenised):
    """Reads one text into sentences of words. All mentions of the same name share one Name."""

    def __init__(self, text: str, setting: Setting) -> None:
        super().__init__(text)
        self.setting = setting
        self.known = setting.look_up(self.possible_handles())
        self.openers = openers_of(self.known)
        inner = (
            token for _, tokens in self.lines for before, token in pairwise(tokens) if before.norm.isalnum()
        )
        capitals = any(token.text[0].isupper() and not self.language.classes(token.norm) for token in inner)
        self.casual = self.is_message and not capitals
        self.seen: dict[str, list[Name]] = {}
        for name in (setting.owner, setting.speaker):
            self.enrol(name)

    def sentences(self) -> Iterator[tuple[Span, list[Word]]]:
        self.enrol_speakers()
        return ((span, self.words(self.with_apostrophes(tokens))) for span, tokens in self.lines)

    def enrol_speakers(self) -> None:
        """Reads a transcript's speaker labels first, so that short names match the full ones.

        "Priya, what's new?" may come before the label that gives her name in full.
        """
        labels = [
            tokens[: colon + 1]
            for _, tokens in self.lines
            for colon in (2, 3)
            if colon < len(tokens)
            and tokens[colon].norm == ":"
            and all(t.text.istitle() for t in tokens[:colon])
        ]
        if len(labels) > 2:
            for label in {joined(label): label for label in labels}.values():
                self.words(label)

    def with_apostrophes(self, tokens: Sequence[Token]) -> list[Token]:
        """Restores the apostrophes that hurried typing drops: "ill send", "kenjis birthday"."""
        at = Shapes(tokens, (), self.language, (), self.known, self.casual)
        restored: list[Token] = []
        for i, token in enumerate(tokens):
            length, full = self.language.value(tokens, i, "bare_contraction")
            stem, (start, end) = token.norm.removesuffix("s"), token.span
            unknown_plural = stem in self.known and token.norm not in self.known and not lemmas(token.norm)
            is_told = at.verb_has(i - 2, "tell") and not at.verb_has(i - 2, "deliver")  # told her id call
            is_a_word = at.has(i - 1, "be", "determiner", "possessive", "as") and not (
                is_told and at.has(i - 1, "pronoun")
            )
            if length and at.bare_verb(i + 1) and not is_a_word:
                restored += [Token(token.text.lower(), token.span, word) for word in full.split()]
            elif unknown_plural and at.norm(i + 1).isalpha():
                restored += [
                    Token(token.text[:-1], Span(start, end - 1), stem),
                    Token("s", Span(end - 1, end), "'s"),
                ]
            else:
                restored.append(token)
        return restored

    def words(self, tokens: list[Token]) -> list[Word]:
        """Groups one sentence's tokens into words: links first, then dates, names and the rest."""
        line, vocabulary = _Line(self, tokens), self.setting.vocabulary
        line.add_names(self.linked(tokens))
        for mention in dates_in(tokens, self.language, self.setting.today, day_first=self.setting.day_first):
            if line.taken.isdisjoint(mention.tokens) and not self.is_in_known_name(tokens, mention.tokens):
                line.add(mention.tokens, "date").date = mention
        shapes = Shapes(tokens, set(line.taken), self.language, vocabulary.roles, self.known, self.casual)
        line.add_names(NameFinder(self.text, shapes, self.known, self.openers).find())
        if self.language.code == "zh":
            reader = ChineseReader(tokens, line.taken, self.language, vocabulary, self.known)
            line.add_names(sorted(reader.names(), key=lambda found: found[0].start))
            for where, can_be_verb in reader.words():
                word = line.add(where)
                word.lemma = word.norm if can_be_verb else ""
        for i in range(len(tokens)):
            if i not in line.taken:
                line.add(range(i, i + self.phrase_length(tokens, i, line.taken)))
        return _with_numerals(line.in_order())

    def is_in_known_name(self, tokens: Sequence[Token], date: range) -> bool:
        """Whether what looks like a date is a known name, or part of one.

        For example: the Q1 of "Acme Board Meeting Q1 2025", or "send it to June" once June is somebody.
        """
        if date.start and tokens[date.start - 1].norm in ("in", "by", "until", "since"):
            return False
        starts = range(max(0, date.start - 8), date.start + 1) if self.known else ()
        runs = ((start, end, key) for start in starts for end, key in spellings(tokens, start))
        return any(
            end >= date.stop
            and key in self.known
            and (start < date.start or len(date) == 1 or end > date.stop)
            for start, end, key in runs
        )

    def phrase_length(self, tokens: Sequence[Token], i: int, taken: set[int]) -> int:
        """Counts the tokens from here that act as one word.

        "going to" and "no longer" do, but not the "going to" of "going to Oslo".
        """
        length = self.language.at(tokens, i, "semi_modal", "negation", "preposition", "compound")
        if length < 2 or not taken.isdisjoint(range(i, i + length)):
            return 1
        at = Shapes(tokens, taken, self.language, (), (), self.casual)
        before_verb = i + length not in taken and (at.bare_verb(i + length) or at.has(i + length, "adverb"))
        return length if before_verb or not self.language.at(tokens, i, "semi_modal") else 1

    def linked(self, tokens: Sequence[Token]) -> Iterator[tuple[range, Name]]:
        """Yields the tokens of each Markdown or wiki link's label, with a Name for it."""
        for i, token in enumerate(tokens if self.links else ()):
            if link := self.links.get(token.span.start):
                length = max(1, sum(one.span.end <= token.span.start + len(link.label) for one in tokens[i:]))
                key = handle_of(tokens[i : i + length])
                pages = tuple(self.known.get(key, ()))
                yield range(i, i + length), Name(link.label, key, pages=pages, link=link.target)

    def same_as_before(self, name: Name) -> Name:
        """Gives the earlier Name that this mention repeats, or else records it as a new one.

        The "Alice" of the second sentence is the "Alice Wang" of the first.
        """
        earlier = [other for other in self.seen.get(name.handle, []) if name.link in ("", other.link)]
        namesake_of_owner = any(one.is_owner for one in earlier) and name.pages and " " not in name.handle
        if len(earlier) == 1 and not name.another and not namesake_of_owner:
            earlier[0].weak &= name.weak
            return earlier[0]
        kinds = {page.type for page in name.pages}
        name.kind = name.kind or (kinds.pop() if len(kinds) == 1 else "")
        if len(name.pages) == 1:
            name.gender = name.pages[0].pronoun or name.gender
        self.enrol(name)
        return name

    def enrol(self, name: Name) -> None:
        """Records a name under each form by which a later mention may call it."""
        if name.is_owner:  # never by surname alone, which relatives share
            forms = tuple(form for one in (name.text, *name.aliases) for form in handles(one, "person")[:2])
        else:
            kind = name.kind or name.guess or ("person" if name.link else "company")
            forms = handles(name.text, kind, name.aliases)
        for form in {name.handle, *forms} - {""}:
            if name not in (others := self.seen.setdefault(form, [])):
                others.append(name)


class _Line:
    """One sentence's tokens, as they are claimed by words."""

    def __init__(self, lexer: Lexer, tokens: Sequence[Token]) -> None:
        self.lexer, self.tokens = lexer, tokens
        self.taken: set[int] = set()
        self.words: dict[int, Word] = {}

    def add(self, where: range, tag: Tag | None = None) -> Word:
        span = Span(self.tokens[where[0]].span.start, self.tokens[where[-1]].span.end)
        norm = joined(self.tokens[where.start : where.stop])
        classes = self.lexer.language.classes(norm)
        word = Word(span.of(self.lexer.text), span, norm, classes & {"department"} if tag else classes)
        word.tag = tag or _first_tag(word)
        self.taken.update(where)
        self.words[where.start] = word
        return word

    def add_names(self, found: Iterable[tuple[range, Name]]) -> None:
        for where, name in found:
            self.add(where, "name").refers = [self.lexer.same_as_before(name)]

    def in_order(self) -> list[Word]:
        return [self.words[start] for start in sorted(self.words)]


def _with_numerals(words: list[Word]) -> list[Word]:
    """Makes a number of the "I" in "finish Phase I report", where it would pass for a subject."""
    for i, (label, word) in enumerate(pairwise(words)):
        if i and word.text == "I" and label.text.istitle() and says(label.text.split()[-1], "numbered"):
            following = word_at(words, i + 2)
            is_past = lemmas(following.norm).get("VERB", following.norm) != following.norm.removesuffix("s")
            has_a_verb = following.has("be", "have", "do", "modal", "semi_modal") or (
                is_past and "NOUN" not in lemmas(following.norm)
            )
            if not has_a_verb:
                word.tag, word.classes = "number", frozenset()
    return words


def _first_tag(word: Word) -> Tag:
    if word.norm[0].isdigit():
        return "number"
    if word.has("grammar_words"):
        return "function"
    return "noun" if word.norm[0].isalpha() else "mark"
