"""A receiver on loopback for Apprise's json://. Each path is a mailbox of its own."""

import json
import threading
from collections import defaultdict
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Inbox:
    def __init__(self):
        self.messages = defaultdict(list)
        self.down = set()
        self.on_arrival = lambda: None
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.inbox = self

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def address(self, box):
        return f"json://127.0.0.1:{self._server.server_port}/{box}"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        inbox, box = self.server.inbox, self.path.strip("/")
        with suppress(ConnectionError, ValueError):  # The soak kills its senders.
            sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if box not in inbox.down:
                inbox.messages[box].append(sent["message"])
                inbox.on_arrival()
            self.send_response(500 if box in inbox.down else 200)
            self.send_header("Content-Length", "0")
            self.end_headers()

    def log_message(self, *_):
        pass
