from django.http import HttpResponse
from django.urls import path
from django.utils.translation import gettext_lazy as _

from apps.console.navigation import Group, MenuEntry
from apps.console.pages import StaffRequest, page, staff_page


@staff_page()
def home(request: StaffRequest) -> HttpResponse:
    return page(request, "console/home/home.html")


urlpatterns = [path("", home, name="home")]
MENU = [MenuEntry(Group.WORK, 0, _("Home"), "home", "home", None)]
