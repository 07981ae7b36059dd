"""Deciding which page each name in a text means. A name that is unclear is left unresolved."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from urllib.parse import unquote

from core.brain import Brain
from core.capture.meetings.meeting import listing
from core.facts.name_context import Surroundings, employers, name_of, narrowed, partial_namesakes
from core.facts.pages import adopt_mentions, better_named, handles_for, owner_page, renamed, slug_for
from core.language.grammar.lexer import MESSAGE
from core.language.grammar.parser import Sentence
from core.language.grammar.roles import WORKS_AT
from core.language.names.handles import handle
from core.language.requests.correction_signs import spelled_out
from core.language.statements.relations import IS
from core.language.text.letters import is_a_firm
from core.language.words.dictionary import given_names, is_ordinary
from core.language.words.lexicon import says
from core.language.words.units import Claim, Name
from core.memory.change import retrying
from core.memory.records import NOBODY, Page, Source, derived_id

LONGEST_TARGET = 200  # characters of a link


class Cast:
    """The pages for the names in one source. A page is made only once a fact needs it."""

    def __init__(
        self, brain: Brain, source: Source, home: Page, sentences: Sequence[Sentence], earlier: set[str]
    ) -> None:
        self.brain, self.memory, self.source, self.home = brain, brain.memory, source, home
        self.sentences, self._around = sentences, Surroundings(sentences)
        self.earlier = earlier  # the pages that this source's facts named when it was last read
        self.links = [name for sentence in sentences for name in sentence.names if name.link]
        self._slugged = self.memory.slugged(slug for name in self.links for slug in self._slugs(name))
        self._found: dict[Name, list[Page]] = {}

    def page(self, name: Name | None) -> Page | None:
        """Returns the one page that a name means, or None if there are none or several."""
        options = self.options(name) if name else []
        return options[0] if len(options) == 1 else None

    def options(self, name: Name) -> list[Page]:
        """Returns the pages that a name may mean. It may make a page, or improve the name of one."""
        if name not in self._found:
            pages = self._resolve(name)
            self._found[name] = [self._learn(pages[0], name)] if len(pages) == 1 else pages
        return self._found[name]

    def type_links(self) -> None:
        """Gives each linked name the page that it links to, and that page's type."""
        for name in set(self.links):
            if page := self._linked(name):
                name.pages, name.kind = (page,), page.type

    def _resolve(self, name: Name) -> list[Page]:
        if name.is_owner:
            return [owner_page(self.brain, self.source.learned)]
        if self.source.meant.get(name.handle) == NOBODY:
            return []
        if meant := self._by_initials(name) or self._titled_owner(name):
            return self.options(meant) if meant is not name else [owner_page(self.brain, self.source.learned)]
        if (before := self._as_before(name)) and not self.memory.page(self.source.meant.get(name.handle, "")):
            return [before]
        if stated := self.memory.page(self.source.meant.get(name.handle, "")) or self._linked(name):
            return [stated]
        pages = narrowed(self.brain, name, self._around)
        settled = [page for page in pages if page.id == self.home.id or self.earlier.intersection(page.ids)]
        settled = settled or [page for page in pages if page.id in self.source.meant.values()]
        if len(settled) == 1:
            return settled
        if self.source.kind == "web" and name.text != self.source.author:
            # A stranger's "Alice" is not ours, and what a stranger names gets no page.
            return pages if len(pages) == 1 and (pages[0].type != "person" or " " in name.handle) else []
        if self._is_a_strangers(name, pages):
            return []
        if pages and not (name.another or self._works_elsewhere(name, pages)):
            return pages
        is_a_spelling = self.source.kind == "note" and spelled_out(self.source.text)  # "Sarah with an h"
        may_be_new = name.kind and name.handle and not is_a_spelling
        if not may_be_new or (self.source.kind == "file" and self._is_doubtful(name)):
            return []
        if name.kind == "person" and (self._is_only_a_word(name) or self._is_unproven(name)):
            return []
        return [self._completed(name) or created_page(self.brain, self.source, name, pages)]

    def _by_initials(self, name: Name) -> Name | None:
        """Whom minutes mean by "JH": the one such person in them. The name itself stands for the owner."""
        if not (name.text.isupper() and 1 < len(name.text) < 4 and self.source.kind == "file") or name.pages:
            return None
        people = (one for one in self._names if one.seems("person"))
        fitting = [one for one in people if " " in one.handle and _initials(one.handle) == name.handle]
        is_own = _initials(handle(self.brain.owner_names[0])) == name.handle
        return fitting[0] if len(fitting) == 1 else name if is_own and not fitting else None

    @cached_property
    def _names(self) -> set[Name]:
        return {name for sentence in self.sentences for name in sentence.names}

    def _titled_owner(self, name: Name) -> Name | None:
        """In a mail to the owner, a title with their surname means them."""
        if self.source.form != "mail" or " " not in name.text:
            return None
        return name if name.handle == handle(self.brain.owner_names[0]).rpartition(" ")[2] else None

    def _is_unproven(self, name: Name) -> bool:
        """Whether a file gives too little ground for a new person. Its capitals are mostly not people's."""
        if self.source.kind != "file" or name in self._speakers or name.link or not name.handle.isascii():
            return False
        first, last = name.handle.split()[0], name.text.split()[-1]
        is_titled = len(name.text.split()) > len(name.handle.split())
        is_given = bool(name.gender or first in given_names()) and not says(
            first, "month", "weekday", "greeting"
        )
        acts = bool(self._claims[name])
        # Victoria Park is a place, until she works somewhere or attends something.
        is_a_place = says(last, "landmark") and not (
            (is_given and acts) or name.text in listing(self.source.text)
        )
        is_a_thing = (
            is_a_firm(name.text) or "&" in name.text or (last.isupper() and len(last) > 1) or is_a_place
        )
        is_in_passing = " " not in name.text and self.source.form in ("mail", "chat", "event")
        return (
            is_a_thing
            or is_in_passing
            or name.another
            or (name.text not in self.source.text and name.text.lower() in self.source.text)
            or not (is_given or is_titled or (acts and not is_ordinary(first)))
        )

    @cached_property
    def _claims(self) -> defaultdict[Name | None, list[Claim]]:
        """The claims of which each name is the subject or the object."""
        claims = defaultdict(list)
        for claim in (claim for sentence in self.sentences for claim in sentence.claims):
            for name in {claim.subject, claim.object}:
                claims[name].append(claim)
        return claims

    def _as_before(self, name: Name) -> Page | None:
        """Returns the page that the name meant when last read, if that is now merged or hidden.

        Its facts stay with it, so that undoing the merge or the hiding finds them there.
        """
        fitting = [page for page in self._earlier_pages if name.handle in page.handles]
        exact = [page for page in fitting if page.handles[0] == name.handle] or fitting
        by_pronoun = [one for one in self._earlier_pages if any(one.id in page.ids for page in name.pages)]
        found = exact or by_pronoun
        return found[0] if len(found) == 1 and not found[0].live else None

    @cached_property
    def _earlier_pages(self) -> list[Page]:
        return list(self.memory.get_many(Page, sorted(self.earlier)).values())

    def _is_a_strangers(self, name: Name, pages: list[Page]) -> bool:
        """Whether a one-word name in a long document only happens to match somebody we know.

        A book's "Wang et al." is not our Alice Wang, unless it also gives her name in full.
        """
        is_a_document = (
            self.source.kind == "file" and not self.source.form and len(self.source.text) > MESSAGE
        )
        in_part = all(page.type == "person" and page.handles[:1] != (name.handle,) for page in pages)
        by_one_word = bool(pages) and in_part and " " not in name.handle
        return is_a_document and by_one_word and not any(page.title in self.source.text for page in pages)

    def _is_only_a_word(self, name: Name) -> bool:
        """Whether a supposed person is a word that only its place makes a name: "lead gen", "an MRI".

        It takes a meeting, a promise, a tie or a role of somebody's to make a page of such a word.
        """
        if " " in name.handle or name.link or name.aliases or name in self._speakers or " " in name.text:
            return False
        is_lower_case = name.text not in self.source.text
        is_unsure = name.weak or is_ordinary(name.handle) or len(name.handle) < 4
        if not (name.text.isupper() or (is_lower_case and is_unsure)):
            return False
        claims = self._claims[name]
        is_given = bool(name.gender) and not (name.weak or is_ordinary(name.handle))
        is_in_a_bare_role = any(
            one.predicate == IS and not says(one.value, "possessive", "genitive", "determiner")
            for one in claims
        )
        return is_in_a_bare_role or not (claims or is_given)

    def _is_doubtful(self, name: Name) -> bool:
        """Whether a name in a file is too uncertain to get a new page.

        A long document is full of capitals, so there a new page needs a full name or a relation.
        """
        if len(self.source.text) < MESSAGE or name in self._speakers:
            return name.weak and name.kind == "person"
        is_full = (
            " " in name.handle
            and name.guess == name.kind
            and (name.kind != "person" or bool(name.gender) or not name.handle.isascii())
        )
        is_related = any(claim.object for claim in self._claims[name])
        return name.weak or (name.text.isupper() and " " in name.text) or not (is_full or is_related)

    @cached_property
    def _speakers(self) -> set[Name]:
        return {sentence.speaker for sentence in self.sentences}

    def _linked(self, name: Name) -> Page | None:
        """Finds the page that a link points to: by slug, as in Markdown, or by title, as in a wiki."""
        if not name.link:
            return None
        if id := next((self._slugged[slug] for slug in self._slugs(name) if slug in self._slugged), None):
            return self.memory.page(id)
        title = handle(posixpath.basename(name.link))
        titled = self.memory.named([title]).get(title, []) if title else []
        return titled[0] if len(titled) == 1 else None

    def _slugs(self, name: Name) -> list[str]:
        target = unquote(name.link).partition("#")[0].removesuffix(".md")[:LONGEST_TARGET]
        beside = posixpath.join(posixpath.dirname(self.home.slug), target)
        return [target.lstrip("/"), posixpath.normpath(beside)]

    def _works_elsewhere(self, name: Name, pages: list[Page]) -> bool:
        """Whether the text gives the name an employer that rules out all of these pages.

        "Tom from Acme" is not the Tom Baker who works at Beta.
        """
        stated = self._employers.get(name)
        if stated is None or any(page.handles[:1] == (name.handle,) for page in pages):
            return False
        jobs = [employers(self.brain, page) for page in pages]
        return all(known and known.isdisjoint(page.id for page in stated.pages) for known in jobs)

    @cached_property
    def _employers(self) -> dict[Name, Name]:
        """The first employer that the text gives each name."""
        ties = [one for sentence in self.sentences for one in sentence.affiliations if one.phase == "holds"]
        return {one.person: one.company for one in reversed(ties)}

    def _completed(self, name: Name) -> Page | None:
        """Gives this full name to a page that has only part of it, if both work at one company.

        The page "Teo" becomes "Teo Marchetti".
        """
        claims = (one for one in self._claims[name] if one.subject is name)
        stated = {
            page.id for one in claims if one.predicate == WORKS_AT and one.object for page in one.object.pages
        }
        for page in partial_namesakes(self.brain, name.handle) if stated else ():
            if stated & employers(self.brain, page):
                return self.memory.update(Page, page.id, lambda old: better_named(self.brain, old, name.text))
        return None

    def _learn(self, page: Page, name: Name) -> Page:
        """Updates a page with a stated nickname, a pronoun, or a fuller or better spelling."""
        if self.source.kind == "web" or name.is_owner or not (page.handles and page.live):
            return page
        title = name.text if page.id != self.home.id and _spells_better(name, page) else page.title
        pronoun = page.pronoun or (name.gender if name.gender != name_of(page).gender else "")
        if pronoun == page.pronoun and {title, *name.aliases} <= {page.title, *page.aliases}:
            return page

        def learned(old: Page) -> Page:
            new = better_named(self.brain, old, title)
            return renamed(self.brain, new, new.title, name.aliases).but(pronoun=pronoun)

        return self.memory.update(Page, page.id, learned) or page


