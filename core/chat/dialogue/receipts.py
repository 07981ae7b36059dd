"""Saving a message, or the news in a question, and the receipt that says what was understood."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta

from core.answer.citations import by_sentence, entity
from core.answer.gaps import ambiguity
from core.answer.inquiry import Inquiry
from core.answer.kinds.promise_lists import Promise, as_they_stand
from core.brain import Brain
from core.capture.meetings.attendance import join_meeting
from core.capture.owner import names_given
from core.capture.readers import understand_by_model
from core.capture.reading import is_read_in_part
from core.capture.saving import COMMENT, Saved, save, source_from
from core.capture.steps import Progress, run_steps
from core.chat.dialogue.turn import Turn
from core.facts.name_context import fuller_namesakes, partial_namesakes
from core.language.dates.clock import time_in
from core.language.requests.intents import ASKS, PLAINLY_ASKS
from core.language.requests.segments import COMMAND, Phrasing
from core.language.statements.events import MET
from core.language.statements.minutes import ATTENDED
from core.language.statements.relations import FAMILY
from core.language.voice import Voice, clipped
from core.language.words.lexicon import WordClasses
from core.language.words.terms import terms
from core.language.words.tokens import is_han
from core.language.words.units import Word
from core.memory.records import OWNER, OWNER_SLUG, PROMISE, Fact, Page, Source
from core.repair.merges import heed_introduction
from core.replies import Gap, Reply
from core.upkeep.notices.reminders import MORNING, reminder_time
from core.values import Span

NAMES, RELATIONS, PROMISES = 10, 6, 8  # the most that a receipt shows

_REQUEST_TALK: WordClasses = (
    "may_ask",
    "look_up",
    "brief",
    "brief_talk",
    "promises",
    "happened",
    "period_talk",
    "filler",
)


def note(turn: Turn, start: int = 0, requests: Sequence[Span] = ()) -> Reply:
    """Saves the message, has it indexed and read, and gives the receipt.

    `requests` are the parts of the message that only ask.
    """
    source = source_from(turn.brain, turn.message, start, turn.intent.private, turn.thread.about)
    return finish_note(turn, save(turn.brain, source.but(requests=tuple(requests)), turn.message.links))


def finish_note(turn: Turn, saved: Saved) -> Reply:
    """Has a saved note indexed and read, as far as the turn's steps go, and gives the receipt."""
    ids, steps = [saved.source, *saved.articles], turn.steps
    if (
        turn.opinion
        and (source := turn.brain.memory.get(Source, saved.source))
        and source.text == turn.message.text
        # The rules still find its sentences, tags, attendees and repeats.
        and "facts" not in run_steps(turn.brain, ids[:1], ["facts"])[saved.source].pending
    ):
        understand_by_model(turn.brain, source, [turn.opinion])
        steps = [*steps, "model"]  # which has nothing left to do
    progress = run_steps(turn.brain, ids, steps)
    progress[saved.source].error = progress[saved.source].error or turn.model_failure
    join_meeting(turn.brain, saved.source)
    said = turn.brain.memory.get(Source, saved.source)
    repaired = heed_introduction(turn.brain, said) if said else 0
    reply = _receipt(turn, saved, progress)
    return reply.followed_by(turn.voice("own_mail")) if repaired else reply


def set_aside(turn: Turn, reply: Reply, line: str = "set_aside") -> Reply:
    """Saves a message that seems to be only a request, and says so at the end of the reply.

    It can be searched, but appears in no brief or answer.
    """
    source = source_from(turn.brain, turn.message, private=turn.intent.private)
    saved = save(turn.brain, source.but(requests=(Span(0, len(source.text)),)))
    run_steps(turn.brain, [saved.source], turn.steps)
    _note_kept(turn, saved)
    turn.trace.add("Saved in case it is a note, and kept out of briefs and answers")
    lines = [turn.voice(line), *([turn.voice("saved_private")] if source.private else [])]
    return reply.followed_by("", *lines)


