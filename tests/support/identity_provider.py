"""A small OpenID Connect provider on loopback. It signs in whoever `claims` describes, without asking."""

import json
import secrets
import threading
import time
from base64 import urlsafe_b64encode
from contextlib import contextmanager
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt

CLIENT_ID, CLIENT_SECRET = "console", "an invented client secret, long enough to sign with"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, address = self.server, urlsplit(self.path)
        if address.path == "/authorize":
            query, code = dict(parse_qsl(address.query)), secrets.token_hex()
            provider.asked[code] = query
            back = f"{query['redirect_uri']}?{urlencode({'code': code, 'state': query['state']})}"
            self._answer({}, 302, Location=back)
        elif address.path == "/userinfo":
            self._answer(provider.claims)
        else:
            names = {"authorization_endpoint": "authorize", "token_endpoint": "token"}
            names |= {"userinfo_endpoint": "userinfo", "jwks_uri": "keys"}
            self._answer(
                {"issuer": provider.url} | {key: f"{provider.url}/{path}" for key, path in names.items()}
            )

    def do_POST(self):
        provider = self.server
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        proof = urlsafe_b64encode(sha256(form["code_verifier"].encode()).digest()).decode().rstrip("=")
        asked = provider.asked.pop(form["code"], {})
        if form["client_secret"] != CLIENT_SECRET or asked.get("code_challenge") != proof:
            return self._answer({"error": "invalid_grant"}, 400)
        token = {"iss": provider.url, "aud": CLIENT_ID, "iat": int(time.time()), "exp": int(time.time()) + 60}
        id_token = jwt.encode(
            token | {"nonce": asked["nonce"]} | provider.claims, jwt.Key.load(CLIENT_SECRET, "HS256")
        )
        return self._answer(
            {"access_token": secrets.token_hex(), "token_type": "Bearer", "id_token": id_token}
        )

    def _answer(self, document, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())

    def log_message(self, *arguments):
        pass


class IdentityProvider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.asked, self.claims = {}, {}

    def vouch_for(self, email, verified=True, **claims):
        self.claims = {"sub": "person-1", "email": email, "email_verified": verified, **claims}


@contextmanager
def running_provider():
    with IdentityProvider() as provider:
        threading.Thread(target=provider.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield provider
        finally:
            provider.shutdown()
