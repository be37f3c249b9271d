"""`notify` and `notify_on`."""

import itertools
import json
import os
import time

import pytest

from harness import PROJECT, wait_for
from harness.inject import Injection
from mock_servers import HOOK_PATH, Chat, Mail, MockServer
from running import csv, keys, prepare, start_watching, wait_for_feed

EVERYTHING = ('notify_on = ["loaded", "duplicate", "conflict", "failed", "rejects", "drift", '
              '"paused", "resumed", "overdue"];')
BAD = "k,v\nnot a number,x\n"


class Listener:
    """A program that keeps the events, after running the shell commands in `before`."""

    def __init__(self, site, before=""):
        self.root = site.root
        self.setting = 'notify = ["./tell", "--token", "s3cret $HOME"];'
        self.behave(before)

    def behave(self, before):
        draft = self.root / "tell.new"
        draft.write_text(f'#!/bin/sh\ncd "{self.root}"\nevent=$(cat)\n{before}\n'
                         'printf "%s\\n" "$event" >> events\n')
        draft.chmod(0o755)
        draft.rename(self.root / "tell")

    def lines(self, name):
        path = self.root / name
        return path.read_text().splitlines() if path.exists() else []

    def events(self):
        return [json.loads(line) for line in self.lines("events")]

    def summary(self):
        return [(event["event"], event.get("file_name")) for event in self.events()]

    def wait_for(self, count):
        wait_for(lambda: len(self.lines("events")) >= count, f"{count} events")
        return self.summary()


def deliver_one_of_each(site):
    for name, content in [("a.csv", csv(1)), ("b.csv", csv(1)), ("a.csv", csv(2)),
                          ("c.csv", "nothing,known\n1,2\n"), ("d.csv", csv(3) + "x,x\n"),
                          ("e.csv", "k,v,new\n4,x,y\n")]:
        site.load(content, name)


def test_by_default_only_what_needs_a_person_is_told(site):
    listener = Listener(site, 'printf "%s\\n" "$@" > arguments')
    prepare(site, listener.setting + "max_rejects = 1;")
    deliver_one_of_each(site)
    assert listener.summary() == [("conflict", "a.csv"), ("failed", "c.csv"), ("rejects", "d.csv"),
                                  ("drift", "e.csv")]
    assert listener.lines("arguments") == ["--token", "s3cret $HOME"]

    history = {file["id"]: file for file in json.loads(site.command("history", "--json").stdout)}
    for event in listener.events():
        assert event == {**history[event["id"]], "event": event["event"],
                         "message": event["message"]}
        assert event["message"].startswith(f"f: {event['file_name']}")
    assert '"new"' in listener.events()[-1]["message"]


def test_notify_on_chooses_the_events(site):
    listener = Listener(site)
    prepare(site, listener.setting + 'max_rejects = 1; notify_on = ["loaded", "duplicate"];')
    deliver_one_of_each(site)
    assert listener.summary() == [("loaded", "a.csv"), ("duplicate", "b.csv"), ("loaded", "d.csv"),
                                  ("loaded", "e.csv")]


@pytest.mark.threads
def test_the_daemon_tells_of_the_feed_itself_and_of_a_retry(site):
    listener = Listener(site, 'path=$(echo "$event" | jq -r ".archive_path // \\".\\"")\n'
                              'test -e "$path" || echo "$path" >> missing')
    site.configure(listener.setting + EVERYTHING + 'expect_every = "1ms";')
    site.start()
    assert listener.wait_for(2) == [("paused", None), ("overdue", None)]
    assert "does not exist" in listener.events()[0]["message"]
    site.sql("CREATE TABLE t (k int, v text)")
    assert listener.wait_for(3)[2] == ("resumed", None)
    site.drop("a.csv", BAD)
    assert listener.wait_for(4)[3] == ("failed", "a.csv")
    site.files("failed")[0].write_text(csv(1))
    assert site.command("retry", "--feed", "f").returncode == 0
    assert listener.wait_for(5)[4] == ("loaded", "a.csv")
    assert listener.lines("missing") == []


def test_a_database_that_is_down_is_told_of(site):
    listener = Listener(site)
    site.configure(listener.setting, database=f"host={site.root} dbname=none")
    assert site.run_once().returncode == 3
    assert listener.summary() == [("paused", None)]


def test_events_outlive_a_failing_program_and_a_kill_and_no_secret_is_logged(site):
    listener = Listener(site, 'date +%s.%N >> tries; echo "$@"; echo "$@" >&2; exit 7')
    prepare(site, listener.setting)
    daemon = start_watching(site)
    site.drop("a.csv", BAD)
    wait_for(lambda: len(listener.lines("tries")) >= 5, "five tries")
    tries = [float(line) for line in listener.lines("tries")]
    assert tries[4] - tries[3] >= 0.8
    daemon.kill()
    assert daemon.log().count("tell exited with status 7") == 1

    (site.root / "tries").unlink()
    site.drop("b.csv", BAD + "\n")
    result = site.run_once()
    assert len(listener.lines("tries")) == 2
    assert "s3cret" not in daemon.log() + result.stderr + result.stdout

    listener.behave("")
    for _ in range(2):
        assert site.run_once().returncode == 0
        assert sorted(listener.summary()) == [("failed", "a.csv"), ("failed", "b.csv")]


