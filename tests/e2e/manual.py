"""The commands and the settings that the docs tell a reader to type."""

import re
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]


def section(page, heading):
    """The text under a heading, up to the next heading of the second or third level."""
    text = (PROJECT / page).read_text()
    found = re.search(rf"(?ms)^#+ {re.escape(heading)}\n(.*?)(?=^###? |\Z)", text)
    assert found, f"{page} has no heading {heading!r}"
    return found[1]


def blocks(text):
    """Each fenced block, as its language and its text. Configuration names no language."""
    return re.findall(r"(?ms)^```(\w*)\n(.*?)^```", text)


def commands(page, heading):
    """The `sh` blocks under a heading, as one script."""
    scripts = [text for language, text in blocks(section(page, heading)) if language == "sh"]
    assert scripts, f"{page} has no commands under {heading!r}"
    return "".join(scripts)


def first_settings(page):
    """The page's first block of configuration, which is settings of a feed."""
    return next(text for language, text in blocks((PROJECT / page).read_text()) if not language)


def set_up_commands():
    """From an installed package to a first file. The system test runs these."""
    return commands("docs/install.md", "The database") + commands("docs/install.md", "A first feed")
