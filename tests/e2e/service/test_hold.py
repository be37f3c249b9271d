"""`hold_on_failure` and `dismiss`."""

import os

import pytest

from harness import wait_for
from running import csv, feeds, keys, prepare, start_watching, wait_for_feed

BAD = "k,v\nnot a number,x\n"
HOLD = "hold_on_failure = true;"


def drop_in_order(site, **files):
    for place, (name, content) in enumerate(files.items()):
        os.utime(site.drop(f"{name}.csv", content), (1e9 + place,) * 2)


def outcomes(site):
    return [(row.file_name, row.status) for row in site.statuses()]


@pytest.fixture
def held(site):
    """The id of b.csv, which has failed between two good files."""
    prepare(site, HOLD, top='metrics_file = "metrics.prom";')
    drop_in_order(site, a=csv(1), b=BAD, c=csv(3))
    result = site.run_once()
    assert outcomes(site) == [("a.csv", "loaded"), ("b.csv", "failed")]
    failed = site.statuses()[1].id
    assert result.returncode == 1 and "1 left waiting" in result.stdout
    assert f"pgchute dismiss {failed}" in result.stderr
    return failed


def test_the_hold_outlives_the_process_and_is_shown(site, held):
    assert site.run_once().returncode == 1
    assert "stopped, held" in site.command("status").stdout
    daemon = site.start()
    feed = wait_for_feed(site, state="held", waiting=1)
    assert (feed["held_by"]["id"], feed["held_by"]["file"]) == (held, "b.csv")
    assert site.command("status", "--check").returncode == 1
    wait_for(lambda: 'pgchute_feed_held{feed="f"} 1' in (site.root / "metrics.prom").read_text(),
             "the metric")
    site.drop("d.csv", csv(4))
    wait_for_feed(site, state="held", waiting=2)
    assert daemon.log().count("held") == 1
    assert site.names("incoming") == ["c.csv", "d.csv"] and keys(site) == [1]


@pytest.mark.threads
@pytest.mark.parametrize("way", ["dismiss", "retry", "send"])
def test_the_daemon_goes_on_in_order_once_the_file_is_dealt_with(site, held, way):
    site.start()
    wait_for_feed(site, state="held")
    if way == "send":
        site.drop("B.CSV", csv(2))
    else:
        site.files("failed")[0].write_text(csv(2))
        assert site.command(way, held).returncode == 0
    wait_for_feed(site, state="idle", held_by=None)
    expected = [1, 3] if way == "dismiss" else [1, 2, 3]
    assert [k for k, in site.sql("SELECT k FROM t ORDER BY ctid")] == expected
    assert site.command("status", "--check").returncode == 0


def test_a_file_that_fails_again_holds_in_its_turn(site, held):
    assert site.command("retry", held).returncode == 1
    site.drop("b.csv", BAD + "worse,x\n")
    site.run_once()
    assert feeds(site)["f"]["held_by"]["id"] == site.statuses()[-1].id != held
    site.drop("b.csv", csv(2))
    assert site.run_once().returncode == 0
    assert outcomes(site)[2:] == [("b.csv", "failed"), ("b.csv", "loaded"), ("c.csv", "loaded")]


def test_a_dismissed_file_is_retried_only_by_its_id(site, held):
    for _ in range(2):
        assert site.command("dismiss", held).returncode == 0
    assert (site.statuses()[1].status, site.statuses()[1].notes) == ("failed", "dismissed")
    assert site.command("retry", held).returncode == 1
    assert site.run_once().returncode == 0
    site.files("failed")[0].write_text(csv(2))
    assert site.command("retry", "--feed", "f").returncode == 0
    assert keys(site) == [1, 3]
    assert site.command("retry", held).returncode == 0
    assert keys(site) == [1, 2, 3]
    refused = site.command("dismiss", held)
    assert refused.returncode == 1 and "only a failed file" in refused.stderr


def test_old_failures_duplicates_and_other_feeds_hold_nothing(site):
    prepare(site)
    site.load(BAD, "old.csv")
    site.configure(feeds=[site.feed(settings=HOLD), site.feed("g", settings=HOLD)])
    site.drop("bad.csv", BAD, site.root / "g/incoming")
    drop_in_order(site, a=csv(1), b=csv(1), c=csv(2))
    site.run_once()
    assert keys(site) == [1, 2]


def test_taking_the_setting_away_ends_the_hold(site, held):
    daemon = site.start()
    wait_for_feed(site, state="held")
    site.configure()
    daemon.reload()
    wait_for_feed(site, state="idle")
    assert keys(site) == [1, 3]


def test_a_hold_that_another_daemon_began_counts_too(site):
    prepare(site, HOLD)
    start_watching(site)
    elsewhere = site.root / "elsewhere.conf"
    elsewhere.write_text(site.config.read_text().replace('folder = "f"', 'folder = "g"'))
    site.drop("a.csv", BAD, site.root / "g/incoming")
    site.start(elsewhere)
    failed, = site.wait_for_files(1)
    site.drop("b.csv", csv(2))
    wait_for_feed(site, state="held", waiting=1)
    assert keys(site) == []
    site.command("dismiss", failed.id)
    wait_for_feed(site, state="idle")
    assert keys(site) == [2]
