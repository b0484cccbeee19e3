from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from apps.accounts.actors import Can
from apps.console.pages import StaffRequest, address, staff_page
from apps.demo import demos


@staff_page(Can.MANAGE, scoped=False)
@require_POST
def open_demo(request: StaffRequest) -> HttpResponse:
    return redirect("console:home", demos.open_demo(request.actor, request.user).id)


@staff_page()
@require_POST
def see_demo_as(request: StaffRequest) -> HttpResponse:
    role = request.POST.get("role", "")
    if role == "subject":
        return redirect(demos.link_to_demo_subject(request.actor))
    demos.take_role(request.actor, role)
    return redirect(address(request, "home"))


@staff_page(scoped=False)
@require_POST
def reset_demo(request: StaffRequest) -> HttpResponse:
    demos.reset_demo(request.actor)
    messages.success(request, _("The demo is as new."))
    return redirect(address(request, "home"))


urlpatterns = [
    path("demo/", open_demo, name="open_demo"),
    path("demo/role/", see_demo_as, name="see_demo_as"),
    path("demo/reset/", reset_demo, name="reset_demo"),
]