@pytest.mark.parametrize("step", ["rename", "commit", "committed"])
def test_death_at_any_step_loses_no_event(site, step):
    listener = Listener(site)
    prepare(site, listener.setting)
    for at in itertools.count(1):
        site.drop(f"{at}.csv", BAD)
        injection = Injection(site, step, at)
        site.run_once(env=injection.env)
        site.run_once()
        assert listener.summary() == [("failed", f"{n + 1}.csv") for n in range(at)]
        if not injection.spoilt():
            break
    assert at > 1


def test_an_event_that_the_program_chokes_on_makes_way(site):
    listener = Listener(site, 'case "$event" in *a.csv*) exit 1; esac')
    prepare(site, listener.setting)
    site.load(BAD, "a.csv")
    site.sql("UPDATE pgchute.owed_event SET failures = 7")
    site.drop("b.csv", BAD)
    site.start()
    assert listener.wait_for(1) == [("failed", "b.csv")]


def test_a_program_that_hangs_holds_up_neither_loading_nor_stopping(site):
    listener = Listener(site, "echo $$ >> pids; exec sleep 600")
    prepare(site, listener.setting, top="workers = 1;")
    daemon = start_watching(site)
    site.drop("a.csv", BAD)
    pid, = wait_for(lambda: listener.lines("pids"), "the program")
    site.drop("b.csv", csv(1))
    site.wait_for_files(2)
    assert keys(site) == [1] and os.path.exists(f"/proc/{pid}")
    start = time.monotonic()
    assert daemon.stop() == 0 and time.monotonic() - start < 3
    assert not os.path.exists(f"/proc/{pid}")
    listener.behave("")
    site.run_once()
    assert listener.summary() == [("failed", "a.csv")]


@pytest.mark.slow
def test_a_program_that_hangs_is_ended_and_tried_again(site):
    listener = Listener(site, "mkdir hung && exec sleep 600")
    prepare(site, listener.setting)
    site.drop("a.csv", BAD)
    daemon = site.start()
    assert listener.wait_for(1) == [("failed", "a.csv")]
    assert "did not finish within 20 s" in daemon.log()


@pytest.mark.parametrize("count", [240, pytest.param(2000, marks=pytest.mark.slow)])
def test_a_flood_of_failures_runs_two_programs_at_most(site, count):
    listener = Listener(site, "exec 3> one 4> two; flock -n 3 || flock -n 4 || echo >> crowded")
    prepare(site, feeds=[site.feed(name, settings=listener.setting) for name in "fgh"])
    for number in range(count):
        site.drop(f"{number}.csv", BAD, site.root / "fgfh"[number % 4] / "incoming")
    site.start()
    for so_far in range(0, count, 200):
        listener.wait_for(so_far)
    assert sorted(listener.wait_for(count)) == sorted(("failed", f"{n}.csv") for n in range(count))
    assert listener.lines("crowded") == []
    wait_for_feed(site, state="idle")


def test_mistakes_in_notify_are_named_without_its_arguments(site):
    prepare(site, 'notify = "curl https://chat.example.com/s3cret";')
    result = site.command("check")
    assert result.returncode == 2 and "without a shell" in result.stderr
    assert "s3cret" not in result.stderr
    site.configure('notify = ["no-such-program", "s3cret"];')
    result = site.command("check")
    assert result.returncode == 3 and "no such program" in result.stderr
    site.configure('notify_on = ["failed", "faild"];')
    assert 'did you mean "failed"' in site.command("check").stderr


def test_the_chat_and_mail_examples_reach_their_servers(site):
    posts, mails = [], []
    with MockServer(Chat, posts.append) as chat, MockServer(Mail, mails.append) as mail:
        (site.root / "chat.curl").write_text(f'url = "http://{chat.address}{HOOK_PATH}"\n')
        (site.root / "mail.curl").write_text(f'url = "smtp://{mail.address}"\n')
        programs = {"chat": "", "mail": '"loader@example.com", "ops@example.com",'}
        prepare(site, feeds=[
            site.feed(name, settings=f'notify = ["{PROJECT}/conf/notify/{name}.sh", {words} '
                                     f'"--config", "{site.root}/{name}.curl"];')
            for name, words in programs.items()])
        for name in programs:
            site.drop("<!März> $(id).csv", BAD, site.root / name / "incoming")
        site.run_once(env={"no_proxy": "*"})
    assert [post.split(" failed: ")[0] for post in posts] == ["chat: &lt;!März&gt; $(id).csv"]
    assert [text.split(" failed: ")[0] for text in mails] == [
        "ops@example.com|pgchute: mail: failed|mail: <!März> $(id).csv"]
