"""`farley sync` and `farley schema detect`, on real folders."""

import json

import pytest
from click.testing import CliRunner

from core.errors import BadInput
from handlers.cli import transfers as commands
from tests.support.files import bring, pdf

PLAN = (
    "---\ncssclass:  wide\n---\nThe gate word is marzipan.\nYuki Mori is interviewing at Solace.\nIt rains.\n"
)


@pytest.fixture
def bot(plain_bot, monkeypatch):
    monkeypatch.setenv("FARLEY_EMBEDDING_MODEL", "off")
    monkeypatch.setenv("FARLEY_RERANK_MODEL", "off")
    return plain_bot


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "vault").mkdir()
    return tmp_path / "vault"


@pytest.fixture
def sync(bot, folder):
    def run(*options):
        arguments = [str(folder), "--json", "--at", bot.at, *options]
        result = CliRunner().invoke(commands.sync, arguments, catch_exceptions=False)
        return {name: paths for name, paths in json.loads(result.stdout).items() if paths}

    return run


def everything_in(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return " ".join(f"{path.name} {path.read_text()}" for path in files).lower()


def test_both_sides_meet_and_then_rest(bot, folder, sync):
    bot.say("Alice Wang runs engineering at Acme.")
    bring(bot, {"report.pdf": pdf("Sales rose.")})
    (folder / "plan.md").write_text(PLAN)
    assert sync()["read"] == ["plan.md"]
    assert "[[companies/acme|Acme]]" in (folder / "people/alice-wang.md").read_text()
    assert "Sales rose." in (folder / "report.pdf.md").read_text()
    assert (folder / "plan.md").read_text() == PLAN
    assert bot.search("marzipan")[0].slug == "plan"
    pages, facts = bot.pages(), bot.facts()
    assert sync() == {}
    (folder / ".farley/sync.json").unlink()
    sync()
    assert (bot.pages(), bot.facts()) == (pages, facts)


def test_edits_come_in_wherever_they_are_typed(bot, folder, sync):
    bot.say("Alice Wang runs engineering at Acme. The door word is nougat.")
    sync()
    [note], alice = (folder / "notes").iterdir(), folder / "people/alice-wang.md"
    note.write_text(note.read_text().replace("nougat", "praline"))
    alice.write_text(alice.read_text() + "She keeps bees.\n")
    assert len(sync()["read"]) == 2
    assert (bot.search("nougat"), len(bot.search("praline"))) == ([], 1)
    assert bot.search("bees")[0].slug == "people/alice-wang"
    assert alice.read_text().count("bees") == 1
    assert bot.titles("person").count("Alice Wang") == 1
    assert sync() == {}


def test_an_edited_message_can_still_be_forgotten_with_its_title(bot, folder, sync):
    bot.say("Yuki Mori is interviewing at Solace. The door word is nougat.")
    sync()
    [note] = (folder / "notes").iterdir()
    note.write_text(note.read_text().replace("nougat", "praline"))
    sync()
    bot.say("forget that Yuki Mori is interviewing at Solace")
    sync()
    assert ["solace" in everything_in(folder), "praline" in everything_in(folder)] == [False, True]


def test_a_deleted_file_is_a_soft_delete(bot, folder, sync):
    (plan := folder / "plan.md").write_text(PLAN)
    sync()
    plan.unlink()
    assert sync()["deleted"] == ["plan.md"]
    assert not bot.search("marzipan")
    plan.write_text(PLAN)
    sync()
    assert bot.search("marzipan")[0].slug == "plan"
    assert plan.read_text() == PLAN


def test_a_file_that_is_moved_and_edited_keeps_its_page(bot, folder, sync):
    (folder / "plan.md").write_text(PLAN)
    sync()
    (folder / "plan.md").rename(folder / "scheme.md").write_text(PLAN + "More.\n")
    assert "deleted" not in sync()
    assert [found.slug for found in bot.search("marzipan")] == ["scheme"]


def test_a_conflict_keeps_both_versions(bot, folder, sync):
    bring(bot, {"plan.md": "The word is marzipan."})
    sync()
    bring(bot, {"plan.md": "The word is nougat."})
    (folder / "plan.md").write_text("The word is praline.")
    [copy] = sync()["conflicts"]
    assert "nougat" in (folder / "plan.md").read_text()
    assert (folder / copy).read_text() == "The word is praline."
    assert bot.search("nougat")[0].slug == "plan"
    assert bot.search("praline")
    assert sync() == {}


@pytest.mark.parametrize("edited", [False, True])
def test_forgetting_reaches_the_folder(bot, folder, sync, edited):
    (plan := folder / "plan.md").write_text(PLAN)
    bot.say("Yuki Mori is interviewing at Solace.")
    sync()
    bot.say("forget that Yuki Mori is interviewing at Solace")
    plan.write_text(PLAN + "More.\n" * edited)
    sync()
    assert "solace" not in everything_in(folder)
    assert plan.read_text().startswith("---\ncssclass:  wide\n---\nThe gate word is marzipan.\n")
    assert sync() == {}


def test_a_file_that_it_cannot_read_is_never_overwritten(bot, folder, sync, tmp_path):
    bot.say("Alice Wang runs engineering at Acme.")
    (folder / "people").mkdir()
    (alice := folder / "people/alice-wang.md").write_bytes(noise := bytes(range(256)))
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (folder / "companies").symlink_to(elsewhere)
    assert len(sync()["skipped"]) == 2
    assert alice.read_bytes() == noise
    assert not list(elsewhere.iterdir())


def test_losing_most_of_the_folder_needs_force(bot, folder, sync):
    for n in range(25):
        (folder / f"{n}.md").write_text(f"Crate {n} holds rope.")
    sync()
    for path in folder.glob("*.md"):
        path.unlink()
    with pytest.raises(BadInput, match="--force"):
        sync()
    assert len(sync("--force")["deleted"]) == 25


def test_folders_suggest_types_that_then_apply(bot, folder):
    for name, notes in {"People": 1, "20 Recipes": 3, "Templates": 5, "Odds": 1}.items():
        (folder / name).mkdir()
        for n in range(notes):
            (folder / name / f"{n}.md").write_text("Words.")
    found = json.loads(CliRunner().invoke(commands.schema, ["detect", str(folder), "--json"]).stdout)
    assert [(one["type"], one["known"]) for one in found["types"]] == [("recipe", False), ("person", True)]
    bot.farley.settings.home.mkdir(exist_ok=True)
    (bot.farley.settings.home / "schema.toml").write_text(found["toml"])
    bring(bot, {"20 Recipes/Tart.md": "Bake it."})
    assert bot.titles("recipe") == ["Tart"]


APOLLO = (
    "---\ntags: [work]\nstatus: active\n---\n# Apollo\nApollo launches on 3 May. The vendor is Initech.\n"
)
TOM = "Tom Baker is CFO at Acme.\nMy own long reflections on leadership.\n"


def own_words(path):
    return path.read_text().partition("<!--")[0].strip()


def test_emptying_a_small_folder_stops_the_sync(bot, folder, sync):
    for n in range(12):
        (folder / f"{n}.md").write_text(f"Crate {n} holds rope.")
    sync()
    for path in folder.glob("*.md"):
        path.unlink()
    with pytest.raises(BadInput, match="12 files are gone"):
        sync()
    assert len(bot.search("crate rope")) == 10


@pytest.mark.parametrize("days_later", ["2026-04-02T10:00", "2026-04-20T10:00"])
def test_a_file_that_comes_back_under_another_name_is_whole(bot, folder, sync, days_later):
    (folder / "apollo.md").write_text(APOLLO)
    sync()
    (folder / "apollo.md").unlink()
    sync()
    bot.dream(days_later)
    (folder / "moon.md").write_text(APOLLO)
    assert "skipped" not in sync()
    assert own_words(folder / "moon.md") == APOLLO.strip()
    assert [found.slug for found in bot.search("launches")] == ["moon"]


def test_a_file_whose_one_sentence_is_forgotten_stays_and_can_be_written_in(bot, folder, sync):
    (git := folder / "git.md").write_text("The old branch is release-2024.\n")
    sync()
    bot.say("forget the old branch")
    sync()
    assert git.read_text().strip() == ""
    git.write_text("Tags are signed.\n")
    assert sync()["read"] == ["git.md"]
    assert bot.search("tags signed")[0].slug == "git"


def test_forgetting_somebody_leaves_their_file_and_the_words_that_do_not_name_them(bot, folder, sync):
    (folder / "People").mkdir()
    (tom := folder / "People/Tom Baker.md").write_text(TOM)
    sync()
    bot.say("forget everything about Tom Baker")
    assert sync()["left"] == ["People/Tom Baker.md"]
    bot.dream("2026-04-20T10:00")
    assert sync() == {}
    assert (own_words(tom), bot.search("reflections")) == ("My own long reflections on leadership.", [])


def test_a_merge_deletes_neither_file(bot, folder, sync):
    (folder / "People").mkdir()
    for name in ("Jon Meyer", "John Meyer"):
        (folder / f"People/{name}.md").write_text(f"{name} plays the oboe.\n")
    sync()
    bot.say("Jon Meyer and John Meyer are the same person")
    sync()
    assert sorted(map(own_words, folder.glob("People/*"))) == [
        "John Meyer plays the oboe.",
        "Jon Meyer plays the oboe.",
    ]


def test_words_come_back_even_if_their_file_was_edited_meanwhile(bot, folder, sync):
    (apollo := folder / "apollo.md").write_text(APOLLO)
    sync()
    bot.say("forget that the vendor is Initech")
    sync()
    apollo.write_text(f"{own_words(apollo)}\nThe venue is booked.\n")
    sync()
    bot.say("undo")
    assert "The vendor is Initech." in bot.search("vendor Initech")[0].snippet


def test_front_matter_stays_in_place_when_one_forgetting_is_erased_and_another_undone(bot, folder, sync):
    (apollo := folder / "apollo.md").write_text(APOLLO)
    sync()
    for message in ("forget that Apollo launches on 3 May", "forget that the vendor is Initech"):
        bot.say(message)
        sync()
    for message in ("erase it now", "yes", "bring back Apollo launches"):
        bot.say(message)
    sync()
    assert own_words(apollo) == APOLLO.replace(" The vendor is Initech.", "").strip()


@pytest.mark.parametrize("erased", [False, True])
@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8"), ("\n", "utf-16")])
def test_only_the_forgotten_sentence_leaves_a_file(bot, folder, sync, newline, encoding, erased):
    text = "---\ntitle: Site\nfoo: bar\n---\n\n"
    text += "A hard break  \nThe gate code is 4411. Park left.\n\n    x   =   1\n| a    | b |\n"
    (file := folder / "site.md").write_bytes(text.replace("\n", newline).encode(encoding))
    sync()
    for message in ["forget the gate code", *(["erase it now", "yes"] if erased else [])]:
        bot.say(message)
    sync()
    left = text.replace("The gate code is 4411. ", "").replace("\n", newline)
    assert file.read_bytes().decode().partition("<!--")[0].strip() == left.strip()


def test_a_file_in_a_legacy_encoding_keeps_its_other_letters(bot, folder, sync):
    text = "The gate code is 4411. Señor Núñez wants £40 a day.\r\nPay on Friday.\r\n"
    (file := folder / "site.md").write_bytes(text.encode("cp1252"))
    sync()
    bot.say("forget the gate code")
    sync()
    assert file.read_bytes().decode().startswith(text.removeprefix("The gate code is 4411. "))


def test_a_forgotten_field_leaves_the_front_matter_and_returns_to_it(bot, folder, sync):
    (apollo := folder / "apollo.md").write_text(APOLLO)
    sync()
    bot.say("forget that the status is active")
    sync()
    assert own_words(apollo) == APOLLO.replace(" active", "").strip()
    bot.say("undo")
    sync()
    assert own_words(apollo) == APOLLO.strip()


def test_notes_from_one_template_are_not_one_file(bot, folder, sync):
    day = "# Day\n## Mood\n## Food\n## Work\nWhat went well?\n{}\n".format
    (first := folder / "d1.md").write_text(day("Saw a heron."))
    sync()
    first.unlink()
    sync()
    (folder / "d2.md").write_text(day("Baked a tart."))
    sync()
    first.write_text(day("Saw a heron."))
    assert "skipped" not in sync()
    assert [bot.search(word)[0].slug for word in ("heron", "tart")] == ["d1", "d2"]


def test_paragraphs_added_below_the_marker_stay_paragraphs(bot, folder, sync):
    bot.say("Alice Wang runs engineering at Acme.")
    sync()
    alice, added = folder / "people/alice-wang.md", "Keeps bees.\n\n## Timeline\n\nWon a prize."
    alice.write_text(f"{alice.read_text()}\n{added}\n")
    sync()
    assert own_words(alice).endswith(added)


def test_a_correction_takes_the_mistakes_place_in_the_file(bot, folder, sync):
    (trip := folder / "trip.md").write_text(
        text := "- The flight is at 9:40\n- Ann Bo lives in York.\n- Pack socks\n"
    )
    sync()
    for message, now in [
        ("Correction: the flight is at 10:15", text.replace("9:40", "10:15")),
        ("undo", text),
        ("Ann lives in Hull, not York", text.replace("York", "Hull")),
        ("forget the socks", text.replace("York", "Hull").replace("- Pack socks\n", "")),
    ]:
        bot.say(message)
        sync()
        assert own_words(trip).casefold().replace("ann bo", "ann").replace(
            ".", ""
        ) == now.strip().casefold().replace("ann bo", "ann").replace(".", "")
    bot.dream("2026-04-20T10:00")
    sync()
    assert "Hull" in own_words(trip)


def test_words_come_back_after_two_edits_of_their_file(bot, folder, sync):
    (shed := folder / "shed.md").write_text("The shed key is under the pot.\nThe mower is red.\n")
    sync()
    bot.say("forget the shed key")
    for line in ("The hose is green.", "The rake is new."):
        shed.write_text(f"{own_words(shed)}\n{line}\n")
        sync()
    bot.say("bring back the shed key")
    assert "under the pot" in bot.search("shed key")[0].snippet
