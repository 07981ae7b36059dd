"""Files of every kind, from their bytes to the pages, people and facts that they give."""

import json
import unicodedata
from itertools import permutations

import pytest

from core.capture.imports import importer
from core.memory.records import Source, Task
from core.repair.retraction import discard
from tests.support.bot import Bot, run, run_json
from tests.support.files import bring, calendar, captions, card, mail, pdf, slugs, zipped
from tests.support.meeting import EVENT, RECORDS, TEAM, people, relations, where
from tests.support.site import Site, article


@pytest.fixture
def bot(plain_bot):
    return plain_bot


@pytest.mark.parametrize(
    "order", list(permutations(RECORDS)), ids=lambda order: "".join(one[-1] for one in order)
)
def test_a_meetings_records_join_in_any_order_and_count_once(bot, order):
    for name in [*order, *order]:
        bring(bot, {name: RECORDS[name]})
    bring(bot, {"copy.ics": RECORDS["invite.ics"]})
    [meeting] = bot.pages("meeting")
    assert meeting.slug == "2026-03-04 Pricing review"
    assert people(bot) == TEAM
    assert [who for who, _ in relations(bot, "attended")] == TEAM
    assert relations(bot, "works_at") == [(name, "Helix") for name in TEAM]
    assert bot.show("companies/helix").count("- 2026-03-04") == 1
    assert all(words in bot.show(meeting.slug) for words in ("16:00–17:00", "quota", "send the quote"))


def test_an_event_joins_minutes_that_were_pasted(bot):
    bot.say("Pricing review\nAttendees: Mia Torres, Noah Berg, Olga Petrov", at="2026-03-04T18:00")
    bring(bot, {"invite.ics": calendar(EVENT)})
    assert len(bot.pages("meeting")) == 1
    assert [who for who, _ in relations(bot, "attended")] == TEAM


def test_two_meetings_of_the_same_people_on_one_day_stay_apart(bot):
    later = EVENT.replace("one", "two").replace("T16", "T18").replace("T17", "T19")
    bring(bot, {"both.ics": calendar(EVENT, later.replace("Pricing review", "Hiring plan"))})
    bring(bot, {"GMT20260304-170100_Recording.vtt": captions("Mia Torres: Two roles.", "Noah Berg: Yes.")})
    assert ["roles" in bot.show(page.slug) for page in bot.pages("meeting")] == [True, False]


def test_nobody_attended_a_meeting_that_is_ahead_or_was_cancelled(bot):
    bot.at = "2026-03-01T10:00"
    bring(bot, {"invite.ics": calendar(EVENT)})
    assert not relations(bot, "attended")
    bot.at = "2026-03-05T10:00"
    bring(bot, {"invite.ics": calendar(EVENT)})
    assert len(relations(bot, "attended")) == 3
    bring(bot, {"cancel.ics": calendar(EVENT + "\nSEQUENCE:1", header="METHOD:CANCEL\n")})
    bring(bot, {"invite.ics": calendar(EVENT)})
    assert not relations(bot, "attended")
    assert "cancelled" in bot.show(bot.pages("meeting")[0].slug)


def test_an_address_identifies_a_person(bot):
    bring(bot, {"chat.txt": "14/03/2026, 09:00 - +44 7700 900123: The keys are under the mat."})
    bring(bot, {"a.eml": mail("Hello.", sender="mt@helix.test")})
    bring(bot, {"mia.vcf": card("FN:Mia Torres", "EMAIL:MT@helix.test", "ORG:Helix", "TITLE:CTO")})
    bring(bot, {"noah.vcf": card("FN:Noah Berg", "TEL;TYPE=CELL:07700 900123")})
    bring(bot, {"b.eml": mail("Again.", sender="Mimi <mt@helix.test>")})
    assert people(bot) == ["Mia Torres", "Noah Berg"]
    assert "under the mat" in bot.show("people/noah-berg")
    assert all(words in bot.show("people/mia-torres") for words in ("Hello.", "Again.", "CTO"))


def test_namesakes_and_people_who_share_a_number_stay_apart(bot):
    cards = [("Jo Smith", "EMAIL:a@one.test"), ("Jo Smith", "EMAIL:b@two.test")]
    cards += [("Ana Silva", "TEL:555 010 2030"), ("Teo Marchetti", "TEL:555 010 2030")]
    bring(bot, {"all.vcf": "".join(card(f"FN:{name}", line) for name, line in cards)})
    assert people(bot) == ["Ana Silva", "Jo Smith", "Jo Smith", "Teo Marchetti"]


def test_a_mail_is_its_senders_words_on_its_senders_date(bot):
    [slug] = slugs(bring(bot, {"a.eml": mail("I joined Tarn Labs yesterday.")}))
    assert slug == "mail/2026-03-04-pricing"
    assert relations(bot, "works_at") == [("Mia Torres", "Tarn Labs")]
    assert {str(fact.day) for fact in bot.facts() if fact.predicate} == {"2026-03-03"}


