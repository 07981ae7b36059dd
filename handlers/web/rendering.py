"""Templates as responses, and a source's words as HTML with the cited ones marked.

Everything put into a template is escaped, Markdown has raw HTML off, and the browser runs only our script.
"""

import re
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from importlib.resources import files
from itertools import groupby
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote, urlencode, urlsplit

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from core.answer.briefs.dossier import Excerpt, Piece
from core.chat.access.passes import spans_as_text
from core.language.voice import clipped, voice
from core.memory.records import OWNER, new_id
from core.repair.forgetting import MAX_SPANS
from core.repair.hiding import GRACE
from core.values import Span

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline

STATIC = {
    "site.css": "text/css",
    "talk.js": "text/javascript",
    "icon.svg": "image/svg+xml",
    "icon.png": "image/png",
    "app.webmanifest": "application/manifest+json",
}
POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self'; script-src 'self'; connect-src 'self'; "
    "manifest-src 'self'; base-uri 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": f"{POLICY}; form-action 'self'",
    "Cache-Control": "no-store",  # or Back would show what has been forgotten
    "Referrer-Policy": "same-origin",  # an address may be a key
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex, nofollow",
}
SENTENCE, MAX_QUERY = 400, 4000  # characters

GO = "/go"
MARKDOWN = ("markdown", "table")  # forms of document

# A quote's ends pass through the parser as characters that no text has, inside any marks of a block.
_OPENS, _CLOSES = "\ufdd0", "\ufdd1"
_ENDS = re.compile(f"([{_OPENS}{_CLOSES}])")
_INSIDE = re.compile(r"([\s#>*+`|_~=-]*(?:\d+[.)] +)?(?:\[[ xX]\] +)?)(.*)", re.DOTALL)
_WIKI_LINK = re.compile(r"!?\[\[([^\[\]|\n]{1,200})(?:\|([^\[\]\n]{1,200}))?\]\]")
_TAG = re.compile(r"(<[^>]*>)")
_BOXES = {"[ ] ": "☐ ", "[x] ": "☑ ", "[X] ": "☑ "}


def render(template: str, status: int = 200, /, **values: object) -> Response:
    html = _templates().get_template(f"{template}.html").render({"visitor": None, **values})
    return HTMLResponse(html.encode(errors="replace"), status, HEADERS)


def notice(status: int, title: str, text: str, **values: object) -> Response:
    return render("notice", status, title=title, text=text, **values)


def redirect(path: str, **query: str) -> Response:
    return RedirectResponse(f"{path}?{urlencode(query)}" if query else path, 303, HEADERS)


def static_file(request: Request) -> Response:
    """Its address changes with its content, so a browser may keep it."""
    name = request.url.path.rpartition("/")[2]
    return Response(_static(name), 200, {"Cache-Control": "max-age=31536000, immutable"}, STATIC[name])


def page_path(slug: str) -> str:
    return f"/pages/{quote(slug)}"


def source_path(source: str, spans: Iterable[Span]) -> str:
    return f"/sources/{quote(source)}?quote={spans_as_text(spans)}#quote"


def _initials(title: str) -> str:
    words = [word for word in title.split() if word[0].isalnum()]
    return "".join(word[0] for word in [*words[:1], *words[1:][-1:]]).upper() or "·"


def _sentence(text: str) -> str:
    return clipped(text, SENTENCE)


def _web_host(url: str) -> str:
    """Empty for an address that isn't safe to link to."""
    try:
        return (urlsplit(url).hostname or "") if url.startswith(("https://", "http://")) else ""
    except ValueError:
        return ""


@cache
def _static(name: str) -> bytes:
    return (files(__package__) / "static" / name).read_bytes()


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "date": voice().date,
        "period": voice().period,
        "words": _as_html,
        "sentence": _sentence,
        "initials": _initials,
        "host": _web_host,
    }
    static = {name: f"/static/{name}?{sha256(_static(name)).hexdigest()[:8]}" for name in STATIC}
    templates.globals |= {"static": static, "page_path": page_path, "source_path": source_path}
    templates.globals |= {"OWNER": OWNER, "grace_days": GRACE.days, "max_query": MAX_QUERY}
    templates.globals |= {"max_forgotten": MAX_SPANS, "new_id": new_id}
    return templates


def _as_html(excerpt: Excerpt) -> Markup:
    is_markdown = excerpt.source.form in MARKDOWN
    html = _rendered(excerpt.pieces) if is_markdown else _plain(excerpt.pieces)
    html, style = html.replace("<mark>", '<mark id="quote">', 1), "rendered" if is_markdown else "plain"
    return Markup(f'<div class="words {style}" dir="auto">{html}</div>')


def _plain(pieces: list[Piece]) -> str:
    def one(piece: Piece) -> str:
        return (
            f'<span class="{piece.role}">{escape(piece.text)}</span>'
            if piece.role
            else str(escape(piece.text))
        )

    runs = ((quoted, "".join(map(one, run))) for quoted, run in groupby(pieces, lambda piece: piece.quoted))
    return "".join(f"<mark>{html}</mark>" if quoted else html for quoted, html in runs)


def _rendered(pieces: list[Piece]) -> str:
    text = "".join(
        _fenced(_ENDS.sub("", one.text)) if one.quoted else _ENDS.sub("", one.text) for one in pieces
    )
    html, is_quoted = [], False
    for part in _TAG.split(_parser().render(text)):
        for run in [_ENDS.sub("", part)] if part.startswith("<") else _ENDS.split(part):
            if run in (_OPENS, _CLOSES):
                is_quoted = run == _OPENS
            else:
                html.append(f"<mark>{run}</mark>" if is_quoted and run.strip() and run[0] != "<" else run)
    return re.sub(r"(?<=<li>)\[[ xX]\] ", lambda box: _BOXES[box[0]], "".join(html))


def _fenced(quote: str) -> str:
    inside = quote.rstrip(" \n|*_~`-:")
    lead, words = found.groups() if (found := _INSIDE.fullmatch(inside)) else ("", inside)
    return f"{lead}{_OPENS}{words}{_CLOSES}{quote[len(inside) :]}" if words else quote


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("js-default", {"breaks": True}).disable("image")  # a picture would call its host
    parser.inline.ruler.before("link", "wiki_link", _wiki_link)
    parser.add_render_rule("link_open", _link)
    for name in ("heading_open", "heading_close"):
        parser.add_render_rule(name, _heading)
    for name in ("th_open", "td_open"):  # their alignment is a style, which the policy forbids
        parser.add_render_rule(name, lambda _, tokens, at, *__: f"<{tokens[at].tag}>")
    return parser


def _wiki_link(state: "StateInline", silent: bool) -> bool:
    if not (link := _WIKI_LINK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("link_open", "a", 1).attrs = {"href": link[1].replace(":", " ")}
        state.push("text", "", 0).content = link[2] or link[1]
        state.push("link_close", "a", -1)
    state.pos = link.end()
    return True


def _link(_: object, tokens: Any, at: int, *__: object) -> str:
    """A link to anything but the web is to a page, by its name or path."""
    target = str(tokens[at].attrs["href"])
    if target.lower().startswith(("https://", "http://", "mailto:")):
        return f'<a href="{escape(target)}" rel="noreferrer nofollow">'
    return f'<a href="{GO}?{urlencode({"to": _ENDS.sub("", unquote(target))})}">'


def _heading(_: object, tokens: Any, at: int, *__: object) -> str:
    """One level down, under the page's own title."""
    return f"<{'/' * (tokens[at].nesting < 0)}h{min(int(tokens[at].tag[1]) + 1, 6)}>"
