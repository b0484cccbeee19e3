from apps.core.scheduling import Job

SCHEDULES = [Job("reembed", "apps.records.reembedding.reembed_for_a_while", minutes=1)]
