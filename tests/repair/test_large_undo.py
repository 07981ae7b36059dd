"""Undoing more than one share: the reply comes after the first, and the end is that of a small undo."""

import io
import random
import shutil
from contextlib import suppress
from datetime import timedelta
from itertools import count

import pytest

from core.agents.operations import maintenance
from core.capture.imports.importer import File, import_files
from core.memory.records import Page, Repair, Source, Task, Tombstone
from core.repair import undo_plan
from core.repair.erasure import erase
from core.repair.retraction import bring_back, forget_page
from core.repair.undo import continue_undoing, finish_undoing
from tests.faults.weather import Killed
from tests.support.agents import in_process
from tests.support.bot import Bot, run, run_json
from tests.support.world import Laptop

NOTES = [
    "Marta Lind works at Corvid Labs.",
    "I promised to send Marta Lind the pricing sheet by April 20.",
    "Marta Lind has asthma. The gate code is 4411.",
    "Marta Lind and Ivo Brandt founded Tarn Labs.",
    "Marta Lind keeps goats. #farm",
    "Sent Marta Lind the pricing sheet.",
    "Marta Lind plays the oboe.",
]
FORGET, ON_ITS_WAY = "forget everything about Marta Lind", "the rest is on its way"


@pytest.fixture(autouse=True)
def small_shares(monkeypatch):
    monkeypatch.setattr(undo_plan, "SHARE", 2)


def plain(home):
    return Bot(home=home, embedding_model="off", rerank_model="off")


def told(bot):
    for day, note in enumerate(NOTES, 1):
        bot.say(note, f"2026-03-{day:02}T09:00")
    bot.at = "2026-04-01T10:00"
    return bot


def contents(bot):
    memory = bot.brain.memory
    return (
        {page.id: page.model_dump() for page in memory.every(Page) if page.live},
        {source.id: source.visible for source in memory.every(Source) if source.live},
        {fact.id: fact.model_dump() for fact in bot.facts()},
        {stone.id for stone in memory.every(Tombstone)},
        [task.id for task in memory.every(Task)],
    )


def visible(bot):
    return " ".join(source.visible for source in bot.brain.memory.every(Source))


@pytest.fixture
def marta(plain_bot):
    """Half brought back. `before` is what the brain held before she was forgotten."""
    plain_bot.before = contents(told(plain_bot))
    plain_bot.say(FORGET)
    plain_bot.reply = plain_bot.say("undo")
    return plain_bot


def test_the_page_and_the_newest_notes_come_first_and_the_reply_says_so(marta):
    assert marta.reply.text.splitlines()[:3] == ["Brought back:", f"• {NOTES[-1]}", f"• {NOTES[-2]}"]
    assert ON_ITS_WAY in marta.reply.text.splitlines()[3]
    assert "something else" not in marta.reply.text
    assert "oboe" in marta.show("people/marta-lind")
    assert "goats" not in visible(marta)

    finish_undoing(marta.brain)
    assert contents(marta) == marta.before
    assert marta.say("what's open?").commitments == []
    assert "goats" in marta.search("goats")[0].snippet


def test_an_undo_of_one_share_is_whole_before_its_reply(plain_bot, monkeypatch):
    monkeypatch.setattr(undo_plan, "SHARE", len(NOTES))
    before = contents(told(plain_bot))
    plain_bot.say(FORGET)
    reply = plain_bot.say("undo")

    assert f"• {NOTES[0]}" in reply.text
    assert (ON_ITS_WAY in reply.text, reply.undoing) == (False, False)
    assert contents(plain_bot) == before


@pytest.mark.parametrize(
    ("request_", "promise"), [("bring back Marta Lind", ON_ITS_WAY), ("撤销", "其余的正在恢复中")]
)
def test_in_a_chat_jobs_bring_back_the_rest(request_, promise):
    with Laptop() as world:
        for note in NOTES:
            world.tell(note)
        before = contents(world.bot)
        world.tell(FORGET)

        assert promise in world.tell(request_)
        assert contents(world.bot) == before


@pytest.mark.parametrize("command", ["say", "chat"])
def test_a_terminal_replies_and_then_finishes_with_no_worker(plain_bot, command, monkeypatch):
    for setting in ("FARLEY_EMBEDDING_MODEL", "FARLEY_RERANK_MODEL"):
        monkeypatch.setenv(setting, "off")
    before, at = contents(told(plain_bot)), ("--at", "2026-04-01T10:05")
    plain_bot.say(FORGET)
    reply = (
        run_json("say", "undo", *at)["text"] if command == "say" else run("chat", *at, input="undo").stdout
    )

    assert ON_ITS_WAY in reply
    assert contents(plain_bot) == before
    assert plain_bot.farley.jobs.depth() == 0


