"""Cutting an English sentence into clauses. The words between two verbs are shared out between them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from core.language.grammar.clauses import BREAKS, Clause, Tense, heads
from core.language.grammar.pronouns import Topic
from core.language.grammar.verbs import AUXILIARY, form
from core.language.words.units import NOTHING, Name, Word, word_at


def english_clauses(words: Sequence[Word], speaker: Name, topic: Topic) -> list[Clause]:
    """Cuts an English sentence into clauses, each with its subject and its tense.

    `topic` stands in for a missing third-person subject, as in "Met Ana. Works at Acme."
    """
    clauses: list[Clause] = []
    groups = list(_verb_groups(words))
    ends = [*(group.start for group in groups[1:]), len(words)]
    for group, end in zip(groups, ends, strict=False):
        previous = clauses[-1] if clauses else None
        gap = previous.rest if previous else list(words[: group.start])
        clause = Clause(
            words[group[-1]], list(words[group.start : group[-1]]), rest=list(words[group.stop : end])
        )
        left_over = gap[: _attach(clause, gap, previous)]
        if previous:
            previous.rest = left_over
        else:
            clause.helpers += [word for word in left_over if word.date]
        clause.passive = form(clause.verb) == "past" and clause.helped_by("be") and not clause.verb.has("be")
        clause.tense = _tense(clause)
        if not (clause.subject or clause.doers or clause.link):
            clause.doers = _understood_subject(clause, gap, speaker, topic)
        elif clause.link == "shared" and _turns_to_the_speaker(clause, gap):
            clause.link, clause.parent, clause.subject, clause.doers = "", None, [], [speaker]
        clauses.append(clause)
    for clause, following in pairwise(clauses):  # "used to be a lawyer, now she is a judge"
        if clause.rest[1:] and clause.rest[-1].has("newly") and _joins_clauses(clause.rest[-2]):
            following.helpers.append(clause.rest.pop())
    for clause in clauses:
        while clause.rest and (clause.rest[-1].tag == "mark" or _joins_clauses(clause.rest[-1])):
            clause.rest.pop()
    return clauses


def _verb_groups(words: Sequence[Word]) -> Iterator[range]:
    """Yields each run from a first auxiliary or adverb to its main verb: "will not be sending"."""
    start = 0
    for i, word in enumerate([*words, NOTHING]):
        if word.tag == "function" and word.has(*AUXILIARY, "negation", "adverb"):
            continue
        copulas = [j for j in range(start, i) if words[j].has("be", "have", "do")]
        if word.tag == "verb" or copulas:
            yield range(start, (i if word.tag == "verb" else copulas[-1]) + 1)
        start = i + 1


def _joins_clauses(word: Word) -> bool:
    return word.norm in BREAKS or word.has("conjunction", "subordinator")


def _attach(clause: Clause, gap: list[Word], previous: Clause | None) -> int:
    """Finds the clause's subject and parent. Returns how much of the gap before its verb it leaves."""
    while len(gap) > 1 and gap[-1].date and _joins_clauses(gap[-2]):
        clause.helpers.append(gap.pop())
    last = word_at(gap, len(gap) - 1)
    if last.has("infinitive"):
        _attach_infinitive(clause, heads(gap[:-1]), previous)
        return len(gap) - 1
    if last.has("relative") and len(gap) > 1:
        clause.link, clause.subject = "relative", gap[:]
        clause.doers = _antecedent(gap, previous)
        return len(gap) - 1
    if previous and _is_reduced_relative(clause, gap, previous):
        clause.link, clause.subject = "relative", gap[:]
        return len(gap)
    if last is NOTHING or _joins_clauses(last) or last.has("preposition"):
        _share_subject(clause, gap, previous)
        return len(gap)
    start = _subject_start(gap, previous)
    clause.subject, clause.doers = gap[start:], heads(gap[start:])
    if previous and previous.reports:
        clause.link, clause.parent = "reported", previous
    return start


def _attach_infinitive(clause: Clause, between: list[Name], previous: Clause | None) -> None:
    """Links an infinitive to the clause before it, and decides who does it.

    In "asked Ana to send" it is Ana who sends. In "promised Ana to send" it is not.
    """
    clause.link, clause.parent = "infinitive", previous
    delegates = previous is None or previous.verb.has("request", "remind")
    clause.doers = between if between and delegates else previous.doers if previous else []


def _antecedent(gap: list[Word], previous: Clause | None) -> list[Name]:
    near = [word.name for word in gap[-5:] if word.name]
    if gap[-1].norm != "who":
        return near[-1:]
    return [name for name in near if name.may_be("person")][-1:] or (previous.doers if previous else [])


def _is_reduced_relative(clause: Clause, gap: list[Word], previous: Clause) -> bool:
    """Whether the clause describes the noun before it, with no "that": "raised a round led by Birch".

    So does what somebody will have done to a thing: "I'll get his Volvo serviced".
    """
    if form(clause.verb) != "past" or clause.helpers or not gap or any(map(_joins_clauses, gap)):
        return False
    if previous.verb.lemma in ("get", "have") and previous.tense in ("future", "command"):
        return not any(word.has("preposition") or word.date for word in gap)
    return gap[-1].tag == "noun" and not (previous.reports or any(word.has("pronoun") for word in gap))


