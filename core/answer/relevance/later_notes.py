"""The latest word: later notes on the same matter as one that answers.

"Clinic rang, moved to the 31st" has few of a question's words, so it is looked for from the note it updates.
"""

import math
from collections import Counter
from collections.abc import Sequence

from core.answer.evidence import Note, candidates_from, gather, notes_from, read_as
from core.answer.filler import frames_a_mail
from core.answer.inquiry import Inquiry
from core.answer.relevance.chances import SURE
from core.answer.relevance.changes import Changes
from core.answer.relevance.expected_values import offers
from core.answer.relevance.misfits import ANOTHER_SORT, COMPARED
from core.answer.relevance.qualifiers import is_of_another_one
from core.answer.relevance.scores import Scored
from core.answer.relevance.structure import may_be_synonyms
from core.answer.relevance.subjects import Topic
from core.facts.addresses import addresses_in
from core.facts.name_context import setting_for
from core.folding import words
from core.language.grammar.parser import parse
from core.language.grammar.sentence_parts import KINDS
from core.language.requests.contrasts import content
from core.language.requests.enquiries import is_a_question
from core.language.words.lexicon import WordClasses, says
from core.language.words.terms import terms
from core.language.words.tokens import is_han
from core.language.words.units import Word
from core.memory.records import Page

MAY_UPDATE = 0.4  # under a half, since the earlier note is shown too
REPLIES = 5
QUERY = 300  # characters of the earlier note that are searched by
# Words that could belong to any matter: its price, its date, or somebody who deals with it.
ANY_MATTERS: WordClasses = (
    "attribute",
    "money_noun",
    "time_noun",
    "place_noun",
    "number_noun",
    "meeting",
    "pronoun",
    "person_noun",
)


def updates_of(inquiry: Inquiry, best: Scored, others: Sequence[Scored]) -> list[Scored]:
    """The notes that may update the best one, the likeliest first."""
    return [one for one in later_notes(inquiry, best, others) if one.chance >= MAY_UPDATE]


def later_notes(inquiry: Inquiry, best: Scored, others: Sequence[Scored]) -> list[Scored]:
    """Later messages that may be on the best note's matter, each with the chance that it updates it."""
    earlier, question = best.note, inquiry.question
    if best.key.turn or not earlier.source.dated or question.says("earlier", "first_time"):
        return []
    pages = list(inquiry.brain.memory.pages(best.key.about - {inquiry.asker}).values())
    evidence = gather(inquiry, pages, f"{question.text} {best.text[:QUERY]}", after=earlier.source.said)
    found = notes_from(evidence.candidates)
    scored = {one.note.source.id: one for one in reversed(others)}
    pool = {
        one.source.id: one
        for one in [*_replies(inquiry, earlier), *(one.note for one in others), *reversed(found)]
    }
    holding = Counter(term for one in pool.values() for term in _wording(one))
    for hit in (one for one in evidence.unread if one.source.id not in pool):
        holding.update(set(terms(hit.span.of(hit.source.visible))))
    asked = Topic(inquiry, [*question.topic(), *(word for word in question.words if word.name)])
    later, topic = [], Topic(inquiry, question.topic())
    changes = Changes(inquiry, earlier)
    # "Did the claim go through?" is answered by any later word on the claim, though it changes nothing.
    asks_the_outcome = inquiry.wants("status") or (question.is_yes_or_no and question.is_past)
    possible = [note for note in pool.values() if _may_update(note, earlier)]
    inquiry.brain.memory.expect(Page, (id for note in [earlier, *possible] for id in note.about))
    for note in possible:
        shared = _wording(note) & _wording(earlier)
        news = [one for one in note.sentences if not frames_a_mail(one.fact, one.source)]
        if not news or _lacks_the_address(inquiry, earlier, note):
            continue
        one = Scored(note, sorted(news, key=lambda one: -len(shared & set(terms(one.wording)))))
        answering = scored.get(note.source.id)
        one.signals = changes.signals(note) | {
            "shared": math.log1p(sum(1 / (holding[term] or 1) for term in shared)),
            "known": asked.known_share_in(note.terms),
            "behind": max(0, asked.known_share_in(earlier.terms) - asked.known_share_in(note.terms)),
            "outcome": topic.known_share_in(note.terms) if asks_the_outcome and topic.known else 0.0,
            "answers": answering.chance if answering else 0.0,
        }
        if not one.signals["change"] and _is_on_another_matter(inquiry, topic, note, answering):
            continue
        one.weigh("update")
        tells_of_a_change = one.signals["change"] or one.signals["like_figure"] > 0.5
        if not (tells_of_a_change or _shares_the_matter(inquiry, topic, earlier, note)):
            one.chance = min(one.chance, MAY_UPDATE / 2)
        if one.chance >= MAY_UPDATE and is_of_another_one(inquiry, best.key.fact, one.key.fact):
            continue
        is_tied = shared or one.signals["known"] or one.signals["same_people"]
        if one.chance >= MAY_UPDATE and not is_tied and _changes_something_else(inquiry, one, best):
            continue
        if note.source.kind == "file":
            # The weights know short notes. A mail tells of many things, so one sentence must be on this one.
            sentence = Note(one.own[:1])
            is_on_it = len(_wording(sentence) & set(terms(best.key.wording))) > 1
            is_a_reply = note.source.form == "mail" and note.source.page == earlier.source.page
            if not (is_on_it or topic.share_in(sentence.terms) >= 0.5):
                continue
            one.chance = max(one.chance, SURE * (is_a_reply and is_on_it and one.signals["new_value"]))
        later.append(one)
    return sorted(later, key=lambda one: -one.chance)