def new_page_id(source: Source, name: Name) -> str:
    return derived_id(source.id, name.handle, name.another)


def created_page(brain: Brain, source: Source, name: Name, namesakes: Sequence[Page] = ()) -> Page:
    """Makes a page for a name that the source brings in, unless there is one by now."""
    memory, id = brain.memory, new_page_id(source, name)

    def attempt() -> Page:
        # The slug is chosen first, so a rival's page is either seen below or makes this commit fail.
        slug = slug_for(brain, name.kind, name.text)
        if made := memory.page(id) or _made_meanwhile(brain, name):
            return made
        page = Page(
            id=derived_id(id, slug) if memory.get(Page, id) else id,
            slug=slug,
            title=name.text,
            type=name.kind,
            created=source.learned,
            handles=handles_for(name.text, name.kind),
            distinct_from=tuple(other.id for other in namesakes),
            private=source.private,
        )
        memory.change().add(page).commit()
        return page

    page = retrying(attempt)
    adopt_mentions(brain, page)
    return page


def _initials(name: str) -> str:
    return "".join(word[0] for word in name.split())


def _made_meanwhile(brain: Brain, name: Name) -> Page | None:
    """Finds a page for the name that the parser didn't see: one made since, or a private one.

    If an agent names a private page, a second page's slug would give the first away.
    """
    seen, pages = {page.id for page in name.pages}, brain.memory.whole.named([name.handle])
    new = (page for page in pages.get(name.handle, []) if page.id not in seen)
    return next((page for page in new if page.type == name.kind and page.handles[0] == name.handle), None)


def _spells_better(name: Name, page: Page) -> bool:
    """Whether the name is a better spelling of the page's title.

    Examples are José for Jose, Orbital for ORBITAL, and Tern Systems for Tern.
    """
    if name.handle != page.handles[0]:
        return page.type == "company" and name.handle.startswith(f"{page.handles[0]} ") and not name.link
    accented = page.title.isascii() and not name.text.isascii()
    return not name.weak and (accented or (page.title.isupper() and name.text.istitle()))
