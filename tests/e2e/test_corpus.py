"""Files that other people's systems wrote, from the folder in PGCHUTE_CORPUS."""

import json


def test_every_case_holds(site, corpus):
    cases = json.loads((corpus / "cases.json").read_text(encoding="utf-8"))
    site.configure(feeds=[site.feed(f"f{n}", f"t{n}", case["settings"])
                          for n, case in enumerate(cases)])
    for n, case in enumerate(cases):
        site.sql(f"CREATE TABLE t{n} ({case['columns']})")
        site.drop(case["file"], (corpus / case["file"]).read_bytes(), site.root / f"f{n}/incoming")
    site.run_once()

    statuses = {row.feed: row for row in site.statuses()}
    assert len(statuses) == len(cases) > 0
    for n, case in enumerate(cases):
        status = statuses[f"f{n}"]
        assert status.status == case["status"], (case["file"], status.reason)
        assert case.get("reason_names", "") in (status.reason or ""), case["file"]
        assert site.psql(f"SELECT {case['select']} FROM t{n}") == case["expected"], case["file"]


def test_csv_spectrum_loads_as_its_json_says(site, corpus):
    spectrum = corpus / "csv-spectrum"
    expected = {path.stem: json.loads(path.read_text(encoding="utf-8"))
                for path in (spectrum / "json").glob("*.json")}
    line = 'columns = ({ name = "source_line"; meta = "line"; });'
    site.configure(feeds=[site.feed(name, name, line) for name in expected])
    for name, rows in expected.items():
        columns = ", ".join(f'"{column}" text' for column in rows[0])
        site.sql(f'CREATE TABLE "{name}" (source_line int, {columns})')
        site.drop("a.csv", (spectrum / f"csvs/{name}.csv").read_bytes(),
                  site.root / name / "incoming")

    assert site.run_once().returncode == 0
    assert expected
    for name, rows in expected.items():
        assert [row[1:] for row in site.rows(f'"{name}"')] == [tuple(r.values()) for r in rows]
