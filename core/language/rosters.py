"""A list of people under a heading that names their company: "People at Torvane Mining:"."""

from collections.abc import Sequence

from core.language.affiliations import Affiliation
from core.language.parse import Sentence
from core.language.roles import may_employ
from core.language.words import word_at


def take_rosters(sentences: Sequence[Sentence]) -> None:
    """Ties each listed person, and each role that names no employer, to the heading's company."""
    company = None
    for sentence in sentences:
        words, first = sentence.words, sentence.words[0]
        _take_inline(sentence)
        if words[-1].norm == ":":
            named = [word for word in words if word.name and may_employ(word.name)]
            company = named[-1] if named and sentence.says("roster") else None
        elif not sentence.lead.strip():  # no bullet, so the list is over
            company = None
        elif company and first.name and first.name.may_be("person") and word_at(words, 1).tag == "mark":
            unowned = [phrase for phrase in sentence.roles if not phrase.owners]
            for phrase in unowned:
                phrase.owners = [company]
            if not sentence.roles and not sentence.affiliations:
                sentence.affiliations = [Affiliation(first.name, company.refers[0], first.span)]


def _take_inline(sentence: Sentence) -> None:
    """ "Met the Torvane team: Ana, Tom (CTO) and Ines"."""
    words = sentence.words
    colon = next((i for i, word in enumerate(words) if word.norm == ":"), 0)
    company = word_at(words, colon - 2)
    if not (word_at(words, colon - 1).has("roster") and company.name and company.name.seems("company")):
        return
    if sentence.affiliations or any(word.tag == "verb" or word.has("be") for word in words[colon:]):
        return
    for phrase in (phrase for phrase in sentence.roles if not phrase.owners):
        phrase.owners = [company]
    placed = {name for phrase in sentence.roles for name in phrase.holders}
    for word in words[colon:]:
        if word.name and word.name.seems("person") and word.name not in placed:
            sentence.affiliations.append(Affiliation(word.name, company.name, word.span))
