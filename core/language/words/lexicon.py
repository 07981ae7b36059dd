"""What is known about a language's words. All of it comes from data/languages, one file a language.

A word class that isn't named here fails mypy, or the loading.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import Any, Literal, Protocol, cast, get_args

from core.folding import fold
from core.language.words.tokens import Token, is_han, norms, split
from core.values import Span

# A section of a language's file is also a class, of all the words in it.
Section = Literal["grammar_words", "meanings", "names", "time", "intents", "instructions", "questions"]
WordClass = Literal[
    Section,
    # [grammar_words]
    "adverb", "agent", "and", "article", "as", "at", "be", "but", "conjunction", "determiner", "do", "female",
    "from", "future", "genitive", "goal", "habitual_past", "have", "indefinite", "infinitive", "listener",
    "male", "modal", "negation", "neuter", "no_longer", "nominative", "obligation", "of", "particle_word",
    "past", "planning", "plural", "possessive", "preposition", "pronoun", "relative", "semi_modal", "speaker",
    "speakers", "subordinator", "there",
    # [meanings]
    "absent", "acknowledges", "action_column", "actions", "adds", "also", "alumnus", "any_number", "any_tie",
    "anyone", "appoint", "arrange", "arrive", "asks_a_favour", "aspectual", "attended_not_worked",
    "attendees", "attribution", "await", "awaits", "birthday", "by_date", "cancel", "change", "chases",
    "commit", "company", "compound", "condition", "contact_label", "contact_noun", "contact_verb", "copula",
    "deadline", "decision", "deed_noun", "degree", "delegate", "deliver", "department", "describes",
    "did_too", "died", "ditransitive", "done", "email_address", "employer_verb", "encloses", "engaged", "ex",
    "finish", "floating", "follow_up_jotted", "follows_up", "former", "formerly", "founding", "gives",
    "hand_over", "heads_a_firm", "hedge", "in_law", "in_part", "informs", "kin", "kinsman", "kinswoman",
    "leads_to_a_task", "leans_back", "leaves_job", "minutes", "money_unit", "more_time", "naming", "newly",
    "not_a_trade", "novice", "numbered", "object_pronoun", "on_its_way", "once", "one_more", "only_polite",
    "onto_list", "opinion", "owe", "own_news", "owner_column", "phone_number", "points_ahead", "postpone",
    "prepare", "promising", "promoted", "reach_out", "receive", "recipient", "recruit", "regarding", "remind",
    "reminds_me", "repay", "report", "request", "reschedule", "role_link", "roster", "same_as_participle",
    "same_in_past", "several_kin", "share_of", "since", "skill", "so_did", "span_end", "stands_for_thing",
    "stative", "still", "still_to_do", "succeed", "takes_a_clause", "takes_post", "taste", "tell", "ticked",
    "ticks", "tie", "to_do", "unanswered", "unit_of_work", "upcoming", "urges", "venue", "warning", "work",
    "works_a_tool",
    # [names]
    "abbreviation", "after_employer", "also_a_thing", "another", "before_a_name", "before_employer",
    "business", "company_noun", "company_or_verb", "company_verb", "familiar", "firm", "firm_or_person",
    "given_or_word", "holiday", "honorific", "institution", "jargon", "landmark", "legal_form", "mans_title",
    "nationality", "nickname", "not_an_employer", "occasion", "organisation", "particle", "person_noun",
    "person_verb", "place_before", "project", "schooling", "surname", "title", "womans_title",
    # [time]
    "a_week_later", "ago", "also_a_word", "before_a_length", "before_clock", "before_date", "before_month",
    "before_year", "clock_mark", "counts_on", "day_end", "day_mark", "end_mark", "end_of", "every",
    "fortnight", "half_hour", "half_past", "hence_after", "hence_before", "last_day", "last_of", "middle_of",
    "midnight", "nearest_of", "recurring", "span_ahead", "span_before", "weekend", "within", "year_mark",
    # [intents]
    "a_link", "a_memory", "a_note", "admits_a_slip", "alias", "all_forgotten", "all_of_them", "aside",
    "breaks_news", "choice_talk", "chore_verb", "comes_next", "confirms", "correct", "correct_talk",
    "declines", "describing", "different", "direction", "discreet", "elsewhere", "erase", "everything",
    "filler", "first_name", "for_good", "forget", "from_memory", "from_now_on", "fronted_object",
    "gives_a_reason", "gives_the_value", "greeting", "help", "i_am", "is_secret", "last_name", "latest",
    "leads_to_command", "makes_secret", "memory", "merge", "musing", "my_address", "my_name", "no",
    "not_private", "note_talk", "opens_a_clause", "own_name", "own_nickname", "page_talk", "private",
    "proposes", "public", "rather_than", "remember", "remember_label", "rename", "renamed", "restore",
    "salutation", "same", "second_thought", "secret", "secret_link", "secret_talk", "several_notes",
    "sign_off", "small_print", "small_talk", "some_time", "spelling", "split", "sure_forget",
    "takes_for_granted", "thanks", "to_name", "undo", "undo_object", "whole_brain", "whole_note",
    "with_letters", "yes",
    # [instructions]
    "did_it", "export", "home", "list_talk", "look_up", "moving", "show_companies", "show_digest",
    "show_name", "show_notes", "show_people", "show_questions", "show_self", "show_weekly", "showing", "site",
    "status", "switch_off", "switch_on", "switch_talk", "zone",
    # [questions]
    "advice", "also_a_deed", "any_company", "any_event", "any_person", "any_phone", "any_place", "any_staff",
    "apart", "arrival", "asks", "asks_for_more", "asks_for_the_other", "asks_when", "because",
    "before_a_place", "begins", "besides", "between", "both_ways", "brief", "brief_request", "brief_talk",
    "calendar", "clock", "colleagues", "connects", "contact_talk", "counts_times", "currency",
    "deadline_word", "decided", "earlier", "either_order", "employer", "empty", "ends_a_range", "enquiry",
    "ever", "everyday", "expert_talk", "expertise", "fellow", "finished", "first_time", "follow_up",
    "following_up", "follows", "graph_talk", "happened", "holdings", "how_often", "in_charge", "knows_any",
    "last_contact", "last_time", "leads_in", "leads_to_a_date", "list_name", "locative", "may_ask",
    "measures_time", "meeting", "meeting_talk", "money_noun", "money_verb", "name_suffix", "no_relation",
    "not_asking", "number_noun", "occasions", "occupation", "only_asks", "only_people", "opens_a_pair", "or",
    "origin", "other_time_unit", "overdue", "owing", "own_list", "owning", "period_talk", "place_noun",
    "plan_talk", "plans", "precedes", "promise_talk", "promises", "quantity", "question_particle", "reaching",
    "relays", "reminding", "request_talk", "roughly_counts", "same_in_the_past", "says_who", "seeing",
    "singles_out", "sooner_or_later", "takes_time", "the_to_dos", "time_noun", "time_word", "unfinished",
    "waiting", "waiting_on_me", "wants_clock", "wants_count", "wants_frequency", "wants_name", "wants_number",
    "wants_place", "wants_reason", "wants_time", "was_on", "wh", "wh_anywhere", "who_comes", "who_is",
    "who_spoke",
    # [tables]
    "asks_after", "attribute", "bare_contraction", "before_or_after", "clock_unit", "half_day", "kinship",
    "list_edit", "mid_month", "month", "named_day", "named_end", "named_time", "named_year", "number",
    "one_removed", "open_ended", "ordinal", "own_period", "quarter", "repeating", "same_role", "season",
    "shift", "switch", "tells_of", "unit", "weekday", "zone_name",
    # data/lessons.toml
    "decision", "empty_it", "fix", "intention", "lesson", "not_a_rule", "rule",
]  # fmt: skip
WordClasses = tuple[WordClass, ...]

DATA = files("core.language") / "data"
DEFAULT = "en"
LONGEST_PHRASE = 12
_SECTIONS, _CLASSES = get_args(Section), frozenset(get_args(WordClass))
_PLAIN_WORDS = re.compile("[a-z]+(?: [a-z]+)*")
_BRACES = re.compile(r"\{([^{}]*)\}")
_NO_CLASSES: frozenset[WordClass] = frozenset()


class Normed(Protocol):
    """Anything with a normalised spelling, such as a token or a word."""

    @property
    def norm(self) -> str: ...


def entries(listed: str) -> list[str]:
    """Splits a comma-separated list, and expands braces as a shell does.

    "brief {me|us} {on|}" stands for four entries.
    """
    expanded = (one for entry in listed.split(",") for one in (_expand(entry) if "{" in entry else [entry]))
    return [" ".join(words) for one in expanded if (words := one.split())]


def _expand(entry: str) -> list[str]:
    if not (braces := _BRACES.search(entry)):
        return [entry]
    before, after = entry[: braces.start()], entry[braces.end() :]
    return [one for choice in braces[1].split("|") for one in _expand(before + choice + after)]


def joined(parts: Sequence[Normed]) -> str:
    """Joins the parts' normalised spellings with spaces."""
    return " ".join([part.norm for part in parts])