def test_the_night_finishes_it_and_erases_none_of_it_after_the_week(marta):
    phases = marta.dream("2026-04-20T03:00").phases

    assert [one for one in phases if one.error or one.left] == []
    assert contents(marta)[1:] == marta.before[1:]


def test_an_erasure_that_chose_it_just_before_the_undo_spares_it(plain_bot):
    before = contents(told(plain_bot))
    plain_bot.say(FORGET)
    due = plain_bot.brain.memory.erasable()
    plain_bot.say("undo")

    erase(plain_bot.brain, due)
    assert contents(plain_bot) == before


def test_erasing_all_that_is_forgotten_leaves_what_is_on_its_way_back(marta):
    marta.say("erase everything you have forgotten")
    marta.say("yes")

    assert marta.before[1].items() <= contents(marta)[1].items()


@pytest.mark.parametrize("way", ["chat", "site"])
def test_forgetting_her_again_takes_the_notes_that_were_not_back_yet(marta, way):
    if way == "chat":
        marta.say(FORGET)
    else:
        forget_page(marta.brain, marta.brain.memory.named(["marta lind"])["marta lind"][0].id, marta.now)
    finish_undoing(marta.brain)
    assert "Marta" not in visible(marta) + " ".join(marta.titles("person"))

    bring_back(marta.brain, marta.brain.memory.erasable()[0].id, marta.now)
    finish_undoing(marta.brain)
    assert contents(marta) == marta.before


def test_erasing_her_for_good_takes_them_too(marta):
    marta.say("permanently delete everything about Marta Lind")
    marta.say("yes")
    marta.dream()

    assert "Marta" not in " ".join(source.text for source in marta.brain.memory.every(Source))


@pytest.mark.parametrize("way", ["chat", "agent"])
def test_a_sentence_that_is_not_back_yet_can_be_forgotten(marta, way):
    if way == "chat":
        marta.say("forget that Marta Lind works at Corvid Labs")
    else:
        with in_process(marta.farley) as agent:
            assert agent.forget(
                id=next(id for id, one in marta.before[2].items() if "Corvid" in one["quote"])
            )
    finish_undoing(marta.brain)

    assert ("Corvid" in visible(marta), "asthma" in visible(marta)) == (False, True)


def test_a_file_imported_meanwhile_loses_no_sentence(marta):
    data = f"{NOTES[0]}\nThe roof leaks.\n".encode()
    import_files(marta.brain, marta.farley.reader, [File("a.md", "a.md", "a", lambda: data)], marta.now)
    finish_undoing(marta.brain)

    assert visible(marta).count(NOTES[0]) == 2


def exported(bot):
    maintenance.export(bot.brain, bot.now, file=(file := io.BytesIO()))
    return file.getvalue()


def restore(bot, archive):
    maintenance.restore(bot.brain, bot.now, file=io.BytesIO(archive))
    vars(bot.farley).pop("_owners_brain", None)  # as the next command would find it


@pytest.mark.parametrize("into", ["an empty brain", "itself", "the finished brain", "a copy that forgot"])
def test_an_export_made_meanwhile_restores_all_of_it(plain_bot, into, tmp_path):
    before, other = contents(told(plain_bot)), plain(tmp_path / "other")
    plain_bot.say(FORGET)
    if into == "a copy that forgot":
        restore(other, exported(plain_bot))
    plain_bot.say("undo")
    archive = exported(plain_bot)
    if into == "the finished brain":
        finish_undoing(plain_bot.brain)

    target = other if into in ("an empty brain", "a copy that forgot") else plain_bot
    restore(target, archive)
    assert contents(target) == before
    assert (target.brain.memory.erasable(), undo_plan.current(target.brain.memory)) == ([], None)


@pytest.mark.parametrize("reached", ["source/", "fact/", "repair/", "state/"])
def test_an_export_during_which_the_job_ends_restores_all_of_it(marta, reached, tmp_path, monkeypatch):
    worker, scan = plain(marta.farley.settings.home), marta.farley.store.scan

    def overtaken(partition, prefix, **options):
        if prefix == reached:
            finish_undoing(worker.brain)
        return scan(partition, prefix, **options)

    monkeypatch.setattr(marta.farley.store, "scan", overtaken)
    restore(other := plain(tmp_path / "other"), exported(marta))
    assert contents(other) == contents(marta) == marta.before


