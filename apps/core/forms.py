"""How every form is drawn and bound, and how it shows a refusal."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.forms import BaseForm
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, QueryDict

from apps.core.errors import Invalid, Stale


class FormRenderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


def posted(request: HttpRequest) -> QueryDict | None:
    """What to bind a form to. An empty POST still binds it, so that its errors show."""
    return request.POST if request.method == "POST" else None


@contextmanager
def problems_shown_on(form: BaseForm) -> Iterator[None]:
    """Turns a service's refusal of the values into an error on the form."""
    try:
        yield
    except Invalid as problem:
        form.add_error(problem.field if problem.field in form.fields else None, problem.reason)
    except Stale as problem:
        form.add_error(None, problem.detail)


def form_status(form: BaseForm) -> int:
    return 422 if form.errors else 200
