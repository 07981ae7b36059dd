"""Who owes what to whom, and by when."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from core.language.dates.clock import time_phrases
from core.language.dates.phrases import Leaning
from core.language.dates.stretches import repeat_in
from core.language.grammar.clauses import Clause
from core.language.grammar.parser import Sentence
from core.language.grammar.verbs import form
from core.language.words.dictionary import lemmas
from core.language.words.lexicon import WordClass, WordClasses, joined, says
from core.language.words.tokens import is_han
from core.language.words.units import Claim, Name, Word, extent, phrases, word_at
from core.memory.records import PROMISE
from core.values import Span, When

JOTTING = 300  # characters; in a longer text an imperative is more often an instruction to its readers
_EDGES = " ,.;:!-()，。！"


def promises(sentence: Sentence, owner: Name) -> list[Claim]:
    """Finds the promises and to-dos in a sentence, each with who owes it, to whom and by when."""
    if to_dos := _to_dos(sentence) or _added_to_list(sentence):
        return to_dos
    found: list[Claim] = []
    for clause in () if sentence.is_question else sentence.clauses:
        inside_another = any(claim.span.overlaps(clause.verb.span) for claim in found)
        if not inside_another and not _is_void(clause):
            claims = _Promise(sentence, clause, owner).claims()
            if found and claims and _only_dates(claims[0], found[-1], clause):
                first = found.pop()
                claims = [
                    replace(first, when=claims[0].when, span=Span(first.span.start, claims[0].span.end))
                ]
            found += claims
    return found


def _only_dates(later: Claim, first: Claim, clause: Clause) -> bool:
    """Whether the later promise only gives the first one its date.

    "I offered to draft it, and will do so by May 15" is one promise.
    """
    stands_for_it = clause.verb.has("do", "have") and word_at(clause.rest, 0).has("leans_back", "conjunction")
    return stands_for_it and later.subject is first.subject and first.when is None


def task(sentence: Sentence, words: Sequence[Word], debtor: Name, creditor: Name | None) -> Claim:
    """Makes a promise to do what the words say. Its due date is taken out of the wording."""
    debtor.kind = debtor.kind or ("company" if debtor.guess == "company" else "person")
    dated = [i for i, word in enumerate(words) if word.date and not _names_a_thing(words, i)]
    leads = {i: i - 1 - word_at(words, i - 1).has("article") for i in dated}
    deadlines = [i for i in dated if word_at(words, leads[i]).has("deadline") or _is_marked_after(words, i)]
    parts, due = [words], None
    for at in (deadlines or dated)[:1]:
        start, end = at, at + 1 + _is_marked_after(words, at)
        while at - start < 3 and word_at(words, start - 1).has("deadline", "article", "at"):
            start -= 1
        # 说周五送到 and "tell her it is on Friday" read badly without it.
        is_needed = (is_han(words[at].norm) and start and words[end:]) or word_at(words, start - 1).has("be")
        parts, due = parts if is_needed else [words[:start], words[end:]], _due(words[at : at + 1])
    wording = " ".join(filter(None, (sentence.wording(part).strip(_EDGES) for part in parts)))
    return Claim(PROMISE, debtor, creditor, extent(words), wording.replace("**", ""), due)


def _is_marked_after(words: Sequence[Word], at: int) -> bool:
    """Whether a Chinese date has a word for a deadline after it, as in 周五前."""
    return is_han(words[at].norm) and word_at(words, at + 1).has("deadline")


def _names_a_thing(words: Sequence[Word], at: int) -> bool:
    """Whether the date only describes a noun: "the Q3 forecast" needn't be due in Q3.

    "By the Friday meeting" is a deadline all the same.
    """
    before, date = word_at(words, at - 1), words[at].date
    if date and (
        date.options[-1].last < date.today
        or (before.has("from", "of") and date.read("nearest").day < date.today)
    ):
        return True  # "the notes from last Friday"
    if before.has("condition"):
        return True  # "ask if Tuesday works"
    is_a_period = (
        date is not None
        and date.when.precision in ("quarter", "month", "year")
        and not before.has("deadline")
    )
    is_a_modifier = (before.has("article") or is_a_period) and word_at(words, at + 1).tag == "noun"
    return is_a_modifier and not word_at(words, at - 2).has("deadline", "at")


def _due(words: Sequence[Word]) -> When | None:
    dates = (word.date for i, word in enumerate(words) if word.date and not _names_a_thing(words, i))
    return next((date.read("future") for date in dates), None)


def _to_dos(sentence: Sentence) -> list[Claim]:
    """Reads the to-dos of the speaker's: "remind me to ...", "todo: ...", "remind me on Friday to ..."."""
    words, language = sentence.words, sentence.language
    if not language.may_hold(joined(words).split(), "to_do"):
        return []
    timed = {i for found in time_phrases(words, language) for i in found}
    timed |= {i for i, w in enumerate(words) if w.date or (w.has("deadline") and word_at(words, i + 1).date)}
    repeats, repeated = repeat_in(words, language, sentence.today) or (None, range(0))
    undated = [word for i, word in enumerate(words) if i not in timed and i not in repeated]
    cue = next(phrases(language, undated[:12], "to_do"), None)
    polite: WordClasses = ("filler", "conjunction", "modal", "listener", "before_date")
    leads = (word for word in undated[: cue.start if cue else 0] if not _is_a_chinese_time(word))
    if cue is None or not all(word.tag == "mark" or word.has(*polite) for word in leads):
        return []
    rest = [word for word in words if word.span > undated[cue[-1]].span and word.norm != "?"]
    is_a_list = undated[cue[-1]].norm == ":" or len(cue) == 1 or undated[cue[-1]].norm == "待 办"
    items = [one for one in _items(rest, is_a_list) if any(word.tag not in ("mark", "date") for word in one)]
    if repeats and not items[1:]:
        left = [[word for word in one if word.span not in {words[i].span for i in repeated}] for one in items]
        return [
            replace(
                _own(sentence, _before_any_gap(one, words)), span=sentence.span, when=None, repeats=repeats
            )
            for one in left
            if one
        ]
    claims = [_own(sentence, one) for one in items]
    return (
        claims
        if claims[1:]
        else [replace(one, span=sentence.span, when=one.when or _due(words)) for one in claims]
    )


