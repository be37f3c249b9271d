"""`decrypt_key` and `verify_key`, with files that GnuPG makes."""

import gzip
import hashlib
import random
import subprocess
from pathlib import Path

import pytest

from harness import BINARY, wait_for
from harness.gnupg import (DECRYPT, IN_2020, PASSPHRASE, VERIFY, decrypt, encrypt, gpg,
                           install_keys, key, public_key, secret_key, sign)
from harness.inject import Injection
from harness.process import under_cap
from harness.workbook import Sheet, pack, workbook
from running import csv, keys, wait_for_feed

FILE_ID = 'columns = ({ name = "file_id"; meta = "file_id"; });'


@pytest.fixture(autouse=True)
def table(site):
    site.sql("CREATE TABLE t (k int, v text)")
    install_keys(site)
    site.configure(DECRYPT)


def load_all(site, files):
    """Returns the status rows by name."""
    for name, content in files.items():
        site.drop(name, content)
    site.run_once()
    return {row.file_name: row for row in site.statuses()}


def assert_all_fail(site, cases):
    """`cases` has a file's bytes, its failure code and some words of its reason, by name."""
    rows = load_all(site, {name: case[0] for name, case in cases.items()})
    for name, (_, code, words) in cases.items():
        assert (rows[name].status, rows[name].failure_code) == ("failed", code), rows[name]
        assert words in rows[name].reason, name
        assert words in Path(rows[name].archive_path + ".reason.txt").read_text()
    assert site.rows() == []


def long_csv(count=20000):
    chance = random.Random(1)
    return "k,v\n" + "".join(f"{k},{chance.getrandbits(64):x}\n" for k in range(count))


def flip(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at:][1:]


def test_messages_load_however_they_were_made_and_are_archived_as_they_came(site):
    armoured = lambda k: encrypt(csv(k), "--armor")  # noqa: E731
    files = {
        "0.csv.gpg": encrypt(csv(0)),
        "1.CSV.PGP": encrypt(csv(1), "-z0", "--cipher-algo", "AES128"),
        "2.csv.asc": armoured(2),
        "3.csv.asc": b"\xef\xbb\xbfDear all,\r\n\r\n" + armoured(3).replace(b"\n", b"\r\n"),
        "4.pgp": encrypt(csv(4), "--compress-algo", "bzip2"),
        "5.csv": encrypt(csv(5), "--textmode"),
        "6.csv.gz.gpg": encrypt(gzip.compress(csv(6).encode())),
        "7.csv.gpg": encrypt(csv(7), "--recipient", key("stranger")),
        "8.csv.gpg": encrypt(csv(8), signer="stranger"),
        "9.csv.gpg": encrypt(sign(csv(9), signer="stranger")),
    }
    rows = load_all(site, files)
    assert keys(site) == list(range(10)), rows
    assert {name: Path(row.archive_path).read_bytes() for name, row in rows.items()} == files


def test_match_takes_the_endings_only_with_a_key_and_only_around_its_own_names(site):
    site.drop("a.pdf.gpg", encrypt("%PDF-"))
    site.run_once()
    site.configure()
    site.drop("a.csv.gpg", encrypt(csv(1)))
    site.run_once()
    assert site.names("incoming") == ["a.csv.gpg", "a.pdf.gpg"]
    for content in encrypt(csv(1)), encrypt(csv(1), "--armor"), sign(csv(1)):
        assert "set `decrypt_key` or `verify_key`" in site.load(content).reason


def test_a_file_is_known_by_its_plaintext(site):
    first = site.load(encrypt(csv(1)), "a.csv.gpg")
    assert (first.sha256, first.size_bytes) == (hashlib.sha256(b"k,v\n1,x\n").hexdigest(), 8)
    assert site.load(encrypt(csv(1), "--armor"), "b.csv.asc").status == "duplicate"
    grown = site.load(encrypt(csv(1, 2)), "a.csv.gpg")
    assert (grown.rows_loaded, grown.rows_duplicate) == (1, 1)
    assert site.load(encrypt(csv(3)), "a.csv.gpg").status == "conflict"

    marked = site.drop("old.csv.gpg", encrypt(csv(4)), site.root)
    assert site.command("mark-loaded", "--feed", "f", marked).returncode == 0
    assert site.load(encrypt(csv(4)), "new.csv.gpg").status == "duplicate"
    assert keys(site) == [1, 2]


