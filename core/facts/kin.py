"""Relatives that no note states but that follow from what is stated: a sister's daughter is a niece."""

from collections.abc import Callable, Iterator, Sequence

from core.facts.name_context import name_of
from core.facts.truth import Reached, Tenure
from core.language.words.lexicon import WordClass, entries, language_of, says
from core.memory.records import Page

_SEEN_FROM_THE_OTHER = {"parent": "child", "child": "parent"} | {
    tie: tie for tie in ("sibling", "spouse", "betrothed")
}
_UNRELATED = "unrelated"
_GENDERS: dict[WordClass, str] = {"kinsman": "male", "kinswoman": "female"}

Family = Callable[[Page], Sequence[Tenure]]  # a page's ties, whichever side stated them


def relatives(family: Family, page: Page, role: str) -> Iterator[Reached]:
    """Yields the people who are the page's `role`, such as "niece", with the ties that lead to each.

    A gendered role such as "mother" needs evidence: a pronoun, a first name, or another role.
    """
    wanted = _gender_of_role(role)
    for way in entries(_ties_of(role)):
        reached = [Reached(page, ())]
        for tie in way.split():
            reached = [further for one in reached for further in _step(family, one, tie)]
        for one in reached:
            if one.page.id != page.id and (not wanted or wanted == _gender(family, one.page)):
                yield one


def role_in(tenure: Tenure) -> str:
    """Gives a tie's role, adding "in law" where its sentence has that.

    Facts stored by an earlier release have "mother" for "mother in law".
    """
    in_law = f"{tenure.role} in law"
    return in_law if tenure.role and in_law.casefold() in tenure.best.quote.casefold() else tenure.role


def is_the_same_tie(stated: str, asked: str, is_over: bool) -> bool:
    """Whether a stated role is the kind of family tie that was asked for.

    A sister-in-law is no sister, and an ex-wife no wife.
    """
    if is_former(stated) or is_over:
        return is_former(stated) and is_over
    ties = {_ties_of(stated), _ties_of(asked)}
    return "" in ties or len(ties) == 1 or (_UNRELATED in ties and says(asked, "any_tie"))


def is_a_spouse(role: str) -> bool:
    return _ties_of(role.rpartition("-")[2]) == "spouse"


def _step(family: Family, start: Reached, wanted: str) -> Iterator[Reached]:
    for tenure in family(start.page):
        by_its_verb = "betrothed" if says(tenure.best.quote, "engaged") else "spouse"  # "married Tom"
        tie = next(iter(entries(_ties_of(role_in(tenure)))), "") if tenure.role else by_its_verb
        is_of_the_other = tenure.object.id == start.page.id
        if (tie if is_of_the_other else _SEEN_FROM_THE_OTHER.get(tie)) == wanted:
            yield Reached(tenure.subject if is_of_the_other else tenure.object, (*start.path, tenure))


def _gender(family: Family, page: Page) -> str:
    stated = (_gender_of_role(one.role) for one in family(page) if one.subject.id == page.id)
    return next(filter(None, stated), name_of(page).gender)


def _ties_of(role: str) -> str:
    """Gives the chains of basic ties (parent, child, sibling, spouse) that a role stands for.

    An ex-wife and a business partner get no chain, so that neither leads to an in-law.
    """
    language = language_of(role)
    tokens = language.tokens(role)
    found = None if is_former(role) else language.find(tokens, "kinship")
    if found and found.start and language.at(tokens, found.start, "any_tie") and not says(role, "newly"):
        return _UNRELATED
    return str(language.value(tokens, found.start, "kinship")[1]) if found else ""


def is_former(role: str) -> bool:
    """Whether the role is a past one, such as "ex-wife"."""
    return says(role.replace("-", " "), "former")


def _gender_of_role(role: str) -> str:
    language = language_of(role)
    tokens = language.tokens(role)
    return next((gender for kind, gender in _GENDERS.items() if language.find(tokens, kind)), "")