def _share_subject(clause: Clause, gap: list[Word], previous: Clause | None) -> None:
    if previous is None:
        # "Lumen, founded by Ana, ...", or a label: "Ana: send the deck".
        if word_at(gap, 0).name and (doers := heads(gap)):
            clause.subject, clause.doers = gap[:], doers
        return
    met = heads(gap[word_at(gap, 0).has("preposition") :]) if previous.verb.has("contact_verb") else []
    if met and form(clause.verb) == "s" and previous.tense == "past":  # "met Ana, works at Acme"
        clause.subject, clause.doers = [word for word in gap if word.name in met], met[:1]
        return
    dependent = not gap or gap[-1].has("preposition")  # "stopped working", "before joining"
    clause.link, clause.parent = "infinitive" if dependent else "shared", previous
    clause.subject, clause.doers = previous.subject, previous.doers


def _subject_start(gap: list[Word], previous: Clause | None) -> int:
    if gap[-1].has("nominative") or (gap[-1].has("pronoun") and previous):
        with_another = (
            not previous and word_at(gap, len(gap) - 2).has("and") and word_at(gap, len(gap) - 3).name
        )
        return len(gap) - (3 if with_another else 1)
    if (boundary := _last_boundary(gap, previous)) is not None:
        return boundary + 1
    if previous is None or previous.verb.has("report"):
        return 0
    start = len(gap) - 1  # "told Ana the contract is signed": only the last noun phrase
    while start and gap[start - 1].nominal and not _opens_noun_phrase(gap[start - 1], gap[start]):
        start -= 1
    return start


def _last_boundary(gap: list[Word], previous: Clause | None) -> int | None:
    """The last comma or conjunction that doesn't just join the names of a list."""
    breaks = [
        i for i, word in enumerate(gap) if _joins_clauses(word) or (word.norm == "that" and i < len(gap) - 1)
    ]
    in_list = False
    while len(breaks) > bool(previous) and word_at(gap, breaks[-1] - 1).refers:
        joiner = gap[breaks[-1]]
        in_list = in_list or (joiner.has("and") and bool(heads(gap[breaks[-1] + 1 :])))
        if not (in_list and (joiner.has("and") or joiner.norm == ",")):
            break
        breaks.pop()
    return breaks[-1] if breaks else None


def _opens_noun_phrase(before: Word, word: Word) -> bool:
    if word.has("determiner", "possessive") or (before.name and not word.has("genitive")):
        return True
    return bool(word.name) and not before.has("determiner", "possessive")


def _tense(clause: Clause) -> Tense:
    shape, parent = form(clause.verb), clause.parent
    if clause.helped_by("past", "habitual_past") or clause.verb.has("past"):
        return "past"
    if clause.helped_by("future", "obligation", "modal"):
        return "future"
    if clause.verb.has("be") or shape in ("s", "ing"):
        return "present"
    if shape == "past":
        return "present" if clause.passive and not clause.helped_by("have") else "past"
    if clause.helped_by(*AUXILIARY):
        return "past" if clause.helped_by("have") and clause.verb.has("same_as_participle") else "present"
    if parent and clause.link == "shared":
        return _continue(clause, parent)
    third_person = len(clause.doers) == 1 and bool(clause.subject) and not clause.subject[-1].has("pronoun")
    if clause.verb.has("same_in_past") and (third_person or not clause.subject):
        return "past"
    return "present" if clause.subject or clause.link else "command"


def _continue(clause: Clause, first: Clause) -> Tense:
    """Gives a second verb the helpers and the link of the first, and returns the first's tense.

    In "will send the deck and book a room", "will" holds for "book" too.
    """
    clause.helpers += [word for word in first.helpers if word.has("future", "obligation", "negation")]
    if first.link == "infinitive":
        clause.link, clause.parent = first.link, first.parent
    return first.tense


def _turns_to_the_speaker(clause: Clause, gap: list[Word]) -> bool:
    """Whether a clause with no subject is the speaker's, and doesn't share the subject before it.

    In "he's their CTO, gonna send him the deck", it is not he who sends.
    """
    after_comma = bool(gap) and gap[-1].norm in BREAKS
    return after_comma and word_at(clause.rest, 0).norm in ("him", "her") and form(clause.verb) != "s"


def _understood_subject(clause: Clause, lead: list[Word], speaker: Name, topic: Topic) -> list[Name]:
    """Supplies a missing subject: notes leave out "I", and also the person who was just named."""
    if named := next((word.name for word in lead if word.name and word.name.may_be("person")), None):
        return [named]
    is_third_person = (
        form(clause.verb) == "s" or clause.verb.has("describes") or clause.helped_by("habitual_past")
    )
    forbids = clause.negated and any(word.norm == "do" for word in clause.helpers)  # "don't let me forget"
    acts_on_speaker = (
        clause.tense != "command"
        and not forbids
        and any(word.norm in ("me", "us") for word in clause.rest[:1])
    )
    is_their_news = topic.is_local and clause.verb.has("own_news") and clause.tense != "command"
    if is_third_person or (topic.name and (acts_on_speaker or is_their_news)):
        return [topic.name] if topic.name else []
    return [speaker]
