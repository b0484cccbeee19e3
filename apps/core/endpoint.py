"""Calls to an OpenAI-compatible endpoint, whose failures never repeat what was sent or answered.

`openai` is imported on first use: it is slow and large, and most installations never need it.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING

from apps.core.errors import Unavailable

if TYPE_CHECKING:
    from openai import OpenAI


RETRIES = 2


@dataclass(frozen=True)
class Endpoint:
    label: str
    prefix: str  # of the settings that a message tells the operator to check
    url: str
    api_key: str = field(repr=False)
    timeout: float

    def call[T](self, request: Callable[[OpenAI], T]) -> T:
        """Run `request`, which also reads the answer and may raise if it has the wrong shape."""
        if not self.url:
            raise Unavailable(f"No {self.label} is configured: set {self.prefix}_URL.")
        from openai.lib import rate_limit_retry_budget

        try:
            # Left alone, the library waits up to two minutes whenever a 429 asks it to.
            with rate_limit_retry_budget(self.timeout):
                return request(_client(self))
        except Unavailable:
            raise
        except Exception as error:
            problem = self._describe(error)
        # Raised out here, since the original error holds the request and the answer.
        raise Unavailable(f"The {self.label} {problem}.")

    def _describe(self, error: Exception) -> str:
        import openai

        if isinstance(error, openai.APITimeoutError):
            return f"did not answer within {self.timeout:g} s: raise {self.prefix}_TIMEOUT"
        if isinstance(error, openai.APIConnectionError):
            return f"cannot be reached: check {self.prefix}_URL and that its server is running"
        if isinstance(error, openai.AuthenticationError | openai.PermissionDeniedError):
            return f"refused the API key: check {self.prefix}_API_KEY"
        if isinstance(error, openai.RateLimitError):
            return "is limiting requests: try again later or raise its quota"
        if isinstance(error, openai.InternalServerError):
            return f"failed with status {error.status_code}: try again later or see its server's log"
        what = (
            f"status {error.status_code}" if isinstance(error, openai.APIStatusError) else "malformed output"
        )
        return f"answered with {what}: check {self.prefix}_MODEL and {self.prefix}_URL"


@lru_cache(maxsize=4)
def _client(endpoint: Endpoint) -> OpenAI:
    import openai

    client = openai.OpenAI(
        base_url=endpoint.url,
        api_key=endpoint.api_key or "none",  # The library insists on a key; local servers ignore it.
        timeout=endpoint.timeout,
        max_retries=RETRIES,
        # A redirect would send personal text to a host that nobody configured.
        http_client=openai.DefaultHttpxClient(follow_redirects=False),
    )
    # The constructor fills these from OPENAI_* variables, which are meant for another service.
    client.admin_api_key = client.organization = client.project = None
    client._custom_headers = {}
    return client
