"""Short runs of benchmarks/reliability. They check its promises, and none of its figures."""

from concurrent.futures import ThreadPoolExecutor

from benchmarks.outside_postgres import outside_postgres
from benchmarks.reliability import faults, load, nodes
from benchmarks.reliability.report import Report
from memory_console.postgres import programs


def test_nothing_is_lost_or_returns_after_faults():
    assert faults.run(9, unaided_seconds=0, client_count=2).broken == []


def test_load_stays_within_each_subject_and_a_flood_spares_the_other_tenant():
    plan = load.Plan(
        seconds=1,
        subjects=8,
        memories=10,
        flood_seconds=1,
        flood_connections=16,
        flood_batchers=3,
        flood_batch=250,
    )
    report = Report()
    # In a thread of its own, because Playwright may have an event loop running in this one.
    with ThreadPoolExecutor(1) as pool:
        load.check_answers(report, pool.submit(load.run, plan, "--workers", "1").result())
    assert report.broken == []


def test_two_nodes_behind_a_tls_proxy_behave_as_one():
    with outside_postgres(programs.runnable_bin()) as postgres:
        assert nodes.run(postgres, nodes.PLAIN_LOGIN, hurried=True).broken == []
