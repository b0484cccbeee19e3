class StartupError(Exception):
    """Something that the operator must fix. The message is one sentence that says how."""
