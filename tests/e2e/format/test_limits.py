"""Memory does not follow the size of a file, here or in the server, and limits refuse early."""

import bz2
import gzip
import io
import lzma
import subprocess
import zipfile

import pytest

from harness.inject import Injection
from harness.invariant import HEADER, Ledger
from harness.process import peak_kb, under_cap

MEGABYTE = 1 << 20
ROWS = b"1,2,some text to fill the row up\n" * (MEGABYTE // 33)


def zipped(data, times):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as writer:
        writer.writestr("rows.csv", HEADER.encode() + data * min(times, 40))
    return archive.getvalue()


def zstd(data):
    return subprocess.run(["zstd", "-c"], input=data, stdout=subprocess.PIPE, check=True).stdout


def joined(compress):
    return lambda data, times: compress(HEADER.encode()) + compress(data) * times


PACKERS = {"gz": joined(gzip.compress), "bz2": joined(lambda data: bz2.compress(data, 1)),
           "xz": joined(lambda data: lzma.compress(data, preset=0)), "zst": joined(zstd),
           "zip": zipped}


def assert_refused(site, ledger, setting):
    result = site.run_once(prefix=under_cap(128))
    assert result.returncode == 1 and setting in result.stderr
    ledger.check()
    assert site.value("SELECT pg_relation_size('t')") < 32 * MEGABYTE


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize("setting, data", [("max_file", ROWS), ("max_record", b"x" * MEGABYTE)],
                         ids=["max_file", "max_record"])
def test_a_compression_bomb_is_refused_at_the_limit(site, suffix, setting, data):
    """All but the zip would unpack to 1 GB."""
    ledger = Ledger(site)
    site.configure(f'{setting} = "8M";', top="workers = 2;")
    ledger.deliver(f"bomb.csv.{suffix}", PACKERS[suffix](data, 1000), "failed")
    assert_refused(site, ledger, setting)


def test_an_xz_file_cannot_ask_for_any_amount_of_memory(site):
    ledger = Ledger(site)
    site.configure(top="workers = 2;")
    greedy = [{"id": lzma.FILTER_LZMA2, "preset": 0, "dict_size": 96 * MEGABYTE}]
    ledger.deliver("a.csv.xz", lzma.compress(HEADER.encode(), filters=greedy), "failed")
    assert_refused(site, ledger, "xz -9")


@pytest.mark.parametrize("start", ["", '1,2,"', "1,2,"], ids=["header", "quoted", "bare"])
def test_an_endless_record_is_refused_at_the_default_limit(site, start):
    ledger = Ledger(site)
    site.configure(top="workers = 2;")
    top = gzip.compress((start and HEADER + start).encode())
    ledger.deliver("endless.csv.gz", top + gzip.compress(b"x" * MEGABYTE) * 5000, "failed")
    assert_refused(site, ledger, "max_record")


def test_a_record_of_nothing_but_delimiters_fits_under_the_cap(site):
    ledger = Ledger(site)
    site.configure(top="workers = 2;")
    ledger.deliver("wide.csv", HEADER.encode() + b"1,2,a\n1" + b"," * 15 * MEGABYTE + b"x\n",
                   "failed")
    assert_refused(site, ledger, "line 3")


def test_a_file_larger_than_max_file_is_refused_unread(site):
    Ledger(site)
    site.configure('max_file = "1G";')
    with site.drop("huge.csv", HEADER).open("r+b") as file:
        file.truncate(1 << 40)
        file.seek(0, io.SEEK_END)
        file.write(b"\n")
    tracer = Injection(site, "read", at=100)
    result = site.run_once(env=tracer.env)
    assert result.returncode == 1 and "max_file" in result.stderr
    assert site.names("failed") == ["huge.csv", "huge.csv.reason.txt"]


def backends_peak_kb(site):
    pids = site.sql("""SELECT pid FROM pg_stat_activity
                       WHERE datname = current_database() AND application_name = 'pgchute'""")
    return max(peak_kb(pid) for pid, in pids)


@pytest.mark.servers
@pytest.mark.parametrize("settings", ["", 'mode = "upsert"; key = ["line"];'],
                         ids=["direct", "keyed"])
def test_wide_rows_do_not_balloon_the_server(site, settings):
    """In binary COPY the server would hold all 200 MB at once."""
    Ledger(site)
    site.configure(settings)
    site.start()
    note = gzip.compress(b"x" * MEGABYTE + b"\n")
    rows = b"".join(gzip.compress(b"1,%d," % line) + note for line in range(200))
    site.drop("wide.csv.gz", gzip.compress(HEADER.encode()) + rows)
    assert site.wait_for_files(1)[0].rows_loaded == 200
    assert backends_peak_kb(site) < 128 * 1024


def test_memory_does_not_grow_with_the_size_of_a_file(site):
    Ledger(site)
    site.configure(top="workers = 1;")
    daemon = site.start()
    peaks = []
    for count, megabytes in enumerate([5, 50], 1):
        site.drop(f"{count}.csv", HEADER.encode() + ROWS * megabytes)
        assert site.wait_for_files(count)[-1].status == "loaded"
        peaks.append(peak_kb(daemon.pid))
    assert peaks[1] < min(peaks[0] + 4096, 64 * 1024)
