"""A TLS proxy on loopback: nginx with the configuration in docs/deployment.md, or else a small forwarder."""

import re
import shutil
import ssl
import subprocess
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.server import listens, wait_until

_DOCS = Path(__file__).resolve().parents[2] / "docs/deployment.md"
_SELF_SIGNED = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=127.0.0.1"
    " -addext subjectAltName=IP:127.0.0.1 -keyout memory.key -out memory.pem"
)


def self_signed(folder: Path) -> ssl.SSLContext:
    """A server's context for 127.0.0.1. Its certificate is left in the folder as memory.pem."""
    subprocess.run(_SELF_SIGNED.split(), cwd=folder, check=True, capture_output=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(folder / "memory.pem", folder / "memory.key")
    return context


@contextmanager
def tls_proxy(folder: Path, port: int, upstream: int) -> Iterator[tuple[str, ssl.SSLContext]]:
    """Gives the proxy's name, and a context that trusts its certificate."""
    context, nginx = self_signed(folder), shutil.which("nginx")
    with _nginx(folder, port, upstream) if nginx else _forwarder(context, port, upstream):
        yield "nginx" if nginx else "a forwarder", ssl.create_default_context(cafile=folder / "memory.pem")


@contextmanager
def _nginx(folder: Path, port: int, upstream: int) -> Iterator[None]:
    (block,) = re.findall(r"```nginx\n(.*?)```", _DOCS.read_text(), re.DOTALL)
    block = block.replace("listen 443", f"listen 127.0.0.1:{port}").replace(":8000", f":{upstream}")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}"
        f" http {{ access_log off; {scratch} {block.replace('/etc/ssl', str(folder))} }}"
    )
    with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        try:
            wait_until(lambda: listens(port), seconds=10)
            yield
        finally:
            nginx.terminate()


@contextmanager
def _forwarder(context: ssl.SSLContext, port: int, upstream: int) -> Iterator[None]:
    class Handler(BaseHTTPRequestHandler):
        def forward(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"] or 0))
            added = {"X-Forwarded-Proto": "https", "X-Forwarded-For": self.client_address[0]}
            with closing(HTTPConnection("127.0.0.1", upstream)) as connection:
                connection.request(self.command, self.path, body, dict(self.headers) | added)
                answer = connection.getresponse()
                self.send_response_only(answer.status)
                for name, value in answer.getheaders():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(answer.read())

        do_GET = do_POST = forward

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
