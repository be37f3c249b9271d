"""The commands that the docs tell a reader to type."""

import re
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]


def section(page, heading):
    """The text under a heading, up to the next heading of the second or third level."""
    text = (PROJECT / page).read_text()
    found = re.search(rf"(?ms)^#+ {re.escape(heading)}\n(.*?)(?=^###? |\Z)", text)
    assert found, f"{page} has no heading {heading!r}"
    return found[1]


def commands(page, heading):
    """The `sh` blocks under a heading, as one script."""
    blocks = re.findall(r"(?ms)^```sh\n(.*?)^```", section(page, heading))
    assert blocks, f"{page} has no commands under {heading!r}"
    return "".join(blocks)


def first_settings(page):
    """The page's first block that names no language, which is settings of a feed."""
    blocks = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", (PROJECT / page).read_text())
    return next(text for language, text in blocks if not language)


def set_up_commands():
    """From an installed package to a first file. The system test runs these."""
    return commands("docs/install.md", "The database") + commands("docs/install.md", "A first feed")
