"""The examples, through the live daemon."""

import re
import subprocess
import sys
import tempfile
from decimal import Decimal
from pathlib import Path

import pytest

from examples import EXAMPLES, JOBS, Example
from harness import PROJECT, wait_for

DATED = r"\d{4}-\d\d/\d{4}-\d\d-\d\d-\d{6}"


def start(site, name, change=None):
    example = Example(name, site.root / "e", site.postgres, site.database)
    if change:
        text = example.config.read_text()
        assert change[0] in text
        example.config.write_text(text.replace(*change))
    site.start(example.config, env=example.env)
    example.wait_until_watched()
    return example


def names(folder):
    return sorted(path.name for path in folder.rglob("*")
                  if path.is_file() and not path.name.endswith(".reason.txt"))


def test_every_example_is_a_job():
    assert sorted(path.name for path in EXAMPLES.iterdir() if path.is_dir()) == sorted(JOBS)


@pytest.mark.servers
def test_new_files_load_and_repeats_are_rejected(site):
    example = start(site, "1-reject-repeats")
    old, new = names(example.folder / "files"), names(example.folder / "later")
    example.send("files")
    assert [row.status for row in site.wait_for_files(2)] == ["loaded"] * 2
    assert names(example.folder / "processed") == old
    assert names(example.folder / "rejected") == []

    example.send("files", "later")
    site.wait_for_files(6)
    assert names(example.folder / "processed") == sorted(old + new)
    assert names(example.folder / "rejected") == old
    assert site.psql("SELECT count(*), sum(amount) FROM sales_by_region") == "7|1124.24"


def test_many_files_fill_one_table_and_another_type_is_left(site):
    example = start(site, "2-many-files")
    example.send("files")
    site.wait_for_files(3)
    rows = site.rows("sales_orders")
    assert [row[0] for row in rows] == [2001, 2002, 2003, 2004, 2005]
    assert rows[0] == (2001, 5010, 88601, 22, Decimal(230))
    assert names(example.incoming) == ["cover-letter.html"]


def test_each_employee_loads_once(site):
    example = start(site, "3-unique-records")
    example.send("files")
    assert sum(row.rows_duplicate for row in site.wait_for_files(4)) == 6
    assert [row[0] for row in site.rows("employees")] == list(range(1, 9))

    example.send("later")
    assert site.wait_for_files(5)[-1].rows_loaded == 2
    assert [row[0] for row in site.rows("employees")] == list(range(1, 11))


def test_one_main_folder_gets_sub_folders_and_dated_backups(site):
    example = start(site, "4-dated-backups")
    main = example.folder / "main"
    wait_for(lambda: all((main / name).is_dir()
                         for name in ["incoming", "processed", "rejected", "failed"]))
    example.send("files")
    for row in site.wait_for_files(2):
        assert re.fullmatch(f"{main}/processed/{DATED}/{row.file_name}", row.archive_path)
    assert names(example.incoming) == ["stock-east.txt"]


@pytest.mark.parametrize("setting, sample", [("incoming", "/srv/upload"),
                                             ("processed", "/mnt/backup")])
def test_one_setting_moves_a_folder_to_another_filesystem(site, setting, sample):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as other:
        elsewhere = Path(other) / "there"
        example = start(site, "4-dated-backups",
                        (f'#{setting} = "{sample}"', f'{setting} = "{elsewhere}"'))
        backup = elsewhere if setting == "processed" else example.folder / "main/processed"
        if setting == "incoming":
            example.incoming = elsewhere
        example.send("files")
        for row in site.wait_for_files(2):
            assert re.fullmatch(f"{backup}/{DATED}/{row.file_name}", row.archive_path)
            sent = example.folder / "files" / row.file_name
            assert Path(row.archive_path).read_bytes() == sent.read_bytes()
        site.daemons[0].stop()


def test_one_setting_changes_the_type_of_file(site):
    example = start(site, "4-dated-backups", ('match = "*.csv"', 'match = "*.txt"'))
    example.send("files")
    site.wait_for_files(1)
    assert site.psql("SELECT * FROM stock_count") == "2024-03-02|Rivet|75"


