"""Each value is stored as PostgreSQL's own text input would store it, or refused as it would."""

import csv
import io
import random
import shutil
import zoneinfo
from datetime import datetime, timedelta, timezone

import pytest

import value_samples as samples

DEFINITIONS = """
    CREATE TYPE mood AS ENUM ('sad', 'ok', 'très bien', ' padded ');
    CREATE DOMAIN price AS numeric(6,2);
    CREATE DOMAIN inner_code AS varchar(4);
    CREATE DOMAIN code AS inner_code;
    CREATE DOMAIN feeling AS mood;
    CREATE DOMAIN second_exact AS timestamp(0);
    CREATE TYPE parcel AS (day date, label text, weights price[]);
    CREATE FUNCTION stored(value text, type text) RETURNS text LANGUAGE plpgsql AS $$
    DECLARE
        result text;
    BEGIN
        EXECUTE format('INSERT INTO %I (v) VALUES (%L) RETURNING v::text', type, value) INTO result;
        RETURN result;
    EXCEPTION WHEN data_exception THEN
        RETURN NULL;
    END $$
"""

FAMILIES = {
    samples.integer: ["smallint", "integer", "bigint"],
    samples.decimal: ["numeric", "numeric(5,2)", "numeric(38,18)", "numeric(9)", "numeric(3,-2)",
                      "numeric(2,5)", "price"],
    samples.floating: ["real", "double precision"],
    samples.boolean: ["boolean"],
    samples.text: ["text", "varchar", "varchar(5)", "char(5)", "bpchar", "code"],
    samples.date: ["date"],
    samples.time: ["time", "time(0)", "time(3)"],
    samples.timestamp: ["timestamp", "timestamp(2)", "second_exact"],
    samples.timestamptz: ["timestamptz", "timestamptz(0)"],
    samples.uuid: ["uuid"],
    samples.bytea: ["bytea"],
    samples.json: ["json", "jsonb"],
    samples.mood: ["mood", "feeling"],
    samples.money: ["money"],
    samples.address: ["inet", "cidr"],
    samples.mac: ["macaddr", "macaddr8"],
    samples.interval: ["interval", "interval year", "interval year to month",
                       "interval day", "interval day to hour", "interval hour to minute",
                       "interval minute to second(1)", "interval(2)"],
}
FAMILIES |= {samples.array_of(make): [f"{type_names[0]}[]", f"{type_names[-1]}[]"][:len(type_names)]
             for make, type_names in FAMILIES.items()}
FAMILIES |= {
    samples.range_of(samples.integer): ["int8range"],
    samples.range_of(samples.decimal): ["numrange"],
    samples.range_of(samples.date): ["daterange"],
    samples.range_of(samples.timestamptz): ["tstzrange"],
    samples.multirange_of(samples.integer): ["int4multirange"],
    samples.array_of(samples.range_of(samples.date)): ["daterange[]"],
    samples.composite_of(samples.date, samples.text, samples.array_of(samples.decimal)): ["parcel"],
}


def numbered_file(values):
    rows = io.StringIO()
    csv.writer(rows, quoting=csv.QUOTE_NONNUMERIC).writerows(
        (n, value, "(1,2)") for n, value in enumerate(values))
    return "n,v,other\r\n" + rows.getvalue()


def random_columns(settings, count):
    rng = random.Random(1)
    return [(type_name, settings, [make(rng) for _ in range(count)])
            for make, type_names in FAMILIES.items() for type_name in type_names]


def load_each(site, columns, already_there=0, env=None, beside="text"):
    """Loads a list of (type, settings, values) into the tables t0, t1 and so on, after the server
    has put so many of the values there itself. With a point beside it, a value is sent as text."""
    site.configure(feeds=[site.feed(f"t{n}", f"t{n}", f'max_rejects = "100%"; {settings}')
                          for n, (_, settings, _) in enumerate(columns)])
    for n, (type_name, _, values) in enumerate(columns):
        site.sql(f"CREATE TABLE t{n} (n int, v {type_name}, other {beside})")
        if already_there:
            site.sql("SELECT stored(value, %s) FROM unnest(%s) value", f"t{n}",
                     values[:already_there])
        site.drop("values.csv", numbered_file(values), site.root / f"t{n}" / "incoming")
    assert site.run_once(env=env).returncode == 0


