"""Deciding whether a web result is about our person or company. The name alone is never enough."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from core.capture.clues import Clue, Subject
from core.facts.addresses import DOMAIN, EMAIL, host, is_under, linkable, place
from core.facts.parties import fingerprints
from core.language.names.handles import company_stem, handle
from core.language.text.sentences import sentences
from core.language.words.dictionary import is_ordinary
from core.language.words.lexicon import language, language_of
from core.language.words.tokens import Token, split
from core.ports.documents import Party
from core.ports.lookups import Detail, Result

MAX_TEXT = 5000  # characters of a passage that are read
_ORGANISATIONS = ("employer", "former_employer", "affiliation", "education")
_PROSE = ("prose", "description", "bio")


class Match(NamedTuple):
    """A result that is about the subject, with the clue that shows it."""

    result: Result  # of a passage, only what is about the subject
    clue: Clue


def recognised(subject: Subject, results: Sequence[Result]) -> list[Match]:
    """Returns the results that a clue ties to the subject: at most one profile, and any passages."""
    results = list({one.url: one for one in results if linkable(one.url)}.values())
    profiles = [match for one in results if one.names and (match := _profile(subject, one))]
    passages = [match for one in results if not one.names and (match := _passage(subject, one))]
    # A big employer has several people of one name, and then only an address tells them apart.
    certain = [match for match in profiles if match.clue.kind in ("account", "email", "post")]
    return (profiles if len(profiles) == 1 else certain[:1]) + passages


def _profile(subject: Subject, result: Result) -> Match | None:
    same = _same_person if subject.kind == "person" else same_organisation
    if not any(same(ours, theirs) for ours in _names(subject) for theirs in result.names):
        return None
    clues = sorted(subject.clues, key=lambda clue: clue.kind not in ("account", "email"))
    return next((Match(result, clue) for clue in clues if _bears_out(subject, clue, result)), None)


def _bears_out(subject: Subject, clue: Clue, result: Result) -> bool:
    def values(*traits: str) -> list[str]:
        return [one.value[:MAX_TEXT] for one in result.details if one.trait in traits and one.value]

    places = [place(url) for url in (result.url, *values("website", "account")) if place(url)]
    match clue.kind:
        case "employer" | "former" if any(
            same_organisation(clue.value, one) for one in values(*_ORGANISATIONS)
        ):
            return True
        case "insider" if any(_same_person(clue.value, one) for one in values("founder", "leader")):
            return True
        case "acquaintance":
            return any(_same_person(clue.value, one) for one in result.associates)
        case "email":
            return clue.value in fingerprints(Party(addresses=(result.email,)))
        case "account":
            return place(clue.value) in places
        case "post":
            return any(place(clue.value).startswith(f"{one}/") for one in places)
        case "domain":
            theirs = [*values("website"), result.email.rpartition("@")[2]]
            return any(is_under(host(one), clue.value) for one in theirs)
    return any(_shows(subject, clue, text) for text in values(*_PROSE))


def _passage(subject: Subject, result: Result) -> Match | None:
    """Matches a passage to the subject by a clue, and keeps only the sentences about them.

    A page may list many people, so the clue has to stand in the sentence with the name, or in the
    next.
    """
    text = " ".join(one.value for one in result.details)[:MAX_TEXT]
    lines = [span.of(text) for span in sentences(text)]
    if not any(_names_them(subject, line) for line in lines):
        lines.insert(0, result.title[:MAX_TEXT])
    naming = [n for n, line in enumerate(lines) if _names_them(subject, line)]
    near = [n + 1 for n in naming if n + 1 < len(lines) and _leans_back(subject, lines[n + 1])]
    for clue in sorted(subject.clues, key=lambda clue: not _is_theirs(clue, result.url)) if naming else ():
        showing = [n for n in (*naming, *near) if _shows(subject, clue, lines[n])]
        if showing or _is_theirs(clue, result.url):
            kept = (Detail("prose", lines[n]) for n in sorted({*naming, *showing}))
            return Match(replace(result, details=tuple(kept)), clue)
    return None


def _leans_back(subject: Subject, line: str) -> bool:
    """Whether a sentence goes on about the subject of the one before.

    "She leads…" and "Wang joined…" do, where the next entry of a list doesn't.
    """
    if subject.kind == "company":
        return True
    first = split(line)[0].norm
    return first in handle(subject.name).split() or bool(
        language_of(line).classes(first) & {"male", "female"}
    )


def _is_theirs(clue: Clue, url: str) -> bool:
    if clue.kind == "account":
        return f"{place(url)}/".startswith(f"{place(clue.value)}/")
    return clue.kind == "domain" and is_under(host(url), clue.value)


def _shows(subject: Subject, clue: Clue, text: str) -> bool:
    if clue.kind == "domain":
        return any(is_under(host(one), clue.value) for one in DOMAIN.findall(EMAIL.sub(r"\1", text)))
    if clue.kind not in ("employer", "former", "insider"):
        return False
    # Wang Labs is no clue to Alice Wang where only her own name has the word.
    words = _words(text)
    own = {n for name in _names(subject) for run in _runs(words, name) for n in run}
    found = (run for run in _runs(words, clue.value) if not own.issuperset(run))
    return any(clue.kind == "insider" or run.stop in own or _ends_the_name(words, run) for run in found)


def names_in_text(name: str, text: str) -> bool:
    """Whether a text has this organisation's name, and not just as the start of a longer one."""
    words = _words(text)
    return any(_ends_the_name(words, run) for run in _runs(words, name))


def _names_them(subject: Subject, text: str) -> bool:
    words = _words(text)
    return any(any(_runs(words, name)) for name in _names(subject))


def _names(subject: Subject) -> list[str]:
    """Returns the subject's name and any aliases as long. A nickname or first name would match too many."""
    fuller = (one for one in subject.page.aliases if len(split(one)) >= len(split(subject.name)))
    return [subject.name, *fuller]


def _words(text: str) -> list[Token]:
    return [word._replace(norm=word.norm.removesuffix("'s")) for word in split(text)]


def _runs(words: Sequence[Token], name: str) -> Iterator[range]:
    """Yields each run of words that spells the name. A name of ordinary words needs its capital."""
    wanted = [word.norm for word in _words(handle(name))]
    for start in range(len(words)) if wanted else ():
        run = range(start, start + len(wanted))
        is_spelt = [word.norm for word in words[start : run.stop]] == wanted
        if is_spelt and not (words[start].text.islower() and all(map(is_ordinary, wanted))):
            yield run


def _ends_the_name(words: Sequence[Token], run: range) -> bool:
    """Whether a run of words is a whole name. Acme Inc. and "the Acme CEO" are Acme; Acme Falls isn't."""
    if run.stop == len(words) or not words[run.stop].text.istitle() or "'" in words[run.stop - 1].text:
        return True
    return bool(language().at(words, run.stop, "legal_form", "organisation"))


def _same_person(one: str, other: str) -> bool:
    """Whether two names match, allowing for a middle name or initial that one of them lacks."""
    shorter, longer = sorted((handle(name).split() for name in (one, other)), key=len)
    return bool(shorter) and shorter in (longer, [longer[0], longer[-1]])


def same_organisation(one: str, other: str) -> bool:
    """Whether two names mean one organisation. Tarn Labs is Tarn and @tarnlabs, but not Tarn Systems."""
    shorter, longer = sorted((handle(one), handle(other)), key=len)
    return bool(shorter) and shorter.replace(" ", "") in (longer.replace(" ", ""), company_stem(longer))
