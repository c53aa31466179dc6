"""A server on loopback that speaks OpenAI's protocol, as well or as badly as a test asks."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(text, first=None, usage=True):
    top = [{"token": token, "logprob": logprob} for token, logprob in (first or {}).items()]
    logprobs = {"content": [top[0] | {"top_logprobs": top}]} if top else None
    body = {"choices": [{"message": {"content": text}, "logprobs": logprobs}]}
    return 200, json.dumps(
        body | {"usage": {"prompt_tokens": 100, "completion_tokens": 7}} if usage else body
    )


def move(name, say=""):
    return completion(json.dumps({"thought": "On.", "move": name, "say": say}))


class MockServer(ThreadingHTTPServer):
    """Gives the `script` in order, and then what `usual` makes of a request. None is silence."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.requests, self.keys = [], [], set()
        self.usual = lambda request: move("arrow 3")
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def server_close(self):
        self.closing.set()
        self.shutdown()
        super().server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, request = (
            self.server,
            json.loads(self.rfile.read(int(self.headers["Content-Length"]))),
        )
        server.requests.append(request)
        server.keys.add(self.headers["Authorization"])
        if not (reply := server.script.pop(0) if server.script else server.usual(request)):
            server.closing.wait()
            return
        self.send_response(reply[0])
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(reply[1].encode())

    def log_message(self, *arguments):
        pass
