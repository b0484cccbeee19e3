from apps.core.scheduling import Job

SCHEDULES = [Job("Resume extraction jobs", "apps.conversations.jobs.resume_jobs", minutes=1)]
