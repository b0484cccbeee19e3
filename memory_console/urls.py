from django.urls import path

from memory_console import health

urlpatterns = [
    path("healthz", health.healthz),
]

handler500 = "memory_console.failures.server_error"
