from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import resolve, reverse
from ninja import Router
from prometheus_client.exposition import choose_encoder

from apps.api.http import ApiRequest, answers, json_answer
from apps.monitoring.figures.metrics import Snapshot
from apps.monitoring.telemetry import Report, report

router = Router(tags=["Monitoring"])

_PLAIN_TEXT = {
    "responses": {200: {"description": "OK", "content": {"text/plain": {"schema": {"type": "string"}}}}}
}


@router.post("/telemetry", response=answers(Report))
def report_on_a_request(request: ApiRequest, body: Report) -> HttpResponse:
    """Adds what only the app knows to a request, and answers with all that has been reported for it."""
    return json_answer({"request_id": body.request_id, **report(request.auth, body)})


@router.get("/metrics", response=answers(None), url_name="metrics", openapi_extra=_PLAIN_TEXT)
def read_metrics(request: ApiRequest) -> HttpResponse:
    """The tenant's figures for Prometheus, also served at /metrics. It needs `metrics` or `admin`."""
    encode, content_type = choose_encoder(request.headers.get("Accept", ""))
    return HttpResponse(encode(Snapshot(request.auth)), content_type=content_type)


def metrics_at_the_usual_address(request: HttpRequest) -> HttpResponseBase:
    response: HttpResponseBase = resolve(reverse("api:metrics")).func(request)
    return response
