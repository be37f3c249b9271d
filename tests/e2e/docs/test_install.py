"""`cmake --install`, under a prefix of the test's own."""

import os
import re
import shutil
import subprocess

import pytest

from examples import Example
from harness import BINARY, PROJECT


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def install(build, prefix):
    run("cmake", "--install", build, "--prefix", prefix)
    return prefix


def assert_runs_the_first_example(site, prefix):
    example = Example("1-reject-repeats", site.root / "e", site.postgres, site.database,
                      source=prefix / "share/doc/pgchute/examples")
    example.config.write_text(example.config.read_text() + 'defaults = { settle = "0s"; };\n')
    for batches in (["files"], ["files", "later"]):
        example.send(*batches)
        run(prefix / "bin/pgchute", "run", "--once", "-c", example.config, cwd="/",
            env={**os.environ, **example.env})
    assert sorted(row.status for row in site.statuses()) == ["duplicate"] * 2 + ["loaded"] * 4
    assert site.value("SELECT count(*) FROM sales_by_region") == 7


def test_an_install_is_whole_and_hardened_and_keeps_the_configuration(site, tmp_path):
    run("cmake", "--build", BINARY.parent, "--target", "man1", "man5")
    prefix = install(BINARY.parent, tmp_path / "opt")
    assert_runs_the_first_example(site, prefix)

    for unit, folder in [("pgchute.service", ""), ("pgchute@.service", "/%i")]:
        path = prefix / "lib/systemd/system" / unit
        start = f"={prefix}/bin/pgchute run -c {prefix}/etc/pgchute{folder}/pgchute.conf\n"
        assert start in path.read_text()
        assert run("systemd-analyze", "verify", "--man=no", path, stderr=subprocess.STDOUT) == ""
        run("systemd-analyze", "security", "--offline=yes", "--threshold=20", path)

    for page, word in [("man1/pgchute.1.gz", "--once"), ("man5/pgchute.conf.5.gz", "max_rejects")]:
        text = run("man", "-E", "ascii", "-l", prefix / "share/man" / page)
        assert re.search(r"NAME\s+pgchute", text) and word in text

    config = prefix / "etc/pgchute/pgchute.conf"
    config.write_text("mine")
    install(BINARY.parent, prefix)
    assert config.read_text() == "mine"


@pytest.mark.slow
def test_an_install_from_a_fresh_clone_needs_no_checkout(site, tmp_path):
    clone = tmp_path / "clone"
    run("git", "clone", "-q", PROJECT.as_uri(), clone)
    run("cmake", "-S", clone, "-B", clone / "build")
    run("cmake", "--build", clone / "build", "-j", str(os.cpu_count()))
    prefix = install(clone / "build", tmp_path / "opt")
    shutil.rmtree(clone)
    assert_runs_the_first_example(site, prefix)
