"""What a message is for: something to keep, a question, a repair, or small talk."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from core.language.asking import asks
from core.language.instructions import Instructing, edits_list, instruction_in
from core.language.introductions import own_names
from core.language.phrasing import COMMAND, Phrasing
from core.language.sentences import sentences, trimmed
from core.language.shapes import Shapes
from core.language.tokens import URL, is_han
from core.memory.records import Span

Repairing = Literal["forget", "correct", "undo", "restore", "merge", "split", "rename", "alias"]
Chatting = Literal["help", "thanks", "chat", "okay", "yes", "no"]
Kind = Literal["remember", "ask", "look_up"] | Repairing | Chatting | Instructing

KEYWORDS = 3  # words; a message this short with no verb may be a search
PUNCTUATION = ":,.;!-–—：，。！"
_NOT_A_REQUEST = (":", "a", "an", "of", "out")  # "recap: ...", "find a plumber", "list of ..."


@dataclass(frozen=True, slots=True)
class Intent:
    kind: Kind
    body: Span  # the message without the words that signal the intent
    tentative: bool = False  # it is a note after all, unless the brain holds what it seems to refer to
    also_tells: bool = False  # it comes with other words, which may be news
    private: bool = False
    for_good: bool = False


@lru_cache(maxsize=4)  # a channel looks at a message before the dialogue does
def classify(text: str, besides_look_up: bool = False) -> Intent:
    message = _Message(text)
    is_short = len(text) <= COMMAND
    rules = [message.small_talk, message.instruction, message.introduction] if is_short else []
    rules.append(message.explicit_note)
    if is_short and not URL.search(text):
        rules += [message.undo, message.forget, message.correction, message.page_repair]
        rules += [message.question] if besides_look_up else [message.look_up, message.question]
    found = next(filter(None, (rule() for rule in rules)), None) or (
        _closing_command(message) if is_short else None
    )
    return replace(found or Intent("remember", message.whole), private=message.says("private"))


def _closing_command(message: "_Message") -> Intent | None:
    """ "I shouldn't have written that. Delete the bit about his health"; "she withdrew, so forget her"."""
    text, starts = message.text, {span.start for span in sentences(message.text)}
    for i, token in enumerate(message.tokens if "\n" not in text.strip() else ()):
        is_led_to = message.at(i - 1, "leads_to_command") and not message.norm(i - 2).isalnum()
        if (
            i > message.start
            and (token.span.start in starts or is_led_to)
            and message.at(i, "forget", "undo", "restore")
        ):
            offset, intent = token.span.start, classify(text[token.span.start :])
            if intent.kind in ("forget", "undo", "restore") and not intent.tentative:
                body = Span(offset + intent.body.start, offset + intent.body.end)
                return replace(intent, body=body, also_tells=True)
    return None


class _Message(Phrasing):
    def small_talk(self) -> Intent | None:
        kinds: tuple[Chatting, ...] = ("help", "yes", "no")
        for kind in kinds:
            if (length := self.at(0, kind)) and self.only_left(length, kind, "thanks", "filler"):
                return Intent(kind, self.whole)
        if self.only_left(0, "small_talk", "thanks", "help"):
            kind = "thanks" if self.says("thanks") else "chat" if self.says("greeting") else "okay"
            return Intent(kind, self.whole)
        return None

    def instruction(self) -> Intent | None:
        return Intent(kind, self.whole) if (kind := instruction_in(self)) else None

    def introduction(self) -> Intent | None:
        """ "Call me Sam" is as short as a search."""
        return Intent("remember", self.whole) if own_names(self.text) and not self.ends_asking else None

    def look_up(self) -> Intent | None:
        """ "Look up Ana", "look Ana up"."""
        length = self.at(self.start, "look_up")
        if length and self.norm(self.start + length) not in _NOT_A_REQUEST:
            return Intent("look_up", self.after(self.start + length), tentative=True)
        if self.norm(self.start) == "look" and self.norm(self.last_word) == "up":
            between = Span(self.after(self.start + 1).start, self.after(self.last_word).start)
            return Intent("look_up", trimmed(self.text, between), tentative=True)
        return None

    def explicit_note(self) -> Intent | None:
        i = self.skip(0, "filler", "private")
        if self.at(i, "to_do", "musing") or edits_list(self) or (self.at(i, "minutes") and "\n" in self.text):
            return Intent("remember", self.whole)
        end = i + self.at(i, "remember")
        labelled = self.norm(end) in (":", ",", "-") or "\n" in self.text[: self.after(end).start]
        in_passing = (
            self.at(i, "remember_label") == end - i or self.at(i, "asks") or self.is_asking_after(end)
        )
        if end == i or (in_passing and not labelled):
            return Intent("remember", self.after(i)) if i > self.start else None
        end -= self.norm(end - 1) == "this" and bool(self.at(end, "be"))  # remember this is due on Monday
        return Intent("remember", self.after(self.skip(end, "private")))

    def is_asking_after(self, i: int) -> bool:
        """ "Remember the code?" asks. "Could you note that the code is 12?" doesn't."""
        is_polite = self.start > 0 and any(self.at(j, "be", "have") for j in range(i, len(self.tokens)))
        return self.ends_asking and (bool(self.at(i, "wh")) or not (is_polite or self.norm(i - 1) == "that"))

    def undo(self) -> Intent | None:
        i = 0 if self.at(0, "undo") else self.skip(0, "filler", "second_thought", "speaker")
        if not (length := self.at(i, "undo", "restore")):
            return None
        if self.only_left(i + length, "grammar_words", "undo_object", "filler", "undo", "restore", "thanks"):
            return Intent("restore" if self.at(i, "restore") == length else "undo", Span(0, 0))
        # "undo, I still need the code" is plain. "restore the old bench" may be a chore.
        plain = self.norm(i) == "undo" or self.norm(i + length) in PUNCTUATION
        return Intent("restore", self.after(i + length), tentative=not plain)

    def forget(self) -> Intent | None:
        i = self.skip(0, "filler", "second_thought")
        for_good = self.says("for_good") or (self.says("erase") and self.norm(self.last_word) == "now")
        if (adverb := self.at(i, "for_good")) and self.at(i + adverb, "forget"):  # permanently delete
            i += adverb
        if self.at(i, "fronted_object") and (verb := self.language.find(self.tokens, "forget")):  # 把…删掉
            return Intent(
                "forget", Span(self.tokens[i].span.end, self.after(verb.start).start), for_good=for_good
            )
        if not (length := self.at(i, "forget")):
            return None
        names_a_memory = self.language.find(self.tokens[i + length : i + length + 3], "memory")
        sure = self.at(i, "sure_forget") or length > 1 or names_a_memory
        # In "drop the note about X", "the note about" says how much is to go.
        body = self.after(i + (1 if self.norm(i) in ("drop", "scrap") else length))
        return Intent("forget", body, tentative=not sure, for_good=for_good)

    def correction(self) -> Intent | None:
        i, sure = self.start, False
        while (length := self.at(i, "correct", "second_thought")) and not self.is_determiner_no(i):
            sure = sure or bool(self.at(i, "correct"))
            i = self.skip(i + length)
        if i == len(self.tokens) > self.start:  # "scratch that"
            return Intent("undo", self.after(i))
        if i > self.start:  # "sorry, where is the offsite?" corrects nothing
            is_question = not sure and asks(self.tokens[i:], self.language)
            return Intent("ask", self.after(i)) if is_question else Intent("correct", self.after(i), not sure)
        admission = self.language.find(self.tokens, "correct")  # "..., I had that wrong"
        if admission and self.only_left(admission.stop, "grammar_words"):
            before = Span(0, self.after(admission.start).start)
            return Intent("correct", trimmed(self.text, before, PUNCTUATION), tentative=True)
        contrasts = any(
            self.norm(j - 1) in (",", "-") and self.at(j, "rather_than") for j in range(len(self.tokens))
        )
        return Intent("correct", self.whole, tentative=True) if contrasts and not self.ends_asking else None

    def is_determiner_no(self, i: int) -> bool:
        """ "no parking on Sundays", as against "no, it's on Friday"."""
        before_noun = self.norm(i + 1).isalpha() and not self.at(
            i + 1, "second_thought", "correct", "pronoun"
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

    def question(self) -> Intent | None:
        body = self.after(self.start)
        parts = [
            (span, [t for t in self.tokens[self.start :] if span.overlaps(t.span)])
            for span in sentences(self.text)
        ]
        asking = [span for span, tokens in parts if asks(tokens, self.language)]
        if asking and {parts[0][0], parts[-1][0]}.intersection(asking) and "\n" not in self.text.strip():
            tells = any(len(tokens) > 3 and span not in asking for span, tokens in parts) and not self.says(
                "brief", "seeing"
            )
            return Intent(
                "ask", Span(asking[0].start, asking[-1].end) if tells else body, tells, also_tells=tells
            )
        requests = self.at(self.start, "may_ask") and self.norm(self.start + 1) not in _NOT_A_REQUEST
        return Intent("ask", body, tentative=True) if requests or self.is_keywords() else None

    def is_keywords(self) -> bool:
        """ "wifi password", "my open promises", "quick briefing on Ana"."""
        words = self.tokens[self.start :]
        at = Shapes(words, (), self.language, (), (), casual=True)
        states = any(
            at.surely_finite(i) or at.has(i, "modal") or not at.norm(i).replace("'", "").isalpha()
            for i in range(len(words))
        )
        if is_han(self.text):
            return self.says("asks")
        if self.says("promises", "brief", "happened"):
            return not states and len(words) <= 4 * KEYWORDS
        is_jotting = len(words) > 1 and self.says("weekday", "named_day")  # "draft due Friday"
        return not (states or is_jotting) and len(words) <= KEYWORDS
