"""Connecting a Google account through Google's own auth library, and following it."""

import threading
import webbrowser
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from functools import cache
from types import SimpleNamespace
from urllib.request import urlopen

import pytest

from core.capture.imports.polls import poll_feeds
from core.capture.meetings.agenda import events_on
from core.errors import Unavailable
from core.language.voice import voice
from core.memory.records import Source
from core.upkeep.health import diagnose
from infra.feeds.google import google_client
from infra.indexes import qdrant
from infra.settings import load_settings, settings_file
from infra.wiring import Farley
from tests.support.aws import running_aws
from tests.support.bot import run, run_json
from tests.support.google import ACCOUNT, MAIL, Google, error
from tests.support.loopback import Response

NOW = datetime.now(UTC).replace(microsecond=0)
MIA, ME = "Mia Torres <mia@helix.test>", f"Sam Carter <{ACCOUNT}>"


@pytest.fixture
def google(monkeypatch):
    def browse(url, **_):
        threading.Thread(target=lambda: urlopen(url).close()).start()

    with Google() as server:
        for name, value in {
            "GOOGLE_URL": server.url,
            "EMBEDDING_MODEL": "off",
            "RERANK_MODEL": "off",
        }.items():
            monkeypatch.setenv(f"FARLEY_{name}", value)
        monkeypatch.setenv("OAUTHLIB_INSECURE_TRANSPORT", "1")
        monkeypatch.setenv("OAUTHLIB_RELAX_TOKEN_SCOPE", "")
        monkeypatch.setattr(webbrowser, "get", lambda _: SimpleNamespace(open=browse))
        monkeypatch.setattr(google_client, "FIRST_PAUSE", 0)
        yield server
    assert server.rejections == []


@pytest.fixture(params=["local", "aws"])
def back_end(request, monkeypatch, tmp_path):
    if request.param == "local":
        yield
        return
    monkeypatch.setattr(qdrant, "connect", cache(qdrant.connect))  # a folder opens only once
    with running_aws() as aws:
        for name, value in aws.settings(monkeypatch, tmp_path).items():
            monkeypatch.setenv(f"FARLEY_{name.upper()}", value)
        yield


def send(google, words, days_ago=1.0, sender=MIA, to=ME, headers="", **how):
    at = NOW - timedelta(days=days_ago)
    header = f"From: {sender}\nTo: {to}\nSubject: On {words[:20]}\nDate: {format_datetime(at)}\n"
    return google.add_mail(
        f"{header}Message-ID: <{google.clock}@helix.test>\n{headers}\n{words}\n", at, **how
    )


def meet(google, id, title, days_ahead, **more):
    start = (NOW + timedelta(days=days_ahead)).replace(hour=10, minute=0, second=0)
    times = {
        "start": {"dateTime": start.isoformat()},
        "end": {"dateTime": (start + timedelta(hours=1)).isoformat()},
    }
    people = [{"email": ACCOUNT, "self": True}, {"email": "mia@helix.test", "displayName": "Mia Torres"}]
    event = {
        "id": id,
        "iCalUID": f"{id}@google.com",
        "status": "confirmed",
        "summary": title,
        "attendees": people,
    }
    google.put(google.events, id, event | times | more)


def know(google, given, family, **more):
    id = f"people/{given}"
    google.put(
        google.people, id, {"resourceName": id, "names": [{"givenName": given, "familyName": family}], **more}
    )


def connect(google, tmp_path, *options):
    return run("connect", "google", "--client", google.client_file(tmp_path / "client.json"), *options)


def brain():
    return Farley(load_settings()).brain()


def poll():
    farley = Farley(load_settings())
    return poll_feeds(farley.brain(), farley.feeds, farley.reader, NOW)


def mails():
    return sorted(one.text.rpartition("\n")[2] for one in brain().memory.every(Source) if one.form == "mail")


def agenda(days_ahead):
    return [one.page.title for one in events_on(brain(), (NOW + timedelta(days=days_ahead)).date())]