def test_restoring_an_export_from_while_she_was_forgotten_takes_nothing_away(plain_bot):
    before = contents(told(plain_bot))
    plain_bot.say(FORGET)
    archive = exported(plain_bot)
    plain_bot.say("undo")

    restore(plain_bot, archive)
    assert contents(plain_bot) == before


def test_a_half_done_export_brings_back_nothing_that_was_forgotten_since(marta):
    archive = exported(marta)
    marta.say(FORGET)

    restore(marta, archive)
    marta.dream()
    assert "Marta" not in visible(marta) + " ".join(marta.titles("person"))


class Interrupted:
    """A Store that lets something happen just before one of its commits."""

    def __init__(self, store, number, event):
        self.store, self.left, self.event = store, number, event

    def __getattr__(self, name):
        return getattr(self.store, name)

    def commit(self, *arguments):
        self.left -= 1
        if self.left == -1:
            self.event()
        self.store.commit(*arguments)


def at_each_commit(home, tmp_path, event):
    """Undoes the older forgetting in copies of the brain, with the event before each commit in turn."""
    for number in count():
        copy = shutil.copytree(home, tmp_path / str(number))
        worker, other = plain(copy), plain(copy)
        repair = other.brain.memory.erasable()[-1].id
        worker.farley.store = store = Interrupted(worker.farley.store, number, lambda: event(other, repair))  # noqa: B023
        with suppress(Killed):
            bring_back(worker.brain, repair, worker.now)
            finish_undoing(worker.brain)
        if store.left >= 0:
            assert number > 20
            return
        yield other, repair


def test_killed_before_any_commit_it_ends_the_same_and_ivo_stays_forgotten(tmp_path):
    bot = told(plain(home := tmp_path / "brain"))
    bot.say("Ivo Brandt lives in Oslo.")
    bot.say("forget everything about Ivo Brandt")
    wanted = contents(bot)
    bot.say("undo")
    bot.say(FORGET)
    bot.say("forget everything about Ivo Brandt", "2026-04-01T10:01")

    def kill(*_):
        raise Killed

    for survivor, repair in at_each_commit(home, tmp_path, kill):
        bring_back(survivor.brain, repair, survivor.now)
        survivor.dream()
        assert contents(survivor)[1:] == wanted[1:]
        assert sorted(page.slug for page in survivor.pages()) == sorted(
            one["slug"] for one in wanted[0].values()
        )


def test_a_worker_that_has_fallen_behind_shows_nothing_that_was_forgotten_again(tmp_path):
    told(plain(home := tmp_path / "brain")).say(FORGET)

    def forget_again(bot, repair):
        bring_back(bot.brain, repair, bot.now)
        assert bot.say(FORGET, "2026-04-01T10:05").text.startswith("Forgotten")

    for bot, _ in at_each_commit(home, tmp_path, forget_again):
        pages = " ".join(f"{page.title} {page.slug}" for page in bot.pages())
        assert "marta" not in f"{visible(bot)} {pages} {[one.quote for one in bot.facts()]}".lower()
        assert {page.slug for page in bot.pages()} <= {"people/me"}


@pytest.mark.parametrize("seed", range(8))
def test_forgettings_and_half_done_undos_in_any_order_cancel_out(seed, plain_bot):
    chance, before = random.Random(seed), contents(told(plain_bot))
    to_do = [FORGET, "forget everything about Ivo Brandt", "forget the gate code", "forget Corvid Labs"]
    to_do, memory = chance.sample(to_do, len(to_do)), plain_bot.brain.memory

    while (standing := [one for one in memory.every(Repair) if one.state == "done"]) or to_do:
        plain_bot.at = (plain_bot.now + timedelta(minutes=1)).isoformat()
        if to_do and (not standing or chance.random() < 0.6):
            plain_bot.say(to_do.pop())
        else:
            bring_back(plain_bot.brain, chance.choice(standing).id, plain_bot.now)
        for _ in range(chance.randrange(3)):
            continue_undoing(plain_bot.brain)
    finish_undoing(plain_bot.brain)
    assert contents(plain_bot) == before