def _is_a_chinese_time(word: Word) -> bool:
    """Whether it is a word such as 八点, which has its number in it."""
    return is_han(word.norm) and says(word.text, "clock_mark", "half_day")


def _items(words: list[Word], is_a_list: bool) -> list[list[Word]]:
    """Splits "todo: call Ana, book the room" into its items. A date after a comma stays with its item."""
    items: list[list[Word]] = [[]]
    for i, word in enumerate(words):
        following = word_at(words, i + 1)
        is_a_slash = word.norm == "/" and following.span.start > word.span.end
        opens_another = following.tag in ("noun", "verb", "name") or is_han(following.norm)
        if (
            is_a_list
            and (is_a_slash or word.text in ",;，；、")
            and opens_another
            and not following.has("deadline")
        ):
            items.append([])
        else:
            items[-1].append(word)
    return items


def _before_any_gap(kept: list[Word], words: list[Word]) -> list[Word]:
    """The first run of the kept words, where some in the middle of the sentence have been taken out."""
    first = words.index(kept[0])
    return [
        word for word, _ in takewhile(lambda pair: pair[0] is pair[1], zip(kept, words[first:], strict=False))
    ]


def _own(sentence: Sentence, words: Sequence[Word]) -> Claim:
    return task(sentence, words, sentence.speaker, recipient(words, sentence.speaker))