def _lacks_the_address(inquiry: Inquiry, earlier: Note, later: Note) -> bool:
    """Whether a phone number or an email address was asked for and found, and the later note has none."""
    text = read_as(later.sentences)
    is_found = inquiry.question.says(*KINDS, "reaching") and addresses_in(read_as(earlier.sentences))
    return bool(is_found) and not (addresses_in(text) or says(text, *KINDS))


def _is_on_another_matter(inquiry: Inquiry, topic: Topic, note: Note, answering: Scored | None) -> bool:
    """Whether it is on another sort of the thing, or only names somebody else and not what they are."""
    if answering and answering.misfit == ANOTHER_SORT:
        return True
    return inquiry.question.wants == "person" and bool(topic.keywords) and not topic.share_in(note.terms)


def _changes_something_else(inquiry: Inquiry, later: Scored, earlier: Scored) -> bool:
    """Whether the note itself says what has changed, and that is nothing like the earlier note's matter.

    "Netflix went up" does. "Went up again", "it went up" and "the price went up" leave it to be understood.
    """
    fact = later.key.fact
    sentences = parse(fact.quote, setting_for(inquiry.brain, fact.said.date()))
    subjects = [content(clause.subject) for sentence in sentences for clause in sentence.clauses]
    things = [word for subject in subjects for word in subject]
    if not (subjects and all(subjects)) or says(later.text, "stands_for_thing"):
        return False
    if any(word.has(*ANY_MATTERS) or _is_a_person(word) for word in things):
        return False
    matter = [word for word in words(earlier.text) if word.isalpha() and terms(word)][:COMPARED]
    return not may_be_synonyms(inquiry, [word.text for word in things], matter)


def _is_a_person(word: Word) -> bool:
    return any(name.seems("person") for name in word.refers)


def reply_to(inquiry: Inquiry, asking: Scored) -> list[Scored]:
    """A reply in a mail's thread that may have the answer, though it has few of the question's words."""
    mail, wants = asking.note.source, inquiry.question.wants
    asks = any(is_a_question(one.wording) for one in asking.own)
    later = (one for one in _replies(inquiry, asking.note) if one.source.said > mail.said)
    for note in sorted(later, key=lambda one: one.source.said, reverse=bool(wants)):
        news = [one for one in note.sentences if not frames_a_mail(one.fact, one.source)]
        fitting = [one for one in news if offers(wants, one.wording, asking.note.terms, inquiry.today)]
        if fitting and (wants or (asks and note.source.author != mail.author)):
            return [Scored(note, fitting)]
    return []


def _replies(inquiry: Inquiry, mail: Note) -> list[Note]:
    """The newest mails of a mail's thread."""
    memory, is_a_mail = inquiry.brain.memory, mail.source.form == "mail"
    thread = sorted(memory.sources_of(mail.source.page) if is_a_mail else [], key=lambda one: one.said)
    sources = {one.id: one for one in thread[-REPLIES:]}
    return notes_from(candidates_from(inquiry, memory.facts_of(*sources), sources)) if sources else []


def _may_update(note: Note, earlier: Note) -> bool:
    source, is_later = note.source, note.source.said > earlier.source.said
    is_only_planned = source.form == "event"  # a calendar's entry has revisions of its own
    return is_later and source.dated and not (note.first.turn or source.kind == "web" or is_only_planned)


def _shares_the_matter(inquiry: Inquiry, topic: Topic, earlier: Note, later: Note) -> bool:
    """Whether the notes have more in common than a person.

    In "when does it renew?" the earlier note gives the matter, so the question's words don't count either.
    """
    people = (page for page in inquiry.brain.memory.pages(earlier.about).values() if page.type == "person")
    shared = (_wording(later) & _wording(earlier)) - {term for page in people for term in terms(page.title)}
    if inquiry.question.leans_back and not inquiry.named:
        return bool(shared - set(terms(inquiry.question.text)))
    return bool(shared or topic.share_in(later.terms))


def _wording(note: Note) -> set[str]:
    """A note's terms, less figures and single Chinese characters, which say little of its matter."""
    return {term for term in note.terms if term.isalpha() and (len(term) > 1 or not is_han(term))}
