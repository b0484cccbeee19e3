"""Holds writes, and decides them through the API."""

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
