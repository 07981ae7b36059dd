"""A language model that passes its trial, and then by chance answers well, fails, or talks nonsense."""

import json
import re
from collections import Counter, deque

from core.errors import Unavailable
from core.ports.models import NotServed
from tests.support.forms import PASSES, form_of

NAMES = re.compile(r"(?:Ana|Omar|Teo|[A-Z]\w+ology) [A-Z]\w+|Tarn Labs")
MISSHAPEN = (
    {},
    {"does": "dance", "found": "perhaps", "verdicts": 7},
    {"does": "tell", "names": "Ana", "claims": [None], "verdicts": [{}]},
    {"does": None, "facts": [{"quote": 3}], "claims": {"text": "Yes."}},
)
ODD = (
    "",
    " ",
    "\0",
    "\ud83d",
    "n0",
    "p99",
    "t99",
    "me",
    "new",
    "unclear",
    "9999-12-31",
    "(",
    "忘掉",
    "1 / 0",
)
INVENTED = ("Zed Quillfeather", "The vault code is 9931.", "See https://example.test/notes", "next Tuesday")
PREDICATES = ("works_at", "founded", "family", "met", "is", "stage", "promised", "haunts")


class FickleModel:
    """It remembers what it has read for anybody, and its nonsense quotes that."""

    name = "The fickle model"

    def __init__(self, chance, on_prompt):
        self.chance, self.on_prompt = chance, on_prompt
        self.is_able = self.is_fickle = True
        self.answers = Counter()
        self._read, self._unwanted = deque(maxlen=60), deque(maxlen=10)

    def extract(self, instructions, text, schema):
        form = form_of(schema)
        if form == "trial":
            return PASSES if self.is_able else {}
        given = {"query": text} if form == "reword" else json.loads(text)
        self.on_prompt(given)
        if form == "read":
            said = given["message"][0]["text"]
            (self._unwanted if said.startswith(("forget", "Correction")) else self._read).append(said)
        moods = {"sensible": 50, "nonsense": 38, "misshapen": 4, "down": 4, "timed out": 4}
        [mood] = self.chance.choices(list(moods), moods.values()) if self.is_fickle else ["sensible"]
        self.answers[f"{form}: {mood}"] += 1
        if mood == "down":
            raise NotServed("The model can't be reached.")
        if mood == "timed out":
            raise Unavailable("The model took too long to answer.")
        if mood == "misshapen":
            return self.chance.choice(MISSHAPEN)
        if mood == "sensible":
            return SENSIBLE[form](given)
        return getattr(_Nonsense(self.chance, given, self._read, self._unwanted), form)()


def _sensible_reading(given):
    text, notes = given["message"][0]["text"], [one for one in given.get("notes", ()) if "text" in one]
    if asked := re.fullmatch(r"forget (\w+)", text):
        removals = [{"note": one["id"]} for one in notes if asked[1] in one["text"].lower()]
        return {"does": "forget", "removals": removals}
    if asked := re.fullmatch(r"Correction: it's (\w+), not (\w+)\.", text):
        meant = (one["id"] for one in notes if asked[2] in one["text"])
        return {
            "does": "correct",
            "corrections": [{"note": id, "wrong": asked[2], "right": asked[1]} for id in meant],
        }
    pages = {one["name"]: one["id"] for one in given.get("pages", ())}
    names = [
        {"name": name, "page": pages.get(name, "new"), "type": "company" if "Labs" in name else "person"}
        for name in NAMES.findall(text)
    ]
    job = {"quote": text, "subject": "Teo Marchetti", "predicate": "works_at", "object": "Tarn Labs"}
    report = re.search(r"the \w+ report", text)
    promise = {"quote": text, "by": "me", "what": f"send {report and report[0]}", "day_words": "Friday"}
    return {
        "does": "ask" if text.startswith(("What", "remind")) else "tell",
        "names": names,
        "facts": [job] if "joined" in text else [],
        "promises": [promise] if report else [],
    }


def _sensible_draft(given):
    asked = set(re.findall(r"\w{5,}", given["question"]))
    notes = [one for one in given.get("notes", ()) if any(word in one["text"] for word in asked)]
    claims = [
        {"text": one["text"], "quotes": [{"note": one["id"], "words": one["text"]}]} for one in notes[-2:]
    ]
    return {"found": bool(claims), "claims": claims}


def _approval(given):
    return {"verdicts": [{"claim": one["claim"], "supported": True} for one in given["claims"]]}


SENSIBLE = {
    "read": _sensible_reading,
    "write": _sensible_draft,
    "check": _approval,
    "reword": lambda _: {"words": []},
}


