"""Holds conversations through the API, and stands in for the django-q worker."""

from itertools import count

from django.utils.module_loading import import_string
from django_q.models import OrmQ

_numbers = count(1)


def turn(said):
    """A string is the user's; a pair is (role, content); a dict is sent as it is, given an id."""
    if isinstance(said, str):
        said = ("user", said)
    if isinstance(said, tuple):
        said = {"role": said[0], "content": said[1]}
    return {"id": f"turn-{next(_numbers)}", "role": "user", **said}


def batch(*said, subject="ada", conversation="chat", **fields):
    return {
        "subject": subject,
        "conversation": conversation,
        "turns": [turn(each) for each in said],
        **fields,
    }


def send(app, *said, **fields):
    return app.ok("POST", "/turns", batch(*said, **fields))


def run_worker():
    while queued := OrmQ.objects.order_by("id").first():
        task = queued.task
        queued.delete()
        import_string(task["func"])(*task["args"])


def talk(app, *said, subject="ada", **fields):
    """Sends turns, runs their job, and gives its results."""
    job_id = send(app, *said, subject=subject, **fields)["job"]
    run_worker()
    job = app.ok("GET", f"/jobs/{job_id}", subject=subject)
    assert job["status"] == "done", job
    return job["results"]


def stored_turns(app, subject="ada", conversation="chat"):
    page = app.ok("GET", "/turns", subject=subject, conversation=conversation, limit=1000)
    return [each["content"] for each in page["items"]]


def quotes(app, query, **fields):
    return app.recalled(query, layers=["turns"], **fields)
