"""A held write is judged again when its wait ends, under the policy of that day."""

from apps.policy.screening import Finding
from apps.policy.verdicts import Policy
from apps.records.models import Memory


def earlier_findings(memory: Memory, policy: Policy) -> list[Finding]:
    """What screening found, or suspected, when it was held."""
    topics = {reason: reason.removeprefix("possibly_") for reason in memory.reasons}
    return [
        Finding(topic, "earlier", certain=topic == reason)
        for reason, topic in topics.items()
        if topic in policy.rules
    ]
