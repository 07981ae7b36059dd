"""The rules that find a message's intent from its wording. The first that fits wins."""

from dataclasses import replace
from functools import cached_property
from typing import Final

from core.language.dates.clock import time_phrases
from core.language.requests.correction_signs import contrasts, gives_the_actual_value, spelled_out, starred
from core.language.requests.enquiries import asks, enquiry_in
from core.language.requests.instructions import edits_list, instruction_in
from core.language.requests.intents import (
    ASKS,
    PLAINLY_ASKS,
    TELLS,
    Chatting,
    Intent,
    Kind,
    Repairing,
    guess_kind,
)
from core.language.requests.introductions import own_names
from core.language.requests.privacy_marks import privacy_marks, request_to_hide, request_to_show
from core.language.requests.removals import removal_in
from core.language.requests.segments import COMMAND, Phrasing, Segment, segments
from core.language.statements.jottings import cut
from core.language.text.sentences import sentences, trimmed
from core.language.words.dictionary import lemmas
from core.language.words.lexicon import WordClass, WordClasses
from core.language.words.shapes import Shapes
from core.language.words.tokens import URL, is_han
from core.language.words.wording import FITTED
from core.values import Span

_BARE_REPLIES: Final = ("help", "yes", "no")  # each is an intent, and the class of its words
KEYWORDS = 3  # words; a message this short with no verb may be a search
PUNCTUATION = ":,.;!-–—：，。！"
_SIGNS_OF_ASKING: WordClasses = ("wh", "asks", "relays", "leads_in", "brief", "promises", "request_talk")
_CORRECTING: WordClasses = ("correct", "second_thought", "filler")
_NOT_A_REQUEST = (":", "a", "an", "of", "out")  # "recap: ...", "find a plumber", "list of ..."


def classify(text: str) -> Intent:
    """Decides what a message is for, by the first rule that fits. If none does, it is a note."""
    message = _Message(text)
    is_short = len(text) <= COMMAND
    rules = (
        [message.small_talk, message.privacy, message.instruction, message.introduction, message.list_name]
        if is_short
        else []
    )
    rules.append(message.explicit_note)
    if is_short and not URL.search(text):
        rules += [message.undo, message.forget, message.correction, message.page_repair]
        rules += [message.look_up, message.request]
    found = next(filter(None, (rule() for rule in rules)), None)
    note, private = Intent("remember", message.whole), bool(message.marks)
    if found and found.kind == "look_up":
        found = replace(found, otherwise=replace(message.request() or note, private=private))
    return replace(found or note, private=private)


