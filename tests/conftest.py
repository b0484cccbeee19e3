import gc
import os

import hypothesis
import pytest

from tests.support.effort import THOROUGH

pytest_plugins = ["tests.support.database", "tests.support.browser", "tests.support.cast"]

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60 * THOROUGH,
    suppress_health_check=[hypothesis.HealthCheck.function_scoped_fixture, hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # Or each full collection would walk through all that the tests import.


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI") == "true" and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"CI allows no skipped test. {report.longrepr[2]}"
    return report
