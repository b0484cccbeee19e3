"""The application that each web worker serves, loaded in full before `serve` forks."""

import gc
import os
import sys
from collections.abc import Callable, Iterable
from typing import Any

from django.core.signals import request_finished
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from django.http import HttpResponse
from django.urls import get_resolver
from django.utils.module_loading import import_string

from apps.core.embedding import embedder
from memory_console.bodies import UnmeasuredBody, skip_rest
from memory_console.failures import error_answer

os.environ["DJANGO_SETTINGS_MODULE"] = "memory_console.settings"
_django = get_wsgi_application()
get_resolver().resolve("/healthz")
embedder()
_keep_tidy = import_string("memory_console.serving.tidying.keep_tidy")
_early_refusal = import_string("apps.api.fair_share.early_refusal")
# The start of the next request does the same, and this would keep the answer waiting.
request_finished.disconnect(close_old_connections)
# What is loaded by now stays, so the collector need not walk through it, nor copy it into each worker.
gc.freeze()
# After each query, a quick request waits this long for a thread that is busy with a batch. Less would
# cost throughput: every waiting thread wakes this often.
sys.setswitchinterval(0.003)


def in_worker() -> Callable[..., Iterable[bytes]]:
    _keep_tidy()
    return application


def application(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    body = environ["wsgi.input"]
    if "HTTP_TRANSFER_ENCODING" in environ:
        # Django takes a body without a stated length for an empty one.
        unmeasured = UnmeasuredBody(body)
        environ.update({"wsgi.input": unmeasured, "CONTENT_LENGTH": str(unmeasured.longest)})

    response: Iterable[bytes]
    if busy := _early_refusal(environ):
        response = error_answer(429, busy.code, busy.detail)
        start_response("429 Too Many Requests", [*response.items(), ("Retry-After", str(busy.retry_after))])
    else:
        response = _django(environ, start_response)

    if environ.get("CONTENT_LENGTH"):
        skip_rest(body)
    if isinstance(response, HttpResponse):
        # granian sends a list in one piece, and anything else in chunks from another thread.
        response.close()
        return [response.content]
    return response
