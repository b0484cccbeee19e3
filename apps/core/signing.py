"""Ed25519 signatures that anybody can check with the published public key.

The private key is derived from the secret key, so nodes that share that agree on it. Each public key is also
noted in the data folder, where it outlives a rotation and where access to the database cannot add one.
"""

import base64
import hashlib
import hmac
import json
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from django.conf import settings
from typing_extensions import TypedDict

ALGORITHM = "Ed25519"


class Signature(TypedDict):
    algorithm: str
    key: str  # the public key, in hexadecimal
    value: str  # in base64


def sign(document: Mapping[str, object]) -> Signature:
    """Signs plain JSON values. Each kind of document needs its own `format`, or one passes for another."""
    key = public_key()
    _note(_keys_folder(), key)
    value = _private_key(settings.SECRET_KEY).sign(_canonical(document))
    return {"algorithm": ALGORITHM, "key": key, "value": base64.b64encode(value).decode()}


def verify(document: Mapping[str, object], signature: object, keys: Collection[str] | None = None) -> bool:
    """Whether one of `keys` signed the document. By default they are this server's, past and present."""
    trusted = public_keys() if keys is None else keys
    match signature:
        case {"algorithm": "Ed25519", "key": str(key), "value": str(value)} if key in trusted:
            try:
                verifier = Ed25519PublicKey.from_public_bytes(bytes.fromhex(key))
                verifier.verify(base64.b64decode(value, validate=True), _canonical(document))
            except InvalidSignature, ValueError:
                return False
            return True
    return False


def public_key() -> str:
    return _public_half(settings.SECRET_KEY)


def public_keys() -> list[str]:
    """The current one first."""
    noted = sorted(path.stem for path in _keys_folder().glob("*.pub"))
    return list(dict.fromkeys([public_key(), *map(_public_half, settings.SECRET_KEY_FALLBACKS), *noted]))


def trust(key: str) -> None:
    """Accepts, from now on, a public key that an earlier data folder had."""
    _note(_keys_folder(), bytes.fromhex(key).hex())


def _canonical(document: Mapping[str, object]) -> bytes:
    return json.dumps(document, sort_keys=True, separators=(",", ":")).encode()


def _keys_folder() -> Path:
    return Path(settings.DATA_DIR) / "public-keys"


@cache
def _note(folder: Path, key: str) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / f"{key}.pub").touch()


@cache
def _private_key(secret: str) -> Ed25519PrivateKey:
    seed = hmac.digest(secret.encode(), b"memory-console signing key", hashlib.sha256)
    return Ed25519PrivateKey.from_private_bytes(seed)


def _public_half(secret: str) -> str:
    return _private_key(secret).public_key().public_bytes_raw().hex()
