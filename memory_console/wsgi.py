"""The application that each web worker serves, loaded in full before its first request."""

import gc
import os
from collections.abc import Iterable
from io import BytesIO
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse, JsonResponse
from django.urls import get_resolver
from django.utils.module_loading import import_string

from apps.core.embedding import embedder

os.environ["DJANGO_SETTINGS_MODULE"] = "memory_console.settings"
_django = get_wsgi_application()
get_resolver().resolve("/healthz")
embedder()
import_string("apps.records.index_cache.keep_tidy")()
# What is loaded by now stays, so the collector need not walk through it again.
gc.freeze()


def application(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    body = environ["wsgi.input"]
    if "HTTP_TRANSFER_ENCODING" in environ:
        # Django takes a body without a stated length for an empty one.
        content = body.read(limit + 1)
        if len(content) > limit:
            refusal = JsonResponse({"code": "too_large", "detail": f"body: at most {limit} bytes"})
            start_response("413 Content Too Large", list(refusal.items()))
            return [refusal.content]
        environ.update({"wsgi.input": BytesIO(content), "CONTENT_LENGTH": str(len(content))})

    response = _django(environ, start_response)

    # granian drops a keep-alive connection whose request was not read to the end.
    if 0 < int(environ.get("CONTENT_LENGTH") or 0) <= limit:
        body.read()
    if isinstance(response, HttpResponse):
        # granian sends a list in one piece, and anything else in chunks from another thread.
        response.close()
        return [response.content]
    return response