def _added_to_list(sentence: Sentence) -> list[Claim]:
    """Reads a to-do that is put on a list.

    For example: "add call the bank to my list", "put the tax return on my list for Friday".
    """
    language, words = sentence.language, sentence.words
    verb = _past_politeness(sentence)
    onto = language.find(words, "onto_list")
    if not (onto and language.at(words, verb, "adds") and onto.start > verb + 1):
        return []
    claim = _own(sentence, words[verb + 1 : onto.start])
    return [replace(claim, span=sentence.span, when=claim.when or _due(words))]


def _past_politeness(sentence: Sentence) -> int:
    i = 0
    while (
        length := sentence.language.at(sentence.words, i, "filler") or word_at(sentence.words, i).norm == ","
    ):
        i += length
    return i


def _by_deadline(words: list[Word]) -> list[list[Word]]:
    """Splits the words into a promise for each deadline.

    "the deck by Wednesday and the cap table by June 19" is two promises.
    """
    for i, word in enumerate(words):
        rest = words[i + 1 + (word.norm == ",") :]
        joins = word.has("and") or (word.norm == "," and word_at(words, i + 1).has("and"))
        if joins and word_at(words, i - 1).date and any(later.date for later in rest[1:]):
            return [words[:i], *_by_deadline(rest)]
    return [words]


def _is_void(clause: Clause) -> bool:
    above = clause.parent if clause.link in ("infinitive", "reported") else None
    return clause.unsure or clause.negated or (above is not None and _is_void(above))


def _completes(later: Clause, clause: Clause, words: Sequence[Word]) -> bool:
    """Whether the later clause completes a verb or a preposition that has no thing after it.

    It does in "check I locked the shed", "let Ana know the price" and "pack before I leave".
    """
    if later.link not in ("", "reported") or later.helped_by("obligation"):  # that is another to-do
        return False
    start = later.span.start
    between = [word for word in words if clause.verb.span < word.span and word.span.end <= start]
    if any(word.tag == "mark" or word.has("conjunction") for word in between):
        return False
    if between and between[-1].norm in ("before", "after", "until"):
        return True
    if not clause.verb.has("takes_a_clause"):
        return False
    is_told_to = clause.verb.has("informs", "request", "remind")  # "tell the landlord the tap leaks"
    return is_told_to or not any(word.tag == "noun" and "NOUN" in lemmas(word.norm) for word in between)


def recipient(words: Sequence[Word], debtor: Name) -> Name | None:
    for i, word in enumerate(words):
        before = word_at(words, i - 1)
        receives = (i == 1 or before.tag == "verb" or before.has("recipient")) and not word_at(
            words, i + 1
        ).has("genitive")
        for name in word.refers if receives else ():
            if name is not debtor and (name.seems("person") or name.seems("company")):
                return name
    return None