def test_connecting_reads_the_year_and_shows_what_it_is_worth(google, tmp_path, back_end):
    know(
        google,
        "Dora",
        "Kim",
        organizations=[{"name": "Hooli", "title": "CTO"}],
        phoneNumbers=[{"value": "+1 415 555 0101"}],
    )
    meet(google, "e1", "Pricing review", 2)
    send(google, "Could you send the floor plan?")
    send(google, "The lease is signed.", sender="Omar Reyes <omar@tern.test>")
    send(google, "The old lease ends.", days_ago=400)

    said = connect(google, tmp_path).stdout

    assert mails() == ["Could you send the floor plan?", "The lease is signed."]
    assert f"Connected to {ACCOUNT}" in said
    assert "Hooli" in run_json("say", "Where does Dora Kim work?")["text"]
    assert "You owe Mia Torres: send the floor plan" in run_json("say", "What do I owe?")["text"]
    assert agenda(2) == ["Pricing review"]
    assert "refresh-" not in said
    assert settings_file().stat().st_mode & 0o077 == 0


def test_a_first_look_follows_the_first_connection(google, tmp_path):
    for name in ("Mia Torres", "Omar Reyes", "Ana Ruiz"):
        send(google, "Could you sign the form?", sender=f"{name} <{name[:3]}@helix.test>")
    meet(google, "e1", "Pricing review", 2)
    said = connect(google, tmp_path).stdout
    assert all(
        part in said
        for part in ("Who comes up most", "Pricing review", "sign the form", "meeting Mia Torres?")
    )


def test_afterwards_only_changes_are_fetched(google, tmp_path):
    for number in range(7):
        send(google, f"Number {number}.", days_ago=number + 1)
    meet(google, "e1", "Pricing review", 2)
    meet(google, "e2", "Site visit", 3)
    connect(google, tmp_path)
    fetched = [one.path.split("/")[-1][:4] for one in google.calls(f"{MAIL}/messages/.*")]
    assert (sorted(fetched[:3]), len(mails())) == (["m101", "m102", "m103"], 7)  # the newest first
    google.requests.clear()
    send(google, "A new one.", days_ago=0)
    meet(google, "e1", "Pricing review", 4, sequence=1)
    know(google, "Eva", "Moss")

    assert poll() == (3, 0)

    assert (len(google.calls(f"{MAIL}/messages.*")), agenda(2), agenda(4)) == (1, [], ["Pricing review"])
    assert all("syncToken" in one.path for one in google.calls("/(calendar|v1)/.*"))
    assert poll() == (0, 0)
    google.put(google.events, "e2", {"id": "e2", "status": "cancelled"})
    poll()
    assert (agenda(3), agenda(4)) == ([], ["Pricing review"])


def test_expired_tokens_lead_to_a_full_listing_that_doubles_nothing(google, tmp_path):
    send(google, "The first.", days_ago=0.5)
    know(google, "Dora", "Kim")
    meet(google, "e1", "Pricing review", 2)
    connect(google, tmp_path)
    send(google, "The second.", days_ago=0)
    know(google, "Eva", "Moss")
    meet(google, "e2", "Site visit", 2)
    google.oldest = google.clock

    poll()

    assert (mails(), sorted(agenda(2))) == (["The first.", "The second."], ["Pricing review", "Site visit"])
    people = [one["title"] for one in brain().memory.listing("person")]
    assert (people.count("Dora Kim"), people.count("Eva Moss")) == (1, 1)


class Killed(BaseException):
    pass


def test_a_sync_that_is_killed_goes_on_where_it_was(google, tmp_path, back_end, monkeypatch):
    for number in range(8):
        send(google, f"Number {number}.", days_ago=number + 1)
    get = google_client.Api.get

    def dying(self, path, params=None):
        if path.endswith("/m105"):
            raise Killed
        return get(self, path, params)

    with monkeypatch.context() as patch:
        patch.setattr(google_client.Api, "get", dying)
        with pytest.raises(Killed):
            connect(google, tmp_path)
    assert len(mails()) == 3
    google.requests.clear()

    run("connect", "google")

    assert mails() == [f"Number {number}." for number in range(8)]
    assert not google.calls("/auth") + google.calls(f"{MAIL}/messages/m10[12]")


def test_rate_limits_are_waited_out_and_a_lasting_one_loses_nothing(google, tmp_path):
    send(google, "The first.")
    answers = [
        error(403, "userRateLimitExceeded"),
        error(429, "rateLimitExceeded"),
        error(503, "backendError"),
    ]
    google.trouble = lambda path: answers.pop() if answers and "/messages/" in path else None
    connect(google, tmp_path)
    send(google, "The second.")
    google.trouble = lambda path: error(429, "rateLimitExceeded") if "/messages/" in path else None
    with pytest.raises(Unavailable, match="Gmail: Google is limiting"):
        poll()
    google.trouble = lambda path: None
    poll()
    assert mails() == ["The first.", "The second."]


