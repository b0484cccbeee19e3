from apps.core.scheduling import Job

SWEEP = Job("sweep", "apps.retention.sweep.runs.scheduled_sweep", minutes=1)

SCHEDULES = (
    SWEEP,
    Job("scrub", "apps.retention.scrub.scheduled_scrub", minutes=60),
)