class _Promise:
    """One clause, read as a promise if it is one."""

    def __init__(self, sentence: Sentence, clause: Clause, owner: Name) -> None:
        self.sentence, self.clause, self.owner = sentence, clause, owner
        self.verb, self.speaker, self.words = clause.verb, sentence.speaker, self.action()
        ahead = [
            word for word in [*clause.helpers, *clause.subject] if word.date and _is_ahead(word, "nearest")
        ]
        self.early_date = _due(ahead)  # "Tomorrow I'll send it"
        self.dated = bool(ahead) or any(word.date and _is_ahead(word, "future") for word in self.words)
        self.by_deadline = any(
            w.date and word_at(self.words, i - 1).has("by_date") for i, w in enumerate(self.words)
        )

    def claims(self) -> list[Claim]:
        debtor, creditor, words = (
            self.thing_owed()
            or self.lent()
            or self.awaited()
            or self.ordered()
            or self.undertaken()
            or (None, None, [])
        )
        if debtor is None or not words or not debtor.may_be("person", "company"):
            return []
        if not debtor.kind and (debtor.guess in ("place", "project") or debtor.is_plain_words):
            return []
        tasks = [
            task(self.sentence, part, debtor, creditor or self.creditor(debtor))
            for part in _by_deadline(words)
        ]
        thing = self.antecedent() if word_at(words, 1).has("stands_for_thing") and not words[1].refers else []
        if thing:
            said = self.sentence.wording(thing)
            tasks = [
                replace(one, value=one.value.replace(f" {words[1].text}", f" {said}", 1)) for one in tasks[:1]
            ]
        span = extent([*thing, *words, self.verb])
        return [replace(one, span=span, when=one.when or self.early_date) for one in tasks]

    def antecedent(self) -> list[Word]:
        """Finds what an "it" stands for in an earlier request of the same sentence.

        It is the cap table in "Ravi asked for the cap table and I'll send it".
        """
        clauses = self.sentence.clauses
        for clause in reversed(clauses[: clauses.index(self.clause)]):
            for preposition, words in clause.phrases() if clause.verb.has("request", "await") else ():
                thing = list(takewhile(lambda word: word.nominal, words))
                if (
                    preposition.norm in ("", "for", "on")
                    and len(thing) > 1
                    and thing[0].has("determiner", "possessive")
                ):
                    return thing
        return []

    def action(self) -> list[Word]:
        """Gives the verb and all the words that depend on it: "call the bank to ask about the fee"."""
        clause, clauses = self.clause, self.sentence.clauses
        words = [clause.verb, *clause.rest]
        for before, later in pairwise(clauses[clauses.index(clause) :]):
            if _completes(later, before, self.sentence.words):
                words += later.words
                continue
            is_sibling = later.link == "shared" or (
                later.link == "infinitive" and later.parent is clause.parent
            )
            if not later.link or (is_sibling and clause.rest):  # but "review and sign the lease" is one
                break
            words += later.words
        # In 周五之前把报价发给他, the deadline stands before the verb and is no part of the deed.
        start, end = extent(
            word for word in words if word.span >= clause.verb.span or not word.has("deadline")
        )
        return [word for word in self.sentence.words if start <= word.span.start and word.span.end <= end]

    def thing_owed(self) -> tuple[Name, Name | None, list[Word]] | None:
        """Reads a thing that is owed or promised: "owes me the review", "promised Ana a quote".

        Like the other readings, it gives who owes, to whom, and the words for what is owed.
        """
        clause, rest = self.clause, [word for word in self.words if word.span > self.verb.span]
        owes = self.verb.has("owe") and (clause.tense != "past" or clause.is_chinese)
        if not (owes or self.verb.lemma == "promise") or not clause.doers:
            return None
        whom = word_at(rest, 0).refers if not word_at(rest, 1).has("genitive") else []
        thing = rest[1:] if whom else rest
        is_action = any(word.tag == "verb" or word.has("modal") for word in thing[:3])
        is_action = is_action or (not owes and any(word.has("nominative") for word in thing[:4]))
        if is_action or not any(word.tag in ("noun", "number") for word in thing):
            return None
        creditor = next(iter(whom or clause.objects("recipient")), None)
        is_none_of_ours = owes and not creditor and clause.doers[0] is not self.speaker  # "Jon owes the IRS"
        return None if is_none_of_ours else (clause.doers[0], creditor, thing)

    def lent(self) -> tuple[Name, Name | None, list[Word]] | None:
        """Reads what the speaker has lent, which is owed back: "lent Ana £40", "lent the drill to Ana"."""
        clause = self.clause
        if not (self.verb.norm in ("lent", "loaned") and clause.doers == [self.speaker]):
            return None
        direct = list(takewhile(lambda word: not word.has("preposition") and word.norm != ",", clause.rest))
        if whom := word_at(direct, 0).refers if direct[1:] and not direct[1].has("genitive") else []:
            return whom[0], self.speaker, direct[1:]
        named = (word.name for word in clause.rest[len(direct) : len(direct) + 2] if word.name)
        return (borrower, self.speaker, direct) if (borrower := next(named, None)) else None

    def awaited(self) -> tuple[Name, Name | None, list[Word]] | None:
        """Reads what the speaker waits for: "waiting on Omar for the NDA", or "for it from Omar"."""
        clause = self.clause
        named = next(
            (word for word in clause.rest if word.refers and word.refers[0] is not self.speaker), None
        )
        if not (clause.doers == [self.speaker] and clause.tense == "present" and named):
            return None
        rest = [word for word in self.words if word.span > self.verb.span]
        if self.verb.lemma == "expect" and (givers := clause.objects("from")):
            return givers[0], self.speaker, rest
        if not self.verb.has("await"):
            return None
        rest = rest[1:]
        is_first = rest[:1] == [named] and word_at(rest, 1).has("preposition")
        return named.refers[0], self.speaker, rest[2:] if is_first else rest

    def ordered(self) -> tuple[Name, Name | None, list[Word]] | None:
        """Reads a dated command in a short note as the owner's task.

        It may be to oneself ("call the bank tomorrow") or from somebody else ("send me the deck by
        Friday").
        """
        clause, sentence = self.clause, self.sentence
        is_order = clause.tense == "command" and not clause.link and self.verb.has("deliver") and self.dated
        is_a_jotting = len(sentence.source) <= JOTTING and not sentence.audience
        if not (is_order and is_a_jotting) or any(word.name for word in sentence.label):
            return None
        after = word_at(clause.rest, 1)
        if (
            word_at(clause.rest, 0).has("preposition")
            and lemmas(after.norm).get("VERB", after.norm) != after.norm
        ):
            return None  # "drop off starts at 8"
        to_speaker = any(self.speaker in word.refers for word in clause.rest[:1])
        if self.speaker is self.owner:
            return None if to_speaker else (self.owner, None, self.words)  # "send me" is said to the bot
        return (self.owner, self.speaker, self.words) if to_speaker and self.by_deadline else None

    def undertaken(self) -> tuple[Name, Name | None, list[Word]] | None:
        """Reads an action that somebody has agreed to, was asked to do, or says that they will do."""
        clause = self.clause
        if self.verb.has("remind") and self.speaker in clause.objects():  # said to the bot
            return None
        if (
            not clause.doers
            or clause.passive
            or (self.verb.has("report", "commit", "request") and not clause.rest)
        ):
            return None
        holds = (
            self.is_committed_to()
            if clause.link == "infinitive" or self.under("commit")
            else self.is_announced()
        )
        if not holds:
            return None
        # In "she'll have it from me by Friday", it is not she who owes.
        givers = clause.objects("from") if self.verb.has("receive") else []
        return (givers[0], clause.doers[0], self.words[1:]) if givers else (clause.doers[0], None, self.words)

    def under(self, *classes: WordClass) -> bool:
        clause = self.clause
        return clause.link in ("infinitive", "reported") and bool(
            clause.parent and clause.parent.verb.has(*classes)
        )

    def is_committed_to(self) -> bool:
        """Whether the action was agreed to or asked for.

        It was in "agreed to send", "asked me to send", and the "Ana to send" of minutes.
        """
        clause, parent = self.clause, self.clause.parent
        if parent is None:
            return self.verb.has("deliver")
        if self.under("commit"):
            return clause.link == "infinitive" or clause.tense == "future" or clause.is_chinese
        if not self.under("request") or parent.doers == clause.doers or self.verb.has("stative"):
            return False
        return clause.doers == [self.speaker] or (
            self.dated and (parent.verb.has("delegate") or clause.is_chinese)
        )

    def is_announced(self) -> bool:
        """Whether the clause says that somebody will or must do something that counts as a promise.

        "I'll send", "she's sending it on Friday" and "I need to pay" do. "She'll be in Paris" doesn't.
        """
        clause, verb = self.clause, self.verb
        delivers = verb.has("deliver") or (verb.has("have") and self.dated) or self.informs_somebody()
        delivers &= self.dated or verb.has("hand_over") or not self.sentence.is_in_a_mail
        to_speaker = any(self.speaker in word.refers for word in clause.rest)
        if clause.tense == "present" and form(verb) == "ing" and clause.helped_by("be"):
            return delivers and self.dated and (to_speaker or self.by_deadline or verb.has("hand_over"))
        intends = clause.helped_by("future", "obligation") or clause.is_chinese
        if (
            clause.tense != "future"
            or not intends
            or (not delivers and (verb.has("stative") or form(verb) == "ing"))
        ):
            return False
        told = next((one.parent for one in (clause, clause.parent) if one and one.link == "reported"), None)
        reported = told is not None and not told.verb.has("opinion")  # "I think we should" promises nothing
        if any(word.norm == "would" for word in clause.helpers) and not reported:
            return False
        if clause.doers == [self.speaker]:
            return self.is_own_resolve(delivers, reported)
        is_somebody = any(name.kind or name.seems("person") for name in clause.doers)
        is_owed = self.dated or to_speaker or reported or verb.has("hand_over")
        return self.by_deadline or (is_somebody and delivers and is_owed)

    def informs_somebody(self) -> bool:
        """Whether somebody is to be told or shown a thing: "tell Ana the price", but not "tell you what"."""
        whom, thing = word_at(self.words, 1), self.words[2:]
        is_definite = self.dated or (whom.name and any(word.tag == "noun" for word in thing))
        return self.verb.has("informs") and bool(whom.refers and is_definite)

    def is_own_resolve(self, delivers: bool, reported: bool) -> bool:
        clause = self.clause
        is_musing = any(
            word.has("speakers") or word.norm == "should" for word in [*clause.subject, *clause.helpers]
        )
        # "we should", "we'll": a plan, until it has a date or somebody waiting
        is_advice = any(word.norm == "should" for word in clause.helpers)  # "she says we should"
        if is_musing and (is_advice or not reported):
            return self.by_deadline or (delivers and recipient(self.words, self.speaker) is not None)
        if self.sentence.is_in_a_mail and not delivers:  # where "I'll tell the kitchen" is only talk
            return self.dated and self.verb.lemma != "let"
        return delivers or self.by_deadline or reported or clause.helped_by("obligation")

    def creditor(self, debtor: Name) -> Name | None:
        """Finds whom the promise is owed to: whoever was told, or gets the thing, or is the other party."""
        above = self.clause.parent
        while above and not above.verb.has("commit", "tell", "request"):
            above = above.parent
        told = [name for name in ([*above.objects(), *above.doers] if above else []) if name is not debtor]
        if found := next(iter(told), None) or recipient(self.words, debtor):
            return found
        audience = self.sentence.audience
        if audience and debtor is self.speaker and any(word.has("listener") for word in self.words):
            return audience[0] if len(audience) == 1 else self.owner if self.owner in audience else None
        if debtor is not self.owner:  # nothing is owed to an owner who had no part in the talk
            return self.owner if not audience or self.owner in (*audience, self.speaker) else None
        # "Saw Ana. I'll send it" is owed to her. "Told the kids I'd book it" and "call the bank" are not.
        told_another = above is not None and any(word.tag == "noun" for word in above.rest)
        is_chore = self.clause.helped_by("obligation") or self.clause.tense == "command"
        is_elsewhere = is_chore or told_another or not self.sentence.topic.is_local
        topic = [] if is_elsewhere else [self.sentence.topic.name]
        others = (name for name in [*self.sentence.names, *topic] if name and name is not debtor)
        return next((name for name in others if name.seems("person")), None)


def _is_ahead(word: Word, leaning: Leaning) -> bool:
    return word.date is not None and word.date.read(leaning).last >= word.date.today
