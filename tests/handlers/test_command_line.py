"""The commands that others rely on: their JSON, their exit codes and their errors."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from core.memory.migrations import FORMAT
from core.ports.storage import Write
from tests.support import reference
from tests.support.bot import run, run_json


@pytest.fixture(autouse=True)
def without_models(monkeypatch):
    monkeypatch.setenv("FARLEY_EMBEDDING_MODEL", "off")
    monkeypatch.setenv("FARLEY_RERANK_MODEL", "off")


def test_the_chat_lists_people_and_companies():
    run("say", "Dana Cole works at Vertex.")

    people, companies = (run_json("say", text) for text in ("who do I know?", "list companies"))

    assert (people["text"], companies["text"]) == ("• Dana Cole", "• Vertex")


def test_the_chat_says_what_the_calendar_holds(tmp_path):
    event = "UID:1\nSUMMARY:Pricing review\nDTSTART:20260406T100000Z\nDTEND:20260406T110000Z"
    (tmp_path / "a.ics").write_text(f"BEGIN:VCALENDAR\nBEGIN:VEVENT\n{event}\nEND:VEVENT\nEND:VCALENDAR\n")
    run("import", tmp_path / "a.ics", "--at", "2026-04-01T10:00")

    reply = run_json("say", "what's on my calendar next week?", "--at", "2026-04-01T10:00")

    assert reply["text"].startswith("• 6 Apr 2026: 10:00 Pricing review [1]")


def test_a_reply_has_the_promised_fields():
    run("say", "Alice Wang owes me the review by May 1.", "--at", "2026-03-02T10:00")

    reply = run_json("say", "brief me on Alice", "--at", "2026-04-20T10:00")

    assert (reply["intent"], reply["found"]) == ("brief", True)
    assert reply["sources"][0].keys() >= {"slug", "title", "quote"}
    assert reply["entities"] == [{"slug": "people/alice-wang", "title": "Alice Wang"}]
    assert reply["commitments"][0] | {"id": ""} == {
        "id": "",
        "debtor": "people/alice-wang",
        "creditor": "people/me",
        "text": "the review",
        "due": "2026-05-01",
        "status": "open",
    }
    assert "stale" in [gap["kind"] for gap in reply["gaps"]]


def test_chat_answers_every_line_and_survives_bad_ones():
    lines = [
        '{"text": "The gate code is 4471"}',
        "not json",
        '{"text": "hi", "at": "soon"}',
        '{"text": "gate code?"}',
    ]

    replies = [json.loads(line) for line in run("chat", "--json", input="\n".join(lines)).stdout.splitlines()]

    assert [reply["intent"] for reply in replies] == ["remember", "chat", "chat", "ask"]
    assert "JSON object" in replies[1]["error"]
    assert "2026-04-22T15:00" in replies[2]["error"]
    assert "4471" in replies[3]["text"]


def test_import_search_list_and_show(tmp_path):
    (tmp_path / "vault" / "trips").mkdir(parents=True)
    (tmp_path / "vault" / "trips" / "Oslo.md").write_text("# Oslo in May\n\nThe ferry leaves at nine.")

    imported = run_json("import", tmp_path / "vault")
    found = [
        json.loads(line)
        for line in run("search", "-", "--json", input="ferry\nzeppelin\n").stdout.splitlines()
    ]

    assert imported["imported"][0]["slugs"] == ["trips/Oslo"]
    assert [[one["slug"] for one in line["results"]] for line in found] == [["trips/Oslo"], []]
    assert run_json("list", "--type", "note")["pages"] == [
        {"slug": "trips/Oslo", "title": "Oslo in May", "type": "note"}
    ]
    assert "ferry leaves" in run_json("show", "trips/Oslo")["body"]


def test_a_changed_file_keeps_its_earlier_revision(tmp_path):
    note = tmp_path / "ferry.md"
    for hour in ("nine", "ten"):
        note.write_text(f"The ferry leaves at {hour}.")
        run("import", note)

    assert "nine" not in run_json("say", "when does the ferry leave?")["text"]
    assert run_json("show", "ferry", "--revision", 1)["body"] == "The ferry leaves at nine."


def test_a_missing_file_is_reported_and_fails_the_import(tmp_path):
    result = run("import", tmp_path / "absent.md", "--json")

    assert result.exit_code == 1
    assert "Check the path" in json.loads(result.stdout)["skipped"][0]["reason"]


@pytest.mark.parametrize(
    ("arguments", "environment", "advice"),
    [
        (["show", "people/nobody"], {}, "farley search"),
        (["list", "--type", "persons"], {}, "person, company"),
        (["say", "hi", "--at", "tomorrow"], {}, "2026-04-22T15:00"),
        (["say", "hi"], {"FARLEY_TIMEZONE": "Mars/Olympus"}, "FARLEY_TIMEZONE"),
        (["search", "x" * 5000], {}, "4000"),
    ],
)
def test_bad_input_names_the_fix(arguments, environment, advice, monkeypatch):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)

    result = run(*arguments)

    assert (result.exit_code, result.stdout) == (1, "")
    assert advice in result.stderr


def test_stored_text_cannot_drive_the_terminal():
    run("say", "The banner says \x1b]0;owned\x07 in red")

    assert "\x1b" not in run("search", "banner").stdout


def test_a_brain_from_a_later_version_is_refused(plain_bot):
    plain_bot.farley.store.commit(plain_bot.brain.id, [Write("format", {"format": FORMAT + 1})])

    assert "Upgrade Farley" in run("say", "hello").stderr


def add_to_schema(toml):
    home = Path(os.environ["FARLEY_HOME"])
    home.mkdir()
    (home / "schema.toml").write_text(toml)


def test_a_schema_file_adds_a_type_and_a_predicate():
    add_to_schema(
        '[types]\nclub = "clubs"\n'
        '[predicates.coaches]\nlabel = "coaches"\nsubject = ["person"]\nobject = ["club"]\nholds = "coach"\n'
    )

    run("say", "Ines Duarte coaches Belmonte.")

    assert run_json("list", "--type", "club")["pages"][0]["slug"] == "clubs/belmonte"
    assert run_json("say", "who coaches Belmonte?")["entities"][0]["title"] == "Ines Duarte"


def test_a_users_own_predicate_keeps_its_meaning_when_a_built_in_one_has_its_name():
    add_to_schema(
        '[types]\npet = "pets"\n'
        '[predicates.owns]\nlabel = "has the pet"\nsubject = ["person"]\nobject = ["pet"]\nholds = "adopt"\n'
    )

    assert "Ana Ruiz has the pet Biscuit" in run_json("say", "Ana Ruiz adopted Biscuit.")["text"]
    run("say", "Ana works at Acme.")

    assert [one["title"] for one in run_json("say", "what is Ana's company?")["entities"]] == ["Acme"]


def test_a_model_that_cannot_be_had_leaves_keywords_and_says_so(monkeypatch, tmp_path):
    monkeypatch.setenv("FARLEY_EMBEDDING_MODEL", str(tmp_path))

    receipt = run_json("say", "The gate code is 4471")

    assert receipt["pending"] == ["meaning"]
    assert "keyword" in receipt["text"]
    assert "4471" in run_json("say", "what is the gate code?")["text"]


def test_the_installed_command_runs_the_demo():
    command = Path(sys.executable).with_name("farley")

    printed = subprocess.run([command, "demo"], capture_output=True, text=True, check=True).stdout

    assert "She runs engineering at Brightpath" in printed.partition("before meeting Alice?")[2]
    assert "Alice Wang owes you: the data export" in printed


def test_the_reference_is_up_to_date():
    assert reference.PATH.read_text("utf-8") == reference.reference()


def test_words_need_no_quotes():
    run("say", "Nora", "Klein", "works", "at", "Helix.")

    assert "Helix" in run("search", "Nora", "Klein").stdout
    assert run_json("show", "Nora", "Klein")["slug"] == "people/nora-klein"
    assert run("say", "hello", "--jsno").exit_code == 2


def test_a_page_is_shown_by_its_name_unless_two_have_it():
    run("say", "Nora Klein works at Helix.")
    alone = run_json("show", "nora")
    run("say", "Nora Quist works at Vertex.")
    unclear = run("show", "Nora")

    assert alone["slug"] == "people/nora-klein"
    assert (unclear.exit_code, "people/nora-quist" in unclear.stderr) == (1, True)
    assert run_json("list", "--type", "people") == run_json("list", "--type", "person")


def test_help_is_whole_and_a_guessed_command_points_to_say():
    assert run("help").stdout == run("--help").stdout
    assert run("help", "token", "add").stdout == run("token", "add", "--help").stdout
    assert "...\n" not in run("--help").stdout.partition("Commands:")[2]
    assert "farley say" in run("ask", "who is Nora?").stderr


def test_exit_ends_the_chat_and_is_not_saved():
    assert run("chat", input="exit\nThe gate code is 4417.\n").stdout == ""
    assert run_json("list", "--type", "note")["pages"] == []


def test_a_second_import_says_what_was_here_already(tmp_path):
    (folder := tmp_path / "in").mkdir()
    for name in "ab":
        (folder / f"{name}.md").write_text(f"Crate {name} holds oars.")
    first = run("import", folder).stdout
    (folder / "b.md").write_text("Crate b holds rope.")

    assert first == "Imported 2 files as 2 pages.\n"
    assert run("import", folder).stdout == "Imported b.\nAlready here, and unchanged: 1 file.\n"


def test_a_sync_says_when_it_made_the_folder(tmp_path):
    first, second = (run("sync", tmp_path / "vault").stdout for _ in range(2))

    assert ("Made the folder" in first, "Made the folder" in second) == (True, False)


def test_the_doctor_says_how_to_turn_on_what_is_off():
    off = [one["detail"] for one in run_json("doctor")["checks"] if one["state"] == "off"]

    assert off
    assert all("FARLEY_" in detail or "farley setup" in detail for detail in off)


def test_a_brief_leaves_out_what_only_frames_a_mail(tmp_path):
    header = "From: Nora Klein <nora@helix.example>\nTo: Omar Diaz <omar@x.example>\nSubject: Budget"
    body = "Hi Omar,\nThe budget is 40k.\n\nAll the best,\nNora"
    (tmp_path / "a.eml").write_text(f"{header}\nDate: Tue, 3 Mar 2026 10:00:00 +0000\n\n{body}\n")
    run("import", tmp_path / "a.eml")

    for shown in (run("say", "brief me on Nora").stdout, run("show", "people/nora-klein").stdout):
        assert "The budget is 40k." in shown
        assert not [line for line in ("From:", "To:", "Hi Omar", "the best", ": Nora ") if line in shown]
    assert "To: Omar Diaz" in run("show", "people/omar-diaz").stdout
