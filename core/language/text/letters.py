"""The parts of a mail (header, body, signature, quoted replies), and what they say of its sender.

They are told by their shape and by the sender's name, so that the mail's language hardly matters.
"""

import re
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from core.folding import words
from core.language.words.dictionary import given_names, is_ordinary
from core.language.words.lexicon import language, language_of
from core.values import Span

LONGEST = 50_000  # characters
TAIL, CARD = 30, 12  # lines: in which a signature may begin, and that it may have before its small print
CARD_WORDS = 12  # in one of those lines
_FIELD = re.compile(
    r"(from|to|cc|date|sent to|sent|subject|发件人|收件人|抄送|日期|主题) ?[:：] *(.*)\n*", re.IGNORECASE
)
_ANY_FIELD = re.compile(r"\*{0,2}[^\W\d][\w -]{0,15}?\*{0,2}\s?[:：]\*{0,2} *\S")
_DATED = re.compile(r"(?:19|20)\d\d.*\d[:.h]\d\d|\d[:.h]\d\d.*(?:19|20)\d\d|\d[./]\d\d?[./]\d\d")
_RULE = re.compile(r"[-_=]{4,}(?:[^-_=]{1,40}[-_=]{4,})?")
_POSTSCRIPT = re.compile(r"\(?P\.? ?P?\.?S\b|btw\b|N\.?B\b", re.IGNORECASE)
_REACHES = re.compile(r"\w@\w|www\.|https?://|\d[\d ().-]{6,}\d")
_LINE = re.compile(r"[^\n]*\S[^\n]*")
_ADDRESS = re.compile(r"\s*<[^<>]*>|\S+@\S+|\"")
SEPARATOR = re.compile(r" *(?:[|·•]|,| [/~–—-] |  +) *")  # between the parts of a signature's line

LONGEST_TITLE = 7  # words in a title, or in a firm's name


class Letter(NamedTuple):
    sender: str  # the name in its header, if it has one
    subject: str
    body: Span  # without its header, greeting, sign-off and signature
    greeting: Span
    signature: Span  # with its sign-off, and without its small print
    postscript: Span
    earlier: int  # where the mails that it quotes begin

    def tells(self, span: Span) -> bool:
        """Whether these words are the sender's news."""
        return self.body.overlaps(span) or (self.postscript.end > 0 and self.postscript.overlaps(span))


@lru_cache(maxsize=64)
def letter_in(text: str) -> Letter | None:
    """Reads a text as a mail. Gives None unless it has a header, or a line that greets or signs off."""
    if len(text) > LONGEST:
        return None
    fields, start = dict[str, str](), 0
    while (field := _FIELD.match(text, start)) and field[1].casefold() not in fields:
        fields[field[1].casefold()], start = field[2].strip(), field.end()
    sender = fields.get("from") or fields.get("发件人", "")
    if not (len(fields) > 1 or "@" in sender or "to" in fields):
        fields, sender, start = {}, "", 0
    sender = _ADDRESS.sub("", sender).strip()
    lines = [Span(*line.span()) for line in _LINE.finditer(text, start)]
    own = earlier_mail_at([line.of(text) for line in lines]) or len(lines)
    earlier, lines = lines[own].start if lines[own:] else len(text), lines[:own]
    # A line such as "OFFICIAL" may stand above the greeting.
    marked = bool(
        fields and lines[2:] and lines[0].of(text).isupper() and _is_a_greeting(lines[1].of(text), fields)
    )
    greets = marked + (len(lines) > 1 and _is_a_greeting(lines[marked].of(text), fields))
    greeting, lines = _across(lines[:greets]), lines[greets:]
    signed = _signature_at(text, lines, sender)
    if not lines or not (fields or greets or signed < len(lines)):
        return None
    card, after = _card_and_postscript(text, lines[signed:])
    subject = fields.get("subject") or fields.get("主题", "")
    return Letter(sender, subject, _across(lines[:signed]), greeting, _across(card), _across(after), earlier)