def test_a_marker_has_the_checksum_of_what_was_delivered(site):
    site.configure(DECRYPT + 'done_file = ".sha256";')
    message = encrypt(csv(1))
    site.drop("a.csv.gpg.sha256", hashlib.sha256(message).hexdigest())
    assert site.load(message, "a.csv.gpg").status == "loaded"


def test_what_is_damaged_or_not_for_us_fails_and_loads_no_row(site):
    site.configure(DECRYPT + 'max_rejects = "100%"; max_file = "1M";')
    (site.root / "us.key").write_bytes(secret_key("us") + secret_key("old"))
    whole, packed = encrypt(long_csv(), "-z0"), encrypt(long_csv(), signer="stranger")
    armoured = encrypt(csv(1), "--armor")
    assert_all_fail(site, {
        "changed.gpg": (flip(whole, len(whole) - 5000), "decryption", "changed"),
        "changed-end.gpg": (flip(packed, len(packed) - 1), "decryption", "changed"),
        "cut.gpg": (whole[:-30], "decryption", "cut short"),
        "cut-packed.gpg": (packed[:100000], "decryption", "cut short"),
        "cut.asc": (armoured[:-60], "decryption", "cut short"),
        "no-mdc.gpg": (encrypt(csv(1), "--rfc2440", to="old"), "decryption", "integrity check"),
        "other.gpg": (encrypt(csv(1), to="stranger"), "decryption", "another key"),
        "hidden.gpg": (encrypt(csv(1), "--throw-keyids"), "decryption", "hidden recipient"),
        "password.gpg": (gpg("--symmetric", data=csv(1)), "decryption", "with a password"),
        "two.asc": (armoured + encrypt(csv(2), "--armor"), "decryption", "2 OpenPGP messages"),
        "two.gpg": (encrypt(csv(1)) + encrypt(csv(2)), "decryption", "damaged"),
        "plain.csv": (csv(1), "unprotected", "not an OpenPGP message"),
        "empty.gpg": (b"", "unprotected", "not an OpenPGP message"),
        "signed.gpg": (sign(csv(1)), "unprotected", "not encrypted"),
        "stored.gpg": (gpg("--store", data=csv(1)), "unprotected", "not encrypted"),
        "bomb.gpg": (encrypt("k,v\n" + "1,x\n" * 300000), "too_large", "large"),
    })


def test_no_change_to_a_signed_message_changes_what_loads(site):
    site.configure(DECRYPT + VERIFY + 'dedupe = "name";')
    message = encrypt(csv(1, 2), "-z0", signer="bank")
    rows = load_all(site, {**{f"flip-{at}.gpg": flip(message, at) for at in range(len(message))},
                           **{f"cut-{at}.gpg": message[:at] for at in range(1, len(message), 5)}})
    loaded = [row for row in rows.values() if row.status == "loaded"]
    assert len(rows) > len(message) and len(loaded) < 10
    assert site.rows() == sorted([(1, "x"), (2, "x")] * len(loaded))


def test_verify_key_takes_the_senders_signature_in_any_form(site):
    site.configure(DECRYPT + VERIFY)
    load_all(site, {
        "1.gpg": encrypt(csv(1), signer="bank"),
        "2.gpg": encrypt(sign(csv(2))),
        "3.gpg": sign(encrypt(csv(3))),
        "4.asc": encrypt(sign(csv(4), how="--clear-sign"), "--armor"),
        "5.gpg": encrypt(csv(5), "--local-user", key("stranger"), signer="bank"),
    })
    site.configure(VERIFY)
    rows = load_all(site, {"6.gpg": sign(csv(6)), "7.asc": sign(csv(7), how="--clear-sign")})
    assert keys(site) == [1, 2, 3, 4, 5, 6, 7], rows


def test_verify_key_takes_no_other(site):
    site.configure(DECRYPT + VERIFY)
    forged = sign(csv(1), how="--clear-sign").replace(b"1,x", b"2,x")
    assert_all_fail(site, {
        "unsigned.gpg": (encrypt(csv(1)), "unprotected", "not signed"),
        "stranger.gpg": (encrypt(csv(1), signer="stranger"), "signature", "no key of"),
        "our-own.gpg": (encrypt(csv(1), signer="us"), "signature", "no key of"),
        "forged.gpg": (encrypt(forged), "signature", "not good"),
        "forged-binary.gpg": (encrypt(sign(csv(1), "-z0").replace(b"1,x", b"2,x")), "signature",
                              "not good"),
        "clear.gpg": (sign(csv(1)), "unprotected", "not encrypted"),
    })
    site.configure(VERIFY)
    assert_all_fail(site, {"secret.gpg": (encrypt(csv(1)), "decryption", "set `decrypt_key`")})


