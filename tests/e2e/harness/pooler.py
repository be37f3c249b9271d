"""A private PgBouncer in transaction mode, on a unix socket."""

import contextlib
import os
import shutil
import subprocess

import psycopg2

from .postgres import unprivileged
from .waiting import wait_for

PORT = 6432
SESSIONS = 3


def open_sessions(conninfo):
    """Fills the pool, by having as many transactions open as it has room for."""
    with contextlib.suppress(psycopg2.OperationalError), contextlib.ExitStack() as clients:
        for _ in range(SESSIONS):
            client = clients.enter_context(contextlib.closing(psycopg2.connect(conninfo)))
            client.cursor().execute("SELECT")
            clients.callback(client.commit)
        return True
    return False


@contextlib.contextmanager
def pgbouncer(site):
    """Yields its connection string. It hands out its server connections in turn, so that a client
    seldom gets the same session twice running."""
    folder = site.postgres.folder
    settings = folder / "pgbouncer.ini"
    settings.write_text(f"""
        [databases]
        * = host={folder} port={site.postgres.settings['port']} user=postgres
        [pgbouncer]
        unix_socket_dir = {folder}
        listen_port = {PORT}
        auth_type = any
        pool_mode = transaction
        default_pool_size = {SESSIONS}
        server_round_robin = 1
    """.replace("    ", ""))
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    conninfo = f"{site.conninfo} port={PORT}"
    with subprocess.Popen([program, "-q", settings], cwd=folder, **unprivileged()) as process:
        try:
            wait_for(lambda: open_sessions(conninfo), "PgBouncer to start")
            yield conninfo
        finally:
            process.kill()
