"""Compressed files whose blocks are unpacked on several threads."""

import bz2
import random
import subprocess

import pytest

pytestmark = pytest.mark.threads

BLOCK_MARKER = 0x314159265359

# A block lists the bytes that it has, 16 at a time. With these letters, that spells the marker.
MARKER_LETTERS = "".join(chr(0x40 + bit) for bit in range(48) if BLOCK_MARKER >> (47 - bit) & 1)


def rows(first, count, letters="abcdefgh"):
    chance = random.Random(first)
    return [(k, "".join(chance.sample(letters, len(letters)))) for k in range(first, first + count)]


def csv(*parts):
    return ("k,v\n" + "".join(f"{k},{v}\n" for part in parts for k, v in part)).encode()


@pytest.fixture(autouse=True)
def table(site):
    site.sql("CREATE TABLE t (k int, v text)")


def load_needs_libarchive(site, content):
    site.drop("a.csv.bz2", content)
    return "libarchive" in site.run_once(env={"LD_DEBUG": "files"}).stderr


@pytest.mark.parametrize("level, stream_bytes", [(1, 10**7), (9, 10**7), (1, 250_000)])
def test_bzip2_blocks_give_their_rows_in_order(site, level, stream_bytes):
    expected = rows(0, 80_000)
    text = csv(expected)
    streams = [bz2.compress(text[at:at + stream_bytes], level) + bz2.compress(b"")
               for at in range(0, len(text), stream_bytes)]
    assert not load_needs_libarchive(site, b"".join(streams))
    assert site.sql("SELECT * FROM t") == expected


def test_bzip2_data_that_looks_like_the_start_of_a_block_is_no_damage(site):
    expected = rows(0, 40_000) + rows(40_000, 10_000, MARKER_LETTERS)
    assert load_needs_libarchive(site, bz2.compress(csv(expected), 1))
    assert site.sql("SELECT * FROM t") == expected


def without_a_block(packed):
    bits = format(int.from_bytes(b"\1" + packed, "big"), "b")[1:]
    blocks = bits.split(format(BLOCK_MARKER, "048b"))
    kept = format(BLOCK_MARKER, "048b").join(blocks[:4] + blocks[5:]) + "0" * 7
    return int(kept[:len(kept) // 8 * 8], 2).to_bytes(len(kept) // 8, "big")


@pytest.mark.parametrize("damage", [
    without_a_block, lambda packed: packed[:-5], lambda packed: packed + b"more",
    lambda packed: packed[:-9000] + bytes([packed[-9000] ^ 8]) + packed[-8999:]])
def test_damage_among_the_later_bzip2_blocks_fails_the_file(site, damage):
    status = site.load(damage(bz2.compress(csv(rows(0, 50_000)), 1)), "a.csv.bz2")
    assert (status.status, status.failure_code, site.rows()) == ("failed", "corrupt", [])


def test_xz_blocks_give_their_rows_in_order_unless_one_is_damaged(site):
    expected = rows(0, 50_000)
    packed = subprocess.run(["xz", "-0", "-T2", "--block-size=100k"], input=csv(expected),
                            stdout=subprocess.PIPE, check=True).stdout
    damaged = packed[:-9000] + bytes([packed[-9000] ^ 8]) + packed[-8999:]
    assert site.load(damaged, "a.csv.xz").failure_code == "corrupt"
    assert site.load(packed, "b.csv.xz").status == "loaded"
    assert site.sql("SELECT * FROM t") == expected
