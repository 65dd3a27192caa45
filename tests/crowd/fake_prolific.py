"""A stand-in for Prolific on loopback: it publishes keys, signs arrivals and takes completion codes."""

import json
import threading
import time
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

from crowd.prolific import study_url

STUDY, WORKSPACE = "5f" * 12, "7a" * 12


@cache
def private_key(kid):
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def ids_of(number):
    return {"PROLIFIC_PID": f"a{number:023x}", "STUDY_ID": STUDY, "SESSION_ID": f"b{number:023x}"}


class FakeProlific(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.kids, self.key_requests, self.completions, self.is_down = ["first"], 0, [], False
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def sign(self, link, ids, kid="first", signed_by=None, **claims):
        claims = {"exp": time.time() + 120, "aud": link.url, "prolific": ids | {"workspace_id": WORKSPACE}} | claims
        claims = {name: value for name, value in claims.items() if value is not None}
        return jwt.encode(claims, private_key(signed_by or kid), "RS256", headers={"kid": kid})

    def link_for(self, link, ids):
        """The study's URL as Prolific fills it in for one worker."""
        url = study_url(link)
        for name, value in ids.items():
            url = url.replace("{{%" + name + "%}}", value)
        return f"{url}&prolific_token={self.sign(link, ids)}" if link.is_signed else url


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        platform, address = self.server, urlsplit(self.path)
        if address.path == "/jwks.json":
            platform.key_requests += 1
            as_jwk = jwt.algorithms.RSAAlgorithm.to_jwk
            keys = [as_jwk(private_key(kid).public_key(), as_dict=True) | {"kid": kid} for kid in platform.kids]
            body = json.dumps({"keys": keys})
        else:
            platform.completions += parse_qs(address.query).get("cc", [])
            body = "Submission received"
        self.send_response(500 if platform.is_down else 200)
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *args):
        pass