def test_two_copies_of_one_mail_settle(bot):
    copies = {name: mail(f"Hi from {name}.", headers="Message-ID: <1@helix.test>\n") for name in "ab"}
    bring(bot, copies)
    before = list(bot.brain.memory.every(Source))
    assert len(set(slugs(bring(bot, copies)))) == 1
    assert list(bot.brain.memory.every(Source)) == before


def test_forwarded_words_are_their_writers(bot):
    body = "FYI\n\n----- Forwarded message -----\nFrom: Osei Boateng <o@tarn.test>\n\nI joined Verdigris."
    bring(bot, {"a.eml": mail(body, subject="Fwd: news")})
    assert relations(bot, "works_at") == [("Osei Boateng", "Verdigris")]


def test_bulk_mail_makes_no_people(bot):
    body = "Nora Quist joined Verdigris. I will send you the marzipan offer by Friday."
    bring(bot, {"a.eml": mail(body, headers="List-Unsubscribe: <mailto:off@helix.test>\n")})
    assert bot.search("marzipan")
    assert [page.type for page in bot.pages()] == ["note"]


def test_each_message_has_its_own_author_and_time(bot):
    chat = (
        "[14.03.26, 09:00:00] Ana Silva: I joined Verdigris.\nTeo Marchetti: hi\nI advise Kestrel.\n"
        "[14.03.26, 09:05:00] +44 7700 900123: I joined Solace.\n"
        "[14.03.26, 14:05:00] Teo Marchetti: I joined Tarn Labs.\n"
    )
    first = slugs(bring(bot, {"_chat.txt": chat}))
    longer = slugs(bring(bot, {"new/_chat.txt": chat + "[15.03.26, 08:00:00] Ana Silva: Good morning.\n"}))
    assert (len(longer), longer[:1]) == (2, first)
    assert {("Ana Silva", "Verdigris"), ("Teo Marchetti", "Tarn Labs")} <= {*relations(bot, "works_at")}
    assert ("Contact 0123", "Solace") in relations(bot, "works_at")
    assert relations(bot, "advises") == [("Ana Silva", "Kestrel")]
    assert where(bot, "Tarn Labs") == "14:05"


def test_in_a_short_exchange_each_speaks_for_themselves(bot):
    lines = ["Ana Silva: Any news?", "Teo Marchetti: Yes. I joined Tarn Labs."]
    bring(bot, {"chat.txt": "".join(f"[14.03.26, 09:00:00] {line}\n" for line in lines)})
    assert relations(bot, "works_at") == [("Teo Marchetti", "Tarn Labs")]


def test_a_list_of_people_makes_no_meeting_of_an_undated_note(bot):
    bring(bot, {"a.md": "## People\n- Ana Silva\n- Noah Berg", "b.md": "Attendees: Ana Silva, Noah Berg"})
    assert [page.slug for page in bot.pages("meeting")] == ["b"]


def test_a_slack_export_is_told_in_the_owners_days(tmp_path):
    bot = Bot(embedding_model="off", rerank_model="off", timezone="Asia/Tokyo")
    users = [{"id": "U1", "profile": {"real_name": "Ana Silva"}}, {"id": "U2", "real_name": "Noah Berg"}]
    day = [
        {"user": "U1", "ts": "1772665200.0", "text": "<@U2> see <https://a.test|R&amp;D>"},
        {"user": "U2", "ts": "1772665300.0", "text": "joined", "subtype": "channel_join"},
    ]
    files = {"users.json": users, "channels.json": [], "deals/2026-03-04.json": day}
    report = bring(bot, {"export.zip": zipped({name: json.dumps(one) for name, one in files.items()})})
    assert slugs(report) == ["chats/2026-03-05-deals"]
    assert "### 08:00\nAna Silva: Noah Berg see R&D (https://a.test)" in bot.show(slugs(report)[0])


def test_pages_and_moments_can_be_cited(bot):
    talk = captions("<v Ana Silva>Hello.", "<v Noah Berg>The word is nougat.")
    bring(bot, {"a.pdf": pdf("First.", "", "The word is marzipan."), "b.vtt": talk})
    assert (where(bot, "marzipan"), where(bot, "nougat")) == ("p. 3", "1:05")


def test_bookmarks_are_saved_at_once_and_fetched_later():
    bot = Bot(embedding_model="off", rerank_model="off", fetch_private_addresses=True)
    with Site() as site:
        url = site.serve("/cranes", article("Cranes", "The harbour's cranes now run on batteries. " * 9))
        file = f'<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><DT><H3>Ports</H3><DL><DT><A HREF="{url}">Docks</A>'
        bring(bot, {"a.html": file, "b.html": file})
        assert (len(bot.search("docks")), bot.search("batteries")) == (1, [])
        bot.dream()
    [found] = bot.search("batteries")
    assert "#ports" in bot.show(found.slug)


def test_a_link_is_imported_as_if_it_were_sent(monkeypatch):
    for name, value in {
        "EMBEDDING_MODEL": "off",
        "RERANK_MODEL": "off",
        "FETCH_PRIVATE_ADDRESSES": "1",
    }.items():
        monkeypatch.setenv(f"FARLEY_{name}", value)
    with Site() as site:
        url = site.serve("/cranes", article("Cranes", "The harbour's cranes now run on batteries. " * 9))
        report = run_json("import", url, f"{url}/?utm_source=x", f"{site.url}/gone", "https://")
    assert [one["slugs"] for one in report["imported"]] == [["articles/cranes"]] * 2
    assert ["404" in one["reason"] for one in report["skipped"]] == [True, False]
    assert run_json("search", "batteries")["results"][0]["slug"] == "articles/cranes"


