"""Papers, posts, videos and files behind links, with a loopback site in place of each service."""

import json
from dataclasses import replace
from datetime import date

import pytest

from core.capture.links import canonical
from core.errors import Unavailable, Unreadable
from infra.readers.web import Services, WebReader
from tests.support.files import captions, pdf
from tests.support.site import Site

FEED = """<feed xmlns="http://www.w3.org/2005/Atom"><entry><published>2026-03-04T10:00:00Z</published>
<title>Tides and
  Cranes</title><summary> We time the tides. </summary><category term="cs.AI"/>
<author><name>Nora Quist</name></author><author><name>Teo Marchetti</name></author></entry></feed>"""
WORK = {
    "title": "Tides <i>and</i> Cranes",
    "publication_date": "2026-03-04",
    "abstract_inverted_index": {"tides": [1, 3], "High": [0], "follow": [2]},
    "authorships": [{"author": {"display_name": "Nora Quist"}}],
    "keywords": [{"display_name": "Harbour logistics"}],
}
VIDEO = "https://youtu.be/abcdefghijk?t=4"


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def web(site):
    return WebReader(allow_private=True, services=Services(*[site.url] * 4))


@pytest.mark.parametrize(
    "spellings",
    [
        ["https://arxiv.org/abs/2603.01234", "http://arxiv.org/pdf/2603.01234v2.pdf"],
        ["https://x.com/nora/status/17?s=20", "https://mobile.twitter.com/Nora/status/17/photo/1"],
        [VIDEO, "https://m.youtube.com/watch?list=a&v=abcdefghijk"],
    ],
)
def test_one_thing_has_one_address(spellings):
    assert len({canonical(url) for url in spellings}) == 1


def test_an_arxiv_link_is_a_paper_tied_to_its_authors_and_concepts(plain_bot, site, web):
    site.serve("/api/query", FEED)
    site.serve("/works/doi:10.48550/arXiv.2603.01234", json.dumps(WORK))
    brain = replace(plain_bot.brain, web=web)
    plain_bot.farley.brain = lambda *_: brain
    plain_bot.say("https://arxiv.org/pdf/2603.01234v2")
    assert "#harbour-logistics" in plain_bot.show("papers/tides-and-cranes")
    assert "Wrote [[papers/tides-and-cranes" in plain_bot.show("people/teo-marchetti")
    assert "papers: [[papers/tides-and-cranes" in plain_bot.show("concepts/harbour-logistics")


def test_a_doi_gives_its_abstract(site, web):
    site.serve("/works/doi:10.1000/tides", json.dumps(WORK))
    paper = web.read("https://dx.doi.org/10.1000/tides")
    assert (paper.title, paper.type) == ("Tides and Cranes", "paper")
    assert paper.text == "High tides follow tides\n\nKey concepts: Harbour logistics."


def test_a_missing_paper_is_final_and_nonsense_is_not(site, web):
    site.serve("/api/query", "<feed/>")
    with pytest.raises(Unreadable, match="no paper"):
        web.read("https://arxiv.org/abs/2603.01234")
    site.serve("/api/query", "busy")
    with pytest.raises(Unavailable):
        web.read("https://arxiv.org/abs/2603.01234")


def test_a_post_has_its_author_and_date(site, web):
    html = (
        '<blockquote><p>Cranes &amp; tides<br>rise</p>&mdash; Nora Quist (@nq) <a href="">March 4, 2026</a>'
    )
    site.serve("/oembed", json.dumps({"html": html, "author_name": "Nora Quist"}))
    post = web.read("https://x.com/nq/status/17")
    assert (post.text, post.authors, post.written) == (
        "Cranes & tides\nrise",
        ("Nora Quist",),
        date(2026, 3, 4),
    )


def test_a_video_gives_its_captions_or_else_its_title_and_channel(site, web):
    site.serve("/oembed", json.dumps({"title": "Cranes", "author_name": "Harbour TV"}))
    assert web.read(VIDEO).text == "Cranes\n\nA video on the YouTube channel Harbour TV."
    tracks = [{"baseUrl": site.serve("/timed", captions("They lift.", "They turn.")) + "?v=1"}]
    site.serve("/watch", f'<script>x={{"captionTracks":{json.dumps(tracks)}}}</script>')
    video = web.read(VIDEO)
    assert (video.text, video.marks[-1].label) == ("They lift. They turn.", "1:05")


def test_a_linked_pdf_keeps_its_pages(site, web):
    report = web.read(site.serve("/Annual-report.pdf", pdf("One.", "Two."), content_type="application/pdf"))
    assert (report.title, [mark.label for mark in report.marks]) == ("Annual-report", ["p. 1", "p. 2"])
