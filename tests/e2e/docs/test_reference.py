"""The docs, the sample and the completion keep up with the program."""

import re
import subprocess

import pytest

from harness import BINARY, PROJECT
from manual import commands, section, set_up_commands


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
    assert commands("README.md", "pgchute") == set_up_commands()


def test_links_between_pages_lead_somewhere():
    for page in [PROJECT / "README.md", *PROJECT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
