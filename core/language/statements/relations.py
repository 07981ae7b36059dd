"""Typed relations, from verbs and from role phrases. A denial, a rumour or a what-if makes none."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from core.language.grammar.clauses import Clause, dated, heads, is_asserted, is_over, phase_of
from core.language.grammar.parser import Sentence
from core.language.grammar.roles import WORKS_AT, RolePhrase, may_employ
from core.language.names.name_types import fill
from core.language.words.dictionary import given_names, is_a_noun, is_a_school, is_ordinary, surnames
from core.language.words.lexicon import says
from core.language.words.units import NOTHING, Claim, Name, extent, word_at
from core.language.words.vocabulary import Frame, Vocabulary
from core.memory.records import Phase

IS, FAMILY = "is", "family"


def relations(sentence: Sentence, vocabulary: Vocabulary) -> list[Claim]:
    """Finds the relations that a sentence states, each only once. A question states none."""
    if sentence.is_question:
        return []
    found: dict[tuple[str, Name, Name | None, bool], Claim] = {}
    for claim in _Relations(sentence, vocabulary).claims():
        key = (claim.predicate, claim.subject, claim.object, claim.phase == "ends")
        if earlier := found.get(key):  # "joined Acme as its CFO" says it twice
            claim = replace(
                earlier, value=claim.value or earlier.value, alongside=earlier.alongside or claim.alongside
            )
        found[key] = claim
    return list(found.values())


class _Relations:
    def __init__(self, sentence: Sentence, vocabulary: Vocabulary) -> None:
        self.sentence, self.frames, self.predicates = sentence, vocabulary.frames, vocabulary.predicates
        jobs = [
            phrase for phrase in sentence.roles if phrase.owners and phrase.roles[0].predicate == WORKS_AT
        ]
        self.alongside = sentence.says("also") or len(jobs) > 1

    def claims(self) -> Iterator[Claim]:
        for clause in self.sentence.clauses:
            if is_asserted(clause, self.frames):
                yield from self.from_verb(clause)
                yield from self.from_copula(clause)
                yield from self.departures(clause)
            elif clause.negated and clause.tense == "present" and not clause.unsure:
                yield from self.denials(clause)
        for phrase in self.sentence.roles:
            yield from self.from_role(phrase, phrase.holders)
        for one in self.sentence.affiliations:
            if fill(self.predicates[WORKS_AT], one.person, one.company):
                yield Claim(WORKS_AT, one.person, one.company, one.span, phase=one.phase)

    def from_verb(self, clause: Clause) -> Iterator[Claim]:
        claimed: set[Name] = set()
        for frame in self.frames.get(clause.verb.lemma, ()):
            predicate, (doers, others) = self.predicates[frame.predicate], _parties(clause, frame)
            for doer, other in [(doer, other) for doer in doers for other in others if other not in claimed]:
                subject, target = (other, doer) if frame.inverted else (doer, other)
                if self.is_plausible(clause, frame, subject, target) and fill(predicate, subject, target):
                    claimed.add(other)
                    phase, duty = phase_of(clause, predicate, frame.phase), self.duty(clause, frame)
                    claim = Claim(
                        frame.predicate, subject, target, clause.span, duty, None, phase, self.alongside
                    )
                    yield from dated(claim, clause, self.sentence.clauses)

    def departures(self, clause: Clause) -> Iterator[Claim]:
        """Ends whatever job somebody had, where they leave and the clause doesn't say what: "Ana quit"."""
        says_what = any(word.name or word.tag in ("noun", "verb") for word in clause.rest[:3])
        is_last = not any(
            other.parent is clause and other.link == "infinitive" for other in self.sentence.clauses
        )
        if clause.verb.has("leaves_job") and is_last and not says_what:
            people = (name for name in clause.doers if name.seems("person"))
            yield from (
                Claim(WORKS_AT, name, None, clause.span, when=clause.when, phase="ends") for name in people
            )

    def denials(self, clause: Clause) -> Iterator[Claim]:
        """Yields a "denied" claim for a relation that the clause negates.

        These make no relation and no page. They only withdraw what was said before.
        """
        for frame in self.frames.get(clause.verb.lemma, ()):
            doers, others = _parties(clause, frame)
            if frame.phase == "holds" and not frame.inverted and doers and others and others[0].pages:
                yield Claim(frame.predicate, doers[0], others[0], clause.span, phase="denied")

    def is_plausible(self, clause: Clause, frame: Frame, subject: Name, target: Name) -> bool:
        predicate = self.predicates[frame.predicate]
        if subject is target or (target.is_owner and not (predicate.mutual or predicate.single)):
            return False
        if frame.predicate == WORKS_AT and (
            _is_no_job(clause, frame)
            or self.is_schooling(frame, target)
            or _is_a_boss_or_colleague(clause, frame, target)
        ):
            return False
        if not (subject.kind or subject.guess or subject.pages) and self.fits_other_types(clause, frame):
            return False
        if frame.vague and not frame.preposition and predicate.object == ("company",):
            if word_at(clause.rest, 0).norm in ("a", "an"):  # owns a Tesla
                return False
            if not target.kind and says(target.text, "business"):  # owns Cafe Lumo
                return True
        if (target.kind or target.guess) in predicate.object:
            return True
        if target.guess == "person" and any(target in phrase.holders for phrase in self.sentence.roles):
            return False
        # "moved to Lumen" may be a job or a town. It takes "as CFO" or "is now at" to tell.
        as_role = any(word.has("as") for word in clause.rest) and bool(self.sentence.roles)
        if clause.verb.lemma == "move" and word_at(clause.rest, 0).norm == "on":  # only jobs are moved on to
            return frame.predicate == WORKS_AT
        if frame.vague:
            lasts = clause.has("newly", "still", "since") or is_over(clause)
            return as_role or (clause.verb.has("be") and lasts)
        if as_role and predicate.object == ("place",):
            return False
        return not all(name.weak and name.is_plain_words for name in (subject, target))

    def is_schooling(self, frame: Frame, target: Name) -> bool:
        """Whether a vague verb with a school means study and not a job: "went to Stanford"."""
        return frame.vague and is_a_school(target.handle) and not self.sentence.roles

    def fits_other_types(self, clause: Clause, frame: Frame) -> bool:
        """Whether the same wording states another predicate, for a subject of another type.

        Both people and companies are "based in" a town, so that doesn't show which a name is.
        """
        own = self.predicates[frame.predicate]
        return any(
            replace(other, predicate=frame.predicate) == frame
            and self.predicates[other.predicate].object == own.object
            and self.predicates[other.predicate].subject != own.subject
            for other in self.frames[clause.verb.lemma]
        )

    def duty(self, clause: Clause, frame: Frame) -> str:
        """Gives the words for somebody's work: "runs engineering" in "runs engineering at Acme"."""
        work = [word for _, words in list(clause.phrases())[:2] for word in words if word.tag == "noun"]
        states_a_job = frame.predicate == WORKS_AT and frame.phase == "holds" and frame.preposition
        if not states_a_job or not work or clause.verb.has("be") or clause.verb.lemma == "work":
            return ""
        first_name = next((word for word in clause.rest if word.name), work[-1])
        return self.sentence.wording([clause.verb, *(w for w in work if w.span <= first_name.span)])

    def from_copula(self, clause: Clause) -> Iterator[Claim]:
        """Yields claims for roles that the clause gives somebody by "is", "as" or the like.

        For example: "Ana is Acme's CFO", "Acme's CFO is Ana", "joined Acme as CFO".
        """
        is_appointed = clause.passive and clause.verb.has("appoint")
        equates, linked = clause.verb.has("copula") or is_appointed, False
        for phrase in (phrase for phrase in self.sentence.roles if not phrase.holders):
            first = phrase.words[0]
            if equates and clause.subject[-1:] == [w for w in phrase.words if not w.has("there")][-1:]:
                yield from self.from_role(phrase, heads(clause.rest), clause)
            elif first in clause.rest:
                before = clause.rest[: clause.rest.index(first)]
                lead = next(
                    (w for w in reversed(before) if not (w.has("adverb", "negation") or w.date)), NOTHING
                )
                continues_list = linked and (lead.has("and") or lead.norm == ",")
                linked = lead.has("as") or (equates and lead is NOTHING) or continues_list
                linked = linked or (is_appointed and lead.has("infinitive"))
                if linked and (is_over(clause) or not any(word.has("negation") for word in before)):
                    objects = clause.objects() if lead.has("as") and not clause.verb.has("succeed") else []
                    hires = any(
                        one.inverted and one.predicate == WORKS_AT
                        for one in self.frames.get(clause.verb.lemma, ())
                    )
                    appointed = [name for name in objects if hires or name.seems("person")]
                    yield from self.from_role(phrase, appointed or clause.doers, clause)

    def from_role(
        self, phrase: RolePhrase, holders: Sequence[Name], clause: Clause | None = None
    ) -> Iterator[Claim]:
        is_family = phrase.roles[0].predicate == FAMILY  # "our son" is mine, but "our CFO" is not
        stated = (word for word in phrase.owners if word.refers and (is_family or not word.has("speakers")))
        owners = [word.refers[0] for word in stated] or (self.who_has(phrase) if is_family else [])
        if clause and not (phrase.owners or owners):
            employers = _employers(clause, [*holders, *(word.name for word in phrase.title if word.name)])
            owners = (employers or self.company_in_question(phrase, clause))[:1]
        for holder in holders:
            claims = [claim for owner in owners for claim in self.relate(phrase, holder, owner, clause)]
            yield from claims or self.describe(phrase, holder, clause)

    def who_has(self, phrase: RolePhrase) -> list[Name]:
        """Finds whose relatives they are from the subject of "has": "Ana has two kids, Lucia and Mateo"."""
        words = self.sentence.words
        at = words.index(phrase.words[0])
        verb = word_at(words, at - 1 - (word_at(words, at - 1).tag == "number"))
        clauses = (one for one in self.sentence.clauses if one.verb is verb and is_asserted(one, self.frames))
        return [name for clause in clauses if verb.has("have") for name in clause.doers]

    def company_in_question(self, phrase: RolePhrase, clause: Clause) -> list[Name]:
        """Gives the company named last, for a role that heads a firm but doesn't say which.

        An example is "New client: Bramble Bakery. Owner is Fiona".
        """
        company, opening = self.sentence.topic.company, phrase.words[0]
        is_the_one = opening.has("article") or opening in clause.subject
        is_the_one &= not any(word.norm.endswith("est") for word in phrase.words[:-1])  # the best founder
        return [company] if company and is_the_one and phrase.title[-1].has("heads_a_firm") else []

    def relate(self, phrase: RolePhrase, holder: Name, owner: Name, clause: Clause | None) -> Iterator[Claim]:
        for role in phrase.roles:
            predicate = self.predicates[role.predicate]
            phased = ("newly", "former") if predicate.state else ("newly",)  # an ex-wife stays one
            title = self.sentence.wording([word for word in phrase.title if not word.has(*phased)])
            subject, target = (owner, holder) if role.inverted else (holder, owner)
            manages_things = role.inverted and predicate.single and _has_a_field(phrase)
            if subject is not target and not manages_things and fill(predicate, subject, target):
                stated = _stated_phase(phrase) if predicate.state else "holds"
                claim = Claim(
                    role.predicate, subject, target, extent(phrase.words), title, None, stated, self.alongside
                )
                if clause:
                    claim = replace(claim, span=clause.span, phase=phase_of(clause, predicate, stated))
                yield from dated(claim, clause, self.sentence.clauses) if clause else [claim]

    def describe(self, phrase: RolePhrase, holder: Name, clause: Clause | None) -> list[Claim]:
        """Makes an "is" claim of a role such as "our landlord", which says who they are but links no page."""
        if not holder.may_be("person") or holder.guess not in ("", "person") or holder.is_plain_words:
            return []
        if phrase.title[-1].has("firm_or_person") and _sounds_like_a_firm(holder):
            holder.kind = "company"
        if not holder.kind and not any(word.has("company_noun") for word in phrase.title):
            holder.kind = "person"
        phase: Phase = "ended" if _stated_phase(phrase) == "ended" else "holds"
        span = clause.span if clause else extent(phrase.words)
        return [Claim(IS, holder, None, span, self.sentence.wording(phrase.words), phase=phase)]