def earlier_mail_at(lines: Sequence[str]) -> int | None:
    """The first line of a quoted mail's header, or of the "On …, Ana wrote:" above a closing quotation."""
    for number, line in enumerate(lines):
        block = [one for one in lines[number : number + 5] if _ANY_FIELD.match(one)]
        is_a_header = block[:3] == list(lines[number : number + 3]) and len(block) > 2
        if is_a_header and "@" in "".join(block[:3]) and _DATED.search("\n".join(block[1:])):
            return number - bool(number and _RULE.fullmatch(lines[number - 1].strip()))
        for length in (1, 2) if _DATED.search(line) and not line.startswith(">") else ():
            said, below = " ".join(lines[number : number + length]), lines[number + length :]
            quoted = [one.startswith(">") for one in below if one.strip()]
            if (
                said.rstrip().endswith((":", "："))
                and quoted
                and (all(quoted) or ("@" in said and not any(quoted)))
            ):
                return number
    return None


def _across(lines: Sequence[Span]) -> Span:
    return Span(lines[0].start, lines[-1].end) if lines else Span(0, 0)


def _is_a_greeting(line: str, fields: dict[str, str]) -> bool:
    """Whether the line is "Hi Maya," or, under a header, just "Maya," or "Hej Maya"."""
    own = language_of(line)
    tokens, ending = own.tokens(line), line.rstrip()[-1]
    is_polite = any(one.at(tokens, 0, "greeting", "salutation") for one in (own, language()))
    said, readers = words(line), words(_ADDRESS.sub("", fields.get("to", "")))
    names_them = 0 < len(said) <= 2 and any(name.startswith(said[-1]) for name in readers)
    is_a_name = bool(fields) and ((ending in ",，" and len(said) <= 3) or names_them)
    return ending not in "?." and (is_a_name or (is_polite and len(said) <= (7 if ending == "," else 4)))


def _signature_at(text: str, lines: Sequence[Span], sender: str) -> int:
    """The first of the closing lines, which signs off or has the sender's name; or else the end."""
    for number in range(max(1, len(lines) - TAIL), len(lines)):
        line, opens_a_block = lines[number].of(text).strip(), text[: lines[number].start].endswith("\n\n")
        is_signed = _is_signed_by(line, sender) or (
            number == len(lines) - 1 and _is_a_first_name(line, sender)
        )
        is_a_card = (
            opens_a_block and _is_a_name(line) and _REACHES.search(text, lines[number].start, lines[-1].end)
        )
        if not (line == "--" or is_signed or is_a_card or _signs_off(line)):
            continue
        card, after = _card_and_postscript(text, lines[number:])
        if card and (not after or is_signed or len(card) > 1):
            before = lines[number - 1]
            is_led = is_signed or before.of(text).rstrip().endswith(",")
            return number - (is_led and number > 1 and _may_sign_off(text, before, opens_a_block))
    return len(lines)


def _is_signed_by(line: str, sender: str) -> bool:
    """Whether a line opens with the sender's name as people sign: "Fen x", "N", "Dr. T. Bassett, CFO"."""
    signed, names = SEPARATOR.split(line.strip("-–—~* "))[0], words(sender)
    said = re.sub(r"\(.*?\)", "", signed).replace(".", " ").split()
    if not (said and names) or len(said) > 6 or signed.endswith(("?", ":")) or re.search(r"\d", signed):
        return False
    folded = words(" ".join(said))
    if said[1:] and not all(word[0].isupper() or len(word) == 1 or word.casefold() in names for word in said):
        return False
    is_short = len(said) <= 2 and signed == line.strip("-–—~* ")
    initials = "".join(name[0] for name in names)
    has_a_part = any(word in names for word in folded)
    is_cut = is_short and any(names[0].startswith(word) or word == initials for word in folded[:1])
    return (has_a_part and (is_short or not line.rstrip().endswith((".", "?")) or line.istitle())) or is_cut


