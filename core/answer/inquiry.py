"""One question put to one brain, and the trace of how it was answered."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import cached_property, partial

from core.brain import Brain
from core.facts.name_context import Surroundings, narrowed, setting_for
from core.language.questions.question import Question, read_question
from core.language.requests.intents import Guess, Request, guess_kind
from core.language.speakers import turns
from core.language.voice import Voice, clipped, voice_for
from core.language.words.lexicon import WordClass
from core.language.words.tokens import is_han
from core.language.words.units import Name, Word, phrases
from core.memory.records import OWNER, Page, Source

Named = Mapping[str, Sequence[Page]]  # what each name in a question may mean

QUOTE = 100  # characters of a sentence
LISTED = 8  # sentences under one heading


@dataclass(slots=True)
class Trace:
    _steps: dict[str, dict[str, str]] = field(default_factory=dict)  # each with its sentences, and a remark
    setback: str = ""  # why a model that judges the notes had to be done without

    def add(self, step: str, sentence: str = "", remark: str = "") -> None:
        """Records a step, or one more sentence that it applies to."""
        self._steps.setdefault(step, {}).update({sentence: remark} if sentence else {})

    def lines(self) -> Iterator[str]:
        for step, sentences in self._steps.items():
            yield f"{step}:" if sentences else f"{step}."
            for sentence, remark in list(sentences.items())[:LISTED]:
                yield f"  “{clipped(sentence, QUOTE)}” {remark}".rstrip()
            if len(sentences) > LISTED:
                yield f"  and {len(sentences) - LISTED} more"


@dataclass(frozen=True)
class Inquiry:
    """A parsed question, with its brain, its asker, the pages that it names and the talk before it."""

    brain: Brain
    question: Question
    now: datetime
    voice: Voice
    named: dict[Name, list[Page]]  # no page for an unknown name, and several for an unclear one
    author: str | None = None  # None when the owner asks
    asker: str = OWNER  # the id of the asker's page
    shown: Sequence[str] = ()  # the facts of the previous answer, for a follow-up
    about: Sequence[str] = ()  # the pages that the conversation was last about
    besides: Collection[str] = ()  # facts that the answer is to leave out: "who else?"
    previous: str = ""  # the question before this one
    searches: Sequence[str] = ()  # other words to search by, from a language model's reading
    own_source: str = ""  # the message itself, which an earlier delivery may have saved, is no evidence
    trace: Trace = field(default_factory=Trace, compare=False)

    @property
    def today(self) -> date:
        return self.now.astimezone(self.brain.zone).date()

    @property
    def is_legible(self) -> bool:
        """Whether the embedder and the reranker can read the question's language."""
        return self.question.language.code == "en" or self.brain.multilingual

    @cached_property
    def labels(self) -> set[str]:
        """What a transcript may call the asker."""
        if self.author:
            return turns.labels_for(self.author)
        return {turns.OWNER, *turns.labels_for(*self.brain.owner_names)}

    def is_another(self, speaker: str) -> bool:
        """Whether a speaker is known to be a person other than the asker.

        Until the asker's name is known, any speaker may be they.
        """
        is_known = self.labels != {turns.OWNER}
        return is_known and speaker not in ("", turns.BOT) and speaker not in self.labels

    @property
    def pages(self) -> list[Page]:
        return [page for pages in self.named.values() for page in pages]

    @property
    def people(self) -> list[Page]:
        return [page for page in self.pages if page.type == "person"]

    @property
    def by_text(self) -> dict[str, list[Page]]:
        """The pages that each name may mean, by the name as it was written."""
        return {name.text: pages for name, pages in self.named.items()}

    def topic(self, *without: WordClass) -> list[Word]:
        """The question's topic, with the words that only looked like a name."""
        words, topic = self.question.words, self.question.topic(*without)
        doubtful = [name for name in self.question.names if _is_doubtful(name)]
        return [word for word in words if word in topic or word.name in doubtful]

    @cached_property
    def guess(self) -> Guess:
        return guess_kind(self.question.text)

    def wants(self, request: Request, chance: float = 0.5) -> bool:
        """Whether its wording makes it that kind of request, with at least this chance."""
        return self.guess.request == request and self.guess.chance >= chance

    @property
    def unknown(self) -> list[Name]:
        """The names in the question that have no page."""
        return [name for name, pages in self.named.items() if not pages]


def inquire(
    brain: Brain,
    text: str,
    now: datetime,
    author: str | None = None,
    about: Sequence[str] = (),
    shown: Sequence[str] = (),
    is_question: bool = True,
    made_by: Source | None = None,
) -> Inquiry:
    """Reads the text and finds the pages that it names. `about` and `shown` come from the conversation.

    Pages that were made in reading the source `made_by` are passed over.
    """
    setting = setting_for(brain, now.astimezone(brain.zone).date(), author, about)
    if made_by:
        setting = replace(setting, look_up=partial(_named_before, brain, made_by))
    # Only a question may guess who "they" are. "Forget them" may not.
    if is_question and about and all(name.seems("person") for name in setting.earlier):
        setting = replace(setting, together=setting.earlier)
    question = read_question(text, setting)
    names = [name for name in question.names if not (name.is_owner or _only_relays(name, question))]
    sure = [name for name in names if not (is_question and _is_doubtful(name))]
    named = {name: _meant(brain, name, question, about) for name in sure}
    asker = OWNER if setting.speaker.is_owner else next((page.id for page in setting.speaker.pages), "")
    besides = shown if question.says("besides") else ()
    return Inquiry(brain, question, now, voice_for(text), named, author, asker, shown, about, besides)


def _named_before(brain: Brain, source: Source, handles: Iterable[str]) -> Named:
    named = brain.memory.named(handles).items()
    older = {key: [page for page in pages if page.created != source.learned] for key, pages in named}
    return {key: pages for key, pages in older.items() if pages}


def rephrased(inquiry: Inquiry, text: str) -> Inquiry:
    """Makes the same inquiry with other words for its question."""
    inquiry.trace.add("Also asked as", text)
    again = inquire(inquiry.brain, text, inquiry.now, inquiry.author, inquiry.about, inquiry.shown)
    return replace(again, own_source=inquiry.own_source, trace=inquiry.trace)


def _is_doubtful(name: Name) -> bool:
    """Whether a name has no page, and no capital to show that it is one."""
    return not (name.pages or name.is_owner) and (name.weak or is_han(name.text))


def _only_relays(name: Name, question: Question) -> bool:
    """Whether the name is of somebody who is only putting the question: "Jo is asking when we land"."""
    words = question.words
    relayed = next(phrases(question.language, words, "relays"), None)
    asker = [word for word in words[: relayed.start if relayed else 0] if not word.has("be", "genitive")]
    is_only_there = sum(name in word.refers for word in words) == 1
    return bool(asker) and asker[-1].name is name and is_only_there and not question.words[0].has("wh")


def _meant(brain: Brain, name: Name, question: Question, about: Sequence[str]) -> list[Page]:
    """Gives the pages that a name may mean. "The other Sam" is the one who wasn't just talked of."""
    pages = narrowed(brain, name, Surroundings(question.sentences))
    return [page for page in pages if not (name in question.other_names and page.id in about)] or pages
