"""Jobs that a document gives in fields, not in prose: a mail's signature or address, and a contact's card."""

import re

from core.brain import Brain
from core.capture.people import created_page
from core.capture.reading import MAX_VALUE
from core.facts import parties
from core.facts.addresses import addresses_in, name_in_domain
from core.facts.claims import identified, sentence_fact
from core.facts.pages import MAX_ALIASES, handles_for, renamed, with_aliases
from core.language.grammar.roles import WORKS_AT
from core.language.names.handles import company_stem, handle
from core.language.text.letters import Letter, is_called, signature_of
from core.language.words.units import Name
from core.language.words.vocabulary import vocabulary
from core.memory.records import Fact, Page, Source
from core.ports.documents import Party
from core.values import Span

JOBS = 20  # the sender's newest, which a signature needn't repeat

_JOB_LINE = re.compile(r".+? works at (?P<firm>.+?)(?: as (?P<role>.+))?\.(?=\n|$)")


def job_line(name: str, card: Party) -> str:
    """The sentence that leads a contact's text, so that the job has words to cite."""
    return f"{name} works at {card.company}{f' as {card.role}' if card.role else ''}."


def with_cards_job(brain: Brain, card: Source, holder: Page, facts: list[Fact]) -> list[Fact]:
    """Adds the job that `job_line` wrote. It is read by its form, since a firm can be called anything."""
    line = card_line(card)
    job = _JOB_LINE.match(line.of(card.text)) if line else None
    if not (line and job and (firm := firm_called(brain, card, job["firm"], "", may_create=True))):
        return facts
    fact = sentence_fact(card, line).but(about=(holder.id, firm.id))
    fact = fact.but(
        predicate=WORKS_AT, subject=holder.id, object=firm.id, value=(job["role"] or "")[:MAX_VALUE]
    )
    return [identified(fact), *facts]


def card_line(source: Source) -> Span | None:
    """Where a card gives its holder's job, unless part of that has been forgotten or corrected."""
    job = _JOB_LINE.match(source.text) if source.form == "contact" else None
    return Span(*job.span()) if job and source.visible.startswith(job[0]) else None


def signed_facts(brain: Brain, mail: Source, letter: Letter, sender: Page) -> list[Fact]:
    """The sender's job, from their signature or their work address. Their page learns how they sign."""
    first_line = Span(0, len(mail.visible.partition("\n")[0]))
    domain = name_in_domain("".join(addresses_in(first_line.of(mail.visible))[:1]))
    signature = signature_of(mail.visible, letter, domain, vocabulary(brain.schema).roles)
    card = Party(addresses=tuple(addresses_in(letter.signature.of(mail.visible))))
    nicknames = [signature.nickname] * bool(signature.nickname and mail.form and not mail.private)

    def learned(page: Page) -> Page:
        page = parties.with_party(brain, page, card)
        return with_aliases(page, [*page.aliases, *nicknames][-MAX_ALIASES:])

    if mail.form and (card.addresses or nicknames):
        brain.memory.update(Page, sender.id, learned)
    jobs = [one for one in brain.memory.outgoing(sender, WORKS_AT, JOBS) if one.source != mail.id]
    is_signed = bool(signature.firm or (signature.role and domain))
    if not (is_signed or domain) or (jobs and not is_signed):  # an address never overrules a known job
        return []
    firm = firm_called(
        brain, mail, signature.firm or domain, domain, is_signed or _is_spoken_of(domain, mail)
    )
    span = signature.span if is_signed else first_line
    is_known = any(firm and one.object in firm.ids and signature.role in ("", one.value) for one in jobs)
    if not firm or is_known or span.of(mail.visible) != span.of(mail.text):
        return []
    fact = sentence_fact(mail, span).but(about=(sender.id, firm.id))
    return [fact.but(predicate=WORKS_AT, subject=sender.id, object=firm.id, value=signature.role)]


def firm_called(brain: Brain, source: Source, name: str, domain: str, may_create: bool) -> Page | None:
    """The company of that name. It also goes by its domain's, which is all that an invitation shows of it."""
    key, label = handle(name), handle(domain) if domain and is_called(name, domain) else ""
    spacings = (f"{label[:n]} {label[n:]}" for n in range(3, len(label) - 2) if " " not in label)
    named = brain.memory.named(filter(None, [key, company_stem(key), label, *spacings])).values()
    page = next((page for pages in named for page in pages if page.type == "company"), None)
    if not page and may_create and key:
        page = created_page(brain, source, Name(name, key, "company"))

    def better(old: Page) -> Page:
        title = name if handle(old.title) == label else old.title
        return renamed(brain, old, title, [] if label in handles_for(title, "company") else [domain])

    return brain.memory.update(Page, page.id, better) if page and label and not source.private else page


def _is_spoken_of(domain: str, mail: Source) -> bool:
    """Whether the mail itself names the firm that its address suggests."""
    return f" {domain}" in mail.visible.partition("\n\n")[2] and not is_called(mail.author, domain)