def _moves_another(clause: Clause, frame: Frame) -> bool:
    """Whether a verb of moving has an object, so that its subject stays put: "moved me to the Ritz"."""
    first = word_at(clause.rest, 0)
    has_an_object = bool(first.refers) or first.has("determiner", "possessive", "pronoun")
    has_an_object &= not (first.has("neuter") and first.has("possessive"))  # a firm goes with its office
    is_a_move = frame.phase != "holds" and frame.preposition in ("to", "from")
    return is_a_move and has_an_object and not (frame.needs or frame.inverted or clause.is_chinese)


def _is_no_job(clause: Clause, frame: Frame) -> bool:
    """Whether words that could state a job tell of something else.

    That may be a degree, a joint project, a change of supplier or a visit.
    """
    if clause.tense == "past" and word_at(clause.rest, 1).has("degree"):  # did her MBA at Wharton
        return True
    if clause.verb.norm in ("did", "doing") and word_at(clause.rest, 0).has("determiner"):  # did the roof at
        return True
    if word_at(clause.rest, 0).has("attended_not_worked") and word_at(clause.rest, 1).has("at"):
        return True
    if frame.vague and clause.verb.norm == "goes":  # to a school, a vet or a gym
        return True
    # "works with Acme on it"
    if frame.preposition == "with" and any(word.norm == "on" for word in clause.rest):
        return clause.verb.lemma in ("work", "be")
    if frame.vague and any(word.has("speakers") for word in clause.subject):  # we moved to Stripe
        return True
    on_a_day = clause.when is not None and clause.when.precision == "day"
    lasts = clause.has("newly", "still", "since", "as", "span_end") or is_over(clause)
    return clause.verb.has("be") and not lasts and (on_a_day or clause.has("contact_noun"))