def key_of(phrase: str) -> str:
    """Gives the key by which a phrase is looked up: its normalised tokens, joined with spaces."""
    if _PLAIN_WORDS.fullmatch(phrase):  # most of a language's thousands, which every command reads
        return phrase
    return " ".join(norms(phrase)).replace("' s", "'s")


class Language:
    """Sorts words and phrases into named classes, such as `preposition`. Each section is a class too."""

    def __init__(self, code: str, data: Mapping[str, Any]) -> None:
        self.code = code
        self.has_grammar: bool = data.get("grammar", False)
        self.capitalises_nouns: bool = data.get("capitalises_nouns", False)
        self.verb_classes = list(
            map(_known, entries(data.get("verb_classes", "")))
        )  # in place of a dictionary
        self._layers = [_read(data["includes"]), data] if "includes" in data else [data]
        self._contractions = self._merged("contractions")
        self._clitics = self._merged("clitics")

    def classes(self, key: str) -> frozenset[WordClass]:
        """Gives the classes of a word or phrase, by its key (see `key_of`)."""
        return self._classes.get(key, _NO_CLASSES)

    def words_of(self, *kinds: WordClass) -> list[str]:
        """Gives the single words of these classes, without their phrases."""
        return sorted(key for kind in kinds for key in self._members.get(kind, ()) if " " not in key)

    def at(self, parts: Sequence[Normed], index: int, *kinds: WordClass) -> int:
        """Counts the parts in the longest phrase of these classes that starts at the index, or gives 0."""
        if not 0 <= index < len(parts) or self._opened_by.get(parts[index].norm, _NO_CLASSES).isdisjoint(
            kinds
        ):
            return 0
        longest, key = 0, ""
        for length, part in enumerate(parts[index : index + LONGEST_PHRASE], 1):
            key = f"{key} {part.norm}" if key else part.norm
            if not self.classes(key).isdisjoint(kinds):
                longest = length
            if key not in self._opened_by:
                break
        return longest

    def may_hold(self, norms: Collection[str], *kinds: WordClass) -> bool:
        """Whether any of these spellings opens a phrase of these classes. It rules most sentences out."""
        return any(not self._openers[kind].isdisjoint(norms) for kind in kinds)

    def find(self, parts: Sequence[Normed], *kinds: WordClass) -> range | None:
        """Gives the positions of the first phrase of these classes, or None."""
        if not self.may_hold({part.norm for part in parts}, *kinds):
            return None
        found = (range(i, i + n) for i in range(len(parts)) if (n := self.at(parts, i, *kinds)))
        return next(found, None)

    def value(self, parts: Sequence[Normed], index: int, table: WordClass) -> tuple[int, Any]:
        """The length and meaning of the table's longest phrase at the index, or (0, None)."""
        length = self.at(parts, index, table)
        return length, self._tables[table][joined(parts[index : index + length])] if length else None

    def tokens(self, text: str, within: Span | None = None) -> list[Token]:
        """Splits the text into tokens, with contractions spelled out: "he'll" gives "he" and "will"."""
        return [part for token in split(text, within) for part in self._spelled_out(token)]

    def _spelled_out(self, token: Token) -> list[Token]:
        if (full := self._contractions.get(token.norm)) and not (
            token.text.isupper() and len(token.text) > 1
        ):
            return [Token(token.text, token.span, word) for word in full.split()]
        for ending, word in self._clitics.items() if "'" in token.norm else ():
            if token.norm.endswith(ending) and len(token.text) > len(ending):
                size, (start, end) = len(ending), token.span
                stem = Token(token.text[:-size], Span(start, end - size), token.norm[:-size])
                return [stem, Token(token.text[-size:], Span(end - size, end), word)]
        return [token]

    def _merged(self, section: str) -> dict[str, str]:
        return {fold(key): value for layer in self._layers for key, value in layer.get(section, {}).items()}

    @cached_property
    def _tables(self) -> dict[str, dict[str, Any]]:
        tables: dict[str, dict[str, Any]] = {}
        for layer in self._layers:
            for name, table in layer.get("tables", {}).items():
                for listed, meaning in table.items():
                    tables.setdefault(name, {}).update({key_of(one): meaning for one in entries(listed)})
        return tables

    @cached_property
    def _members(self) -> dict[WordClass, set[str]]:
        """Maps each class to the keys of its words and phrases."""
        members = defaultdict(set, {_known(name): set(table) for name, table in self._tables.items()})
        for layer in self._layers:
            for section in _SECTIONS:
                for name, listed in layer.get(section, {}).items():
                    keys = set(map(key_of, entries(listed)))
                    members[_known(name)] |= keys
                    members[section] |= keys
        return members

    @cached_property
    def _openers(self) -> dict[WordClass, set[str]]:
        """Maps each class to its keys, and to the first words of those that are phrases."""
        return {kind: _with_openings(self._members.get(kind, set())) for kind in _CLASSES}

    @cached_property
    def _classes(self) -> dict[str, frozenset[WordClass]]:
        return _by_key(self._members)

    @cached_property
    def _opened_by(self) -> dict[str, frozenset[WordClass]]:
        """Maps the first words of phrases to those phrases' classes, so most look-ups fail at once."""
        return _by_key(self._openers)


