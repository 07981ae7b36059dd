"""One conversation that the search found, as a question sees it: whose lines matter, and what each says."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from core.answer.evidence import LEAD, Candidate, sentences_in
from core.answer.filler import asks, is_own_news
from core.answer.inquiry import Inquiry, Named
from core.answer.misspellings import ALIKE
from core.answer.relevance.chances import Signals
from core.answer.relevance.eligibility import Topic, is_about, telling_terms
from core.folding import words
from core.language.dates.phrases import DateMention, find_dates
from core.language.names.handles import likeness, names_in
from core.language.questions.question import Question
from core.language.speakers.turns import BOT, speaker_words
from core.language.text.sentences import sentences
from core.language.words.lexicon import says
from core.language.words.terms import terms
from core.language.words.units import Name
from core.search.retrieval import Hit

if TYPE_CHECKING:
    from core.search.ranking.lines import Matches


# Nine well-known cities in ten have this cosine with their country, and one in a hundred with another city.
SAME_PLACE = 0.4

SLACK = 1  # day; "last weekend" is read as its Saturday, and people miscount
FORESIGHT = 60  # days; a plan this far ahead may be all that was said of something
FOLLOWING = 2  # lines; "I was away last week." "Where?" "Porto."


def is_personal(question: Question) -> bool:
    """Whether the question is about the asker's own life, of which a chatbot's advice says nothing.

    "What is my favourite rice?" is.
    """
    recalls_advice = question.says("obligation") or (question.is_past and question.says("listener", "advice"))
    names_a_bot = not speaker_words("bot").isdisjoint(words(question.text))
    return question.is_about_asker and not (recalls_advice or names_a_bot)


class Conversation:
    """A conversation that the search found, with which of its lines are by the people asked about."""

    def __init__(self, inquiry: Inquiry, hit: Hit, matches: "Matches", people: Named) -> None:
        self.inquiry, self.hit, self.people = inquiry, hit, people
        self.text, self.lines, question = hit.source.visible, matches.lines, inquiry.question
        self.timing = Timing(question, hit, [self._said(number) for number in range(len(self.lines))])
        self.matches = matches.without(self.timing.settled) if self.timing.settled else matches
        titles = (one for pages in people.values() for page in pages for one in (page.title, *page.aliases))
        self.names = set(words(" ".join([*people, *titles])))
        self.speakers = {line.speaker for line in self.lines}
        self.named = set(filter(self._is_named, self.speakers))
        self._is_personal = is_personal(question)
        self.anothers = [self._is_anothers(number) for number in range(len(self.lines))]

    def with_lead(self, number: int, told: str) -> str:
        """Puts the end of the line before, and the speaker's name, in front of some words of a line."""
        label = f"{self.lines[number].speaker.strip('<>').title()}:"
        lead = self._said(number - 1)[-LEAD:] if number else ""
        return " ".join([*lead.split(), label, told.removeprefix(label).strip()])

    def is_prompted(self, number: int) -> bool:
        """Whether the line follows another speaker's question."""
        before = max(0, number - 1)
        is_a_reply = self.lines[before].speaker != self.lines[number].speaker
        said = self._said(before)
        return is_a_reply and (any(mark in said for mark in "?？") or asks(said))

    def only_asks(self, number: int) -> bool:
        """Whether the line is a question that says nothing of its own speaker."""
        return asks(said := self._said(number)) and not says(said, "speaker", "speakers")

    def prompt_of(self, number: int) -> Candidate | None:
        """Gives the last question in the line before this one."""
        return next((one for one in reversed(self._sentences(number - 1)) if asks(one.wording)), None)

    def sentences_for_them(self, number: int) -> list[Candidate]:
        """Gives the sentences of a line that bear on the people asked about.

        Of another speaker's line, that is only what is said to them or about them.
        """
        if self.lines[number].speaker == BOT and self._is_personal:
            return []
        every = self._sentences(number)
        if self.people and not self.named:  # they are only spoken of, perhaps beside others
            return [one for one in every if is_about(self.inquiry, one, self.people)]
        return [one for one in every if self._concerns_them(one.wording)] if self.anothers[number] else every

    @property
    def has_them(self) -> bool:
        """Whether anybody that the question names speaks in it, or is spoken of."""
        names = set(terms(" ".join(self.names)))
        return not names or bool(self.named) or any(names.intersection(line.terms) for line in self.lines)

    def deals_with(self, thing: Name) -> bool:
        """Whether it mentions the named thing, a like spelling of it, or for a place, a closely tied one."""
        pages, said = self.inquiry.named[thing], set(terms(f"{self.hit.page.title} {self.text}"))
        spellings = [thing.text, *(one for page in pages for one in (page.title, *page.aliases))]
        if any(set(telling_terms(one)) <= said for one in spellings):
            return True
        if thing.guess == "place":
            return max(self.matches.of_words({thing.text: 1}).likeness()) >= SAME_PLACE
        return any(likeness(thing.handle, one) >= ALIKE for one in names_in(self.text))

    def shares(self, topic: Topic) -> tuple[float, float]:
        """Gives the largest share of the topic in one line by those asked about, and in one by the others."""
        best = {False: 0.0, True: 0.0}
        for number, line in enumerate(self.lines if any(self.anothers) else ()):
            said, whose = self._said(number), self.anothers[number]
            if topic.share_in(set(line.terms)) > best[whose]:
                news = filter(is_own_news, (span.of(said) for span in sentences(said)))
                best[whose] = max(best[whose], topic.share_in(set(terms(" ".join(news)))))
        return best[False], best[True]

    def _said(self, number: int) -> str:
        return self.lines[number].span.of(self.text)

    def _sentences(self, number: int) -> list[Candidate]:
        return sentences_in(self.inquiry, self.hit, self.lines[number].span)

    def _is_named(self, speaker: str) -> bool:
        """Whether the question names this speaker. A shared surname is not enough."""
        label = set(speaker.split())
        return label <= self.names or any(set(words(name)) <= label for name in self.people)

    def _is_anothers(self, number: int) -> bool:
        """Whether a line belongs to somebody other than the people asked about.

        What others tell the asker is the asker's business, unless they tell it of themselves.
        """
        speaker = self.lines[number].speaker
        if self.named:
            return speaker not in self.named
        if speaker == BOT:
            return self._is_personal
        is_by_another = self.inquiry.question.is_about_asker and self.inquiry.is_another(speaker)
        return is_by_another and says(self._said(number), "speaker")

    def _concerns_them(self, sentence: str) -> bool:
        if says(sentence, "listener") or not self.names.isdisjoint(words(sentence)):
            return True
        return not self.named and not says(sentence, "speaker")