def _is_a_boss_or_colleague(clause: Clause, frame: Frame, employer: Name) -> bool:
    """Whether a name that looks like a person's stands where a person can, and so is no firm's.

    People hire, fire and are worked with, as firms are. It is mostly firms that are worked for, so there it
    takes a known first name. Only a firm is worked at.
    """
    if employer.kind or employer.pages or employer.guess != "person":
        return False
    has_a_first_name = employer.handle.partition(" ")[0] in given_names()
    fits_a_person = frame.preposition == "with" or (frame.preposition == "for" and has_a_first_name)
    return frame.inverted or (clause.verb.lemma == "work" and fits_a_person)


def _sounds_like_a_firm(name: Name) -> bool:
    """Whether a name of unknown type sounds like a firm's, as "Tolliver Cover" does.

    It has no first name, and then an everyday word that is no surname.
    """
    last = name.handle.partition(" ")[2]
    return not (name.kind or name.guess or name.pages) and is_ordinary(last) and last not in surnames()


def _stated_phase(phrase: RolePhrase) -> Phase:
    if any(word.has("former") for word in phrase.words):
        return "ended"
    return "begins" if any(word.has("newly") for word in phrase.title) else "holds"


def _parties(clause: Clause, frame: Frame) -> tuple[list[Name], list[Name]]:
    """Gives who does what the verb says, and to whom, with a passive turned round."""
    if _moves_another(clause, frame):
        return [], []
    doers, words, parent = clause.doers, clause.rest, clause.parent
    others = clause.objects(frame.preposition) if frame.preposition else clause.objects()
    if (agents := clause.objects("agent")) or (clause.passive and not frame.preposition):
        doers, others = agents, others if frame.preposition else clause.doers
        # "Lumen raised a round led by Birch"
        above = parent.subject if parent and clause.link == "relative" and not clause.doers else []
        words = [*above, *clause.subject, *clause.rest]
    elif parent and parent.verb.has("copula") and clause.is_chinese and not others:  # 星河是王丽创办的
        doers, others = parent.objects(), parent.doers
    elif frame.joint:
        doers = doers + clause.objects("company")
    if not frame.needs:
        return doers, others
    if not any(
        frame.needs in (word.norm, word.lemma, word.norm.split()[0]) for word in [*words, *clause.helpers]
    ):
        return [], []
    nearby = [name for word in words for name in word.refers if name not in doers]
    return doers, others or ([] if frame.preposition else nearby[:1])


def _employers(clause: Clause, holders: Sequence[Name]) -> list[Name]:
    """Finds the possible employers in "joined Acme as CFO", "Acme hired Ana as CFO" or 在星河做总监."""
    clauses = [clause, *([clause.parent] if clause.parent and clause.link != "reported" else [])]
    named = [name for one in clauses for name in (*one.objects("at", "to", "for", "with"), *one.objects())]
    return [name for name in [*named, *clause.doers] if name not in holders and may_employ(name)]


def _has_a_field(phrase: RolePhrase) -> bool:
    """Whether a noun narrows the role. "Her category manager" is not her boss, though her line manager is."""
    return any(is_a_noun(word.norm) and word.norm != "line" for word in phrase.title[-2:-1])
