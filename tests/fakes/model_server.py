"""A loopback server that speaks OpenAI's chat API, with the quirks of the servers that people use."""

import json
import select
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ModelServer:
    """Use it in a `with`, and set its attributes at any time. `delay` is in seconds."""

    def __init__(self, delay=0.0):
        self.delay = delay
        self.content = '{"changes": []}'  # or a function of the request's body
        self.status = 200
        self.code = None  # of an error: Qwen's "Arrearage" comes with a 400
        self.loading = 0.0  # seconds for which one caller must stay on the line, as Ollama needs to load a model
        self.loaded = threading.Event()
        self.finish_reason = "stop"
        self.refusal = None
        self.raw = None  # a whole body, in place of a completion
        self.key = None  # if set, any other gets 401
        self.trickle = False  # sends blank lines and never an answer, as DeepSeek does under load
        self.complaint = lambda body: None  # gives the text of a 400, or None
        self.requests = []
        self.authorizations = []
        self.hung_up = threading.Event()
        self.closing = threading.Event()
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.fake = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def propose(self, *changes):
        """Each change is (action, field, value, quote)."""
        names = ("action", "field", "value", "quote")
        self.content = json.dumps({"changes": [dict(zip(names, change, strict=True)) for change in changes]})

    def respond(self, path, authorization, body):
        if path != "/v1/chat/completions":
            return 404, {"error": {"message": "Not found"}}
        if self.key and authorization != f"Bearer {self.key}":
            return 401, {"error": {"message": f"Incorrect API key provided: {authorization}"}}
        if complaint := self.complaint(body):
            return 400, {"error": {"message": complaint, "type": "invalid_request_error"}}
        if self.status != 200:
            return self.status, {"error": {"message": "Not now", "code": self.code}}
        content = self.content(body) if callable(self.content) else self.content
        message = {"role": "assistant", "content": content, "refusal": self.refusal}
        return 200, {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 0,
            "model": body["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": self.finish_reason}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120},
        }


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        fake = self.server.fake
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        fake.requests.append(body)
        fake.authorizations.append(self.headers["Authorization"])
        if fake.loading and not fake.loaded.is_set():
            if select.select([self.connection], [], [], fake.loading)[0]:  # the caller hung up
                return
            fake.loaded.set()
        fake.closing.wait(fake.delay)
        status, answer = fake.respond(self.path, self.headers["Authorization"], body)
        try:
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After", "60")
            self.end_headers()
            while fake.trickle and not fake.closing.wait(0.02):
                self.wfile.write(b"\n")
            self.wfile.write(fake.raw or json.dumps(answer).encode())
        except ConnectionError:
            fake.hung_up.set()

    def log_message(self, *args):
        pass
