"""A relay between pgchute and its server, on a unix socket, that can spoil one connection."""

import contextlib
import socket
import tempfile
import threading
import time
from pathlib import Path

COMMIT = b"Q\0\0\0\x0bCOMMIT\0"
COPY_DATA = b"PGCOPY\n"
COPY_DONE = b"c\0\0\0\4"


def shut(*sockets):
    for each in sockets:
        with contextlib.suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)


class Link:
    """One connection. Its methods are the ways to spoil it, given what the client just sent."""

    def __init__(self, client, server):
        self.client, self.server = client, server
        self.spoilt = False

    def cut(self, data):
        """Half of the data gets through, and both sides see the connection end."""
        self.server.sendall(data[:len(data) // 2])
        shut(self.client, self.server)

    def drop_client(self, data):
        """The server gets the data and notices nothing. The client sees the connection end."""
        self.server.sendall(data)
        shut(self.client)

    def abandon_server(self, data):
        """The same, but the data is lost."""
        shut(self.client)

    def swallow_request(self, data):
        """Neither side hears anything more."""

    def swallow_reply(self, data):
        self.server.sendall(data)

    def crawl(self, data):
        """A slow network behind a roomy buffer: 20 kB a second until the COPY ends."""
        self.spoilt = False
        while not data.endswith(COPY_DONE):
            data += self.client.recv(1 << 20)
        for at in range(0, len(data), 2000):
            time.sleep(0.1)
            self.server.sendall(data[at:at + 2000])


class Proxy:
    def __init__(self, site):
        self.folder = Path(tempfile.mkdtemp(dir=site.root))
        self.server_path = f"{site.postgres.folder}/.s.PGSQL.{site.postgres.settings['port']}"
        self.conninfo = f"{site.conninfo} host={self.folder} port=5432"
        self.listener = socket.socket(socket.AF_UNIX)
        self.links = []
        self.traps = []
        self.sprung = threading.Event()

    def __enter__(self):
        self.listener.bind(str(self.folder / ".s.PGSQL.5432"))
        self.listener.listen()
        threading.Thread(target=self.accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        shut(self.listener)
        self.listener.close()
        self.cut_all()

    def spoil(self, trigger, how, after=b""):
        """Applies `how`, a method of Link, to the first connection that sends `after` and then
        `trigger`."""
        self.sprung.clear()
        self.traps.append((after, trigger, how))

    def cut_all(self):
        for link in self.links:
            shut(link.client, link.server)

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                link = Link(self.listener.accept()[0], socket.socket(socket.AF_UNIX))
                link.server.connect(self.server_path)
                self.links.append(link)
                for relay in self.relay_requests, self.relay_replies:
                    threading.Thread(target=relay, args=[link], daemon=True).start()

    def relay_requests(self, link):
        armed = False
        with contextlib.suppress(OSError):
            while data := link.client.recv(1 << 16):
                for after, trigger, how in self.traps[:1]:
                    armed = armed or after in data
                    if armed and trigger in data:
                        self.traps.pop(0)
                        link.spoilt = True
                        self.sprung.set()
                        how(link, data)
                        data = b""
                if link.spoilt:
                    return
                link.server.sendall(data)
        shut(link.server)

    def relay_replies(self, link):
        with contextlib.suppress(OSError):
            while data := link.server.recv(1 << 16):
                if not link.spoilt:
                    link.client.sendall(data)
        if not link.spoilt:
            shut(link.client)