def test_a_vaults_fields_are_kept_and_understood(bot):
    header = 'categories: ["[[People]]"]\ncompany: "[[Tarn Labs]]"\nemail: nq@tarn.test\ncity: Oslo'
    bring(bot, {"Nora Quist.md": f"---\n{header}\n---\nSails.", "a.eml": mail("Hi.", sender="nq@tarn.test")})
    assert people(bot) == ["Nora Quist"]
    assert relations(bot, "works_at") == [("Nora Quist", "Tarn Labs")]
    assert bot.search("Oslo")[0].slug == "Nora Quist"


def test_titles_in_any_script_get_a_page_each(bot):
    for name in ["林晓雯", "周启明", "Олег", "Zoë", unicodedata.normalize("NFD", "Zoë")]:
        bring(bot, {f"{name}.md": f"On {unicodedata.normalize('NFC', name)}, 1."})
    assert sorted(page.slug for page in bot.pages("note")) == ["Zoë", "Олег", "周启明", "林晓雯"]


def test_notes_that_are_kept_together_come_out_as_if_kept_alone(tmp_path, monkeypatch):
    tags = " ".join(f"#topic{n}" for n in range(12))
    notes = {f"a/{n}.md": f"The gate code at depot {n} is {n}417. {tags * (n % 3)}" for n in range(60)}
    notes |= {"b/59.md": "Another note with the same name.", "a/people/Ana Ruiz.md": "She keeps bees."}
    for name, text in notes.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    def imported(home):
        monkeypatch.setenv("FARLEY_HOME", str(tmp_path / home))
        monkeypatch.setenv("FARLEY_EMBEDDING_MODEL", "off")
        run("import", tmp_path / "a/7.md")
        paths = [tmp_path / "a", tmp_path / "b", tmp_path / "b"]
        report = run_json("import", *paths, "--at", "2026-04-01")
        return report, run_json("list", "--tag", "topic3"), run_json("search", "31417")["results"][0]["slug"]

    together = imported("together")
    monkeypatch.setattr(importer, "is_plain_note", lambda _: False)
    assert together == imported("alone")
    assert [one["slugs"] for one in together[0]["imported"][-2:]] == [["59-2"], ["59-2"]]
    assert (len(together[1]["pages"]), together[2]) == (40, "31")


def test_one_bad_file_stops_no_other(tmp_path, monkeypatch):
    monkeypatch.setenv("FARLEY_EMBEDDING_MODEL", "off")
    monkeypatch.setenv("FARLEY_RERANK_MODEL", "off")
    notes = {
        "alder": "---\ntitle: Fwd: lunch\n---\nOn alder.",
        "birch": "---\ntitle: 2026-02-03\n---\nOn birch.",
        "cedar": "---\ntitle: Open\nOn cedar.",
        "larch": "On \x00larch.",
        "maple": "On maple.",
    }
    (folder := tmp_path / "notes").mkdir()
    for word, text in notes.items():
        (folder / f"{word}.md").write_text(text)
    (folder / "broken.pdf").write_bytes(b"%PDF-1.4 cut short")
    result = run("import", folder, "--json")
    report = json.loads(result.stdout)
    assert result.exit_code == 1
    assert [one["slugs"][0] for one in report["imported"] if one["repairs"]] == ["alder", "cedar", "larch"]
    assert "damaged" in report["skipped"][0]["reason"]
    assert [run_json("search", word)["results"][0]["slug"] for word in notes] == list(notes)


def test_a_big_page_holds_nothing_up_and_can_go_midway(bot):
    class Midway(Exception):
        pass

    def interrupt(done, total):
        raise Midway

    text = "".join(f"Crate {n} holds {'sailcloth' * 10}.\n" for n in range(19_000))
    big = importer.File("big.md", "big.md", "big.md", f"{text}The gate word is marzipan.".encode)
    with pytest.raises(Midway):
        importer.import_files(bot.brain, bot.farley.reader, [big], bot.now, interrupt)
    bot.say("The door word is nougat.")
    assert bot.brain.memory.has_any(Task)
    assert bot.search("marzipan")[0].slug == "big"
    assert bot.search("nougat")
    page = bot.brain.memory.page(bot.brain.memory.slugged(["big"])["big"])
    discard(bot.brain, page, bot.now)
    bot.dream()
    assert not bot.search("marzipan")
    assert not bot.brain.memory.has_any(Task)


def test_a_surname_in_a_long_document_is_not_somebody_known(plain_bot):
    plain_bot.say("Alice Wang works at Acme.")
    bring(
        plain_bot, {"paper.pdf": pdf(*["Agents can use tools, as Wang has shown in several studies."] * 90)}
    )
    assert "Agents" not in plain_bot.show("people/alice-wang")
