"""Who spoke: in a transcript, and in the answer that was just given."""

from itertools import groupby

from core.capture.bare_facts import sentence_fact
from core.language.minutes import ATTENDED
from core.language.sentences import sentences
from core.language.terms import terms
from core.language.turns import BOT, OWNER, turn_at, turns
from core.language.voice import Voice
from core.memory.records import Fact, Page, Source, Span
from core.recall.citing import Answer, Citations
from core.recall.evidence import Candidate, last_shown
from core.recall.gaps import dont_know
from core.recall.inquiry import Inquiry
from core.recall.meetings import page_described
from core.recall.talk.remarks import asks

QUOTED, LISTED = 3, 20


def answer_who_said(inquiry: Inquiry) -> Answer:
    """ "Who told me that?"."""
    memory, voice = inquiry.brain.memory, inquiry.voice
    told = [one for one in last_shown(inquiry) if not asks(one.wording)]
    citations, lines = Citations(memory, voice), []
    for name, own in groupby(told[:QUOTED], lambda one: _teller(one, voice)):
        lines.append(voice("said_by", name=name) if name else voice("as_written"))
        lines += [citations.quoted(one.fact) for one in own]
    return citations.answer("ask", lines) if lines else dont_know(inquiry)


def answer_who_spoke(inquiry: Inquiry) -> Answer | None:
    """Where nobody wrote down who attended. Each name cites that speaker's first words."""
    memory, voice = inquiry.brain.memory, inquiry.voice
    if not (transcript := _transcript_meant(inquiry)) or memory.incoming(transcript, ATTENDED, limit=1):
        return None
    sources = (source for source in memory.sources_of(transcript.id) if source.live)
    first = {speaker: fact for source in sources for speaker, fact in _first_words(source).items()}
    citations = Citations(memory, voice)
    names = [f"{speaker.title()} {citations.mark(fact)}" for speaker, fact in list(first.items())[:LISTED]]
    names += [voice("more_speakers", count=len(first) - LISTED)] if len(first) > LISTED else []
    line = voice("spoke", names=voice.listed(names)) if names else ""
    return citations.answer("ask", [line], about=[transcript]) if line else None


def _teller(sentence: Candidate, voice: Voice) -> str:
    speaker = turn_at(turns(sentence.source.visible), sentence.fact.span.start).speaker
    return {OWNER: "", BOT: voice("a_chatbot")}.get(speaker, speaker.title() or sentence.source.author)


def _transcript_meant(inquiry: Inquiry) -> Page | None:
    """ "Who was in Lisbon?" doesn't ask about the call titled "Lisbon planning"."""
    question = inquiry.question
    topic = question.topic("who_spoke", "meeting_talk")
    if not (topic or inquiry.named) or not (page := page_described(inquiry, topic, "meeting", "note")):
        return None
    has_whole_title = set(terms(page.title)) <= set(terms(question.text))
    return page if has_whole_title or question.says("meeting_talk", "occasion") else None


def _first_words(source: Source) -> dict[str, Fact]:
    text, found = source.visible, dict[str, Fact]()
    for (start, end), speaker, _ in turns(text):
        if speaker not in ("", OWNER, BOT, *found) and (said := sentences(text[start:end])):
            found[speaker] = sentence_fact(source, Span(start + said[0].start, start + said[0].end))
    return found