@pytest.mark.servers
@pytest.mark.parametrize("beside", ["text", "point"], ids=["binary", "as-text"])
def test_each_type_stores_and_refuses_what_postgresql_does(site, beside):
    columns = random_columns('timezone = "Europe/London";', 400)
    site.sql(DEFINITIONS + "; SET timezone = 'Europe/London'")
    load_each(site, columns, beside=beside)

    differences = []
    for n, (type_name, _, values) in enumerate(columns):
        ours = dict(site.sql(f"SELECT n, v::text FROM t{n}"))
        theirs = site.sql("SELECT stored(value, %s) FROM unnest(%s) value", f"t{n}", values)
        assert len(ours) >= 40, type_name
        differences += [(type_name, value, ours.get(place), expected)
                        for place, (value, (expected,)) in enumerate(zip(values, theirs))
                        if ours.get(place) != expected]
    assert differences == []

    # The server was left to judge only JSON and the order of bounds. Our reasons start with
    # the value.
    judged = site.sql("SELECT DISTINCT feed FROM pgchute.rejected_row r JOIN "
                      "pgchute.file_load_status s ON s.id = file_id WHERE r.reason NOT LIKE '\"%'")
    assert {columns[int(feed[1:])][0] for feed, in judged} == \
        {type_name for type_name, _, _ in columns if "json" in type_name or "range" in type_name}


@pytest.mark.servers
def test_keys_of_each_type_are_equal_when_postgresql_says_so(site):
    # PostgreSQL has no "=" for json, nor for a domain over an enum.
    columns = [column for column in random_columns('mode = "unique"; key = ["v"];', 200)
               if column[0] not in ("json", "json[]")]
    site.sql(DEFINITIONS)
    load_each(site, columns, already_there=100)

    for n, (type_name, _, values) in enumerate(columns):
        added = site.value(f"SELECT count(n) FROM t{n}")
        site.sql(f"DELETE FROM t{n} WHERE n IS NOT NULL")
        before = site.value(f"SELECT count(DISTINCT v) FROM t{n}")
        site.sql("SELECT stored(value, %s) FROM unnest(%s) value", f"t{n}", values)
        assert added == site.value(f"SELECT count(DISTINCT v) FROM t{n}") - before, type_name


@pytest.mark.servers
def test_an_intervals_sign_follows_the_databases_style(site):
    rng = random.Random(2)
    values = [samples.interval(rng) for _ in range(400)] + ["-1 2:03:04", "-1-2 3 4:05"]
    site.sql(f"{DEFINITIONS}; ALTER DATABASE {site.database} SET IntervalStyle = sql_standard; "
             "SET IntervalStyle = sql_standard")
    load_each(site, [("interval", "", values)])
    ours = dict(site.sql("SELECT n, v::text FROM t0"))
    theirs = site.sql("SELECT stored(value, 't0') FROM unnest(%s) value", values)
    assert [(value, ours.get(n)) for n, value in enumerate(values)] == \
        [(value, stored) for value, (stored,) in zip(values, theirs)]


def changes_of_offset(name, year):
    """The local time, by the clock before it, of each change in that year."""
    zone = zoneinfo.ZoneInfo(name)
    start = datetime(year, 1, 1, tzinfo=timezone.utc)

    def offset(hours):
        return (start + timedelta(hours=hours)).astimezone(zone).utcoffset()

    for hours in range(0, 364 * 24, 24):
        if offset(hours) != offset(hours + 24):
            last = max(hour for hour in range(hours, hours + 24) if offset(hour) == offset(hours))
            yield (start + timedelta(hours=last + 1) + offset(hours)).replace(tzinfo=None)


def awkward_times(name):
    years = [1883, 1916, 1945, 1970, 1996, 2011, 2024, 2037, 2038, 2090, 2799, 2800, 3000, 9998]
    near_changes = [change + timedelta(minutes=minutes, seconds=seconds)
                    for year in years for change in changes_of_offset(name, year)
                    for minutes in range(-120, 121, 30) for seconds in (-0.5, 0)]
    return [*map(str, near_changes), "0001-01-01 00:00:00", "1700-06-01 12:00:00",
            "200000-07-01 12:00:00", *(f"{year}-{month}-15 12:00:00" for year in years
                                       for month in ("01", "07"))]


