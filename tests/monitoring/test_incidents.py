from datetime import timedelta
from uuid import UUID

import pytest
import time_machine
from django.utils import timezone

from apps.accounts.models import ApiKey, Subject
from apps.accounts.staff_looks import look_at
from apps.core.errors import Invalid, Stale
from apps.core.scope import tenant_scope
from apps.monitoring import inspection
from apps.monitoring.incidents import containment, lifecycle
from apps.monitoring.incidents.aftermath import receivers
from apps.monitoring.incidents.containment import Choice, confirm, preview
from apps.monitoring.jobs import monitor, trim_old_records
from apps.monitoring.models import Containment, Incident, Note, RootCause, Suspect
from apps.review.models import Case
from tests.monitoring.traffic import log, stored
from tests.support.cast import App, Staff, audit_trail, tables_holding

FEED = {"kind": "app", "id": "feed-quixote"}


@pytest.fixture
def incident(admin):
    return lifecycle.open_incident(admin.actor)


def contain(admin, incident, **choice):
    return confirm(admin.actor, incident.id, preview(admin.actor, incident.id, Choice(**choice)).id)


def test_the_inspector_is_text_free_until_a_reason_is_given_for_that_subject(admin, app):
    app.save("Likes green tea")
    app.save("Wants tea at meetings", scope="work")
    app.save("Likes jazz", subject="bob")
    path = admin.path(f"requests/{app.recall('Which tea?')['request_id']}/")

    look_at(admin.actor, "bob", "Something else")
    before = admin.client.get(path).text
    look_at(admin.actor, "ada", "A complaint")
    after = admin.client.get(path).text

    assert all(words in before for words in ("Meaning", "For another scope"))
    assert not any(words in before for words in ("green tea", "meetings"))
    assert all(words in after for words in ("green tea", "meetings"))
    app.ok("POST", "/erasures", {"subject": "ada"})
    assert "No longer stored" in admin.client.get(path).text


def test_every_kind_of_request_can_be_inspected_but_only_by_its_tenant(admin, app, outsider):
    app.save("Likes green tea", key="tea")
    app.listed(key="tea")
    app.recall("Anything?", subject="nobody")
    app.call("GET", "/reviews")
    messages = [{"role": "user", "content": "Which tea do I like?"}]
    app.ok("POST", "/context", {"subject": "ada", "conversation": "c", "messages": messages, "window": 8000})
    foreign = outsider.recall("Anything?")["request_id"]

    listed = admin.client.get(admin.path("requests/")).context["requests"]
    assert [each.kind for each in listed] == ["context", "denied", "recall", "lookup", "write"]
    for each in listed:
        found = admin.client.post(admin.path("requests/"), {"request_id": each.id}, follow=True)
        assert found.context["logged"] == each
    assert admin.client.get(admin.path(f"requests/{foreign}/")).status_code == 404
    assert admin.client.post(admin.path("incidents/open/"), {"request_id": foreign}).status_code == 404


def test_a_filter_searches_a_bounded_stretch_and_the_next_page_goes_on(admin, monkeypatch):
    monkeypatch.setattr(inspection, "SEARCHED_FOR_A_PAGE", 3)
    for minutes in range(5):
        log(admin.tenant, ago=timedelta(minutes=minutes), stale=int(minutes == 3))

    first = admin.client.get(admin.path("requests/?only=stale")).context
    second = admin.client.get(admin.path("requests/" + first["next_url"])).context

    assert (len(first["requests"]), len(second["requests"]), second["next_url"]) == (0, 1, None)


def test_a_source_is_revoked_for_every_subject_and_its_id_is_not_kept(
    admin, app, outsider, incident, superuser
):
    app.save("Likes green tea", source=FEED)
    app.save("Likes jazz", subject="bob", source=FEED)
    app.propose("Has asthma", category="health", source=FEED)
    app.save("Plays chess")
    outsider.save("Likes green tea", source=FEED)
    received = app.recall("Which tea?")["request_id"]
    app.recall("Anything?", subject="nobody")

    done = contain(admin, incident, by="source", source_id=FEED["id"])

    assert (done.matched, done.subjects, done.revoked) == (3, 2, 3)
    assert (app.listed(), app.listed("bob"), outsider.listed()) == (["Plays chess"], [], ["Likes green tea"])
    assert [case.status for case in stored(app.tenant, Case)] == ["withdrawn"]
    with tenant_scope(app.tenant.id):
        assert [str(each.id) for each in receivers(done)] == [received]
    assert tables_holding(superuser, "quixote") == {"records_memory"}
    assert app.propose("Likes green tea", source=FEED)["outcome"] == "rejected"


def test_an_api_key_is_contained_through_the_console_with_what_its_tokens_wrote(admin, app, incident):
    app.save("Plays chess")
    leaked = App.of(app.tenant)
    leaked.save("Likes green tea")
    leaked.with_token().save("Likes jazz")
    choice = {"api_key_id": stored(app.tenant, ApiKey)[-1].id}

    previewed = admin.client.post(admin.path(f"incidents/{incident.id}/contain/?by=api_key"), choice).url
    assert "Revoke 2 memories" in admin.client.get(previewed).text
    assert len(app.listed()) == 3
    admin.client.post(previewed)

    assert app.listed() == ["Plays chess"]


