"""The docs, the sample and the completion keep up with the program."""

import re
import subprocess

import pytest

from harness import BINARY, PROJECT
from manual import blocks, commands, section, set_up_commands

PAGES = [PROJECT / "README.md", PROJECT / "CHANGELOG.md", PROJECT / "conf/examples/README.md",
         *sorted(PROJECT.glob("docs/*.md"))]


def help_of(*words):
    return subprocess.check_output([BINARY, *words, "--help"], text=True)


@pytest.fixture(scope="module")
def settings():
    found = re.findall(r'(?m)^    \{"(\w+)", ', (PROJECT / "lib/config/settings.c").read_text())
    assert {"database", "mode", "from_name"} <= set(found)
    return set(found)


@pytest.fixture(scope="module")
def options():
    """Each command's own long options."""
    names = re.findall(r"(?m)^  ([a-z-]+)  ", help_of().split("Examples:")[0])
    assert "run" in names
    return {command: set(re.findall(r"(?m)^  (?:-., )?(--[a-z-]+)", help_of(command)))
            - {"--help", "--config"} for command in names}


def complete(*words):
    script = ('source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _pgchute; '
              'echo "${COMPREPLY[@]}"')
    command = ["bash", "-c", script, PROJECT / "packaging/completion.bash", BINARY, *words]
    return set(subprocess.check_output(command, text=True).split())


def test_the_reference_has_every_setting_and_no_other(settings):
    text = (PROJECT / "docs/configuration.md").read_text()
    assert set(re.findall(r"(?m)^- `(\w+)`", text)) == settings


def test_the_sample_has_every_setting(settings):
    assert settings <= set(re.findall(r"(\w+) = ", (PROJECT / "conf/pgchute.conf").read_text()))


def test_the_reference_has_every_command_and_option_and_no_other(options):
    for command, expected in options.items():
        text = section("docs/commands.md", command)
        assert set(re.findall(r"(?m)^- `(?:-., )?(--[a-z-]+)", text)) == expected, command


def test_every_command_and_option_is_completed(options):
    assert complete("") == {*options, "--help", "--version"}
    for command, expected in options.items():
        assert complete(command, "--") == {*expected, "--help", "--config"}


def test_feeds_are_completed():
    config = PROJECT / "conf/examples/5-source-file/pgchute.conf"
    assert complete("check", "-c", config, "--feed", "") == {"regional"}


def test_the_readme_has_the_commands_that_the_system_test_runs():
    assert commands("README.md", "Load every file that arrives") == set_up_commands()


def test_every_failure_code_has_its_mending():
    codes = re.findall(r'X\(\w+, "(\w+)"\)', (PROJECT / "lib/base/failure.h").read_text())
    mended = re.findall(r"(?m)^### `(\w+)`\n\n\S", (PROJECT / "docs/failures.md").read_text())
    assert "bad_rows" in codes and sorted(mended) == sorted(codes)


def as_configuration(block):
    """Completes a block, which is a whole file, top-level settings or a feed's settings."""
    if not re.search(r"(?m)^(feeds|defaults|metrics_file) =", block):
        table = "" if "tables =" in block else 'table = "t";'
        block = f'feeds = ({{ name = "f"; folder = "f"; {table}\n{block} }});'
    return block if "database =" in block else f'database = "";\n{block}'


def test_every_block_of_configuration_is_accepted(tmp_path):
    found = [(page.name, text) for page in PAGES
             for language, text in blocks(page.read_text()) if not language and "=" in text]
    assert found
    config = tmp_path / "pgchute.conf"
    for page, text in found:
        config.write_text(as_configuration(text))
        result = subprocess.run([BINARY, "check", "--config-only", "-c", config],
                                capture_output=True, text=True)
        assert result.returncode == 0, f"{page}:\n{text}{result.stdout}{result.stderr}"


def test_every_command_that_a_page_shows_exists(options):
    for page in PAGES:
        text = page.read_text()
        scripts = "".join(script for language, script in blocks(text) if language == "sh")
        shown = re.findall(r"`pgchute ([a-z][a-z-]*)([^`]*)`", text) + re.findall(
            r"(?m)^(?:sudo -u pgchute )?pgchute ([a-z-]+)([^|\n]*)", scripts)
        for command, rest in shown:
            assert command in options, f"{page.name}: {command}"
            assert set(re.findall(r"--[a-z-]+", rest)) <= options[command], f"{page.name}: {rest}"


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name} links to {name}"
            assert not anchor or anchor in anchors(target), f"{page.name} links to {name}#{anchor}"


def test_the_readme_lists_every_page():
    listed = re.findall(r"\(docs/([\w-]+\.md)\)", section("README.md", "Manual"))
    assert sorted(listed) == sorted(page.name for page in PROJECT.glob("docs/*.md"))
