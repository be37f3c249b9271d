"""A chat webhook and a mail server on the loopback interface, which keep what they are sent.

Run as a program, with two ports, it prints what it is sent instead.
"""

import email
import email.policy
import http.server
import json
import socketserver
import sys
import threading

HOOK_PATH = "/hooks/s3cret"


class Chat(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        known = self.path == HOOK_PATH and self.headers["Content-Type"] == "application/json"
        if known:
            self.server.keep(body["text"])
        self.send_response(200 if known else 404)
        self.end_headers()


class Mail(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 mock\r\n")
        for line in self.rfile:
            if line.startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                data = b"".join(iter(self.rfile.readline, b".\r\n"))
                mail = email.message_from_bytes(data, policy=email.policy.default)
                self.server.keep(f"{mail['To']}|{mail['Subject']}|{mail.get_content().strip()}")
            self.wfile.write(b"221 bye\r\n" if line.startswith(b"QUIT") else b"250 ok\r\n")


class MockServer(socketserver.TCPServer):
    allow_reuse_address = True

    def __init__(self, handler, keep, port=0):
        super().__init__(("127.0.0.1", port), handler)
        self.keep = keep
        self.address = "%s:%d" % self.server_address
        threading.Thread(target=self.serve_forever, args=(0.02,)).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


if __name__ == "__main__":
    for handler, port in zip((Chat, Mail), sys.argv[1:]):
        MockServer(handler, lambda text: print(text, flush=True), int(port))