def _with_openings(keys: set[str]) -> set[str]:
    found = set(keys)
    for key in keys:
        while (key := key.rpartition(" ")[0]) and key not in found:
            found.add(key)
    return found


def _by_key(members: Mapping[WordClass, set[str]]) -> dict[str, frozenset[WordClass]]:
    classes = defaultdict(list)
    for kind, keys in members.items():
        for key in keys:
            classes[key].append(kind)
    return {key: frozenset(kinds) for key, kinds in classes.items()}


def _known(name: str) -> WordClass:
    if name not in _CLASSES:
        raise ValueError(
            f"A language's file has a class {name!r}. Fix its spelling, or add it to lexicon.py."
        )
    return cast(WordClass, name)


@cache
def _read(code: str) -> dict[str, Any]:
    return tomllib.loads((DATA / "languages" / f"{code}.toml").read_text("utf-8"))


def language(code: str = DEFAULT) -> Language:
    return _language(code)  # a cache here would build one for `language()` and another for `language("en")`


@cache
def _language(code: str) -> Language:
    return Language(code, _read(code))


@cache
def _telltales() -> dict[str, frozenset[str]]:
    codes = sorted(file.name.removesuffix(".toml") for file in (DATA / "languages").iterdir())
    return {code: frozenset(map(fold, entries(_read(code)["telltales"]))) for code in codes}


def says(text: str, *classes: WordClass) -> bool:
    """Whether the text holds a word or phrase of any of these classes."""
    language = language_of(text)
    return language.find(language.tokens(text), *classes) is not None


def language_of(text: str) -> Language:
    """Guesses the text's language by counting common words near its start. English wins a tie."""
    return _language_of(text[:2000])


@lru_cache(maxsize=1000)  # a message, and each open promise, is asked about many times over
def _language_of(opening: str) -> Language:
    words = norms(opening)
    counts = {code: len([word for word in words if word in common]) for code, common in _telltales().items()}
    counts["zh"] += sum(map(is_han, words)) // 2 if is_han(" ".join(words)) else 0
    return language(max(counts, key=lambda code: (counts[code], code == DEFAULT)))
