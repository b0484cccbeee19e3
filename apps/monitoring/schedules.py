from apps.core.scheduling import Job

SCHEDULES = (
    Job("monitor", "apps.monitoring.jobs.monitor", minutes=1),
    Job("golden cases", "apps.monitoring.jobs.rerun_golden_cases", minutes=1),
)
