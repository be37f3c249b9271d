"""Local times around a change of the clocks. Berlin's went back from 03:00 to 02:00 on 27 October
2024, at 01:00 UTC, and forward from 02:00 to 03:00 on 31 March."""

import pytest

AUTUMN, SPRING = "2024-10-27", "2024-03-31"
BERLIN = 'timezone = "Europe/Berlin";'


@pytest.fixture
def site(site):
    site.sql('CREATE TABLE t (meter text, at timestamptz, n int, PRIMARY KEY (meter, at))')
    site.configure(BERLIN + 'mode = "upsert";')
    return site


def readings(times, day=AUTUMN):
    """Each time may have a meter's letter before it."""
    return "meter,at,n\n" + "".join(
        f"{time[0] if time[0].isalpha() else 'a'},{day} {time.lstrip('ab')},{n}\n"
        for n, time in enumerate(times.split()))


def stored(site):
    return site.value("SELECT string_agg(to_char(at, 'HH24:MI'), ' ' ORDER BY n) FROM t")


@pytest.mark.parametrize("mode", ["append", "unique", "upsert"])
def test_the_order_of_the_rows_tells_the_two_passes_apart(site, mode):
    site.configure(f'{BERLIN} mode = "{mode}";')
    for local, utc in [
        ("01:30 02:00 02:30 02:00 02:30 03:00", "23:30 00:00 00:30 01:00 01:30 02:00"),
        ("03:00 02:30 02:00 02:30 02:00 01:30", "02:00 01:30 01:00 00:30 00:00 23:30"),
        ("02:00 02:30 02:00 02:30", "00:00 00:30 01:00 01:30"),
        ("01:00 02:00 02:00 03:00", "23:00 00:00 01:00 02:00"),
        ("03:00 02:00 02:00 01:00", "02:00 01:00 00:00 23:00"),
        ("a02:00 b02:00 a02:00 b02:00 a03:00 b03:00", "00:00 00:00 01:00 01:00 02:00 02:00"),
        ("a01:00 a02:00 a02:00 a03:00 b01:00 b02:00 b02:00 b03:00",
         "23:00 00:00 01:00 02:00 23:00 00:00 01:00 02:00"),
        ("01:50 02:41 02:17 03:05", "23:50 00:41 01:17 02:05"),
    ]:
        site.sql("TRUNCATE t")
        assert site.load(readings(local)).status == "loaded", local
        assert stored(site) == utc, local


@pytest.mark.parametrize("first, second", [
    ("01:30 02:00 02:30", "02:00 02:30 03:00"),
    ("00:00 01:00 02:00", "02:00 03:00 04:00"),
])
def test_a_series_may_go_on_in_the_next_file(site, first, second):
    site.load(readings(first))
    site.load(readings(second))
    assert site.value("SELECT count(*) FROM t") == 6


def test_times_that_share_no_key_are_read_as_postgresql_does(site):
    site.load(readings("02:30 b02:30 09:00"))
    assert stored(site) == "01:30 01:30 08:00"
    site.sql("TRUNCATE t")
    site.load(readings("02:30 03:45 03:45", SPRING))
    assert stored(site) == "01:30 01:45"


@pytest.mark.parametrize("text, line", [
    (readings("02:00 02:00"), 2),
    (readings("02:30"), 2),
    (readings("01:50 02:41"), 3),
    (readings("01:30 02:00 02:00 02:30 02:30 03:00"), 4),
    (readings("02:30 03:00 03:30", SPRING), 4),
])
def test_two_times_that_would_share_a_key_fail_the_file(site, text, line):
    status = site.load(text)
    assert status.status == "failed" and f"line {line}" in status.reason
    assert "timezone" in status.reason and site.rows() == []


def test_a_lone_time_loads_where_it_is_no_key(site):
    site.configure(BERLIN)
    site.load(readings("02:30"))
    assert stored(site) == "01:30"


def test_a_time_may_name_its_zone(site):
    site.sql("ALTER TABLE t DROP n, ADD others timestamptz[]")
    site.load("meter,at,others\n"
              "a,2024-01-05 10:00 Europe/Paris,{2024-07-05 10:00 America/New_York}\n")
    assert site.psql("SELECT at, others[1] FROM t") == (
        "2024-01-05 09:00:00+00|2024-07-05 14:00:00+00")
    for time, reason in [("2024-01-05 10:00 Europe/Atlantis", "known time zone"),
                         (f"{AUTUMN} 02:30 Europe/Paris", "two instants")]:
        assert reason in site.load(f"meter,at,others\na,{time},\n").reason


def test_two_instants_that_a_timestamp_would_make_one_key_fail_the_file(site):
    site.sql("ALTER TABLE t ALTER at TYPE timestamp")
    assert site.load(readings("00:30Z 00:30Z 01:45Z")).status == "loaded"
    assert site.load(readings("00:30Z 01:30Z")).status == "failed"


@pytest.mark.parametrize("settings, sql", [
    (BERLIN + 'mode = "upsert";', "day + hour"),
    ('mode = "unique"; max_rejects = 5;', "(day + hour) AT TIME ZONE 'Europe/Berlin'"),
])
def test_two_times_that_sql_would_make_one_key_fail_the_file(site, settings, sql):
    site.configure(f'{settings} columns = ({{ name = "at"; sql = "{sql}"; }}); fields = ('
                   '{ name = "day"; type = "date"; }, { name = "hour"; type = "time"; });')

    def load(times, day):
        return site.load(readings(times, day).replace(" ", ",").replace(",at,", ",day,hour,"))

    for times, day in [("01:00 02:00 02:00 03:00", AUTUMN), ("01:30 02:30 03:30", SPRING)]:
        status = load(times, day)
        assert status.status == "failed" and "line 4" in status.reason, status.reason
        assert "clocks change" in status.reason and site.rows() == []
    assert load("01:00 01:00 a02:00 b02:00 03:00 03:00", AUTUMN).status == "loaded"
    assert len(site.rows()) == 4