def test_a_key_file_may_hold_several_keys_with_a_passphrase(site):
    (site.root / "us.key").write_bytes(secret_key("us", "-a") + secret_key("locked", "-a"))
    (site.root / "bank.asc").write_bytes(public_key("bank") + public_key("stranger"))
    (site.root / "passphrase").write_text(PASSPHRASE + "\r\n")
    site.configure(DECRYPT + VERIFY + 'passphrase_file = "passphrase";')
    load_all(site, {"1.gpg": encrypt(csv(1), signer="stranger"),
                    "2.gpg": encrypt(csv(2), to="locked", signer="bank")})
    assert keys(site) == [1, 2]


def test_an_expired_key_still_decrypts_but_a_file_with_rejected_lines_waits(site):
    (site.root / "us.key").write_bytes(secret_key("expired"))
    site.configure(DECRYPT + "max_rejects = 1;")
    site.load(encrypt(csv(1), *IN_2020, to="expired"), "a.csv.gpg")
    site.drop("b.csv.gpg", encrypt(csv(2, "one"), *IN_2020, to="expired"))
    assert "has expired" in site.run_once().stderr
    assert keys(site) == [1] and site.names("failed") == []


@pytest.mark.parametrize("settings, words", [
    ('decrypt_key = "nowhere";', "cannot read `decrypt_key`"),
    ('decrypt_key = "bank.asc";', "--export-secret-keys"),
    ('verify_key = "pgchute.conf";', "holds no OpenPGP key"),
    ('decrypt_key = "locked.key";', "has a passphrase"),
    ('decrypt_key = "locked.key"; passphrase_file = "bank.asc";', "is not the passphrase")])
def test_keys_that_cannot_be_used_fail_no_file(site, settings, words):
    (site.root / "locked.key").write_bytes(secret_key("locked"))
    site.configure(settings)
    site.drop("a.csv.gpg", encrypt(csv(1)))
    for result in site.command("check"), site.run_once():
        assert result.returncode == 3 and words in result.stdout + result.stderr
    assert site.statuses() == [] and site.names("failed") == []


@pytest.mark.threads
def test_the_feed_pauses_until_its_key_is_there_and_workers_share_the_library(site):
    (site.root / "us.key").unlink()
    for k in range(20):
        site.drop(f"{k}.gpg", encrypt(csv(k)))
    daemon = site.start()
    wait_for_feed(site, state="paused")
    install_keys(site)
    daemon.reload()
    site.wait_for_files(20)
    assert keys(site) == list(range(20))


def test_no_file_with_a_name_ever_holds_plaintext(site):
    site.configure(DECRYPT + "max_rejects = 1;")
    site.drop("rejects.csv.gpg", encrypt("k,v,SECRET\n1,x,\nSECRET,x,\n"))
    site.drop("failed.csv.gpg", encrypt("k,v\nSECRET,x\nSECRET,y\n"))
    site.drop("header.csv.gpg", encrypt("SECRET,v\n1,x\n"))
    scratch = site.root / "scratch"
    scratch.mkdir()
    injection = Injection(site)
    site.run_once(env={**injection.env, "TMPDIR": str(scratch)})

    assert sorted(row.status for row in site.statuses()) == ["failed", "failed", "loaded"]
    written = {call.path.name for call in injection.calls() if call.path.parent == scratch}
    assert written and all(name.endswith("(deleted)") for name in written)
    assert list(scratch.iterdir()) == []
    assert len(site.files("")) >= 6
    assert not [path for path in site.files("") if b"SECRET" in path.read_bytes()]
    row = next(row for row in site.statuses() if row.file_name == "failed.csv.gpg")
    assert f"pgchute show {row.id}" in Path(row.archive_path + ".reason.txt").read_text()
    assert "SECRET" in site.command("show", row.id).stdout


def test_rejected_lines_are_decrypted_mended_signed_and_dropped(site):
    (site.root / "bank.asc").write_bytes(public_key("bank") + public_key("us"))
    site.configure(DECRYPT + VERIFY + "max_rejects = 1;")
    site.load(encrypt(csv(1, "two"), signer="bank"), "a.csv.gpg")
    _, rejects = site.files("processed")
    assert rejects.name.endswith(".rejected.csv.gpg")
    mended = decrypt(rejects.read_bytes()).replace(b"two", b"2")
    assert site.load(encrypt(mended, signer="us"), rejects.name).status == "loaded"
    assert keys(site) == [1, 2]


