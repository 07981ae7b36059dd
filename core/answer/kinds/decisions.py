"""Questions about a meeting or a transcript: what was decided, and who spoke."""

from collections.abc import Iterator
from itertools import groupby

from core.answer.answer import Answer
from core.answer.citations import Citations
from core.answer.evidence import Candidate, last_shown
from core.answer.gaps import dont_know
from core.answer.graph.described_pages import meeting_described, page_described
from core.answer.inquiry import Inquiry
from core.answer.writers.quotes import ROOM
from core.facts.claims import sentence_fact
from core.language.requests.enquiries import is_a_question
from core.language.speakers.turns import BOT, OWNER, turn_at, turns
from core.language.statements.minutes import ATTENDED
from core.language.text.sentences import sentences
from core.language.voice import Voice
from core.language.words.lexicon import language_of
from core.language.words.terms import terms
from core.memory.records import Fact, Page, Source
from core.values import Span

QUOTED, LISTED = 3, 20


def decisions_in(source: Source) -> Iterator[Fact]:
    """Yields the lines that begin "Decision:" or "Agreed", and the bullets under such a heading."""
    text = source.visible
    language, under_heading = language_of(text), False
    for span in sentences(text):
        words = [token for token in language.tokens(text, span) if token.norm[0].isalnum()]
        cue = language.at(words, 0, "decided") or language.at(words, 1, "decided")
        is_bullet = text[text.rfind("\n", 0, span.start) + 1 : span.start].strip() not in (
            "",
            "#",
            "##",
            "###",
        )
        is_heading = bool(cue) and len(words) <= cue + 1
        under_heading = is_heading or (under_heading and is_bullet)
        if not is_heading and (cue or under_heading):
            yield sentence_fact(source, span)


def answer_who_said(inquiry: Inquiry) -> Answer:
    """Answers "who told me that?" by quoting the last answer's sentences under their speakers."""
    memory, voice = inquiry.brain.memory, inquiry.voice
    told = [one for one in last_shown(inquiry) if not is_a_question(one.wording)]
    citations, lines = Citations(memory, voice), []
    for name, own in groupby(told[:QUOTED], lambda one: _teller(one, voice)):
        lines.append(voice("said_by", name=name) if name else voice("as_written"))
        lines += [citations.quoted(one.fact) for one in own]
    return citations.answer("ask", lines) if lines else dont_know(inquiry)


def answer_who_spoke(inquiry: Inquiry) -> Answer | None:
    """Lists a transcript's speakers, where nobody wrote down who attended. Each cites their first words."""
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
    """Finds the transcript asked about. The question must have its whole title, or speak of a meeting.

    "Who was in Lisbon?" doesn't ask about the call titled "Lisbon planning".
    """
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


def answer_decisions(inquiry: Inquiry) -> Answer | None:
    """Quotes the lines that a meeting's minutes give as decisions: "what did we decide at the kickoff?"."""
    memory = inquiry.brain.memory
    if not (meeting := meeting_described(inquiry, inquiry.question.topic("decided", "meeting_talk"))):
        return None
    facts = [fact for source in memory.sources_of(meeting.id) if source.live for fact in decisions_in(source)]
    citations = Citations(memory, inquiry.voice)
    return citations.answer("ask", citations.quotes(facts, ROOM), about=[meeting]) if facts else None
