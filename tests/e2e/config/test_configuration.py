"""Configurations, as the program takes them. tests/unit/config has every kind of mistake."""

import re

import pytest

from harness import PROJECT

SAMPLE = (PROJECT / "conf" / "pgchute.conf").read_text()


@pytest.mark.parametrize("settings, words", [
    ('delimeter = ";";', 'did you mean "delimiter"?'),
    ("max_file = 5G;", "double quotes"),
    ('\t@include "/"', "conf.d"),
    ("/* never closed", "not closed"),
])
def test_a_mistake_exits_2_with_file_and_line_and_touches_nothing(site, settings, words):
    site.configure(settings)
    result = site.run_once()
    assert result.returncode == 2
    assert f"{site.config}:5: " in result.stderr and words in result.stderr
    assert not site.folder.exists()


def test_a_missing_file_exits_2_and_is_named(site):
    site.config.unlink()
    result = site.run_once()
    assert result.returncode == 2
    assert str(site.config) in result.stderr and "No such file" in result.stderr


@pytest.mark.parametrize("line", [
    'database = "password=hunter2;',
    "database = postgresql://me:hunter2@/db;",
    'database = "password=\'hunter2";',
    'database = "password=x hunter2";',
    'database = "postgresql://me:hunter2%zz@/db";',
])
def test_a_mistake_near_a_password_does_not_show_it(site, line):
    site.config.write_text(f"{line}\nfeeds = ( {site.feed()} );\n")
    site.drop("a.csv", "a\n1\n")
    result = site.run_once()
    assert result.returncode in (2, 3)
    assert "hunter2" not in result.stdout + result.stderr


def test_a_feed_in_conf_d_loads_with_the_main_files_defaults(site):
    site.sql("CREATE TABLE t (a int, b text)")
    site.configure(feeds=[], settle=None, top='defaults = { settle = "0s"; null_values = "-"; };')
    (site.root / "conf.d").mkdir()
    (site.root / "conf.d" / "f.conf").write_text(f"feeds = ( {site.feed()} );")
    site.load("a,b\n1,-\n")
    assert site.rows() == [(1, None)]


def test_the_sample_starts_as_it_is(site):
    site.config.write_text(SAMPLE.replace("dbname=pgchute", site.conninfo))
    assert site.run_once().returncode == 0


def test_every_commented_line_of_the_sample_is_valid(site):
    text = re.sub(r"(?m)^( *)#(?=[a-z{}]|    |$)", r"\1", SAMPLE)
    assert "\n    footer" in text and "\n        columns" in text
    site.config.write_text(text)
    assert site.command("check", "--config-only").returncode == 0
