"""From the last release's package to this one, with files waiting."""

from manual import set_up_commands

SALES = "/var/lib/pgchute/sales"


def test_an_upgrade_loads_the_files_that_wait_and_remembers_the_others(guest):
    guest.run("apt-get install -y /opt/released.deb")
    guest.run(set_up_commands())
    guest.wait_for(f"find {SALES}/processed -name sales.csv | grep .")
    guest.run(f"""systemctl stop postgresql 'postgresql@*'
                  cd {SALES}/incoming
                  cp /tmp/sales.csv again.csv
                  printf 'Region,Sold on,Amount\\nAS,2024-03-02,5\\n' > new.csv
                  printf 'Region,Sold on,Amount\\nUS,2024-03-02,x\\n' > bad.csv
                  apt-get install -y -o Dpkg::Options::=--force-confold /opt/pgchute.deb
                  systemctl start postgresql""")

    guest.wait_for(f"test $(find {SALES}/processed {SALES}/rejected {SALES}/failed -name '*.csv' "
                   "| wc -l) = 4")
    assert guest.sql("SELECT region FROM sales ORDER BY 1") == "AS\nEU"
    assert guest.sql("SELECT file_name, status, failure_code FROM pgchute.file_load_status "
                     "ORDER BY 1").split() == [
        "again.csv|duplicate|", "bad.csv|failed|bad_rows", "new.csv|loaded|", "sales.csv|loaded|"]