def _receipt(turn: Turn, saved: Saved, progress: Mapping[str, Progress]) -> Reply:
    """Says what was understood of a saved note, and what is still to be done."""
    understood = _Receipt(turn, saved)
    understood.explain()
    gaps = understood.question()
    lines = [link_line(turn.brain, turn.voice, id, progress[id]) for id in saved.articles]
    lines += [*understood.lines(), *(gap.text for gap in gaps)]
    if error := progress[saved.source].error:
        lines.append(turn.voice("pending", reason=error))
    _note_kept(turn, saved)
    turn.thread.about = [page.id for page in understood.pages[:4]] or turn.thread.about
    return Reply(
        intent="remember",
        text="\n".join(lines) or turn.voice("saved"),
        entities=[entity(page) for page in understood.pages],
        commitments=[one.commitment for one in understood.promises],
        gaps=gaps,
        pending=list(dict.fromkeys(step for one in progress.values() for step in one.pending)),
        unfinished=[id for id, one in progress.items() if one.pending],
    )


def _note_kept(turn: Turn, saved: Saved) -> None:
    """Records the saved note in the conversation, for "that" and "undo" to refer to.

    A repeated note becomes what "that" means, but is nothing to undo.
    """
    turn.kept = saved.source
    if saved.repeated:
        turn.thread.repeated, turn.thread.shown, turn.thread.files = saved.source, [], ""
    else:
        turn.did("note", saved.source)


def link_line(brain: Brain, voice: Voice, article: str, progress: Progress) -> str:
    """Writes a receipt's line on a link: its title and summary, or why it hasn't been read."""
    source = brain.memory.get(Source, article)
    page = brain.memory.page(source.page) if source else None
    if progress.refusal or "fetch" in progress.pending or not (source and page and source.live):
        reason = (progress.refusal or progress.error).rstrip(".")
        line = "link_unread" if progress.refusal else "link_later" if reason else "link_saved"
        return voice(line, reason=f"{reason}.")
    byline = voice("link_by", author=clipped(source.author, 80)) if source.author else ""
    byline += voice("link_dated", date=voice.date(source.said.date())) if source.dated else ""
    title, summary = clipped(page.title, 120), clipped(page.summary, 240)
    return voice("link_read", title=title, byline=byline, summary=summary).strip()


def _asks_to_be_reminded(text: str) -> bool:
    said = Phrasing(text)
    cue = said.language.find(said.tokens, "reminds_me")
    return (
        cue is not None
        and len(text) <= COMMAND
        and (cue.start <= said.start or is_han(text))
        and not said.at(cue.start, "remember", "asks")
    )