def test_a_time_range_covers_what_was_written_or_edited_in_it(admin, app, incident):
    app.save("Plays chess")
    edited = app.save("Likes green tea")["id"]
    since = timezone.now()
    app.save("Likes jazz")
    app.ok("PATCH", f"/memories/{edited}", {"content": "Likes black tea"}, subject="ada")
    until = timezone.now()
    app.save("Collects stamps")

    contain(admin, incident, by="time", since=since, until=until)

    assert app.listed() == ["Plays chess", "Collects stamps"]


def test_only_what_was_previewed_is_revoked(admin, app, incident):
    _, edited, deleted = (
        app.save(each, source=FEED)["id"] for each in ("Plays chess", "Likes tea", "Likes jazz")
    )
    previewed = preview(admin.actor, incident.id, Choice(by="source", memory_id=edited))
    app.save("Collects stamps", source=FEED)
    app.ok("PATCH", f"/memories/{edited}", {"content": "Likes coffee"}, subject="ada")
    app.ok("DELETE", f"/memories/{deleted}", subject="ada")

    for _ in range(2):
        done = confirm(admin.actor, incident.id, previewed.id)

    assert (done.matched, done.revoked) == (3, 1)
    assert app.listed() == ["Likes coffee", "Collects stamps"]


def test_the_monitor_finishes_a_containment_that_was_cut_short(admin, app, incident, monkeypatch):
    monkeypatch.setattr(containment, "BATCH", 1)
    for content in ("Plays chess", "Likes tea", "Likes jazz"):
        app.save(content, source=FEED)
    previewed = preview(admin.actor, incident.id, Choice(by="source", source_id=FEED["id"]))

    assert confirm(admin.actor, incident.id, previewed.id, deadline=0).revoked == 1
    with pytest.raises(Stale):
        lifecycle.close_incident(admin.actor, incident.id, RootCause.POLLUTION)
    monitor()

    assert app.listed() == []
    lifecycle.close_incident(admin.actor, incident.id, RootCause.POLLUTION)


def test_an_old_preview_a_closed_incident_and_an_open_ended_choice_revoke_nothing(admin, app, incident):
    choice = Choice(by="memory", memory_id=app.save("Plays chess")["id"])
    previewed = preview(admin.actor, incident.id, choice)

    for by in Containment.By:
        with pytest.raises(Invalid):
            preview(admin.actor, incident.id, Choice(by=by))
    with time_machine.travel(timezone.now() + timedelta(hours=2)), pytest.raises(Stale):
        confirm(admin.actor, incident.id, previewed.id)
    lifecycle.close_incident(admin.actor, incident.id, RootCause.RANKING)
    with pytest.raises(Stale):
        confirm(admin.actor, incident.id, previewed.id)
    assert app.listed() == ["Plays chess"]


def test_a_replacement_needs_a_reason_and_passes_the_gate(admin, app, incident, superuser):
    contain(admin, incident, by="memory", memory_id=app.save("Likes green tea", key="tea")["id"])
    path = admin.path(f"incidents/{incident.id}/replace/{stored(app.tenant, Suspect)[0].id}/")

    assert "/reason/" in admin.client.post(path, {"content": "Likes black tea"}).url
    look_at(admin.actor, "ada", "A complaint")
    assert admin.client.post(path, {"content": "Her password is hunter2-x9"}).status_code == 422
    assert tables_holding(superuser, "hunter2") == set()
    admin.client.post(path, {"content": "Likes black tea"})

    assert app.listed(key="tea") == ["Likes black tea"]


@pytest.mark.parametrize("gone", ["subject", "memory"])
def test_a_note_is_hidden_without_a_reason_and_goes_with_what_it_is_about(
    admin, app, incident, superuser, gone
):
    memory_id = app.save("Likes green tea")["id"]
    contain(admin, incident, by="memory", memory_id=memory_id)
    lifecycle.add_note(
        admin.actor, incident.id, "Zebulon rang", stored(app.tenant, Subject)[0].id, UUID(memory_id)
    )
    look_at(admin.actor, "ada", "A complaint")
    path = admin.path(f"incidents/{incident.id}/")

    assert "Zebulon" in admin.client.get(path).text
    unread = Staff(admin.tenant, "admin").client.get(path).text
    assert "Zebulon" not in unread
    assert "green tea" not in unread
    if gone == "subject":
        app.ok("POST", "/erasures", {"subject": "ada"})
    else:
        app.ok("DELETE", f"/memories/{memory_id}", subject="ada")

    assert tables_holding(superuser, "Zebulon") == set()
    assert stored(app.tenant, Suspect) == []
    assert admin.client.get(path).status_code == 200


def test_previews_notes_and_closed_incidents_age_out(admin, app, incident):
    preview(admin.actor, incident.id, Choice(by="memory", memory_id=app.save("Plays chess")["id"]))
    lifecycle.add_note(admin.actor, incident.id, "The feed was misconfigured")
    lifecycle.close_incident(admin.actor, incident.id, RootCause.POLLUTION)

    def left_after(days):
        with time_machine.travel(timezone.now() + timedelta(days)):
            trim_old_records()
        return [len(stored(app.tenant, model)) for model in (Suspect, Note, Incident)]

    assert [left_after(days) for days in (0, 1, 400, 800)] == [[1, 1, 1], [0, 1, 1], [0, 0, 1], [0, 0, 0]]
    assert "incident.note_deleted" in audit_trail(app.tenant)
