"""Who owes what to whom, and by when."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile, pairwise, takewhile

from core.language.dates.phrases import Leaning
from core.language.grammar.clauses import Clause
from core.language.grammar.parser import Sentence
from core.language.grammar.verbs import form
from core.language.statements.to_dos import due_date, recipient, tasks_by_deadline, to_dos
from core.language.words.dictionary import lemmas
from core.language.words.lexicon import WordClass
from core.language.words.units import Claim, Name, Word, extent, word_at
from core.values import Span

JOTTING = 300  # characters; in a longer text an imperative is more often an instruction to its readers


def promises(sentence: Sentence, owner: Name) -> list[Claim]:
    """Finds the promises and to-dos in a sentence, each with who owes it, to whom and by when."""
    if asked_for := to_dos(sentence):
        return asked_for
    found: list[Claim] = []
    for clause in () if sentence.is_question else sentence.clauses:
        inside_another = any(claim.span.overlaps(clause.verb.span) for claim in found)
        if not (inside_another or _is_void(clause) or gives_time(clause)):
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

    "I offered to draft it, and will do so by May 15" is one promise. So is "I owe Ana a quote, I'll send it".
    """
    stands_for_it = clause.verb.has("do", "have") and word_at(clause.rest, 0).has("leans_back", "conjunction")
    hands_it_over = (
        clause.verb.has("hand_over", "gives")
        and clause.link != "shared"
        and word_at(clause.rest, 0).has("stands_for_thing")
        and not any(word.tag == "noun" for word in clause.rest)
        and first.object is not None
        and later.object in (None, first.object)
    )
    return (stands_for_it or hands_it_over) and later.subject is first.subject and first.when is None


def gives_time(clause: Clause) -> bool:
    """Whether it extends a deadline, as "give Ana until Friday" does. That is no promise to give anything."""
    whom, until = word_at(clause.rest, 0), word_at(clause.rest, 1)
    return clause.verb.lemma == "give" and bool(whom.refers) and until.has("open_ended") and bool(clause.when)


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


def _describes_its_thing(later: Clause, words: Sequence[Word]) -> bool:
    """Whether a past clause without an object tells which thing is meant: "the book (that) I borrowed"."""
    if later.link or later.tense != "past" or not later.subject or word_at(later.rest, 0).nominal:
        return False
    at = words.index(later.words[0]) - 1
    thing = word_at(words, at - (word_at(words, at).norm in ("that", "which")))
    # In "fix the tap it leaked" and "call the plumber he came", another sentence has begun.
    goes_on = later.subject[0].has("neuter") or later.verb.has("arrive")
    return thing.tag == "noun" and not (goes_on or word_at(later.rest, 0).has("determiner", "possessive"))


def _past_dates(clause: Clause) -> list[Word]:
    """The dates that may tell when a past clause happened, each with its preposition."""
    found = []
    for before, word in pairwise([clause.verb, *clause.rest]):
        if word.date and not (before.has("by_date") or word.date.read("past").day > word.date.today):
            found += [before, word] if before.has("preposition") else [word]
    return found


class _Promise:
    """One clause, read as a promise if it is one."""

    def __init__(self, sentence: Sentence, clause: Clause, owner: Name) -> None:
        self.sentence, self.clause, self.owner = sentence, clause, owner
        self.verb, self.speaker, self.words = clause.verb, sentence.speaker, self.action()
        ahead = [
            word for word in [*clause.helpers, *clause.subject] if word.date and _is_ahead(word, "nearest")
        ]
        self.early_date = due_date(ahead)  # "Tomorrow I'll send it"
        self.dated = bool(ahead) or any(word.date and _is_ahead(word, "future") for word in self.words)
        self.by_deadline = any(
            w.date and word_at(self.words, i - 1 - word_at(self.words, i - 1).has("article")).has("by_date")
            for i, w in enumerate(self.words)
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
        tasks = tasks_by_deadline(self.sentence, words, debtor, creditor or self.creditor(debtor))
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
        words, past = [clause.verb, *clause.rest], list[Word]()
        for before, later in pairwise(clauses[clauses.index(clause) :]):
            if _completes(later, before, self.sentence.words):
                words += later.words
                continue
            if _describes_its_thing(later, self.sentence.words):
                words, past = words + later.words, past + _past_dates(later)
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
        within = (word for word in self.sentence.words if start <= word.span.start and word.span.end <= end)
        return [word for word in within if word not in past]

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
        thing = list(dropwhile(lambda word: word not in self.sentence.core, thing))  # an aside on the name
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
