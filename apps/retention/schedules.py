from apps.core.scheduling import Job

SWEEP = Job("sweep", "apps.retention.sweep.runs.scheduled_sweep", minutes=1)

SCHEDULES = (SWEEP,)
