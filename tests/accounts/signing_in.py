import time
from base64 import b32decode
from hashlib import sha1
from hmac import digest

from django.test import Client

from tests.support.cast import PASSWORD


def sign_in(email, password=PASSWORD, **extra):
    return Client().post("/accounts/login/", {"login": email, "password": password}, follow=True, **extra)


def landed(response):
    return response.request["PATH_INFO"]


def code_for(secret):
    """What an authenticator app would show (RFC 6238)."""
    mac = digest(b32decode(secret), (int(time.time()) // 30).to_bytes(8), sha1)
    return f"{(int.from_bytes(mac[mac[-1] & 15 :][:4]) & 0x7FFFFFFF) % 1_000_000:06}"


def enrol(client):
    secret = client.get("/accounts/2fa/totp/activate/").context["form"].secret
    assert client.post("/accounts/2fa/totp/activate/", {"code": code_for(secret)}).status_code == 302
    return secret
