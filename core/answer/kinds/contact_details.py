"""Questions on phone numbers and email addresses: whose one is, and what somebody's signature gives."""

from core.answer.answer import Answer
from core.answer.citations import Citations
from core.answer.inquiry import Inquiry
from core.facts.addresses import addresses_in, details_of, holders_of
from core.memory.records import Source


def answer_whose(inquiry: Inquiry) -> Answer | None:
    """Answers "whose number is 415 555 0101?"."""
    question, memory = inquiry.question, inquiry.brain.memory
    if question.wants not in ("", "person", "name", "number", "company"):
        return None
    found = [one for address in addresses_in(question.text)[:1] for one in holders_of(memory, address)]
    citations, pages = Citations(memory, inquiry.voice), [page for page, _ in found if page]
    lines = [
        f"{page.title}: {detail.address} {citations.mark(detail.fact)}"
        if page
        else citations.quoted(detail.fact)
        for page, detail in found
    ]
    return citations.answer("ask", lines, entities=pages) if found else None


def answer_reach(inquiry: Inquiry) -> Answer | None:
    """Gives a person's number or address, if the latest word on it is a card's or a mail's."""
    question, memory, [page] = inquiry.question, inquiry.brain.memory, inquiry.people
    if question.topic("phone_number", "email_address", "reaching"):
        return None
    kinds = (
        {True}
        if question.says("email_address")
        else {False}
        if question.says("phone_number")
        else {True, False}
    )
    details = [one for one in details_of(memory, page) if ("@" in one.address) in kinds]
    source = memory.get(Source, details[0].fact.source) if details else None
    if not (source and source.form in ("mail", "contact")):
        return None
    citations = Citations(memory, inquiry.voice)
    lines = [f"{page.title}: {one.address} {citations.mark(one.fact)}" for one in details]
    return citations.answer("ask", lines, about=[page])