def test_bulk_mail_stays_out_and_mail_that_leaves_spam_comes_in(google, tmp_path):
    send(google, "A sale.", labels=["INBOX", "CATEGORY_PROMOTIONS"])
    send(google, "A newsletter.", headers="List-Unsubscribe: <https://helix.test/u>\n")
    send(google, "A draft.", labels=["DRAFT"])
    misfiled = send(google, "Not spam.", labels=["SPAM"])
    connect(google, tmp_path)
    send(google, "Another sale.", labels=["INBOX", "CATEGORY_PROMOTIONS"])
    del google.mails[send(google, "Deleted at once.")]
    poll()
    assert mails() == []
    google.relabel(misfiled, [])
    poll()
    assert mails() == ["Not spam."]


@pytest.mark.parametrize(
    ("option", "kept"),
    [(["--label", "clients/big"], ["Of work."]), (["--skip-label", "Family"], ["Of neither.", "Of work."])],
)
def test_labels_choose_the_mail(google, tmp_path, option, kept):
    def send_all():
        for words, labels in {"Of work.": ["Label_1"], "Of home.": ["Label_2"], "Of neither.": []}.items():
            send(google, words, labels=["INBOX", *labels])

    send_all()
    connect(google, tmp_path, *option)
    send_all()
    poll()
    assert mails() == sorted(kept * 2)


def test_a_label_or_a_client_that_is_wrong_is_named(google, tmp_path):
    assert "no label “Clints”" in connect(google, tmp_path, "--label", "Clints").stderr
    (wrong := tmp_path / "web.json").write_text('{"web": {}}')
    assert "Desktop app" in run("connect", "google", "--client", wrong).stderr
    assert "--client" in run("connect", "google").stderr


def test_only_what_was_ticked_is_read(google, tmp_path):
    google.unticked = ["gmail.readonly"]
    assert "for: contacts, calendar." in connect(google, tmp_path).stdout
    assert not google.calls(f"{MAIL}.*")


def test_a_lapsed_connection_is_an_alert_at_once_until_it_is_made_again(google, tmp_path):
    connect(google, tmp_path)
    google.refresh_tokens.clear()
    poll()
    [trouble] = diagnose(brain(), NOW, voice())
    assert "farley connect google" in trouble.text
    run("connect", "google")
    assert (len(google.refresh_tokens), diagnose(brain(), NOW, voice())) == (1, [])


def test_disconnecting_revokes_the_grant_and_keeps_what_was_read(google, tmp_path):
    send(google, "The first.")
    connect(google, tmp_path)
    assert run("disconnect").exit_code == 0
    assert (google.refresh_tokens, mails(), Farley(load_settings()).feeds) == (set(), ["The first."], [])
    assert "refresh-" not in settings_file().read_text()
    assert "No Google account" in run("disconnect", "google").stderr


def test_an_invitation_with_an_odd_zone_and_only_an_organizer_is_read(google, tmp_path):
    start = {"dateTime": (NOW + timedelta(days=2)).isoformat(), "timeZone": "GMT+02:00"}
    host = {"email": "omar@tern.test", "displayName": "Omar Reyes"}
    meet(
        google, "e1", "Site visit", 2, start=start, end=start, organizer=host, attendees=[{"email": ACCOUNT}]
    )
    connect(google, tmp_path)
    assert agenda(2) == ["Site visit"]
    assert "Omar Reyes" in [one["title"] for one in brain().memory.listing("person")]


def test_a_series_that_meets_twice_a_day_keeps_both(google, tmp_path):
    for hour in (9, 15):
        at = {"dateTime": (NOW + timedelta(days=2)).replace(hour=hour).isoformat()}
        meet(google, f"e{hour}", "Rounds", 2, iCalUID="one", start=at, end=at, originalStartTime=at)
    connect(google, tmp_path)
    assert len(agenda(2)) == 2


def test_a_sign_in_that_is_down_is_no_lapse(google, tmp_path, monkeypatch):
    connect(google, tmp_path)
    monkeypatch.setattr(google, "_token", lambda asked: Response(b"Bad gateway", 502))
    with pytest.raises(Unavailable, match="sign-in is down"):
        poll()
