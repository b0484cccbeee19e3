"""A page that uses the shared layout and every behaviour of app.js."""

from datetime import UTC, datetime

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template import engines
from django.urls import path

PAGE = """{% extends "layouts/console.html" %}{% load ui %}
{% block title %}Sample{% endblock %}
{% block content %}
  <p id="when">{{ noon|moment }}</p>
  <form hx-post="/save" hx-swap="innerHTML" novalidate>{{ form }}<button>Save</button></form>
  <div class="actions">
    <button hx-post="/approve" hx-target="#log" hx-swap="beforeend" data-shortcut="a">Approve</button>
    <button hx-post="/missing">Break</button>
    <button hx-post="/expired" hx-target="#log">Expire</button>
    <button hx-post="/approve" hx-swap="outerHTML">Replace</button>
  </div>
  <div id="log"></div>
  <label><input type="checkbox" data-shortcuts-toggle>Shortcuts</label>
  <label><input type="checkbox" data-select-all>All</label>
  <label><input type="checkbox" data-select>One</label>
  <label><input type="checkbox" data-select>Two</label>
  {% code_block "a <key>" %}
  <div class="bulk-bar"><span data-selected-count></span></div>
{% endblock %}"""


class NameForm(forms.Form):
    name = forms.CharField(help_text="As on your <badge>.")


def respond(request, source, context, status=200):
    return HttpResponse(engines.all()[0].from_string(source).render(context, request), status=status)


def sample(request):
    queue = {"label": "Queue", "url": "/", "icon": "inbox", "count_url": "/count"}
    noon = datetime(2026, 5, 1, 12, tzinfo=UTC)
    context = {"form": NameForm(), "noon": noon, "navigation": [{"items": [queue]}], "account_url": "/"}
    return respond(request, PAGE, context)


def save(request):
    form = NameForm(request.POST)
    if not form.is_valid():
        return respond(request, "{{ form }}<button>Save</button>", {"form": form}, status=422)
    messages.success(request, f"Saved {form.cleaned_data['name']}.")
    return HttpResponse("<p>Done</p>")


def leave(request):
    messages.success(request, "See you there.")
    return HttpResponse(headers={"HX-Redirect": "/"})


urlpatterns = [
    path("", sample),
    path("save", save),
    path("leave", leave),
    path("approve", lambda request: HttpResponse("<p>Approved</p>")),
    path("count", lambda request: HttpResponse("7")),
    path("expired", lambda request: redirect("/refused")),
    path("refused", lambda request: render(request, "403.html")),
]
