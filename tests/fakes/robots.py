"""The group robots of Feishu and DingTalk on loopback, with their signatures and rates. WeCom's is in `wecom.py`."""

import base64
import hashlib
import hmac
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

SECRET = "SECfakeRobotSecret"


def _signed(key, text):
    return base64.b64encode(hmac.new(key.encode(), text.encode(), hashlib.sha256).digest()).decode()


class Robots:
    def __init__(self):
        self.group, self.refused, self._times = [], [], []
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.fake, origin = self, f"http://127.0.0.1:{self._http.server_port}"
        self.feishu, self.dingtalk = f"{origin}/open-apis/bot/v2/hook/key", f"{origin}/robot/send?access_token=key"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._http.shutdown()
        self._http.server_close()

    def answer(self, path, query, body):
        if path == "/robot/send":
            stamp = query.get("timestamp", "0")
            signed = query.get("sign") == _signed(SECRET, f"{stamp}\n{SECRET}") and self._fresh(int(stamp) / 1000)
            faults = {300001: query["access_token"] != "key", 310000: not signed, 410100: self._count(60) >= 20}
            return {"errcode": self._take(faults, body["text"]["content"])}
        stamp = body.get("timestamp", "0")
        signed = body.get("sign") == _signed(f"{stamp}\n{SECRET}", "") and self._fresh(int(stamp))
        fast = self._count(1) >= 5 or self._count(60) >= 100
        faults = {19001: not path.endswith("/key"), 19021: not signed, 11232: fast}
        return {"code": self._take(faults, body["content"]["text"])}

    def _fresh(self, seconds):
        return abs(time.time() - seconds) < 3600

    def _count(self, seconds):
        return sum(at > time.time() - seconds for at in self._times)

    def _take(self, faults, text):
        if code := next((code for code, broken in faults.items() if broken), 0):
            self.refused.append(code)
        else:
            self._times.append(time.time())
            self.group.append(text)
        return code


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        url, body = urlsplit(self.path), json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = self.server.fake.answer(url.path, dict(parse_qsl(url.query)), body)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass
