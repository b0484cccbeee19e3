"""The list of what is remembered, and what can be done to several memories at once."""

from collections import Counter
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import Count, F, Func, IntegerField, Q, Value
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django_htmx.http import replace_url

from apps.accounts.subjects import not_found
from apps.core.errors import Stale
from apps.gate.edits import Edit, edit_memory
from apps.gate.proposals import Outcome
from apps.gate.upkeep import confirm_memories, set_paused
from apps.panel import listing
from apps.panel.forms import FilterForm, PlaceForm
from apps.panel.pages import VisitRequest, as_ids, leave_for, page, panel_page, pressed, visit_scope
from apps.panel.topics import Topic, load_topics
from apps.panel.wording import what_happened
from apps.records.access import get_memories
from apps.records.models import Memory

PAGE_SIZE = 20


@panel_page("GET", "POST")
def memories(request: VisitRequest) -> HttpResponse:
    """The words of a search travel by POST alone, which keeps them out of histories and logs."""
    action, ids = pressed(request)
    if action and not ids:
        messages.info(request, _("Tick at least one memory first."))
    elif action in ("delete", "move"):
        return leave_for(request, reverse(f"panel:{action}", query=[("ids", each) for each in ids]))
    elif action:
        _act(request, action, ids)

    subject, topics = request.subject, load_topics()
    live = listing.live_memories(subject)
    is_new = listing.is_new(subject, request.previous_visit)
    totals = list(
        live.values("category").annotate(
            all=Count("id"), new=Count("id", filter=is_new), scoped=Count("id", filter=~Q(scope=""))
        )
    )
    sent = request.POST or {name: request.GET.get(name) for name in ("topic", "show", "page")}
    in_use = {sent.get("topic"), *(total["category"] for total in totals)}
    form = FilterForm(sent, (topic for topic in topics.values() if topic.slug in in_use))
    form.is_valid()
    wanted = {name: form.cleaned_data.get(name, "") for name in form.fields}
    found = _find(request, topics, sent.get("turn_to") or sent.get("page"), **wanted)

    place = {
        "topic": wanted["topic"],
        "show": wanted["show"],
        "page": found.number if found.number > 1 else "",
    }
    url = reverse("panel:memories", query={name: value for name, value in place.items() if value})
    if url != list_url(request):
        request.session["list_url"] = url
    if request.POST and not request.htmx and not wanted["words"] and not form.errors:
        return redirect(url)

    shown = live.annotate(is_new=is_new).in_bulk(list(found))
    in_order = [shown[memory_id] for memory_id in found if memory_id in shown]
    new = {memory.id for memory in in_order if memory.is_new}
    context = {
        "form": form,
        "wanted": wanted,
        "is_filtered": any(wanted.values()),
        "page": found,
        "rows": listing.describe(subject, in_order, topics, new),
        "totals": {name: sum(total[name] for total in totals) for name in ("all", "new", "scoped")},
        "opened": ids[0] if " " in request.POST.get("action", "") else None,
        "turned": "turn_to" in sent,
    }
    return replace_url(page(request, "panel/memories.html", context), url)


@panel_page("GET", "POST", scoped=False)
def move(request: VisitRequest) -> HttpResponse:
    with visit_scope(request):
        chosen = chosen_memories(request)
        form = PlaceForm(request.POST or None, listing.places_of(request.subject))
    if not form.is_valid():
        return page(request, "panel/move.html", {"form": form, "chosen": chosen, "back": list_url(request)})
    moved, others = 0, Counter[str]()
    for memory in chosen:
        try:
            answer = edit_memory(request.actor, None, memory.id, Edit(scope=form.scope))
        except Stale as problem:  # one moved a moment ago may have replaced it
            others[problem.detail] += 1
            continue
        if answer.outcome in (Outcome.SAVED, Outcome.DUPLICATE):
            moved += 1
        else:
            others[what_happened(answer, edited=True)] += 1
    if moved:
        done = ngettext(
            "Changed where %(count)d memory applies.", "Changed where %(count)d memories apply.", moved
        )
        messages.success(request, done % {"count": moved})
    for sentence, count in others.items():
        rest = ngettext("For %(count)d memory: %(outcome)s", "For %(count)d memories: %(outcome)s", count)
        messages.warning(request, rest % {"count": count, "outcome": sentence})
    return redirect(list_url(request))


def chosen_memories(request: VisitRequest) -> list[Memory]:
    ids = as_ids(request.GET.getlist("ids"))
    if not ids:
        raise not_found()
    return sorted(get_memories(request.subject, ids), key=lambda memory: ids.index(memory.id))


def list_url(request: VisitRequest) -> str:
    """The list as they left it."""
    return str(request.session.get("list_url") or reverse("panel:memories"))


def _find(
    request: VisitRequest, topics: dict[str, Topic], number: str | None, words: str, topic: str, show: str
) -> Page[UUID]:
    """Ids alone: sorting thousands of whole rows takes several times as long."""
    found = listing.live_memories(request.subject).filter(
        listing.shown_by(show, request.subject, request.previous_visit), listing.holds_words(words)
    )
    if topic:
        found = found.filter(category=topic)
    place = Func(Value(list(topics)), F("category"), function="array_position", output_field=IntegerField())
    ids = found.order_by(place, "-observed_at", "-id").values_list("id", flat=True)
    # Matching words is the slow part, so it is done once, and not again for the count.
    return Paginator(list(ids) if words else ids, PAGE_SIZE).get_page(number)


def _act(request: VisitRequest, action: str, ids: list[UUID]) -> None:
    if action == "pause":
        count = set_paused(request.actor, None, ids, paused=True)
        done = ngettext(
            "The assistant has stopped using %(count)d memory. It stays here until you want it again.",
            "The assistant has stopped using %(count)d memories. They stay here until you want them again.",
            count,
        )
    elif action == "resume":
        count = set_paused(request.actor, None, ids, paused=False)
        done = ngettext("%(count)d memory can be used again.", "%(count)d memories can be used again.", count)
    elif action == "confirm":
        count = confirm_memories(request.actor, None, ids)
        done = ngettext(
            "Thank you. You confirmed %(count)d memory.",
            "Thank you. You confirmed %(count)d memories.",
            count,
        )
    elif action == "keep":
        count = confirm_memories(request.actor, None, ids, keep_longer=True)
        done = ngettext(
            "We will keep %(count)d memory for as long as we can, and count it as confirmed.",
            "We will keep %(count)d memories for as long as we can, and count them as confirmed.",
            count,
        )
    else:
        raise not_found()
    if count:
        messages.success(request, done % {"count": count})
    else:
        messages.info(request, _("There was nothing to change."))
