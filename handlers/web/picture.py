"""Where each of a page's ties goes in its picture: on a ring, with the page itself at the origin."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from core.answer.briefs.dossier import Tie

MAX_NODES = 8  # more would need labels too small for a phone
RING = (128, 112)  # its half-width and half-height
HUB, NODE, GAP = 28, 19, 5  # the two radii, and the space between a circle and a line
LABEL = 17  # Latin letters; a Chinese one counts as two
LINE = 15  # the height of a label's line
WIDTH = 376


class Point(NamedTuple):
    x: float
    y: float


@dataclass(frozen=True, slots=True)
class Node:
    tie: Tie
    name: str
    label: str
    centre: Point
    text_y: float  # of the first of its two lines
    tail: Point  # the line runs in the tie's direction
    head: Point


@dataclass(frozen=True, slots=True)
class Picture:
    nodes: list[Node]
    others: Sequence[Tie]  # those that there is no room for
    view_box: str
    hub_radius: int = HUB
    node_radius: int = NODE
    line_height: int = LINE


def picture(ties: Sequence[Tie]) -> Picture:
    drawn = ties[:MAX_NODES]
    first = -math.pi / 2 if len(drawn) > 2 else 0  # one or two lie level, and take less height
    nodes = [_node(tie, first + 2 * math.pi * n / len(drawn)) for n, tie in enumerate(drawn)]
    top = min([-HUB, *(min(node.text_y - LINE, node.centre.y - NODE) for node in nodes)]) - GAP
    bottom = max([HUB, *(max(node.text_y + LINE, node.centre.y + NODE) for node in nodes)]) + 2 * GAP
    return Picture(nodes, ties[MAX_NODES:], f"{-WIDTH / 2:.0f} {top:.0f} {WIDTH} {bottom - top:.0f}")


def _node(tie: Tie, angle: float) -> Node:
    centre = Point(round(RING[0] * math.cos(angle), 1), round(RING[1] * math.sin(angle), 1))
    length = math.hypot(*centre)
    inner, outer = (
        Point(round(centre.x * along / length, 1), round(centre.y * along / length, 1))
        for along in (HUB + GAP, length - NODE - GAP)
    )
    # The label goes on the side that no line crosses.
    text_y = centre.y - NODE - GAP - LINE - 3 if centre.y < -NODE else centre.y + NODE + LINE + 1
    tail, head = (outer, inner) if tie.direction == "in" else (inner, outer)
    return Node(tie, _shortened(tie.other.title), _shortened(tie.label), centre, round(text_y, 1), tail, head)


def _shortened(text: str) -> str:
    widths = accumulate(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)
    fitting = sum(width <= LABEL for width in widths)
    return text if fitting == len(text) else text[: fitting - 1].rstrip() + "…"