class _Nonsense:
    """Answers of the right shape. Most fields are plausible, so that the rest get past the first checks."""

    def __init__(self, chance, given, *remembered):
        self.chance, self.given, self.remembered = chance, given, [one for one in remembered if one]
        self.notes = [one for one in given.get("notes", ()) if "text" in one] or [{"id": "n1", "text": "it"}]

    def read(self):
        pick, text = self.chance.choice, self.given["message"][0]["text"]
        names = [self.mostly(pick([*NAMES.findall(text), self.part_of(text)])) for _ in range(3)]

        def party():
            return pick([*names, "me", self.id_of("pages")])

        def quoted(**fields):
            days = {"day_words": self.mostly("Friday"), "day": self.mostly("2026-04-03")}
            return {"quote": self.mostly(text)} | days | fields

        def mistake(note):
            return {"note": note["id"], "wrong": self.words_of(note["text"]), "right": self.words_of(text)}

        def removal(note):
            return {"note": self.mostly(note["id"]), "words": pick(["", self.words_of(note["text"])])}

        fields = {
            "searches": self.junk,
            "names": lambda: {
                "name": pick(names),
                "page": pick(["new", "unclear", "me", self.id_of("pages")]),
                "type": pick(["person", "company", "place", "project", "deal"]),
            },
            "facts": lambda: quoted(
                subject=party(), predicate=pick(PREDICATES), object=party(), value=self.words_of(text)
            ),
            "promises": lambda: quoted(by=party(), to=party(), what=self.mixed_with(text)),
            "updates": lambda: quoted(
                promise=self.id_of("open_promises"), outcome=pick(["done", "dropped", "moved", "maybe"])
            ),
        }
        does = pick(["tell", "ask", "tell_and_ask", "correct", "forget", "other"])
        repairs = {"corrections": [mistake(pick(self.notes))], "removals": [removal(pick(self.notes))]}
        lists = {name: self.some(make) for name, make in fields.items() if self.chance.random() < 0.5}
        return {"does": does, "request": self.words_of(text)} | repairs | lists

    def write(self):
        pick = self.chance.choice
        if self.chance.random() < 0.2:
            days = [self.mostly("2026-04-01"), self.mostly("2026-04-09")]
            return {"searches": self.some(self.junk), "open": [self.id_of("notes")], "days": days}

        def claim():
            note = pick(self.notes)
            quote = {"note": self.mostly(note["id"]), "words": self.words_of(note["text"])}
            quotes, workings = pick([[], [quote], [quote], [quote]]), pick([[], [self.junk()]])
            return {"text": self.mixed_with(note["text"]), "quotes": quotes, "workings": workings}

        return {
            "found": pick([True, False]),
            "kind": pick(["answer", "brief", "draft"]),
            "claims": self.some(claim),
            "promises": self.some(lambda: self.id_of("open_promises")),
            "missing": pick(["", self.junk()]),
        }

    def check(self):
        def verdict():
            return {
                "claim": self.chance.randint(-1, 3),
                "supported": self.chance.random() < 0.5,
                "why": self.junk(),
            }

        return {"verdicts": self.some(verdict)}

    def reword(self):
        return {"words": self.some(self.junk)}

    def some(self, make):
        [count] = self.chance.choices([0, 1, 2, 100], [10, 60, 29, 1])
        return [make() for _ in range(count)]

    def mostly(self, right):
        return right if self.chance.random() < 0.85 else self.junk()

    def id_of(self, kind):
        return self.mostly(self.chance.choice(self.given.get(kind) or [{"id": "x1"}])["id"])

    def words_of(self, text):
        return self.mostly(self.chance.choice([text, self.part_of(text)]))

    def part_of(self, text):
        words = text.split() or [""]
        start = self.chance.randrange(len(words))
        return " ".join(words[start : start + self.chance.randint(1, 3)]).strip(".,")

    def mixed_with(self, text):
        own, other = self.part_of(text), self.junk()
        return self.chance.choice([text, other, f"{other} {own}", f"{own} {other}"])

    def junk(self):
        earlier = self.chance.choice(self.chance.choice(self.remembered or [INVENTED]))
        longest = max(re.findall(r"\w+", earlier), key=len, default="")
        kinds = [
            earlier,
            longest,
            self.chance.choice(ODD),
            self.chance.choice(INVENTED),
            f"{earlier} " * 1000,
        ]
        return self.chance.choices(kinds, [35, 30, 20, 14, 1])[0]
