"""Finding words that tell nothing.

A mail's header and sign-off, and a chat's greetings and thanks, are left out of what is quoted.
They stay facts, so that forgetting somebody reaches them.
"""

from collections.abc import Collection, Iterable, Sequence

from core.answer.evidence import Candidate, Note
from core.answer.inquiry import Inquiry
from core.capture.meetings.meeting import ALSO_INVITED, INVITED, PRESENT, SOME_DATES, TIMED
from core.facts.name_context import letter_of
from core.language.questions.question import Question
from core.language.requests.enquiries import is_a_question
from core.language.speakers.turns import is_a_time_stamp, turn_at, turns, without_label
from core.language.words.lexicon import language_of, says
from core.language.words.terms import terms
from core.memory.records import Fact, Source
from core.memory.repository import Memory

WEIGHTY_QUESTION = 3  # terms


def without_framing(memory: Memory, facts: Sequence[Fact]) -> list[Fact]:
    """Drops the facts that are only a mail's header or sign-off, or a chat's time stamps or filler.

    A source that has no other line among the facts keeps its first, as the trace of it.
    """
    sources = memory.get_many(Source, {fact.source for fact in facts})
    texts = {id: source.visible for id, source in sources.items()}
    framing = {
        fact.id
        for fact in facts
        if fact.source in sources
        if frames_a_mail(fact, sources[fact.source])
        or (not fact.predicate and _frames_a_talk(fact, texts[fact.source]))
    }
    told = {fact.source for fact in facts if fact.id not in framing}
    in_reverse = sorted(facts, key=lambda fact: fact.span, reverse=True)
    traces = {fact.source: fact.id for fact in in_reverse if fact.source not in told}
    return [fact for fact in facts if fact.id not in framing or traces.get(fact.source) == fact.id]


def telling(inquiry: Inquiry, notes: Iterable[Note]) -> list[Note]:
    """Drops the notes that are only a heading, or that a calendar has for a day yet to come."""
    begun = (one for one in notes if one.source.said <= inquiry.now or not one.source.ends)
    begun = (one for one in begun if one.sentences[1:] or not lists_people(one.first.fact))
    return [one for one in begun if not (one.first.line and one.first.line.kind in ("heading", "columns"))]


def is_only_framing(sentence: Candidate, question: Question) -> bool:
    """Whether the sentence only frames a mail or an event, and can't answer this question.

    A header tells who wrote to whom, a signature how to reach them, and an event's first line who comes.
    A series' first date and its list of dates tell only when.
    """
    source, span = sentence.source, sentence.fact.span
    if source.form == "event" and lists_people(sentence.fact):
        return question.wants != "person"
    if source.series and (
        sentence.fact.quote.startswith(TIMED) or 0 <= source.text.find(SOME_DATES) < span.start
    ):
        return not (question.date or question.wants == "time")
    if not (letter := letter_of(source)) or letter.tells(span) or span.start >= letter.earlier:
        return False
    is_of_the_sender = question.wants == "person" or question.says(
        "email_address", "phone_number", "reaching", "occupation"
    )
    return not is_of_the_sender or letter.greeting.overlaps(span)


def lists_people(fact: Fact) -> bool:
    """Whether it is the line in which an event names its attendees."""
    return fact.quote.startswith((PRESENT, INVITED, ALSO_INVITED))


def _frames_a_talk(fact: Fact, text: str) -> bool:
    if is_a_time_stamp(text, fact.span):
        return True
    talk = turns(text)
    is_spoken = bool(turn_at(talk, fact.span.start).speaker)
    return is_spoken and is_filler(fact.quote, {turn.speaker for turn in talk})


def frames_a_mail(fact: Fact, mail: Source) -> bool:
    """Whether a sentence is a mail's header, greeting, sign-off or signature, or quotes an earlier mail."""
    letter = letter_of(mail)
    return letter is not None and not letter.tells(fact.span)


def is_filler(sentence: str, speakers: Collection[str]) -> bool:
    """Whether a sentence of a conversation is too slight to be quoted alone.

    "Lucky you" and "how was it?" are. "I quit" and "$340" are not.
    """
    told = _beyond_politeness(sentence)
    news = told - set(terms(" ".join(speakers)))
    if is_a_question(sentence):
        return len(news) < WEIGHTY_QUESTION
    is_of_somebody = says(sentence, "speaker") or (news != told and "," not in sentence)  # not "welcome, Ana"
    return not news or not (len(news) > 1 or is_of_somebody or any(map(str.isdigit, "".join(news))))


def _beyond_politeness(sentence: str) -> set[str]:
    """Gives a sentence's terms less greetings and thanks."""
    language = language_of(sentence)
    tokens = language.tokens(without_label(sentence))
    lengths = [language.at(tokens, n, "small_talk", "thanks") for n in range(len(tokens))]
    polite = {start + n for start, length in enumerate(lengths) for n in range(length)}
    return {term for n, one in enumerate(tokens) if n not in polite for term in terms(one.text)}