class _Message(Phrasing):
    @cached_property
    def marks(self) -> list[Span]:
        return privacy_marks(self.text)

    def past_marks(self, i: int, *classes: WordClass) -> int:
        """Gives the position past any marks of privacy, and whatever `skip` passes.

        It stops at a tag, which stays a part of the note.
        """
        while (i := self.skip(i, *classes)) < len(self.tokens):
            start = self.tokens[i].span.start + (self.norm(i) in ("(", "["))
            mark = next((one for one in self.marks if one.start <= start < one.end), None)
            if not mark or self.norm(i) == "#":
                break
            i = sum(token.span.start < mark.end for token in self.tokens)
        return i

    def privacy(self) -> Intent | None:
        to_show = request_to_show(self)
        if not (request := to_show or request_to_hide(self, self.marks)):
            return None
        body = Span(0, 0) if request == "points" else self.whole
        return Intent("show_note" if to_show else "hide_note", body, tentative=request == "may_describe")

    def small_talk(self) -> Intent | None:
        for kind in _BARE_REPLIES:
            if (length := self.at(0, kind)) and self.only_left(length, kind, "thanks", "filler"):
                return Intent(kind, self.whole)
        if self.only_left(0, "small_talk", "thanks", "help"):
            talk: Chatting = "thanks" if self.says("thanks") else "chat" if self.says("greeting") else "okay"
            return Intent(talk, self.whole)
        return None

    def instruction(self) -> Intent | None:
        return Intent(kind, self.whole) if (kind := instruction_in(self)) else None

    def introduction(self) -> Intent | None:
        """Takes an introduction for a note. "Call me Sam" is short enough to pass for a search."""
        return Intent("remember", self.whole) if own_names(self.text) and not self.ends_asking else None

    def list_name(self) -> Intent | None:
        """Takes the bare name of the list for a request to see it, though "todo" may also open an item."""
        is_bare = self.says("list_name") and self.only_left(0, "list_name", "showing", "filler")
        return Intent("ask", self.whole) if is_bare else None

    def look_up(self) -> Intent | None:
        """Reads a request to look something up: "look up Ana", "look Ana up"."""
        length = self.at(self.start, "look_up")
        if length and self.norm(self.start + length) not in _NOT_A_REQUEST:
            return Intent("look_up", self.after(self.start + length), tentative=True)
        if self.norm(self.start) == "look" and self.norm(self.last_word) == "up":
            between = Span(self.after(self.start + 1).start, self.after(self.last_word).start)
            return Intent("look_up", trimmed(self.text, between), tentative=True)
        return None

    def explicit_note(self) -> Intent | None:
        i = self.past_marks(0, "filler")
        if (
            self.at(0, "musing")
            or self.at(i, "to_do", "musing")
            or edits_list(self)
            or self.sets_a_reminder()
            or (self.at(i, "minutes") and "\n" in self.text)
        ):
            return Intent("remember", self.whole)
        end = i + self.at(i, "remember")
        labelled = self.norm(end) in (":", ",", "-") or "\n" in self.text[: self.after(end).start]
        in_passing = (
            self.at(i, "remember_label") == end - i or self.at(i, "asks") or self.is_asking_after(end)
        )
        if end == i or (in_passing and not labelled):
            is_marked = i > self.start and not self.at(i, "correct", "second_thought", "forget")
            return Intent("remember", self.after(i)) if is_marked else None
        end -= self.norm(end - 1) == "this" and bool(self.at(end, "be"))  # remember this is due on Monday
        return Intent("remember", self.after(self.past_marks(end)))

    def sets_a_reminder(self) -> bool:
        """Whether a time follows "remind me", as in "remind me at 5 to call" and not "remind me where"."""
        cue = self.language.find(self.tokens, "reminds_me")
        timed = {found.start for found in time_phrases(self.tokens, self.language) if found}
        is_timed = cue and (
            cue.stop in timed or self.at(cue.stop, "every", "named_day", "before_date", "hence_before")
        )
        return bool(is_timed) and not self.language.find(self.tokens, "wh") and not self.ends_asking

    def is_asking_after(self, i: int) -> bool:
        """Whether the words after a verb such as "remember" ask, and are not something to keep.

        "Remember the code?" asks. "Could you note that the code is 12?" doesn't.
        """
        is_polite = self.start > 0 and any(self.at(j, "be", "have") for j in range(i, len(self.tokens)))
        return self.ends_asking and (bool(self.at(i, "wh")) or not (is_polite or self.norm(i - 1) == "that"))

    def undo(self) -> Intent | None:
        i = 0 if self.at(0, "undo") else self.skip(0, "filler", "second_thought", "speaker")
        if not (length := self.at(i, "undo", "restore")):
            return None
        kind: Kind = "restore" if self.at(i, "restore") == length else "undo"
        if self.only_left(i + length, "latest", "filler", "undo", "restore", "thanks"):
            return Intent(kind, Span(0, 0))
        if self.only_left(i + length, "grammar_words", "undo_object", "filler", "undo", "restore", "thanks"):
            # "Revert the last change" may be a chore. So may "undo the merge", unless there was one.
            return Intent(kind, self.after(i + length), tentative=self.norm(i) in ("revert", "roll"))
        # "Undo, I still need the code" is plain. "Undo the migration" may be a chore.
        is_plain = self.norm(i) == "undo" and self.norm(i + length) in ",.!，。！"
        return Intent("restore", self.after(i + length), tentative=not is_plain)

    def forget(self) -> Intent | None:
        if "\n" in self.text.strip() and not self.at(self.skip(0, "filler", "for_good"), "forget"):
            return None
        if not (found := removal_in(self)):
            return None
        return Intent(
            "forget", found.what, not found.sure, found.tells, (found.request,), for_good=found.for_good
        )

    def correction(self) -> Intent | None:
        if value := starred(self.text) or spelled_out(self.text):
            return Intent("correct", value, tentative=True)
        i = first = self.past_marks(0, "filler")
        sure = False
        while (length := self.at(i, "correct", "second_thought")) and not self.is_determiner_no(i):
            sure = sure or (bool(self.at(i, "correct")) and self.norm(i + length) not in ("to", "for"))
            i = self.skip(i + length)
        if i == len(self.tokens) > first:  # "scratch that"
            return Intent("undo", self.after(i))
        if figure := self.corrected_figure(is_cued=i > first and not self.runs_on(i)):
            return figure
        if i > first:  # "sorry, where is the offsite?" corrects nothing
            is_question = not sure and asks(self.tokens[i:], self.language)
            return self.asking(i) if is_question else Intent("correct", self.after(i), not sure)
        admission = self.language.find(self.tokens, "correct")  # "..., I had that wrong"
        if admission and self.only_left(admission.stop, "grammar_words") and not self.at(first, "wh"):
            before = Span(0, self.after(admission.start).start)
            return Intent("correct", trimmed(self.text, before, PUNCTUATION), tentative=True)
        may_correct = contrasts(self, first) or gives_the_actual_value(self)
        return Intent("correct", self.whole, tentative=True) if may_correct and not self.ends_asking else None

    def runs_on(self, i: int) -> bool:
        """Whether a cue that ends here only opens a longer phrase: "correction to the transcript"."""
        return self.norm(i - 1).isalpha() and bool(self.at(i, "preposition", "article", "determiner"))

    def corrected_figure(self, is_cued: bool) -> Intent | None:
        """Reads a correction that has its new figure among other words: "misread it, the fee is $870, sorry".

        The part with the figure is the correction. The whole message is kept, since the rest may be news.
        """
        parts = {span: Phrasing(span.of(self.text)) for span in cut(self.text)}
        figures = [span for span, part in parts.items() if any(map(str.isdigit, part.text))]
        if len(figures) != 1 or len(parts) < 2 or self.ends_asking or self.says("rather_than"):
            return None
        [figure], cues = figures, _CORRECTING
        admits = any(part.says("admits_a_slip") for span, part in parts.items() if span < figure)
        others = [span for span, part in parts.items() if span != figure and not part.skip(0, *cues)]
        if not (admits or (is_cued and others)):
            return None
        first = self.skip(sum(token.span.start < figure.start for token in self.tokens), *cues)
        # Chinese names the thing along with the slip: 日期记错了，24号才对.
        naming = [span.start for span in others if admits and span < figure and is_han(parts[span].text)]
        body = Span([*naming, self.after(first).start][0], figure.end)
        return Intent("correct", body, tentative=not admits and not self.says("correct"), also_tells=True)

    def is_determiner_no(self, i: int) -> bool:
        """Whether this "no" belongs to a noun, as in "no parking on Sundays" but not "no, it's on Friday"."""
        before_noun = self.norm(i + 1).isalpha() and not self.at(
            i + 1, "second_thought", "correct", "pronoun", "gives_the_value"
        )
        return self.norm(i) == "no" and before_noun

    def page_repair(self) -> Intent | None:
        about_tags = sum(token.norm == "#" for token in self.tokens) == 2
        cues: dict[Repairing, bool] = {
            "split": self.says("different") or bool(self.at(self.start, "split")),
            "alias" if about_tags else "merge": self.says("same", "alias")
            or bool(self.at(self.start, "merge")),
            "rename": self.says("renamed") or bool(self.at(self.start, "rename")),
        }
        kind = next((kind for kind, is_cued in cues.items() if is_cued and not self.ends_asking), None)
        return Intent(kind, self.after(self.start), tentative=True) if kind else None

    def request(self) -> Intent | None:
        """Reads a request by its grammar and by the model of message kinds.

        The model can get a message answered, or get it kept. It never decides that one needn't be kept.
        """
        found, guess = self.question(), guess_kind(self.text)
        if "\n" in self.text.strip() or self.language.code not in FITTED or self.is_labelled():
            return found
        body = self.after(self.start)
        if not found:
            is_asked = guess.asks > ASKS and self.may_ask(guess.asks)
            return Intent("ask", body, also_tells=True, requests=(self.whole,)) if is_asked else None
        is_dropped = not (found.also_tells or found.tentative)
        if is_dropped and guess.asks < TELLS and not (self.ends_asking or self.says("asks", "relays")):
            return replace(found, also_tells=True, requests=(self.whole,))
        if guess.asks > ASKS and found.also_tells and guess.request in ("brief", "status", "draft"):
            return replace(found, body=body)  # the lead-in says whom it is about
        return found

    def may_ask(self, chance: float) -> bool:
        """Whether it has some sign of a request, or is no statement. Otherwise it stays a note."""
        if self.at(self.start, "remember") and not self.says("wh"):
            return False
        parts = list(segments(self.text, self.language))
        inverts = any(
            self.at(i, "be", "do", "have", "modal") and self.at(i + 1, "nominative", "there")
            for i in range(len(self.tokens))
        )
        tells = any(map(_drops_its_subject, parts)) or (len(parts) == 1 and _tells_what_happened(parts[0]))
        tells |= bool(self.at(self.start, "gives_the_value"))  # its bin day
        tells |= bool(parts) and _tells_what_goes_on(parts[0])
        relayed = self.language.find(self.tokens, "relays")
        relays = relayed and not self.at(relayed.stop, "regarding")  # "asking about it" gives no question
        if tells and not (inverts or relays or self.says("wh", "asks")):
            return False
        opens_with_a_verb = any(
            one.at(one.skip(0, "filler"), "be", "do", "have", "modal") or one.shapes.bare_verb(0)
            for one in parts
        )
        has_a_verb = chance < PLAINLY_ASKS and not is_han(self.text) and (not parts or parts[-1].has_a_verb)
        is_a_statement = has_a_verb or self.text.rstrip().endswith((".", "!", "。", "！"))
        return bool(inverts or opens_with_a_verb or self.says(*_SIGNS_OF_ASKING)) or not is_a_statement

    def question(self) -> Intent | None:
        if self.is_labelled():
            return None
        body = self.after(self.start)
        parts = [
            (span, [t for t in self.tokens[self.start :] if span.overlaps(t.span)])
            for span in sentences(self.text)
        ]
        asking = [span for span, tokens in parts if asks(tokens, self.language)]
        if asking and {parts[0][0], parts[-1][0]}.intersection(asking) and "\n" not in self.text.strip():
            return self.asking(self.start)
        requests = self.at(self.start, "may_ask") and self.norm(self.start + 1) not in _NOT_A_REQUEST
        return Intent("ask", body, tentative=True) if requests or self.is_keywords() else None

    def is_labelled(self) -> bool:
        """Whether the message is a note under a label, though the label may look like a request.

        For example: "Summary of the call: they want SSO", "who brings what: Jen the salad".
        """
        parts = list(segments(self.text, self.language))
        if len(parts) < 2 or ":" not in parts[0].pause or self.ends_asking:
            return False
        label, *rest = parts
        asked = any(asks(one.tokens, self.language) for one in rest)
        return (
            not asked
            and (len(rest) > 1 or rest[0].tells)
            and bool(label.content("filler", "aside", "may_ask") or label.says("minutes"))
        )

    def asking(self, start: int) -> Intent:
        found = enquiry_in(self)
        body = Span(max(found.question.start, self.after(start).start), found.question.end)
        return Intent("ask", body, found.may_tell, found.tells, found.requests)

    def is_keywords(self) -> bool:
        """Whether the message is a few words to search by, and states nothing.

        For example: "wifi password", "my open promises", "quick briefing on Ana". "I still need to" states.
        """
        words = self.tokens[self.start :]
        at = Shapes(words, (), self.language, (), (), casual=True)
        states = any(
            at.surely_finite(i) or at.has(i, "modal") or not at.norm(i).replace("'", "").isalpha()
            for i in range(len(words))
        )
        duty = self.skip(self.start, "nominative", "adverb")
        states |= duty > self.start and bool(self.at(duty, "obligation"))
        if is_han(self.text):
            return self.says("asks")
        if self.says("promises", "brief", "happened"):
            return not states and len(words) <= 4 * KEYWORDS
        is_jotting = len(words) > 1 and self.says("weekday", "named_day")  # "draft due Friday"
        return not (states or is_jotting) and len(words) <= KEYWORDS


