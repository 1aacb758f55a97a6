"""How long WeCom waits for its callbacks while the model hangs, the table is unreadable and WeCom's API hangs.

Run `python -m benchmarks.wecom_callback`, with the `test` extra. It starts a real server, and stays on loopback.
"""

import json
import socket
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from slots.document import to_document
from tests.fakes.wecom import VALUES, over_http, sealed
from tests.server import Server
from tests.support import example

CALLBACKS, CLIENTS = 400, 10


def timed(url: str, number: int) -> float:
    message = {"FromUserName": f"u{number % 50}", "MsgType": "text", "MsgId": number, "Content": "办卡，那个再说吧嗯"}
    callback, began = sealed(message), time.perf_counter()
    assert over_http(url)(*callback) == 200
    return (time.perf_counter() - began) * 1000


def main() -> None:
    with tempfile.TemporaryDirectory() as name, socket.create_server(("127.0.0.1", 0)) as mute:
        hangs, file = f"http://127.0.0.1:{mute.getsockname()[1]}", Path(name) / "form.json"
        model = {"OPENAI_BASE_URL": hangs, "OPENAI_API_KEY": "none", "OPENAI_MODEL": "none"}
        server = Server(Path(name), SLOTSHEET_WECOM_API=hangs, no_proxy="127.0.0.1", **model)
        file.write_text(json.dumps(to_document(example("credit-card")) | {"wecom": VALUES}))
        server.run("import_form", str(file))
        (server.home / "tables").mkdir(exist_ok=True)
        (server.home / "tables" / "credit-card.xlsx").write_bytes(b"not a workbook")
        with server, ThreadPoolExecutor(CLIENTS) as clients:
            times = sorted(clients.map(timed, [f"{server.url}/wecom/credit-card/"] * CALLBACKS, range(CALLBACKS)))
            mute.close()  # so that the server need not wait out its calls before it stops
    print(
        f"median {statistics.median(times):.0f} ms, p95 {times[CALLBACKS * 95 // 100]:.0f} ms, most {times[-1]:.0f} ms"
    )


if __name__ == "__main__":
    main()
