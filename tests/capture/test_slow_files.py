"""Scans and long recordings, read a piece at a time, here or by a hosted service as on Lambda."""

from base64 import b64decode
from io import BytesIO

import av
import pytest
from PIL import Image

from core.chat.messages import attachments
from core.memory.records import State
from infra.readers import pictures, recordings
from tests.support.bot import Bot
from tests.support.cohere import KEY, Cohere
from tests.support.files import bring, picture, slugs
from tests.support.loopback import Loopback, Response, as_json
from tests.support.meeting import where
from tests.support.speech import hum, wav
from tests.support.world import Laptop

WORDS = ["The word is alder.", "The word is birch.", "The word is cedar."]


@pytest.fixture(autouse=True)
def no_extras(monkeypatch):
    for module in (recordings, pictures):
        monkeypatch.setattr(module, "find_spec", lambda _: None)


def mp3(seconds, rate):
    frame = av.AudioFrame.from_ndarray(hum(seconds, rate)[None], "s16", "mono")
    frame.rate = rate
    with av.open(buffer := BytesIO(), "w", "mp3") as output:
        stream = output.add_stream("libmp3lame", rate, layout="mono")
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return buffer.getvalue()


def pieces(bot):
    return [state for state in bot.brain.memory.every(State) if "word is" in str(state.value)]


@pytest.mark.parametrize("rate", [8000, 22050, 44100])
def test_an_mp3_is_cut_into_stretches_that_play(rate):
    found = list(recordings.stretches(mp3(70, rate), "mp3"))
    lengths = []
    for stretch in found:
        with av.open(BytesIO(stretch.audio), format="mp3") as audio:
            lengths.append(sum(frame.samples for frame in audio.decode(audio=0)) / rate)
    assert [round(stretch.start) for stretch in found] == [0, 30, 60]
    assert lengths == pytest.approx([30, 30, 10], abs=0.4)


@pytest.mark.parametrize("hindrance", ["time", "rate limit"])
def test_a_long_recording_in_a_chat_takes_turns_and_is_heard_once(monkeypatch, hindrance):
    said = [f"Part {n}." for n in range(6)] + WORDS[:1]
    with Laptop() as world:
        if hindrance == "time":
            monkeypatch.setattr(attachments, "TURN_SECONDS", 0)
        refusal = [Response(status=429)] if hindrance == "rate limit" else []
        world.speech.script = [one for words in said for one in [words, *refusal]]
        sent = world.telegram.push_file("document", wav(hum(200)), file_name="talk.wav")
        reply = world.on_telegram(sent)
        assert (reply.count("Saved"), "\n" in reply) == (1, False)
        [source] = world.sources()
        assert (source.text, where(world.bot, "alder")) == (" ".join(said), "3:00")
        assert not pieces(world.bot)


def test_a_scan_resumes_at_the_page_that_failed():
    with Cohere() as cohere:
        bot = Bot(cohere_key=KEY, cohere_url=cohere.url)
        scan = {"scan.pdf": picture("PDF", pages=3)}
        cohere.script(*WORDS[:2], as_json({"message": "Over quota"}, 402), WORDS[2])
        assert "quota" in bring(bot, scan).skipped[0].reason
        assert slugs(bring(bot, scan)) == ["scan.pdf"]
        sent = [
            call["messages"][0]["content"][1] for call in cohere.calls("chat") if "vision" in call["model"]
        ]
    page = Image.open(BytesIO(b64decode(sent[0]["image_url"]["url"].partition(",")[2])))
    assert (len(sent), page.size, page.getpixel((900, 900))) == (4, (1800, 2400), pytest.approx(75, abs=5))
    assert [where(bot, words) for words in WORDS] == ["p. 1", "p. 2", "p. 3"]
    assert not pieces(bot)


class Seeing(Loopback):
    def __init__(self, *answers):
        super().__init__()
        self.answers = list(answers)

    def respond(self, request):
        if not self.answers or request.json["model"] != "eyes":
            return Response(status=503)
        return as_json({"choices": [{"message": {"content": self.answers.pop(0)}}]})


def seeing_bot(server):
    return Bot(
        embedding_model="off",
        rerank_model="off",
        llm_url=server.url,
        llm_model="mind",
        llm_vision_model="eyes",
    )


def test_a_photo_is_read_by_the_model_that_is_set():
    with Seeing(f"<think>Hm.</think>{WORDS[0]}", "NO TEXT.") as server:
        report = bring(bot := seeing_bot(server), {"sign.jpg": picture("JPEG"), "sky.png": picture("PNG")})
    assert bot.show("sign.jpg") == WORDS[0]
    assert "no words" in report.skipped[0].reason


def test_erasing_takes_the_pages_of_an_import_that_was_never_finished():
    with Seeing(WORDS[0]) as server:
        bring(bot := seeing_bot(server), {"scan.pdf": picture("PDF", pages=2)})
    bot = Bot(embedding_model="off", rerank_model="off")
    assert pieces(bot)
    bot.say(WORDS[0])
    bot.say("forget that the word is alder")
    bot.dream("2026-04-20T03:00")
    assert not pieces(bot)