def _is_a_first_name(line: str, sender: str) -> bool:
    """Whether the line is one word that the sender's name is cut from: "Fenella", where it says Fen."""
    return line.isalpha() and any(line.casefold().startswith(name) for name in words(sender)[:1])


def _is_a_name(line: str) -> bool:
    name = SEPARATOR.split(line)[0]
    is_a_greeting = language().at(language().tokens(name), 0, "greeting", "salutation", "title")
    return name.istitle() and 1 < len(name.split()) <= 3 and not is_a_greeting


def _signs_off(line: str) -> bool:
    """Whether the line is only a courtesy, perhaps with a name: "Best,", "Cheers Daz"."""
    for one in (language_of(line), language()):
        tokens = [token for token in one.tokens(line) if token.norm[0].isalnum()]
        polite = one.at(tokens, 0, "thanks", "sign_off")
        if polite and len(tokens) <= polite + 2 and all(token.text.istitle() for token in tokens[polite:]):
            return True
    return False


def _may_sign_off(text: str, span: Span, stands_apart: bool) -> bool:
    """Whether the line above a name is a courtesy that no list has: "Chin up,", "Yours ever"."""
    line = span.of(text).strip()
    if not text[: span.start].endswith("\n\n") or re.search(r"[\d?]|\.$", line) or len(line.split()) > 8:
        return False
    has_a_courtesy = language().find(language().tokens(line), "sign_off") is not None
    is_foreign = not any(map(is_ordinary, words(line)))
    return (
        line.endswith(",") or has_a_courtesy or (len(line.split()) <= 3 and (is_foreign or not stands_apart))
    )


def _card_and_postscript(text: str, lines: Sequence[Span]) -> tuple[Sequence[Span], Sequence[Span]]:
    """Splits the closing lines. Prose under a full signature is small print, unless it is marked "PS"."""
    end = next((n for n, one in enumerate(lines) if n and _is_prose(one.of(text), n > 2)), len(lines))
    if end > CARD:
        return [], []
    rest = lines[end:]
    has_details = end > 3 or (end > 1 and _REACHES.search(text, lines[0].start, lines[end - 1].end))
    is_boilerplate = has_details or is_small_print(_across(rest).of(text))
    first = next((n for n, one in enumerate(rest) if _POSTSCRIPT.match(one.of(text).strip())), None)
    return lines[:end], rest[first:] if first is not None else [] if is_boilerplate else rest


def is_small_print(text: str) -> bool:
    """Whether the text has a word that disclaimers use, in one of several languages."""
    return language().find(language().tokens(text), "small_print") is not None


def _is_prose(line: str, may_be_a_motto: bool) -> bool:
    line, longest = line.strip(), max(len(part.split()) for part in SEPARATOR.split(line))
    is_a_sentence = line.endswith((".", "?", "!", "。")) and not (line.istitle() or line[-3:].isupper())
    lower_case = sum(word.islower() for word in line.split())
    if _POSTSCRIPT.match(line) or longest > CARD_WORDS or (lower_case > 6 and not _REACHES.search(line)):
        return True
    return is_a_sentence and lower_case > 1 and not (may_be_a_motto and longest <= 4)


class Signature(NamedTuple):
    firm: str
    role: str
    span: Span  # from the first line that gives either, to the last
    nickname: str


class _Part(NamedTuple):
    text: str
    line: Span


def signature_of(text: str, letter: Letter, domain: str, roles: Container[str]) -> Signature:
    """`domain` is the name in the sender's work address: "acme" for ana@acme.com. `roles` are job nouns."""
    parts = list(_parts(text, letter))
    titled = (one for one in parts if any(word in roles or word[:-1] in roles for word in words(one.text)))
    role = next((one for one in titled if not is_called(one.text, domain)), None)
    others = [one for one in parts if one is not role and one.text[0].isupper()]
    firms = (
        one
        for test in (lambda name: is_called(name, domain), is_a_firm)
        for one in reversed(others)
        if test(one.text)
    )
    firm = next(firms, None)
    if not role and firm and parts.index(firm) == 1:  # a title in another language
        role = parts[0]
    if not firm and role and not domain:
        firm = next((one for one in reversed(others) if one.text.istitle() and one.line >= role.line), None)
    lines = sorted(one.line for one in (role, firm) if one)
    return Signature(
        firm.text if firm else "",
        role.text if role else "",
        Span(lines[0].start, lines[-1].end) if lines else Span(0, 0),
        _nickname(letter.signature.of(text), letter.sender),
    )