class Timing:
    """How a conversation's date, and the dates in its lines, fit the days that a question asks about."""

    def __init__(self, question: Question, hit: Hit, lines: Sequence[str]) -> None:
        self._is_near, self._said = "date" in hit.why, hit.source.said.date()
        days = question.days if hit.source.dated else None
        self._days = days.seen_from(self._said) if days and not days.is_open else None
        mentions = [find_dates(line, self._said) for line in lines] if self._days else []
        self._dated = {n for n, own in enumerate(mentions) if own}
        self._telling = {n for n in self._dated if self._takes_in(mentions[n])}
        # The question's words for the date, which no line need have if the conversation is of that date.
        self.settled = days.span.of(question.text) if days and (self._is_near or self._telling) else ""
        self._is_too_early = bool(
            days and question.is_past and not days.any_year and (days.first - self._said).days > FORESIGHT
        )

    def is_too_early(self, number: int) -> bool:
        """Whether a line was said long before the days asked about, and follows no mention of them.

        A chat in January hardly says what happened in June. But people do misremember the year.
        """
        return self._is_too_early and not self._follows_the_date(number)

    def is_told_by(self, text: str) -> bool:
        """Whether the text names one of the days asked about."""
        return bool(self._days) and self._takes_in(find_dates(text, self._said))

    def signals(self, number: int) -> Signals:
        is_of_another_day = number in self._dated and number not in self._telling
        return {
            "on_date": float((self._is_near and not is_of_another_day) or self._follows_the_date(number)),
            "tells_date": float(number in self._telling),
            "other_date": float(is_of_another_day),
        }

    def _takes_in(self, mentions: Sequence[DateMention]) -> bool:
        """Whether any of the dates falls on the days asked about.

        With no tense to go by, Friday may be the last or the next, so both are tried.
        """
        readings = (when for one in mentions for when in (one.read("past"), one.read("nearest")))
        return any(self._days and self._days.is_told_by(when, SLACK) for when in readings)

    def _follows_the_date(self, number: int) -> bool:
        return not self._telling.isdisjoint(range(number - FOLLOWING, number + 1))
