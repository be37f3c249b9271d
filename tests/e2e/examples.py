"""The folders of conf/examples, each run from a copy."""

import json
import os
import shutil
import subprocess

from harness import BINARY, PROJECT, wait_for

EXAMPLES = PROJECT / "conf" / "examples"

# Each example's table, and the folder into which its files go.
JOBS = {
    "1-reject-repeats": ("sales_by_region", "input"),
    "2-many-files": ("sales_orders", "orders/incoming"),
    "3-unique-records": ("employees", "employees/incoming"),
    "4-dated-backups": ("stock_count", "main/incoming"),
    "5-source-file": ("regional_sale", "regional/incoming"),
    "6-filter-and-compute": ("till_sale", "till/incoming"),
    "7-change-files": ("product", "products/incoming"),
    "8-client-snapshots": ("client_stock", "stock/incoming"),
    "9-workbooks": ("monthly_sale", "monthly/incoming"),
    "10-hold-and-notify": ("price", "prices/incoming"),
    "11-json-orders": ("web_order_line", "web/incoming"),
    "12-new-columns": ("survey_answer", "survey/incoming"),
}


class Example:
    """Copies the example to `folder`, and creates its table."""

    def __init__(self, name, folder, postgres, database, source=EXAMPLES):
        self.folder = shutil.copytree(source / name, folder)
        self.config = folder / "pgchute.conf"
        self.table, incoming = JOBS[name]
        self.incoming = folder / incoming
        self.env = {"PGHOST": str(postgres.folder), "PGPORT": str(postgres.settings["port"]),
                    "PGUSER": "postgres", "PGDATABASE": database}
        subprocess.run([postgres.bin / "psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-f", "schema.sql",
                        "-d", postgres.conninfo(database)], cwd=folder, check=True)

    def wait_until_watched(self):
        """A file that is there before the daemon looks would have to settle first."""
        command = [BINARY, "status", "--json", "-c", self.config]

        def state():
            return json.loads(subprocess.check_output(command, env={**os.environ, **self.env}))
        wait_for(lambda: state()[0]["state"] == "idle", "the daemon to start")

    def send(self, *batches):
        """Delivers the files of these sub-folders as a careful sender does: by renaming."""
        self.incoming.mkdir(parents=True, exist_ok=True)
        for batch in batches:
            for path in sorted((self.folder / batch).iterdir()):
                shutil.copy(path, self.incoming / ".part")
                (self.incoming / ".part").rename(self.incoming / path.name)