def signed_name(text: str, letter: Letter) -> str:
    """The full name in a signature, for a mail from an address that several people share."""
    names = (SEPARATOR.split(line.strip())[0] for line in letter.signature.of(text).split("\n")[:4])
    full = (name for name in names if name.istitle() and 1 < len(name.split()) <= 3 and not is_a_firm(name))
    return next(
        (name for name in full if words(name)[0] in given_names() or not is_ordinary(words(name)[-1])), ""
    )


def is_called(name: str, domain: str) -> bool:
    """Whether a firm's name is the one in a domain, as Oxbow Cycles is in "oxbowcycles" and "oxbow-uk"."""
    said, label = words(name), "".join(words(domain))
    if not (said and label):
        return False
    run = "".join(word for word in said if word not in ("the", "and"))
    run, label = (re.sub("(?<=[aou])e", "", one) for one in (run, label))  # Prüfwerk is pruefwerk
    initials = "".join(word[0] for word in said)
    is_in_part = (
        len(said[0]) > 3 and label.startswith(said[0]) and (len(said) == 1 or not is_ordinary(said[0]))
    )
    is_shortened = len(said) > 1 and label.startswith(said[0]) and label.endswith(said[-1])
    return run.startswith(label) or is_in_part or is_shortened or (len(said) > 1 and label == initials)


def is_a_firm(name: str) -> bool:
    """Whether a name of several words ends as a firm's does."""
    said = words(name)
    return len(said) > 1 and not language().classes(said[-1]).isdisjoint(("legal_form", "organisation"))


def _parts(text: str, letter: Letter) -> Iterator[_Part]:
    """The pieces of a signature under its sign-off, less the sender's name and the ways to reach them."""
    lines = [Span(*one.span()) for one in re.finditer(r"[^\n]*\S[^\n]*", text[: letter.signature.end])]
    lines = [line for line in lines if line.start >= letter.signature.start]
    signed = [n for n, line in enumerate(lines[:6]) if _is_signed_by(line.of(text), letter.sender)]
    signed = [n for n in signed if n == signed[0] or not is_a_firm(lines[n].of(text))]
    first = next((n for n in signed if set(words(letter.sender)[-1:]) < set(words(lines[n].of(text)))), None)
    for number, line in enumerate(lines[max(signed, default=0) if first is None else first :]):
        written = re.sub(r" (?:at|@) (?=[A-Z])", " | ", line.of(text).strip("-–—~* "))
        for part in SEPARATOR.split(written)[not number :]:
            is_plain = (
                not re.search(r"\d{2}|[@:]|\.\w{2,}|^\W", part) and 0 < len(part.split()) <= LONGEST_TITLE
            )
            is_a_degree = not number and len(part) <= 5 and part.isupper() and part[0] != "C"
            if is_plain and not is_a_degree:
                yield _Part(part.title() if part.isupper() and len(part) > 5 else part, line)


def _nickname(signature: str, sender: str) -> str:
    """The short name by which they sign, if it is another than their first: "Daz" for Darren."""
    first, *others = words(sender) or [""]
    for line in signature.split("\n")[:2]:
        said = [word for word in re.findall(r"[^\W\d]{3,}", line) if not language().classes(word.casefold())]
        name = said[0] if len(said) == 1 and len(line.split()) <= 2 else ""
        is_another = name.istitle() and words(name) not in ([first], others[-1:])
        if (
            is_another
            and name[0].casefold() == first[:1]
            and (first.startswith(name.casefold()) or not is_ordinary(name.casefold()))
        ):
            return name
    return ""
