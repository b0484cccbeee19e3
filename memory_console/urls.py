from django.urls import include, path

from apps.api.mem0.routes import api as mem0_api
from apps.api.routes.telemetry import metrics_at_the_usual_address
from apps.api.v1 import api
from memory_console import health

urlpatterns = [
    path("api/v1/", api.urls),
    path("mem0/", mem0_api.urls),
    path("healthz", health.healthz),
    path("metrics", metrics_at_the_usual_address),
    path("", include("apps.console.entrance.urls")),
    path("accounts/", include("apps.accounts.sign_in.urls")),
    path("panel/", include("apps.panel.urls")),
    path("console/", include("apps.console.urls")),
]

handler500 = "memory_console.failures.server_error"