def test_any_format_may_be_inside_and_has_its_rejected_rows_encrypted(site):
    site.sql("CREATE TABLE u (k int, v text)")
    members = 'tables = ({ table = "t"; member = "t.csv"; }, { table = "u"; member = "u.csv"; });'
    settings = DECRYPT + 'match = ["*.xlsx", "*.jsonl", "*.xml", "*.zip"]; max_rejects = 2;'
    site.configure(settings)
    load_all(site, {
        "a.xlsx.gpg": encrypt(workbook({"S": Sheet([["k", "v"], [1, "x"], ["SECRET", "x"]])})),
        "b.jsonl.gz.pgp": encrypt(gzip.compress(b'{"k": 2, "v": "x"}\n{"k": "SECRET", "v": 0}\n')),
        "c.xml.asc": encrypt('<r><t k="3" v="x"/><t k="SECRET" v="x"/></r>', "--armor"),
    })
    site.configure(settings + members)
    site.load(encrypt(pack({"t.csv": csv(4, "SECRET"), "u.csv": csv("SECRET")})), "d.zip.gpg")
    assert keys(site) == [1, 2, 3, 4] and len(site.rejects()) == 5

    rejects = [path for path in site.files("processed") if ".rejected." in path.name]
    plain = [decrypt(path.read_bytes()) for path in rejects]
    assert len(plain) == 5 and not any(b"SECRET" in path.read_bytes() for path in rejects)
    site.load(encrypt(plain[-1].replace(b"SECRET", b"5")), rejects[-1].name)
    site.configure(settings)
    for number in 1, 2:
        site.load(encrypt(plain[number].replace(b"SECRET", b"6")), rejects[number].name)
    assert site.load(encrypt(plain[0]), rejects[0].name).rows_rejected == 1
    assert (keys(site), keys(site, "u")) == ([1, 2, 3, 4, 6, 6], [5])


def test_check_says_when_the_sandbox_would_hide_a_key(site):
    site.configure('verify_key = "/home/someone/bank.asc";')
    assert "hides /home/someone/bank.asc" in site.command("check").stdout


def test_check_retry_and_undo_work_on_the_encrypted_file(site):
    site.sql("ALTER TABLE t ADD file_id bigint")
    site.configure(DECRYPT + FILE_ID)
    message = encrypt(csv(1, 2), to="stranger")
    row = site.load(message, "a.csv.gpg")
    (site.root / "us.key").write_bytes(secret_key("stranger"))
    assert "would load 2 of its 2 rows" in site.command("check", row.archive_path).stdout
    for command, expected in ("retry", [1, 2]), ("undo", []), ("retry", [1, 2]):
        result = site.command(command, row.id)
        assert result.returncode == 0 and keys(site) == expected and "edited" not in result.stdout
    assert [path.read_bytes() for path in site.files("processed")] == [message]


def test_a_retry_of_the_start_of_a_file_that_has_loaded_since_is_refused(site):
    site.sql("ALTER TABLE t ADD CONSTRAINT small CHECK (k < 1)")
    site.configure(DECRYPT + 'dedupe = "content";')
    start = site.load(encrypt(csv(1)), "a.csv.gpg")
    site.sql("ALTER TABLE t DROP CONSTRAINT small")
    site.load(encrypt(csv(1, 2)), "a.csv.gpg")
    assert "begins with it" in site.command("retry", start.id).stderr
    assert keys(site) == [1, 2]


def test_memory_does_not_grow_with_the_plaintext(site):
    site.drop("a.csv.gpg", encrypt(b"k,v\n" + b"1,%s\n" % (b"x" * 65533) * 2400, "-z1"))
    assert site.run_once(prefix=under_cap(120)).returncode == 0
    assert site.value("SELECT count(*) FROM t") == 2400


def test_a_plain_file_loads_neither_librnp_nor_libarchive(site):
    site.configure()
    daemon = site.start()
    site.drop("a.csv", csv(1))
    wait_for(site.statuses)
    for library in ("librnp", "libarchive"):
        assert library not in Path(f"/proc/{daemon.pid}/maps").read_text()
        assert library not in subprocess.check_output(["ldd", BINARY], text=True)


def test_a_message_does_not_look_cut_for_want_of_a_line_end(site):
    site.configure(DECRYPT, settle="1s")
    written = site.drop("a.csv.gpg", encrypt(csv(1))).stat().st_ctime
    site.run_once()
    assert keys(site) == [1]
    assert site.statuses()[0].started_at.timestamp() - written < 9.9
