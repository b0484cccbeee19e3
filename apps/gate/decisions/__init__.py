"""The reviewers' way through the gate. The queue, leases and votes are in `apps.review`."""

from apps.gate.decisions.deciding import MAX_BULK, Approval, Reason, approve, dismiss, reject, reject_all

__all__ = ["MAX_BULK", "Approval", "Reason", "approve", "dismiss", "reject", "reject_all"]
