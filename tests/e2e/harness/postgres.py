"""A private, throwaway PostgreSQL on a unix socket. PGCHUTE_PG_BIN picks its version."""

import atexit
import functools
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg2

from .waiting import wait_for


def find_bin():
    if os.environ.get("PGCHUTE_PG_BIN"):
        return Path(os.environ["PGCHUTE_PG_BIN"])
    packaged = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    newest = max(packaged, key=lambda path: float(path.parts[-3]), default=None)
    return (newest or Path(shutil.which("initdb"))).parent


def unprivileged():
    """Arguments for subprocess, for servers that refuse to run as root."""
    if os.geteuid() != 0:
        return {}
    user = pwd.getpwnam("nobody")
    return {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}


def new_folder():
    folder = Path(tempfile.mkdtemp(prefix="pgchute-pg-"))
    folder.chmod(0o755)
    if owner := unprivileged():
        os.chown(folder, owner["user"], owner["group"])
    return folder


@functools.cache
def empty_cluster(programs):
    """Copying a data folder takes a fifth of the time that making one does."""
    folder = new_folder()
    atexit.register(shutil.rmtree, folder)
    subprocess.run([programs / "initdb", "-D", folder / "data", "-U", "postgres", "-A", "trust",
                    "-E", "UTF8", "--locale=C.UTF-8", "--no-sync"],
                   check=True, stdout=subprocess.DEVNULL, cwd=folder, **unprivileged())
    return folder / "data"


QUICK = {"fsync": "off", "full_page_writes": "off", "wal_level": "minimal", "max_wal_senders": 0,
         "shared_buffers": "32MB"}


class Postgres:
    """Keyword arguments are server settings. A durable server has stock settings otherwise."""

    def __init__(self, durable=False, programs=None, **settings):
        self.bin = programs or find_bin()
        self.folder = new_folder()
        self.data = self.folder / "data"
        self.log = self.folder / "log"
        self.process = None
        self.settings = {"listen_addresses": "", "unix_socket_directories": self.folder,
                         "port": 5432, "timezone": "UTC", **({} if durable else QUICK), **settings}

    def __enter__(self):
        subprocess.run(["cp", "-a", empty_cluster(self.bin), self.data], check=True)
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self.folder)

    def start(self):
        options = [f"--{name}={value}" for name, value in self.settings.items()]
        with open(self.log, "ab") as log:
            self.process = subprocess.Popen([self.bin / "postgres", "-D", self.data, *options],
                                            stdout=log, stderr=log, cwd=self.folder,
                                            **unprivileged())
        wait_for(self.is_ready, "PostgreSQL to start")

    def is_ready(self):
        assert self.process.poll() is None, self.log.read_text(errors="replace")
        try:
            self.connect().close()
        except psycopg2.OperationalError:
            return False
        return True

    def stop(self, how=signal.SIGINT):
        if self.process:
            self.process.send_signal(how)
            self.process.wait()
            self.process = None

    def crash(self):
        """Ends every server process at once, so that the next start must replay the WAL."""
        self.stop(signal.SIGQUIT)

    def conninfo(self, database="postgres", user="postgres"):
        return f"host={self.folder} port={self.settings['port']} dbname={database} user={user}"

    def connect(self, database="postgres", user="postgres"):
        """A connection in autocommit mode, which the caller closes."""
        connection = psycopg2.connect(self.conninfo(database, user), client_encoding="UTF8")
        connection.autocommit = True
        return connection

    def create_database(self, name, options=""):
        # Since version 15 the default is to copy through the WAL, which takes twice as long.
        if int((self.data / "PG_VERSION").read_text()) >= 15:
            options += " STRATEGY file_copy"
        self.sql(f"CREATE DATABASE {name} {options}")

    def sql(self, statement):
        connection = self.connect()
        try:
            connection.cursor().execute(statement)
        finally:
            connection.close()
