"""From a text to its sentences, with names found, pronouns resolved and clauses marked."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise

from core.language.grammar.affiliations import Affiliation, take_affiliations, take_past_employers
from core.language.grammar.chinese_clauses import chinese_clauses, tag_chinese_verbs
from core.language.grammar.clauses import Clause
from core.language.grammar.english_clauses import english_clauses
from core.language.grammar.lexer import Lexer, Setting
from core.language.grammar.pronouns import Discourse, Topic
from core.language.grammar.roles import RolePhrase, role_phrases, take_appositions
from core.language.grammar.verbs import tag_verbs
from core.language.speakers.quoted_speakers import Quoting
from core.language.speakers.transcripts import spoken
from core.language.words.lexicon import Language, WordClass
from core.language.words.tokens import is_han
from core.language.words.units import Claim, Name, Word, extent, phrases, word_at
from core.values import Span

__all__ = ["Sentence", "Setting", "parse"]

LONGEST_LABEL = 6  # words


@dataclass(eq=False, slots=True)
class Sentence:
    """One parsed sentence: its words and clauses, who says it, and what it claims."""

    source: str
    span: Span
    language: Language
    words: list[Word]
    speaker: Name
    today: date
    audience: list[Name] = field(default_factory=list)  # in a dialogue, whom it is said to
    is_in_a_mail: bool = False
    topic: Topic = field(default_factory=Topic)  # whom the sentences before it were about
    clauses: list[Clause] = field(default_factory=list)
    roles: list[RolePhrase] = field(default_factory=list)
    affiliations: list[Affiliation] = field(default_factory=list)
    core: list[Word] = field(default_factory=list)  # its words without asides such as ", CFO at Acme,"
    claims: list[Claim] = field(default_factory=list)

    @property
    def names(self) -> list[Name]:
        return list(dict.fromkeys(name for word in self.words for name in word.refers))

    @property
    def is_question(self) -> bool:
        return self.words[-1].norm == "?" and not self.afterthought

    @property
    def afterthought(self) -> list[Word]:
        """The words of a question tacked on to news, as in "Met Nina from Stripe, maybe a good hire?"."""
        comma = next((i for i, word in enumerate(self.words) if word.norm == ","), 0)
        if not (comma and self.clauses and self.words[-1].norm == "?"):
            return []
        first, rest = self.clauses[0], self.words[comma:]
        is_told = first.tense == "past" and first.verb.span < rest[0].span
        opens_asking = any(word.has("wh", "subordinator") for word in self.words[:comma])
        opens_asking = opens_asking or self.words[0].has("be", "do", "have", "modal", "preposition")
        is_a_tag = not any(
            word.tag in ("noun", "verb") and not word.has("filler", "yes", "do") for word in rest
        )
        return rest if is_told and not (opens_asking or is_a_tag) else []

    @property
    def label(self) -> list[Word]:
        """The words before a colon near the start of the sentence, if it has one."""
        colon = next((i for i, word in enumerate(self.words[: LONGEST_LABEL + 1]) if word.norm == ":"), 0)
        return self.words[:colon]

    @property
    def lead(self) -> str:
        """The text before the sentence on its line: nothing, a bullet, or the end of another sentence."""
        before = self.source[max(0, self.span.start - 40) : self.span.start]
        return before.rpartition("\n")[2]

    def says(self, *classes: WordClass) -> bool:
        """Whether it holds a word or phrase of any of these classes."""
        return any(phrases(self.language, self.words, *classes))

    def wording(self, words: Sequence[Word]) -> str:
        """Gives the source text from the first of these words to the last, on one line."""
        return " ".join(extent(words).of(self.source).split()) if words else ""


def parse(text: str, setting: Setting) -> list[Sentence]:
    """Parses a text into sentences, each with its names and its speaker.

    Pronouns are resolved and clauses marked only in a language that has a grammar.
    """
    lexer = Lexer(text, setting)
    parsed = [
        Sentence(lexer.text, span, lexer.language, words, setting.speaker, setting.today)
        for span, words in lexer.sentences()
    ]
    listener = None if setting.speaker is setting.owner else setting.owner
    discourse = Discourse(setting.speaker, listener, setting.earlier, fades=setting.is_a_message)
    discourse.group = list(setting.together)
    quoting = Quoting(text, parsed)
    for sentence, (speaker, audience, body) in zip(parsed, spoken(text, parsed, setting), strict=True):
        if sentence.lead.startswith("#"):  # a new section is about the page's subject again
            discourse.return_to(setting.earlier)
        sentence.speaker, sentence.audience, sentence.topic = speaker, audience, discourse.topic
        sentence.is_in_a_mail = setting.is_a_mail
        is_by_the_author = speaker is setting.speaker and not audience
        discourse.speaker, discourse.listener = speaker, listener if is_by_the_author else None
        if lexer.language.has_grammar:
            _mark_clauses(sentence, body, discourse, quoting, setting)
        else:
            quoting.attribute(sentence, body)
    return parsed


def _mark_clauses(
    sentence: Sentence, body: list[Word], discourse: Discourse, quoting: Quoting, setting: Setting
) -> None:
    chinese = any(is_han(word.norm) for word in body if not word.name)
    if chinese:
        tag_chinese_verbs(body, setting.vocabulary)
    else:
        tag_verbs(body, sentence.language)
    discourse.resolve(body)
    quoted = quoting.attribute(sentence, body)
    sentence.roles = role_phrases(body, setting.vocabulary)
    core, ties = take_affiliations(take_appositions(body, sentence.roles))
    sentence.core, past_ties = take_past_employers(core)
    sentence.affiliations = ties + past_ties
    if chinese:
        sentence.clauses = chinese_clauses(sentence.core, sentence.speaker)
    else:
        sentence.clauses = english_clauses(sentence.core, sentence.speaker, sentence.topic)
    for previous, clause in pairwise(sentence.clauses):
        if clause.link == "relative":
            clause.parent = previous
    for clause in sentence.clauses:
        if clause.verb in quoted and not clause.subject and clause.doers == [sentence.speaker]:
            clause.doers = [quoted[clause.verb]]  # the "I" that goes unsaid
    _mark_unsure(sentence)


def _mark_unsure(sentence: Sentence) -> None:
    """Marks the clauses that are hedged or conditional as unsure.

    A hedge holds from where it stands until "but". A condition holds for every clause but those in
    the past tense before it.
    """
    words, doubtful, hedged = sentence.words, set(sentence.afterthought), False
    hedges = {found.start for found in phrases(sentence.language, words, "hedge")}
    for i, word in enumerate(words):
        heard_from = word.lemma == "hear" and word_at(words, i + 1).has("from", "adverb")
        hedged = (i in hedges and not heard_from) or (hedged and not word.has("but") and word.norm != ";")
        if hedged:
            doubtful.add(word)
    condition = next(phrases(sentence.language, words, "condition"), None)
    for clause in sentence.clauses:
        told_first = (
            condition is not None
            and clause.tense == "past"
            and clause.verb.span < words[condition.start].span
        )
        is_open = condition is not None and not (
            told_first
            or _holds_anyway(clause, words[condition.stop :])
            or _must_find_out(clause, words[: condition.start])
        )
        clause.unsure = clause.verb in doubtful or is_open


def _must_find_out(clause: Clause, before: Sequence[Word]) -> bool:
    """Whether the "if" after these words opens what is to be asked: "I need to check if it is locked"."""
    between = [word for word in before if word.span > clause.verb.span]
    is_next = clause.verb in before and all(word.refers or word.norm == "out" for word in between)
    return is_next and clause.verb.has("takes_a_clause") and clause.helped_by("obligation")


def _holds_anyway(clause: Clause, condition: Sequence[Word]) -> bool:
    """Whether the clause is true regardless, since its condition is only a reason for telling it.

    An example is "My number is 555 0142 if you have questions".
    """
    is_to_listener = word_at(condition, 0).has("listener") and condition[0] not in clause.subject
    return is_to_listener and clause.tense == "present" and clause.verb.has("be", "have")
