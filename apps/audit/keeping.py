from apps.audit import ledger
from apps.audit.chain import checkpoints
from apps.audit.chain.sealing import seal_events

SECONDS_BETWEEN_SEALS = 20
# How PostgreSQL lists the connections of a running server, on whichever node.
SERVING_APPLICATION_NAME = "memory-console serve"


def keep_log() -> None:
    """Seals new events, and brings this node's checkpoints and ledger up to date. Every node runs it."""
    seal_events()
    checkpoints.catch_up()
    ledger.catch_up()
