import errno
import socket
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException, HTTPResponse

from memory_console.errors import StartupError

_LOOPBACK_OF_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_FIXES = {
    errno.EADDRINUSE: "stop what is using it, or choose another with --port (make run PORT=...)",
    errno.EACCES: "choose a port above 1023 with --port",
}


@dataclass(frozen=True)
class Address:
    ip: str
    port: int

    @classmethod
    def resolve(cls, host: str, port: int) -> Address:
        try:
            found = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        except (OSError, UnicodeError) as error:
            raise StartupError(
                f"Cannot find the host {host}: give --host an address of this machine."
            ) from error
        return cls(str(found[4][0]), port)

    @property
    def family(self) -> socket.AddressFamily:
        return socket.AF_INET6 if ":" in self.ip else socket.AF_INET

    @property
    def is_wildcard(self) -> bool:
        return self.ip in _LOOPBACK_OF_WILDCARD

    @property
    def host(self) -> str:
        """What a client on this machine puts in a URL."""
        ip = _LOOPBACK_OF_WILDCARD.get(self.ip, self.ip)
        return f"[{ip}]" if ":" in ip else ip

    @property
    def url(self) -> str:
        return f"http://{self.host}:{self.port}"

    def check_free(self) -> None:
        """granian would quietly share the port with another granian."""
        with socket.socket(self.family) as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind((self.ip, self.port))
            except OSError as error:
                fix = _FIXES.get(error.errno or 0, "give --host an address of this machine")
                raise StartupError(
                    f"Cannot listen on {self.ip} port {self.port} ({error.strerror}): {fix}."
                ) from error

    def is_healthy(self) -> bool:
        answer = self.ask_health()
        return answer is not None and answer.status == 200

    def ask_health(self) -> HTTPResponse | None:
        with closing(HTTPConnection(f"{self.host}:{self.port}", timeout=5)) as connection:
            try:
                connection.request("GET", "/healthz")
                return connection.getresponse()
            except OSError, HTTPException:
                return None