def test_each_row_knows_its_file(site):
    example = start(site, "5-source-file")
    example.send("files")
    site.wait_for_files(3)
    assert site.sql("""SELECT regioncd, count(DISTINCT regionsaleid), sum(saleamt),
                              filequalifiedpath
                       FROM regional_sale GROUP BY 1, 4 ORDER BY 1""") == [
        ("AS", 3, 600, f"{example.incoming}/Asia_Sale_20131224.txt"),
        ("EU", 2, 2500, f"{example.incoming}/Europe_Sale_20131224.txt"),
        ("NA", 2, 900, f"{example.incoming}/NorthAmerica_Sale_20131224.txt"),
    ]


def test_voided_sales_are_skipped_and_totals_computed(site):
    start(site, "6-filter-and-compute").send("files")
    assert site.wait_for_files(1)[0].rows_skipped == 1
    assert site.psql("TABLE till_sale") == "1|Tea|6.40\n3|Scone|11.00"


def test_a_change_file_inserts_updates_and_deletes(site):
    start(site, "7-change-files").send("files", "later")
    assert site.wait_for_files(2)[1].rows_deleted == 1
    assert site.psql("SELECT sku, price FROM product ORDER BY 1").split() == [
        "A1|125.00", "C3|18.00", "D4|89.00"]


def test_a_clients_snapshot_replaces_only_its_own_rows(site):
    start(site, "8-client-snapshots").send("files", "later")
    site.wait_for_files(3)
    assert sorted(site.rows("client_stock")) == [
        ("north", "Nut", 85), ("north", "Rivet", 200), ("south", "Bolt", 15)]


def test_a_workbook_s_regions_fill_one_table(site):
    start(site, "9-workbooks").send("files")
    site.wait_for_files(1)
    assert site.psql("TABLE monthly_sale ORDER BY 1").splitlines() == [
        "2024-03-04|Tea|120.10|Region North", "2024-03-05|Tea|1310.58|Region South",
        "2024-03-11|Jam|64.20|Region North"]


def test_a_json_document_fills_two_tables(site):
    start(site, "11-json-orders").send("files")
    site.wait_for_files(1)
    assert site.psql("SELECT day, customer_city, sku, price, tags, other FROM web_order "
                     "JOIN web_order_line ON order_id = id ORDER BY price").splitlines() == [
        "2024-01-31|Leeds|TEA|4.50|{loose,green}|{}",
        '2024-01-31|Leeds|MUG|9.00||{"engraving": "No. 1"}', "2024-01-31||POT|24.00||{}"]


def test_a_senders_new_column_is_added(site):
    start(site, "12-new-columns").send("files", "later")
    site.wait_for_files(2)
    assert site.psql("SELECT id, would_return FROM survey_answer ORDER BY 1") == "1|\n2|\n3|yes"


def test_the_demo_shows_rows_statuses_and_folders_and_cleans_up(monkeypatch):
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)
        monkeypatch.setenv("TMPDIR", scratch)
        monkeypatch.setenv("PYTHONPATH", str(PROJECT / "tests/e2e"))
        shown = subprocess.check_output([sys.executable, PROJECT / "tools/demo.py"], text=True)
        assert list(Path(scratch).iterdir()) == []
    assert "Sukhjeet" in shown and "| duplicate" in shown and "rejected/" in shown


def test_a_failed_file_is_told_of_and_holds_the_next_until_it_is_sent_again(site):
    example = start(site, "10-hold-and-notify")
    example.send("files")
    events = example.folder / "events.jsonl"
    wait_for(lambda: events.exists() and "prices-2.csv failed" in events.read_text(), "the event")
    assert names(example.incoming) == ["prices-3.csv"]
    example.send("later")
    site.wait_for_files(4)
    assert site.psql("TABLE price ORDER BY 1") == "coffee|4.30\ntea|3.60"
