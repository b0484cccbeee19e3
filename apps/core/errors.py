"""Refusals that services raise and the doors turn into answers. No message repeats a caller's value."""


class Problem(Exception):
    status = 400
    code = "bad_request"

    def __init__(self, detail: str, *, code: str | None = None) -> None:
        super().__init__(detail)
        self.detail = detail
        if code:
            self.code = code


class Unauthenticated(Problem):
    status = 401
    code = "unauthenticated"


class Forbidden(Problem):
    status = 403
    code = "forbidden"


class NotFound(Problem):
    status = 404
    code = "not_found"


class Stale(Problem):
    """The object has changed since the caller saw it, or its state does not allow the step."""

    status = 409
    code = "stale"


class TooLarge(Problem):
    status = 413
    code = "too_large"


class Invalid(Problem):
    status = 422
    code = "invalid"

    def __init__(self, field: str, reason: str, *, code: str | None = None) -> None:
        super().__init__(f"{field}: {reason}", code=code)
        self.field = field
        self.reason = reason


class TryLater(Problem):
    def __init__(self, detail: str, *, code: str | None = None, retry_after: int = 2) -> None:
        super().__init__(detail, code=code)
        self.retry_after = retry_after


class TooMany(TryLater):
    status = 429
    code = "rate_limited"


class Unavailable(TryLater):
    status = 503
    code = "unavailable"
