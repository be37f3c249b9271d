"""A private, throwaway PostgreSQL on a unix socket. PGCHUTE_PG_BIN picks its version."""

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


class Postgres:
    """Keyword arguments are server settings. Only a durable server calls fsync."""

    def __init__(self, durable=False, **settings):
        self.bin = find_bin()
        self.folder = Path(tempfile.mkdtemp(prefix="pgchute-pg-"))
        self.data = self.folder / "data"
        self.log = self.folder / "log"
        self.process = None
        self.settings = {"listen_addresses": "", "unix_socket_directories": self.folder,
                         "port": 5432, "timezone": "UTC", "fsync": "on" if durable else "off",
                         **settings}

    def __enter__(self):
        self.folder.chmod(0o755)
        if owner := unprivileged():
            os.chown(self.folder, owner["user"], owner["group"])
        subprocess.run([self.bin / "initdb", "-D", self.data, "-U", "postgres", "-A", "trust",
                        "-E", "UTF8", "--locale=C.UTF-8", "--no-sync"],
                       check=True, stdout=subprocess.DEVNULL, cwd=self.folder, **unprivileged())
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

    def sql(self, statement):
        connection = self.connect()
        try:
            connection.cursor().execute(statement)
        finally:
            connection.close()
