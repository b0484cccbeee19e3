from typing import Any

from django import forms
from django.contrib.auth.password_validation import validate_password
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User


class NewPasswordForm(forms.Form):
    email = forms.EmailField(
        label=_("Email"), max_length=254, widget=forms.EmailInput({"autocomplete": "username"})
    )
    password = forms.CharField(
        label=_("Password"),
        help_text=_("At least 12 characters, such as a few words."),
        strip=False,
        max_length=1_000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )

    def clean_password(self) -> str:
        password: str = self.cleaned_data["password"]
        validate_password(password, User(email=self.cleaned_data.get("email", "")))
        return password


class JoinForm(NewPasswordForm):
    def __init__(self, data: Any, email: str) -> None:
        super().__init__(data, initial={"email": email})
        self.fields["email"].disabled = True


class NewTenantForm(forms.Form):
    name = forms.CharField(
        label=_("Organisation name"),
        help_text=_("People see it above what is remembered about them."),
        max_length=100,
    )
    personal = forms.TypedChoiceField(
        label=_("Who approves risky memories, such as health or money?"),
        choices=[
            ("no", _("A review team. This is for an app with users.")),
            ("yes", _("I do. This is a personal set-up, for my own memories.")),
        ],
        coerce="yes".__eq__,
        widget=forms.RadioSelect,
    )


class SetupForm(NewTenantForm, NewPasswordForm):
    field_order = ("name", "email", "password", "personal")
