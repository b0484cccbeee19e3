from apps.core.scheduling import Job

SCHEDULES = [Job("Re-encrypt second factors", "apps.accounts.sign_in.second_factors.move_to_current_key", 60)]
