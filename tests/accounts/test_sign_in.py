from django.test import Client

from tests.support.cast import PASSWORD


def sign_in(email, password=PASSWORD, client=None, **extra):
    form = {"login": email, "password": password}
    return (client or Client()).post("/accounts/login/", form, follow=True, **extra)


def test_signing_in_leads_to_the_tenants_home(reviewer):
    assert Client().get("/", follow=True).request["PATH_INFO"] == "/accounts/login/"
    assert sign_in(reviewer.user.email.upper()).request["PATH_INFO"] == reviewer.path()
    assert reviewer.client.get("/accounts/2fa/").status_code == 200
