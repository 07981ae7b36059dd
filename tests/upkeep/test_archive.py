import json
from io import BytesIO
from zipfile import ZipFile

import pytest
from click.testing import CliRunner

from core.agents.operations import maintenance
from core.capture.imports.importer import File, import_files
from core.errors import BadInput, NewerFormat
from core.memory.records import Page, Source
from core.repair.erasure import erase
from handlers.cli import transfers as commands
from infra.blobs.s3 import S3Blobs
from infra.stores.dynamodb import DynamoStore
from tests.support.aws import running_aws
from tests.support.bot import Bot
from tests.support.files import bring, pdf

SECRET = "Yuki Mori is interviewing at Solace."
NOTE = f"Yuki Mori works at Tarn Labs. {SECRET}"
PLAN = pdf("The cranes arrive in May.")
FORGET = "forget that Yuki Mori is interviewing at Solace"


@pytest.fixture
def new_bot(tmp_path):
    return lambda name: Bot(home=tmp_path / name, embedding_model="off", rerank_model="off")


def export(bot):
    maintenance.export(bot.brain, bot.now, file=(file := BytesIO()))
    return file.getvalue()


def restore(bot, archive):
    done = maintenance.restore(bot.brain, bot.now, file=BytesIO(archive))
    vars(bot.farley).pop("_owners_brain", None)  # as the next command would find it
    return done


def content(archive):
    with ZipFile(BytesIO(archive)) as files:
        return {name: files.read(name) for name in files.namelist() if name != "manifest.json"}


def originals(archive):
    return [data for name, data in content(archive).items() if "/files/" in name]


def shown(bot):
    return " ".join(f"{page.slug} {page.title} {bot.show(page.slug)}" for page in bot.pages()).lower()


def holds_secret(archive):
    return b"solace" in b"".join(content(archive).values()).lower()


def test_a_brain_moves_to_aws_and_back_unchanged(new_bot):
    laptop, cloud, second = new_bot("laptop"), new_bot("cloud"), new_bot("second")
    laptop.say(NOTE)
    laptop.say("I promised Yuki Mori the deck by Friday.")
    laptop.say(FORGET)
    bring(laptop, {"long.md": "0123456789 " * 10_000 + "\n\nThe gate word is marzipan.", "plan.pdf": PLAN})
    team = laptop.farley.brain(laptop.farley.directory.brain_of("team/one"))
    import_files(team, laptop.farley.reader, [File("a", "a", "a", b"Team note.".strip)], laptop.now)
    first = export(laptop)
    with running_aws() as aws:
        cloud.farley.store = DynamoStore(aws.client("dynamodb"), aws.create_table())
        cloud.farley.blobs = S3Blobs(aws.client("s3"), aws.create_bucket())
        assert restore(cloud, first).brains == 2
        assert cloud.search("marzipan")[0].slug == "long"
        moved = export(cloud)
    restore(second, moved)
    assert content(first) == content(moved) == content(export(second))
    assert originals(moved) == [PLAN]
    assert second.farley.directory.brain_of("team/one") == team.id
    second.say("undo")
    assert "solace" in shown(second)


def test_restoring_again_changes_nothing(new_bot):
    bot = new_bot("one")
    bot.say(NOTE)
    archive = export(bot)
    assert restore(bot, archive).added == 0
    assert content(export(bot)) == content(archive)


@pytest.mark.parametrize("erased", [False, True], ids=["hidden", "erased"])
@pytest.mark.parametrize("way", ["note", "own note", "file"])
def test_the_forgotten_never_returns(new_bot, way, erased):
    bot, other = new_bot("one"), new_bot("other")
    if way == "file":
        bring(bot, {"yuki.md": NOTE})
    else:
        for text in [NOTE] if way == "note" else NOTE.split(". "):
            bot.say(text)
    old = export(bot)
    bot.say(FORGET, at="2026-04-02T10:00")
    bot.dream("2026-04-20T03:00" if erased else None)
    restore(bot, old)
    restore(other, export(bot))
    for one in (bot, other):
        bring(one, {"again.md": NOTE})
        assert "solace" not in shown(one)
        assert "tarn labs" in shown(one)
        assert not one.search("Solace")
        assert holds_secret(export(one)) != erased


