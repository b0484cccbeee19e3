from apps.core.scheduling import Job

SCHEDULES = [
    Job("Resume extraction jobs", "apps.conversations.jobs.resume_jobs", minutes=1),
    Job("Reflect on changed memories", "apps.conversations.reflection.reflect_on_changes", minutes=60),
]
