import httpx

from memory_console_client.shapes import GateAnswer


class MemoryConsoleError(Exception):
    def __init__(self, detail: str, code: str = "error", status: int | None = None) -> None:
        super().__init__(detail)
        self.detail = detail
        self.code = code
        self.status = status


class InvalidRequest(MemoryConsoleError):
    """`detail` names the field."""


class Unauthenticated(MemoryConsoleError):
    """The API key or subject token is unknown, revoked or expired."""


class Forbidden(MemoryConsoleError):
    """The credential lacks a permission."""


class NotFound(MemoryConsoleError):
    """It does not exist, or is another subject's."""


class Stale(MemoryConsoleError):
    """It has changed, or its state does not allow this."""


class RateLimited(MemoryConsoleError):
    """Still refused after the retries."""


class Unavailable(MemoryConsoleError):
    """No answer, or a failure of the server. A write may or may not have been made."""


class NotSaved(MemoryConsoleError):
    """A write was held or refused, through an interface that has no other way to say so."""

    def __init__(self, answer: GateAnswer) -> None:
        super().__init__(answer["message"], answer["outcome"])
        self.answer = answer


_BY_STATUS = {401: Unauthenticated, 403: Forbidden, 404: NotFound, 409: Stale, 429: RateLimited}


def error_of(response: httpx.Response) -> MemoryConsoleError:
    status = response.status_code
    kind = _BY_STATUS.get(status) or (InvalidRequest if response.is_client_error else Unavailable)
    try:
        body = response.json()
        return kind(body["detail"], body["code"], status)
    except ValueError, KeyError, TypeError:  # a proxy's page, or some other server
        return kind(f"{response.url.host} answered {status}, and not as Memory Console does.", status=status)
