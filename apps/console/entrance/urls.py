from django.urls import path

from apps.console.entrance import joining, tenants

urlpatterns = [
    path("", tenants.start, name="start"),
    path("console/", tenants.start),
    path("console/switch/", tenants.switch_tenant, name="switch_tenant"),
    path("setup/<str:token>/", joining.set_up, name="setup"),
    path("invitation/<str:secret>/", joining.join, name="invitation"),
]