class _Receipt:
    def __init__(self, turn: Turn, saved: Saved) -> None:
        self.turn, self.saved, self.voice, self.memory = turn, saved, turn.voice, turn.brain.memory
        self.source = self.memory.get(Source, saved.source)
        self.facts = [fact for fact in self.memory.facts_of(saved.source) if not fact.hidden_by]
        self.by_id = self.memory.pages(id for fact in self.facts for id in fact.about)
        others = (page for page in self.by_id.values() if page.id != OWNER and not page.titled_by)
        self.pages = list({page.id: page for page in others}.values())
        updated = self.memory.get_many(Fact, [fact.target for fact in self.facts]).values()
        self.promises = as_they_stand(self.memory, [*self.facts, *updated])

    def explain(self) -> None:
        """Adds each sentence to the trace, with the facts that were stored for it."""
        self.turn.trace.add("Saved as a note")
        for facts in by_sentence(sorted(self.facts, key=lambda fact: fact.span)):
            self.turn.trace.add("Facts", facts[0].quote, "; ".join(map(self.in_short, facts)))

    def in_short(self, fact: Fact) -> str:
        def slug(id: str) -> str:
            return self.by_id[id].slug if id in self.by_id else OWNER_SLUG if id == OWNER else ""

        if fact.target:
            return "updates a promise"
        if not fact.predicate:
            return f"is about {', '.join(filter(None, map(slug, fact.about))) or 'no page'}"
        details = [
            fact.value,
            "" if fact.phase == "holds" else fact.phase,
            str(fact.when.day if fact.when else ""),
        ]
        relation = f"{slug(fact.subject)} {fact.predicate} {slug(fact.object)}".strip()
        return f"{relation} ({', '.join(filter(None, details))})" if any(details) else relation

    def lines(self) -> Iterator[str]:
        is_comment = self.saved.articles and self.source and len(self.source.text) <= COMMENT
        if self.saved.repeated:
            yield self.voice("repeated")
        elif self.pages or not is_comment:
            yield self.headline()
        if names := [name.text for name in names_given(self.source)] if self.source else []:
            yield self.voice("known_as", names=self.voice.listed(names))
        yield from self.states()
        yield from map(self.promise_line, self.promises[:PROMISES])
        if self.promises[PROMISES:]:
            yield self.voice("more", count=len(self.promises) - PROMISES)
        message = self.turn.message
        if not (self.promises or self.saved.repeated or message.forward) and _asks_to_be_reminded(
            message.text
        ):
            yield self.voice("no_reminder")
        if self.source and is_read_in_part(self.memory, self.source):
            yield self.voice("read_in_part")
        if self.source and self.source.private:
            yield self.voice("saved_private")

    def headline(self) -> str:
        voice, home = self.voice, self.memory.page(self.source.page) if self.source else None
        present = (self.by_id.get(fact.subject) for fact in self.facts if fact.predicate == ATTENDED)
        people = [page.title for page in present if page and page.id != OWNER]
        if home and home.type == "meeting" and people:
            return voice("saved_meeting", title=home.title, names=voice.listed(people[:NAMES]))
        relations = [fact for fact in self.facts if self.is_worth_telling(fact)][:RELATIONS]
        told = {self.by_id[id].id for fact in relations for id in (fact.subject, fact.object)}
        others = [page.title for page in self.pages if page.id not in told and page.type != "place"]
        names = voice.listed(others[:NAMES]) + (
            voice("more_names", count=len(others) - NAMES) if others[NAMES:] else ""
        )
        opening = voice("saved_about", names=names) if others else voice("saved")
        return voice("space").join([opening, *map(self.relation, relations)])

    def states(self) -> Iterator[str]:
        """A line for each thing that the note says of where a deal or a project stands."""
        schema = self.turn.brain.schema
        for fact in self.facts:
            if (page := self.by_id.get(fact.subject)) and fact.predicate in schema.states_of(page.type):
                label = self.voice.line(fact.predicate) or schema.predicates[fact.predicate].label
                yield self.voice("stands", name=page.title, label=label, value=clipped(fact.value, 80))

    def is_worth_telling(self, fact: Fact) -> bool:
        has_both_ends = {fact.subject, fact.object} <= self.by_id.keys()
        return has_both_ends and fact.predicate not in (MET, PROMISE) and fact.phase != "denied"

    def relation(self, fact: Fact) -> str:
        voice, predicate = self.voice, self.turn.brain.schema.predicates[fact.predicate]
        if fact.phase in ("ends", "ended") and predicate.past_label:
            label = voice.line(f"{fact.predicate}_past") or predicate.past_label
        else:
            label = voice.line(fact.predicate) or predicate.label
        subject, target = self.by_id[fact.subject].title, self.by_id[fact.object].title
        if fact.predicate == FAMILY and fact.value:
            whose = "your_relative" if fact.object == OWNER else "their_relative"
            return voice(
                "is_relative", name=subject, whose=voice(whose, name=target, role=clipped(fact.value, 40))
            )
        is_ahead = fact.when and fact.phase == "begins" and fact.when.day > fact.said.date()
        start = voice("starting", date=voice.period(fact.when)) if fact.when and is_ahead else ""
        details = voice("comma").join(filter(None, [clipped(fact.value, 40), start]))
        role = voice("role", role=details) if details else ""
        return voice("relation", subject=subject, label=label, object=target, role=role)

    def promise_line(self, promise: Promise) -> str:
        voice, what = self.voice, clipped(promise.wording(), 100)
        if promise.status != "open":
            return voice(promise.status, what=what)
        if promise.maybe_done:
            self.turn.thread.reminded = promise.fact.id
            return voice("maybe_kept", what=what)
        is_kept = any(one.target == promise.fact.id and one.value == "done" for one in self.facts)
        if is_kept and promise.fact.repeats:
            return voice("done_this_time", what=what)
        if promise.moved_by and promise.moved_by.source == self.saved.source and promise.due:
            return voice("moved", what=what, date=voice.date(promise.due))
        now, zone = self.turn.message.at, self.turn.brain.zone
        today = now.astimezone(zone).date()
        line, at = promise.line(voice, today, OWNER), reminder_time(promise, zone, today + timedelta(days=1))
        if not at and _asks_to_be_reminded(self.turn.message.text) and not promise.due:
            return line + voice("no_time")
        is_timed = at and at > now and (at.time() != MORNING or time_in(promise.fact.quote))
        return line + voice("at_time", time=f"{at:%H:%M}") if is_timed else line

    def question(self) -> list[Gap]:
        """Asks at most one thing: which person a name means, or whether a new page is a known person."""
        thread, unclear = (
            self.turn.thread,
            next((fact.candidates for fact in self.facts if fact.candidates), ()),
        )
        if options := list(self.memory.pages(unclear).values()):
            thread.asked_which = self.saved.source
            return [ambiguity(self.memory, self.voice, options)]
        for known, new in self.possible_duplicates(self.pages):
            thread.asked_same = [known.id, new.id]
            return [Gap(kind="ambiguous", text=self.voice("same_person", one=known.title, other=new.title))]
        return []

    def possible_duplicates(self, pages: Sequence[Page]) -> Iterator[tuple[Page, Page]]:
        for new in (page for page in pages if page.type == "person" and page.created == self.turn.message.at):
            brain = self.turn.brain
            for known in (
                [*partial_namesakes(brain, new.handles[0]), *fuller_namesakes(brain, new)]
                if new.handles
                else ()
            ):
                if known.id not in new.distinct_from and new.id not in known.distinct_from:
                    yield known, new


