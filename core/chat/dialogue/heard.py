"""A message, read once for its intent. Everything that acts on the message shares this reading."""

from dataclasses import dataclass

from core.brain import Brain
from core.capture.readers import Role, intent_of
from core.chat.dialogue.echoes import without_own_words
from core.language.requests.intents import Intent
from core.language.voice import Voice, voice_for
from core.signals import Message

MAX_MESSAGE = 200_000  # characters


@dataclass(frozen=True, slots=True)
class Heard:
    message: Message  # less any of the bot's own words that were pasted into it
    intent: Intent
    role: Role
    voice: Voice  # for the reply, in the language of the message as it came
    had_echo: bool = False  # whether any were left out

    @property
    def body(self) -> str:
        """The message without the words that signal its intent."""
        return self.intent.body.of(self.message.text)


def hear(brain: Brain, message: Message, role: Role = "message") -> Heard:
    if len(message.text) > MAX_MESSAGE:  # it will be refused
        return Heard(message, intent_of(message.text, "content"), role, voice_for(message.text))
    text = message.text.encode("utf-8", "replace").decode().replace("\0", " ").replace("\r\n", " \n")
    words = without_own_words(brain, text)
    # Somebody else's words are content, whatever they say. Hidden links suggest that the words were pasted.
    is_content = (message.forward or message.links) and words.strip()
    intent = intent_of(words, "content" if is_content else role)
    role = "content" if message.forward else role
    return Heard(message.but(text=words), intent, role, voice_for(text), had_echo=words != text)
