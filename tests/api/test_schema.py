"""Requests generated from the OpenAPI document, valid and not, get answers that the document describes."""

import hypothesis
import pytest
import schemathesis
from django.core.wsgi import get_wsgi_application
from hypothesis import strategies as st
from schemathesis.specs.openapi import checks

from tests.review.desk import Desk, hold
from tests.support.cast import App
from tests.support.effort import THOROUGH
from tests.support.talk import send

CHECKS = [
    schemathesis.checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
WEB = get_wsgi_application()
SCHEMA = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", WEB)
OPERATIONS = {each.ok().label: each.ok() for each in SCHEMA.get_all_operations()}
# So that the rest still find what they name.
REMOVING_LAST = sorted(OPERATIONS, key=lambda label: ("erasures" in label, label.startswith("DELETE")))


@pytest.fixture
def real_values(app, key):
    """By field. Random ones would seldom get past the first look-up."""
    memory, desk = app.save("Likes green tea", key="drink"), Desk.at(app.tenant)
    key.ok("PUT", "/documents/refunds", {"content": "Refunds take five days."})
    return {
        "subject": "ada",
        "category": "preference",
        "slug": "interest",
        "conversation": "chat",
        "memory_id": memory["id"],
        "case_id": desk.case_of(hold(app))["id"],
        "version": 1,
        "name": "refunds",
        "job_id": send(app, "I play the cello.")["job"],
        "request_id": app.recall("tea")["request_id"],
        "token_id": app.ok("POST", "/subject-tokens", {"subject": "ada"})["id"],
        "receipt_id": app.ok("POST", "/erasures", {"subject": "bob"})["id"],
    }


@pytest.fixture
def key(tenant):
    return App.of(tenant, ["read", "write", "erase", "review", "admin"])


def test_no_request_gets_a_server_error_or_an_undocumented_answer(key, real_values, subtests):
    served = set()

    def probe(operation):
        modes = [operation.as_strategy(mode) for mode in schemathesis.GenerationMode]

        @hypothesis.given(st.one_of(modes), st.sampled_from([True, True, True, False]))
        @hypothesis.settings(max_examples=5 * THOROUGH, suppress_health_check=list(hypothesis.HealthCheck))
        def answers_as_documented(case, make_real):
            if make_real:
                if "subject" in operation.query:
                    case.query = {**(case.query or {}), "subject": "ada"}
                for part in (case.path_parameters, case.query, case.body):
                    if isinstance(part, dict):
                        part.update({name: real_values[name] for name in part.keys() & real_values.keys()})
            response = case.call(headers={"Authorization": f"Bearer {key.secret}"})
            case.validate_response(response, checks=CHECKS)
            if response.status_code == 200:
                served.add(operation.label)

        answers_as_documented()

    for label in REMOVING_LAST:
        with subtests.test(label):
            probe(OPERATIONS[label])
    assert len(served) > 0.75 * len(OPERATIONS), OPERATIONS.keys() - served
