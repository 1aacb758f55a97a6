"""A webhook's receiver on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Receiver:
    """Use it in a `with`. It answers each of `statuses` in turn, and then 200."""

    def __init__(self, *statuses):
        self.statuses, self.calls, self.retry_after = list(statuses), [], ""
        self.open = threading.Event()  # while it is clear, an answer's headers trickle and never end
        self.open.set()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self._http.request_queue_size, self._http.fake = 128, self
        self._http.server_bind()
        self._http.server_activate()
        self.url = f"http://127.0.0.1:{self._http.server_port}/hook?key=private-key"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.open.set()
        self._http.shutdown()
        self._http.server_close()

    @property
    def ids(self):
        return [headers["webhook-id"] for headers, _ in self.calls]

    @property
    def payloads(self):
        return [json.loads(body) for _, body in self.calls]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        fake = self.server.fake
        fake.calls.append((dict(self.headers), self.rfile.read(int(self.headers["Content-Length"]))))
        status = fake.statuses.pop(0) if fake.statuses else 200
        try:
            self.wfile.write(f"HTTP/1.0 {status} X\r\nLocation: {fake.url}\r\n".encode())
            self.wfile.write(f"Retry-After: {fake.retry_after}\r\nX-Slow: a".encode())
            while not fake.open.wait(0.05):
                self.wfile.write(b"a")
            self.wfile.write(b"\r\n\r\n")
        except ConnectionError:
            pass