def _drops_its_subject(part: Segment) -> bool:
    """Whether it is a denial that leaves out "I", and so no question: "haven't called anyone"."""
    at, first = part.shapes, part.skip(0, "filler", "conjunction", "adverb")
    verb = part.skip(first + 2, "adverb")
    is_denied = at.has(first, "do", "have", "modal") and at.has(first + 1, "negation")
    return is_denied and "VERB" in lemmas(at.norm(verb)) and not at.verb_has(verb, "stative")


def _tells_what_goes_on(part: Segment) -> bool:
    """Whether it opens with a name and what they are doing: "Tomas asking about subtitles"."""
    at = part.shapes
    verb = 1 + at.has(1, "be", "genitive")
    is_a_verb = at.norm(verb).endswith("ing") and at.verb(verb) not in ("", at.norm(verb))
    takes_more = at.has(verb + 1, "regarding", "determiner", "possessive")
    return (at.given(0) or at.unusual(0)) and is_a_verb and takes_more


def _tells_what_happened(part: Segment) -> bool:
    """Whether somebody is said to have been in touch with the speaker: "landlord told me about the rent"."""
    at = part.shapes
    return any(
        at.surely_finite(i)
        and at.verb_has(i, "tell", "contact_verb")
        and at.has(i + 1, "speaker", "speakers")
        for i in range(1 + at.has(0, "determiner", "possessive"), min(4, len(part.tokens)))
        if not any(at.has(j, "listener", "indefinite") for j in range(i))
    )