ZONES = ["America/New_York", "Europe/Dublin", "Australia/Lord_Howe", "Pacific/Apia", "Asia/Kolkata",
         "America/Nuuk", "Asia/Jerusalem", "Africa/Casablanca", "America/Santiago", "Etc/GMT+5",
         "Antarctica/Troll"]


def differing_times(site, n, type_name, values):
    return site.sql(f"SELECT value, v::text FROM unnest(%s) WITH ORDINALITY u (value, place) "
                    f"LEFT JOIN t{n} ON n = place - 1 "
                    f"WHERE v IS DISTINCT FROM value::timestamptz::{type_name}", values)


def test_time_zones_agree_with_postgresql_in_both_directions(site):
    columns = []
    for name in ZONES:
        local, settings = awkward_times(name), f'timezone = "{name}";'
        with_offset = [f"{time}-03" for time in local]
        columns += [("timestamptz", settings, local), ("timestamp", settings, with_offset)]
    load_each(site, columns)

    for n, (type_name, _, values) in enumerate(columns):
        name = ZONES[n // 2]
        site.sql("SET timezone = %s", name)
        assert differing_times(site, n, type_name, values) == [], name


def test_times_without_an_offset_are_in_the_databases_zone(site):
    site.sql(f"CREATE TABLE t (at timestamptz); ALTER DATABASE {site.database} "
             "SET timezone = 'Asia/Tokyo'")
    site.load("at\n2024-01-31 09:00\n")
    assert site.rows() == [(datetime(2024, 1, 31, tzinfo=timezone.utc),)]


def test_a_database_zone_with_no_iana_name_fails_only_files_that_need_it(site):
    site.sql(f"CREATE TABLE t (at timestamptz); ALTER DATABASE {site.database} "
             "SET timezone = '+02:00'")
    assert site.load("at\n2024-01-31 09:00Z\n").status == "loaded"
    status = site.load("at\n2024-01-31 09:00\n")
    assert status.status == "failed" and "timezone" in status.reason


@pytest.mark.servers
def test_the_servers_rules_hold_where_this_machine_has_others_or_none(site):
    zones = site.root / "zoneinfo"
    (zones / "Europe").mkdir(parents=True)
    shutil.copy("/usr/share/zoneinfo/Europe/Moscow", zones / "Europe/Dublin")
    shutil.copy("/usr/share/zoneinfo/Europe/Paris", zones / "CET")
    site.sql(f"ALTER DATABASE {site.database} SET timezone = 'America/Nuuk'")
    settings = {"Europe/Dublin": 'timezone = "Europe/Dublin";', "CET": 'timezone = "CET";',
                "America/Nuuk": ""}
    columns = [("timestamptz", settings[name], ["2024-07-01 12:00"] if name == "CET"
                else awkward_times(name)) for name in settings]
    load_each(site, columns, env={"TZDIR": str(zones)})

    for n, name in enumerate(settings):
        site.sql("SET timezone = %s", name)
        assert differing_times(site, n, "timestamptz", columns[n][2]) == [], name


def test_a_zone_that_only_this_machine_has_is_read_by_its_rules(site):
    (site.root / "zoneinfo/Mars").mkdir(parents=True)
    shutil.copy("/usr/share/zoneinfo/Asia/Tokyo", site.root / "zoneinfo/Mars/Gale")
    load_each(site, [("timestamptz", 'timezone = "Mars/Gale";', ["2024-01-31 09:00"])],
              env={"TZDIR": str(site.root / "zoneinfo")})
    assert site.psql("SELECT v FROM t0") == "2024-01-31 00:00:00+00"


def test_an_old_name_needs_no_file_of_its_own(site):
    zones = site.root / "zoneinfo"
    (zones / "Asia").mkdir(parents=True)
    shutil.copy("/usr/share/zoneinfo/Asia/Kolkata", zones / "Asia")
    shutil.copy("/usr/share/zoneinfo/tzdata.zi", zones)
    load_each(site, [("timestamptz", 'timezone = "Asia/Calcutta";', ["2024-01-31 09:00"])],
              env={"TZDIR": str(zones)})
    assert site.psql("SELECT v FROM t0") == "2024-01-31 03:30:00+00"


def test_a_format_reads_what_has_no_usual_spelling(site):
    site.sql("CREATE TABLE t (day date, at timestamptz)")
    site.configure('columns = ({ name = "day"; format = "%d%m%y"; },'
                   '           { name = "at"; format = "%Hh%M %S.%f %d.%m.%Y %z"; });')
    site.load("day,at\n010224,14h30 05.25 01.02.2024 +0100\n")
    assert site.psql("SELECT * FROM t") == "2024-02-01|2024-02-01 13:30:05.25+00"
    status = site.load("day,at\n310224,\n")
    assert status.status == "failed" and '"310224"' in status.reason


def test_a_type_without_an_encoder_needs_no_temporary_table(site):
    site.sql(f"""CREATE TABLE t (n int CHECK (n > 0), spot point, page xml, words tsquery);
        CREATE ROLE {site.database} LOGIN; GRANT INSERT ON t TO {site.database};
        GRANT CREATE ON DATABASE {site.database} TO {site.database};
        REVOKE TEMPORARY ON DATABASE {site.database} FROM PUBLIC""")
    site.configure("max_rejects = 9;", database=f"{site.conninfo} user={site.database}")
    site.load('n,spot,page,words\n1,,,a & & b\n2,"(1,2)","<a>\\.\t\n</a>",a & b\n'
              '3,"nowhere, column x",,\n4,,"<a>\nCOPY t, line 1",\n-5,,,\n')
    assert site.rows() == [(2, "(1,2)", "<a>\\.\t\n</a>", "'a' & 'b'")]
    assert [(reject.line, reject.column_name) for reject in site.rejects()] == \
        [(2, "words"), (5, "spot"), (6, "page"), (8, "n")]


def test_other_types_are_read_by_the_server(site):
    site.sql("CREATE EXTENSION citext; CREATE TABLE t "
             "(cash money, host inet, span interval, list int[], nick citext, bits bit(3))")
    site.configure("max_rejects = 2;")
    site.load("cash;host;span;list;nick;bits\n"
              '(1.234,50 €);" 10.0.0.1 ";1 day;{1,2};" Ann ";101\n'
              "1;nowhere;;;;\n"
              "2;;;;;1011\n")
    assert site.psql("SELECT cash::numeric, host, span, list, nick, bits FROM t") == \
        "-1234.50|10.0.0.1|1 day|{1,2}| Ann |101"
    assert [reject.line for reject in site.rejects()] == [3, 4]


@pytest.mark.servers
@pytest.mark.parametrize("settings, other, longest, copy_format", [
    ("", "boolean", 20, "text"), ('mode = "unique"; key = ["n"];', "boolean", 20, "text"),
    ("", "boolean", 80, "binary"), ("", "date", 20, "binary")])
def test_short_strings_go_as_text_and_arrive_whole(site, settings, other, longest, copy_format):
    site.sql(DEFINITIONS + f""";
        CREATE TABLE t (n int, a text, b varchar(80), c mood, other {other});
        CREATE TABLE log (query text);
        CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS
            $$ BEGIN INSERT INTO log VALUES (current_query()); RETURN NULL; END $$;
        CREATE TRIGGER note AFTER INSERT ON t EXECUTE FUNCTION note()""")
    site.configure(f"null_values = []; {settings}")
    chance = random.Random(longest)

    def string():
        return "".join(chance.choices("\\\t\n\r.Né" + "x" * 40, k=chance.randrange(longest)))
    rows = [(n, string(), string(), chance.choice(["ok", "très bien"]), None) for n in range(4000)]
    site.load("n,a,b,c,other\n" + "".join(f'{n},"{a}","{b}",{c},\n' for n, a, b, c, _ in rows))
    assert site.rows() == rows
    assert f"(FORMAT {copy_format})" in site.value("SELECT query FROM log")
