"""A coordinator and two workers, from the installation whose programs are in PGCHUTE_CITUS_BIN."""

import os
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from psycopg2.errors import ObjectInUse

from .postgres import Postgres
from .site import Site
from .waiting import wait_for

SETTINGS = {"shared_preload_libraries": "citus", "max_prepared_transactions": 100,
            "citus.shard_count": 4, "citus.node_conninfo": "sslmode=disable",
            "citus.recover_2pc_interval": "1s"}


def drop_database(node, name):
    """Citus's background work may connect again at any moment."""
    try:
        node.sql(f"DROP DATABASE {name} WITH (FORCE)")
    except ObjectInUse:
        return False
    return True


class Cluster(ExitStack):
    def __enter__(self):
        self.coordinator, *self.workers = [self.start_node() for _ in range(3)]
        return self

    def start_node(self):
        node = Postgres(durable=True, programs=Path(os.environ["PGCHUTE_CITUS_BIN"]), fsync="off",
                        **SETTINGS)
        node.settings["citus.local_hostname"] = node.folder
        return self.enter_context(node)

    @contextmanager
    def site(self):
        """Each database is a cluster of its own, which every node must have."""
        with Site(self.coordinator) as site:
            site.sql("CREATE EXTENSION citus")
            site.sql("SELECT citus_set_coordinator_host(%s, 5432)", str(self.coordinator.folder))
            for worker in self.workers:
                worker.create_database(site.database)
                with closing(worker.connect(site.database)) as connection:
                    connection.cursor().execute("CREATE EXTENSION citus")
                site.sql("SELECT citus_add_node(%s, 5432)", str(worker.folder))
            yield site
            for worker in self.workers:
                wait_for(lambda: drop_database(worker, site.database), "a worker's database to go")
