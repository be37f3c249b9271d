"""The files of a zip: which of them load, and into which table."""

import gzip
import io
import json
import struct
import unicodedata
import zipfile

import pytest

from harness.workbook import workbook

MEMBER_COLUMN = 'columns = ({ name = "source"; meta = "member"; });'


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(autouse=True)
def table(site):
    site.sql("CREATE TABLE t (id int, name text, source text)")


def test_every_matching_member_loads_whatever_the_order_of_its_columns(site):
    site.configure(f'match = "*.zip"; member = "*.csv"; skip_members = "readme*"; {MEMBER_COLUMN}')
    march = unicodedata.normalize("NFD", "out/März.csv")
    status = site.load(zipped({
        "empty.csv": "", "README.txt": "Hello", "A.CSV": "id,name\n1,Ann\n", "out/": "",
        march: "Name;note;ID\nBo;x;2\n", f"__MACOSX/{march}": "\0\5", "Thumbs.db": "\0",
        "c.csv.gz": gzip.compress(b"id,name\n3,Cy\n")}), "all.zip")

    assert (status.status, status.rows_loaded) == ("loaded", 3), status.reason
    assert "note" in status.notes
    assert site.rows() == [(1, "Ann", "A.CSV"), (2, "Bo", "out/März.csv"), (3, "Cy", "c.csv.gz")]


def test_members_of_another_format_load(site):
    site.configure(f'match = "*.zip"; member = "*.json"; {MEMBER_COLUMN}')
    status = site.load(zipped({"a.json": '[{"id": 1, "name": "Ann"}]',
                               "b.json": '[{"name": "Bo", "id": 2}]'}), "all.zip")

    assert site.rows() == [(1, "Ann", "a.json"), (2, "Bo", "b.json")], status.reason


def test_a_zip_that_does_not_fit_loads_nothing_and_says_which_file(site):
    site.configure(f'match = "*.zip"; member = "a*.csv"; {MEMBER_COLUMN}')
    good = {"a1.csv": "id,name\n1,Ann\n"}
    for name, (files, code, words) in {
        "untaken": ({**good, "b.csv": "x"}, "zip_members", ['"b.csv"', "`skip_members`"]),
        "none": ({"out/": ""}, "not_found", ["a*.csv"]),
        "lacking": ({**good, "a2.csv": "id,other\n2,x\n"}, "layout", ["a1.csv", "a2.csv"]),
        "bad": ({**good, "a2.csv": "id,name\nx,Bo\n"}, "bad_rows", ["line 2 of a2.csv"]),
        "binary": ({**good, "a2.csv": b"id,name\n2,\xff\n"}, "encoding", ["a2.csv: line 2"]),
    }.items():
        status = site.load(zipped(files), f"{name}.zip")
        assert (status.status, status.failure_code) == ("failed", code), status.reason
        assert all(word in status.reason for word in words), status.reason
    assert site.rows() == []


def test_rejected_rows_are_never_read_under_another_members_header(site):
    site.configure(f'match = ["*.zip", "*.csv"]; member = "*"; max_rejects = 5; {MEMBER_COLUMN}')
    site.load(zipped({"a.csv": "id,name\n1,Ann\nx,Bo\n", "b.csv": "name,id\n7,y\n"}), "all.zip")

    assert [row.place for row in site.rejects()] == ["line 2 of b.csv", "line 3 of a.csv"]
    assert site.names("processed") == ["all.rejected.csv.zip", "all.zip"]
    assert unzipped(site.files("processed")[0].read_bytes()) == {
        "a.csv": b"id,name\nx,Bo\n", "b.csv": b"name,id\n7,y\n"}


def accounts(ending, *ids):
    """A file whose rows take their `name` from around them."""
    name = f"n{ids[0]}"
    if ending == "json":
        return json.dumps({"name": name, "rows": [{"id": id} for id in ids]})
    if ending == "xml":
        return f'<d name="{name}">' + "".join(f"<rows><id>{id}</id></rows>" for id in ids) + "</d>"
    rows = [[f"Account {name}"], ["id", "more"], *([id, "-"] for id in ids)]
    return workbook(rows) if ending == "xlsx" else "".join(",".join(row) + "\n" for row in rows)


def mended(content):
    if not content.startswith(b"PK"):
        return content.replace(b"bad", b"1")
    return zipped({name: mended(part) for name, part in unzipped(content).items()})


