"""An OpenAI-compatible endpoint on loopback, which fails as it is asked to."""

import json
import threading
import time
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

KEY_VARIABLE, KEY = "HATAN_CHAT_KEY_TEST", "sk-not-a-real-key-0123"


def completion(content, finish_reason="stop", tokens=(0, 0), **message):
    return {
        "object": "chat.completion",
        "choices": [{"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": tokens[0], "completion_tokens": tokens[1]},
    }


class StandIn(ThreadingHTTPServer):
    """Replies "Re: " and the last message. That message may name a failure: "busy once", "empty always".

    `script` holds replies to give first, each as (status, headers, body). `reply` may be set to a function that gives
    one for each request instead.
    """

    request_queue_size = 256

    def __init__(self, seconds=0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.seconds, self.stall, self.reply = seconds, 1.3, None
        self.requests, self.script, self.asked = [], [], Counter()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def answer(self, request):
        self.requests.append(request)
        if self.script:
            return self.script.pop(0)
        if self.reply:
            return self.reply(request)
        text = request.body["messages"][-1]["content"]
        self.asked[text] += 1
        failure, _, how_often = text.partition(" ")
        if how_often == "always" or (how_often == "once" and self.asked[text] == 1):
            if failure == "slow":
                time.sleep(self.stall)
                return 200, {}, completion("Too late")
            return {
                "busy": (429, {"Retry-After": "2"}, {"error": {"message": "Slow down."}}),
                "broken": (500, {}, {"error": {"message": f"It fell over on {request.headers['Authorization']}."}}),
                "rude": (400, {}, {"error": {"message": "The response was filtered.", "code": "content_filter"}}),
                "cut": (200, {}, completion("Once upon a", "length")),
                "empty": (200, {}, completion(" ")),
            }[failure]
        time.sleep(self.seconds)
        return 200, {}, completion(f"Re: {text}")


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = SimpleNamespace(path=self.path, headers=self.headers, body=body, at=time.monotonic())
        status, headers, reply = self.server.answer(request)
        content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        with suppress(ConnectionError):  # the caller may have given up
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(content)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *args):
        pass
