from django.urls import path

from apps.console.entrance import tenants

urlpatterns = [
    path("", tenants.start, name="start"),
    path("console/", tenants.start),
    path("console/switch/", tenants.switch_tenant, name="switch_tenant"),
]
