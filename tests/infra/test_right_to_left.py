"""The samples hold these lines, set in DejaVu Sans by `pango-view` and by `typst compile`."""

from pathlib import Path

import pytest

from infra.readers.router import FileReader

LINES = [
    "اجتمعت سارة مع أحمد في القاهرة.",
    "السعر 250 دولار لشركة Acme Corp اليوم (تقريبا).",
    "لا سلام ولا كلام",
    "שלום עולם, מה שלומך?",
    "The word مرحبا بكم means welcome here.",
]


@pytest.mark.parametrize("name", ["cairo.pdf", "typst.pdf"])
def test_arabic_and_hebrew_come_in_reading_order_however_they_were_drawn(name):
    document = FileReader().read(name, (Path(__file__).parent / "samples" / name).read_bytes())
    assert document.text.splitlines() == LINES
