"""Holds writes, and decides them through the API."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import time_machine
from django.db import connection
from django.utils import timezone

from tests.support.cast import App

ASTHMA = "I have asthma and use an inhaler"
DIABETES = "I was diagnosed with diabetes"
GRANT = "My sister may approve refunds on my account"
TEA = "I like green tea"


def hold(app, content=ASTHMA, category="health", **fields):
    answer = app.propose(content, category=category, **fields)
    assert answer["outcome"] == "queued", answer
    return answer["memory"]


class Desk(App):
    @classmethod
    def at(cls, tenant, maker=None):
        return cls.of(tenant, ["review"], maker)

    def cases(self, **query):
        return self.ok("GET", "/reviews", **query)["items"]

    def case_of(self, memory):
        return next(case for case in self.cases() if case["memory"]["id"] == memory["id"])

    def send(self, case, decision="approve", **fields):
        body = {"decision": decision, "version": case["version"], **fields}
        return self.call("POST", f"/reviews/{case['id']}/decision", body)

    def decide(self, case, decision="approve", **fields):
        response = self.send(case, decision, **fields)
        assert response.status_code == 200, response.content
        return response.json()

    def refusal(self, case, decision="approve", **fields):
        response = self.send(case, decision, **fields)
        return response.status_code, response.json().get("code")


def case_path(case, rest=""):
    return f"queue/{case['id']}/{rest}"


def take_step(staff, case, step, **fields):
    body = {"step": step, "version": case["version"], **fields}
    return staff.client.post(staff.path(case_path(case)), body)


def screen_of(staff, rest):
    return staff.client.get(staff.path(rest)).content.decode()


def later(**span):
    return time_machine.travel(timezone.now() + timedelta(**span))


def at_once(*calls):
    barrier = Barrier(len(calls))

    def run(call):
        barrier.wait()
        try:
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))
