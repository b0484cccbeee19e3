from django.urls import include, path

from apps.console.navigation import section_modules

app_name = "console"

urlpatterns = [
    path("<uuid:tenant_id>/", include([each for module in section_modules() for each in module.urlpatterns])),
]