@pytest.mark.parametrize("ending", ["csv", "json", "xml", "xlsx"])
def test_any_members_bad_rows_keep_their_format_and_the_values_around_them(site, ending):
    source = 'from = "../name"' if ending in ("json", "xml") else 'from_line = "^Account (.*)"'
    site.configure(f"""match = "*.zip"; member = "*"; records = "rows"; max_rejects = 2;
        columns = ({{ name = "name"; {source}; }}, {{ name = "source"; meta = "file_name"; }});""")
    site.load(zipped({f"a.{ending}": accounts(ending, "1"),
                      f"b.{ending}": accounts(ending, "2", "bad2")}), "one.zip")
    site.load(zipped({f"ä.{ending}": accounts(ending, "3", "bad3"),
                      f"b.{ending}": accounts(ending, "4", "bad4")}), "two.zip")

    one, _, two, _ = site.files("processed")
    assert (one.name, two.name) == (f"one.rejected.{ending}", f"two.rejected.{ending}.zip")
    for rejects in one, two:
        assert site.load(mended(rejects.read_bytes()), rejects.name).mends_id
    assert site.sql("SELECT id, name FROM t WHERE id > 9 ORDER BY id") == [
        (12, "n2"), (13, "n3"), (14, "n4")]


def test_a_mended_file_finds_its_feed_among_those_that_share_a_folder(site):
    settings = f'incoming = "f/incoming"; max_rejects = 1; {MEMBER_COLUMN}'
    site.configure(feeds=[site.feed(name, settings=f'match = "*.{ending}"; {settings}')
                          for name, ending in [("e", "csv"), ("f", "zip"), ("g", "txt.gz")]])
    bad, good = "id,name\nx,a\n", "id,name\n1,a\n"
    site.load(zipped({"a.csv": bad}), "a.zip")
    site.load(bad, "b.csv")
    site.load(gzip.compress(bad.encode()), "c.txt.gz")

    names = ["a.rejected.csv", "b.csv.rejected.csv", "c.txt.rejected.txt"]
    assert [site.load(good, name).feed for name in names] == ["f", "e", "g"]


def test_thousands_of_members_load_and_a_second_file_is_seen_behind_them(site):
    site.configure(f'match = "*.zip"; member = "*.csv"; {MEMBER_COLUMN}')
    status = site.load(zipped({f"{n}.csv": f"id,name\n{n},x\n" for n in range(3000)}), "many.zip")
    assert status.rows_loaded == 3000

    site.configure(f'match = "*.zip"; {MEMBER_COLUMN}')
    folders = {f"{n}/": "" for n in range(1500)}
    status = site.load(zipped({"a.csv": "id,name\n", **folders, "b.csv": "id,name\n"}), "two.zip")
    assert "holds 2 files" in status.reason


def test_members_count_together_against_max_file(site):
    site.configure(f'match = "*.zip"; member = "*"; max_file = "10K"; {MEMBER_COLUMN}')
    status = site.load(zipped({name: "id,name\n" + "1,x\n" * 2000 for name in "ab"}), "big.zip")

    assert status.failure_code == "too_large"


def test_deflate64_is_named_and_not_called_corrupt(site):
    site.configure(MEMBER_COLUMN)
    content = bytearray(zipped({"a.csv": "id,name\n1,Ann\n"}))
    for method in (8, content.index(b"PK\1\2") + 10):
        struct.pack_into("<H", content, method, 9)
    status = site.load(bytes(content), "a.csv.zip")

    assert status.failure_code == "unsupported_format"
    assert "Deflate64" in status.reason


def test_a_total_at_the_end_of_an_earlier_member_is_not_loaded(site):
    site.configure(f'match = "*.zip"; member = "*"; {MEMBER_COLUMN}')
    status = site.load(zipped({"a.csv": "name,id\nAnn,10\nBo,25\nCy,7\nTotal,42\n",
                               "b.csv": "name,id\nDi,3\nEd,4\n"}), "all.zip")

    assert status.failure_code == "total_row", status.reason


def test_json_members_may_lack_keys_or_rows_but_not_the_path_to_them(site):
    site.configure(f'match = "*.zip"; member = "*"; records = "rows"; {MEMBER_COLUMN}')
    members = {"a.json": '{"rows": []}', "b.json": '{"rows": [{"id": 1}]}',
               "c.json": '{"rows": [{"name": "Bo", "id": 2}]}', "d.json": '{"rows": []}'}
    site.load(zipped(members), "a.zip")

    assert site.rows() == [(1, None, "b.json"), (2, "Bo", "c.json")]
    status = site.load(zipped({**members, "e.json": '{"error": "busy"}'}), "b.zip")
    assert status.reason.startswith("e.json: the file has nothing at `records`")