def test_a_file_is_kept_until_some_of_its_words_are_erased(new_bot, tmp_path):
    bot, other, file = new_bot("one"), new_bot("other"), pdf(NOTE)
    bring(bot, {"yuki.pdf": file, "plan.pdf": PLAN})
    old = export(bot)
    restore(other, old)
    bot.say(FORGET, at="2026-04-02T10:00")
    assert sorted(originals(export(bot))) == sorted([file, PLAN])
    bot.dream("2026-04-20T03:00")
    restore(bot, old)
    restore(other, export(bot))
    bring(bot, {"again.pdf": file})
    assert originals(export(bot)) == originals(export(other)) == [PLAN]
    assert not [path for path in tmp_path.rglob("*.pdf") if b"Solace" in path.read_bytes()]


def test_an_erased_birthday_leaves_no_day_behind(new_bot):
    bot = new_bot("one")
    bot.say("Yuki Mori works at Tarn Labs. Yuki Mori's birthday is 9 July.")
    bot.dream()
    bot.say("forget Yuki Mori's birthday")
    assert b"07-09" in b"".join(content(export(bot)).values())
    erase(bot.brain, bot.brain.memory.erasable())
    assert b"07-09" not in b"".join(content(export(bot)).values())


def test_coming_back_to_a_stale_copy_brings_its_news_and_its_forgetting(new_bot):
    laptop, cloud = new_bot("laptop"), new_bot("cloud")
    laptop.say(NOTE)
    bring(laptop, {"plan.md": "The gate word is marzipan."})
    restore(cloud, export(laptop))
    cloud.say(FORGET, at="2026-04-02T10:00")
    bring(cloud, {"plan.md": "The gate word is nougat."})
    cloud.dream("2026-04-20T03:00")
    restore(laptop, export(cloud))
    assert content(export(laptop)) == content(export(cloud))
    assert [bool(laptop.search(word)) for word in ("Solace", "marzipan", "nougat")] == [False, False, True]


@pytest.mark.parametrize("forgetter", ["here", "there"])
def test_two_different_brains_join_and_keep_what_either_forgot(new_bot, forgetter):
    bots = {name: new_bot(name) for name in ("here", "there")}
    for name, bot in bots.items():
        bot.say(NOTE)
        bring(bot, {"plan.md": f"The plan from {name} is ready."})
    bots[forgetter].say(FORGET, at="2026-04-02T10:00")
    bots[forgetter].dream("2026-04-20T03:00")
    restore(bots["here"], export(bots["there"]))
    bring(bots["here"], {"again.md": SECRET + " It rains."})
    assert {"plan", "plan-2"} <= {page.slug for page in bots["here"].pages()}
    assert not holds_secret(export(bots["here"]))


def test_a_damaged_or_newer_export_changes_nothing(new_bot):
    bot, empty = new_bot("one"), new_bot("empty")
    bot.say(NOTE)
    archive, newer = export(bot), BytesIO()
    with ZipFile(newer, "w") as files:
        files.writestr("manifest.json", json.dumps({"farley_export": 99}))
    with pytest.raises(BadInput, match="damaged"):
        restore(empty, archive[:100] + bytes(20) + archive[120:])
    with pytest.raises(NewerFormat, match="Upgrade"):
        restore(empty, newer.getvalue())
    assert not empty.brain.memory.has_any(Source)
    assert not empty.brain.memory.has_any(Page)


def test_the_commands(plain_bot, tmp_path, monkeypatch):
    plain_bot.say(NOTE)
    path, runner = tmp_path / "brain.zip", CliRunner()
    assert json.loads(runner.invoke(commands.export, [str(path), "--json"]).stdout)["path"] == str(path)
    assert "--force" in str(runner.invoke(commands.export, [str(path)]).exception)
    monkeypatch.setenv("FARLEY_HOME", str(tmp_path / "elsewhere"))
    monkeypatch.setenv("FARLEY_EMBEDDING_MODEL", "off")
    assert json.loads(runner.invoke(commands.restore, [str(path), "--json"]).stdout)["added"] == 1
