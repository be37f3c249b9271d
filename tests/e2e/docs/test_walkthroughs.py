"""The README's first command, the tutorial and the recipes do what their pages say."""

import os
import re
import subprocess

import pytest

from harness import BINARY, PROJECT, wait_for
from manual import blocks, commands, section


class Terminal:
    """A reader's shell, in an empty folder, with the test's server as the default one."""

    def __init__(self, site):
        self.folder = site.root / "home"
        self.folder.mkdir()
        server = site.postgres
        self.env = {"PATH": f"{BINARY.parent}:{server.bin}:{os.environ['PATH']}",
                    "PGHOST": str(server.folder), "PGPORT": str(server.settings["port"]),
                    "PGUSER": "postgres"}

    def run(self, script, check=True):
        result = subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=self.folder,
                                env={**os.environ, **self.env}, text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert result.returncode == 0 or not check, f"{script}\n{result.stdout}"
        return result.stdout


def shows(output, expected):
    """Whether the lines are all there, in a row. Blanks at their ends do not count."""
    return expected in re.sub(r"(?m) +$", "", output)


def test_the_readme_loads_a_file_with_one_command(site):
    terminal = Terminal(site)
    heading = "Load a file"
    terminal.run("createdb mydb; (echo Region,Amount; seq -f EU,%g 1200) > sales.csv")
    load = re.search(r"(?m)^pgchute load .*", commands("README.md", heading))[0]
    printed = dict(blocks(section("README.md", heading)))["text"]
    assert shows(terminal.run(load), printed)
    assert "duplicate" in terminal.run(load)
    assert terminal.run("psql -XAt mydb -c 'SELECT count(*) FROM sales'; dropdb mydb") == "1200\n"


def test_the_tutorial_prints_what_it_says(site):
    """Each `text` block is printed by the commands before it, or else logged by the daemon."""
    terminal = Terminal(site)
    steps = blocks((PROJECT / "docs/tutorial.md").read_text())
    daemon = None
    for (language, script), (following, expected) in zip(steps, steps[1:] + [(None, None)]):
        if language != "sh":
            continue
        if script == "pgchute run -c pgchute.conf\n":
            assert not daemon or daemon.stop() == 0
            daemon = site.start("pgchute.conf", env=terminal.env, cwd=terminal.folder)
            wait_for(lambda: " idle " in terminal.run("pgchute status -c pgchute.conf"))
        elif following != "text":
            terminal.run(script)
        elif expected.startswith("orders: "):
            terminal.run(script)
            daemon.wait_for_log(expected)
        elif script.startswith("grep"):
            wait_for(lambda: shows(terminal.run(script, check=False), expected), expected)
        else:
            assert shows(output := terminal.run(script), expected), output
    assert daemon.stop() == 0
    terminal.run("dropdb shop")


# heading: the name under which the sample is sent, and the rows that it leaves
RECIPES = {
    "A report saved from Excel": (
        "umsatz_2024-03.csv", ["2024-03-01|Köln|1250.00", "2024-03-01|Zürich|89.90"]),
    "A price list that replaces the last one": ("prices.csv", ["A1|4.50", "B7|12.00"]),
    "Daily files that the sender corrects": ("shipped-0301.csv", ["P-100|2.5|1", "P-101|0.8|1"]),
    "Codes to look up, and a few bad rows": ("till.csv", ["1|19.99", "2|7.50"]),
    "A mainframe's ledger": ("ledger.dat", ["2024-03-01|1001|123.45", "2024-03-01|1002|-5.00"]),
    "Bank statements that overlap": (
        "statement.xml", ["12345678|R1|250.00|EUR", "12345678|R2|19.90|EUR"]),
    "A log that grows": ("events.jsonl", ["2024-03-01 08:00:00+00|7|login|{}",
                                          '2024-03-01 08:00:42+00|7|search|{"query": "tea"}']),
}


@pytest.mark.parametrize("heading", RECIPES)
def test_a_recipe_loads_its_sample(site, heading):
    name, rows = RECIPES[heading]
    sample, table, feed = [text for _, text in blocks(section("docs/recipes.md", heading))]
    site.sql(table)
    site.configure(feeds=[])
    top = site.config.read_text().partition("feeds")[0]
    site.config.write_text(top + re.sub(r"/var/lib/pgchute/\w+", "f", feed))
    site.load(sample.encode("cp1252" if "WINDOWS-1252" in feed else "utf-8"), name)
    target = re.search(r'table = "(\w+)"', feed)[1]
    assert sorted(site.psql(f"TABLE {target}").splitlines()) == rows


def test_every_recipe_is_tried_and_every_example_is_offered():
    page = (PROJECT / "docs/recipes.md").read_text()
    assert re.findall(r"(?m)^## (.*)", page) == [*RECIPES, "More jobs"]
    examples = {path.name for path in (PROJECT / "conf/examples").iterdir() if path.is_dir()}
    assert set(re.findall(r"conf/examples/(\d[\w-]+)", page)) == examples