def with_its_news_kept(turn: Turn, inquiry: Inquiry, answer: Reply) -> Reply:
    """Saves a question that may also tell something, and returns its receipt, its answer or both."""
    intent, text = turn.intent, turn.message.text
    if not (intent.also_tells or intent.tentative):
        return answer
    is_answered = answer.found or not any(gap.kind == "missing" for gap in answer.gaps)
    if [span.of(text) for span in intent.requests] == [text.strip()]:
        return answer if is_answered and not intent.also_tells else set_aside(turn, answer)
    if intent.also_tells:
        return _after(note(turn, requests=intent.requests), answer)
    is_a_request = inquiry.guess.asks > (ASKS if inquiry.question.says("may_ask") else PLAINLY_ASKS)
    if not is_answered and is_a_request and not text.endswith(("?", "？")):
        return set_aside(turn, answer)
    if not is_answered:
        return (
            _after(note(turn), answer)
            if _is_asked(turn, inquiry) or inquiry.guess.asks > ASKS
            else note(turn)
        )
    new = _words_of_its_own(inquiry, answer)
    if new and _states_something(inquiry, new):
        return _after(note(turn).followed_by(turn.voice("if_only_asked")), answer)
    return set_aside(turn, answer) if new or _may_be_a_chore(inquiry) else answer


def _after(receipt: Reply, answer: Reply) -> Reply:
    both = answer.led_by(f"{receipt.text}\n\n")
    return both.but(pending=receipt.pending, unfinished=receipt.unfinished, gaps=receipt.gaps + answer.gaps)


def _is_asked(turn: Turn, inquiry: Inquiry) -> bool:
    """Whether the message is a real question, which is owed an "I don't know".

    "Met Nina, a good hire?" is not.
    """
    sentences = inquiry.question.sentences
    is_rhetorical = inquiry.question.says("breaks_news") or any(one.afterthought for one in sentences)
    return turn.message.text.rstrip().endswith(("?", "？")) and not is_rhetorical


def _words_of_its_own(inquiry: Inquiry, answer: Reply) -> list[Word]:
    """Returns the message's words that the answer lacks, which would be lost unless it is saved."""
    known = set(terms(" ".join([answer.text, *(one.title for one in answer.sources)])))
    question = inquiry.question
    said = [*question.topic(*_REQUEST_TALK), *(word for word in question.words if word.name or word.date)]
    is_of_a_period = question.says("happened", "promises")
    return [
        word for word in said if not (known.issuperset(terms(word.text)) or (word.date and is_of_a_period))
    ]


def _states_something(inquiry: Inquiry, new: list[Word]) -> bool:
    """Whether a message that may be a question reads as a statement, like "Passport in safe".

    A row of nouns, such as "Bruno number", is a search.
    """
    words = inquiry.question.words
    if words[0].has("may_ask", "look_up"):
        return len(new) > 1 or any(word.date for word in new)
    links = any(
        word.tag in ("verb", "number", "date") or word.has("preposition", "negation") for word in words
    )
    return links or _may_be_a_chore(inquiry) or len(new) > 2


def _may_be_a_chore(inquiry: Inquiry) -> bool:
    """Whether the message opens with a verb as a chore does: "Find the spare key", "call Mum"."""
    words = inquiry.question.words
    return (
        len(words) > 1
        and words[0].tag == "verb"
        and not inquiry.question.says("promises", "happened", "brief")
    )
