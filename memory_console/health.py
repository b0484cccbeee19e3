from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from apps.core import sql


@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    sql.run("SELECT 1")
    return JsonResponse({"status": "ok"})
