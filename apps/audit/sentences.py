"""Each audit action in plain words. The viewer shows who did it beside the sentence."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

_MEMORIES = {
    "import.finished": _("Imported memories from a file"),
    "memory.saved": _("Saved a memory"),
    "memory.held": _("Proposed a memory, which was held"),
    "memory.refused": _("Proposed a memory, which was refused"),
    "memory.repeated": _("Repeated a memory"),
    "memory.replaced": _("Replaced a memory with a newer one"),
    "memory.conflicted": _("Proposed a memory that contradicts another"),
    "memory.confirmed": _("Confirmed a memory"),
    "memory.edited": _("Corrected a memory"),
    "memory.paused": _("Paused a memory"),
    "memory.resumed": _("Resumed a memory"),
    "conflict.resolved": _("Settled a conflict between two memories"),
    "memory.outdated": _("Reported a memory as outdated"),
    "turns.stored": _("Stored turns of a conversation"),
}
_READING = {
    "recall.served": _("Recalled memories"),
    "lookup.served": _("Looked up a memory by its key"),
    "context.served": _("Assembled a context"),
    "memories.read": _("Listed memories"),
    "turns.read": _("Read turns of a conversation"),
    "subject.looked_at": _("Gave a reason for looking at a subject's data"),
    "subject.exported": _("Exported a subject's data"),
    "audit.exported": _("Exported the audit log"),
}
_REVIEW = {
    "case.viewed": _("Looked at a case"),
    "case.voted": _("Gave one of the approvals that a case needs"),
    "case.approved": _("Approved a held write"),
    "case.rejected": _("Rejected a held write"),
    "case.edited": _("Amended a held write"),
    "case.escalated": _("Escalated a case to the admins"),
    "case.appealed": _("Appealed a rejection"),
    "case.lapsed": _("Closed a case that nobody decided in time"),
    "case.withdrawn": _("Closed a case whose write was withdrawn"),
}
_DELETION = {
    "memory.deleted": _("Deleted a memory"),
    "memory.revoked": _("Took a memory out of use"),
    "memory.expired": _("Ended a memory that had expired"),
    "memory.purged": _("Purged a memory after its grace period"),
    "memory.fell": _("Removed a summary line or reflection that had lost its source"),
    "turns.expired": _("Deleted turns that had expired"),
    "conversation.deleted": _("Deleted a conversation"),
    "subject.erased": _("Erased a subject"),
    "sweep.requested": _("Started the sweep"),
}
_SUBJECTS = {
    "subject.visited": _("Opened the panel"),
    "subject.switched": _("Changed a subject's settings"),
    "subject_token.created": _("Made a subject token or panel link"),
    "subject_token.revoked": _("Revoked a subject token"),
}
_ACCESS = {
    "api_key.created": _("Created an API key"),
    "api_key.rotated": _("Rotated an API key"),
    "api_key.revoked": _("Revoked an API key"),
    "invitation.created": _("Invited a staff member"),
    "invitation.accepted": _("Accepted an invitation"),
    "invitation.withdrawn": _("Withdrew an invitation"),
    "staff.added": _("Added a staff member"),
    "staff.removed": _("Removed a staff member"),
    "staff.role_changed": _("Changed a staff member's role"),
    "staff.signed_in": _("Signed in"),
    "staff.sign_in_failed": _("Refused a sign-in"),
    "staff.signed_out": _("Signed out"),
    "staff.signed_out_by_admin": _("Signed a staff member out everywhere"),
    "staff.password_changed": _("Changed a password"),
    "staff.password_reset": _("Reset a password"),
    "staff.provider_reset": _("Untied an account from its id at the sign-in provider"),
    "staff.mfa_added": _("Set up a second factor"),
    "staff.mfa_removed": _("Removed a second factor"),
    "staff.recovery_codes_renewed": _("Made new recovery codes"),
    "demo.role_taken": _("Took another role in the demo"),
}
_SETTINGS = {
    "tenant.created": _("Created the tenant"),
    "tenant.changed": _("Changed the tenant's settings"),
    "category.created": _("Added a category"),
    "category.changed": _("Changed a category"),
    "ranking.changed": _("Changed the ranking"),
    "demo.reset": _("Reset the demo"),
    "webhook.added": _("Added a webhook endpoint"),
    "webhook.changed": _("Changed a webhook endpoint"),
    "webhook.rotated": _("Rotated a webhook endpoint's secret"),
    "webhook.removed": _("Removed a webhook endpoint"),
    "webhook.pinged": _("Sent a test webhook"),
    "webhook.redelivered": _("Sent webhooks again"),
}
_DOCUMENTS = {
    "document.saved": _("Saved a version of a document"),
    "document.deleted": _("Deleted a document"),
    "dispute.opened": _("Found two documents that disagree"),
    "dispute.settled": _("Settled a dispute between two documents"),
}
_INCIDENTS = {
    "alert.raised": _("Raised an alert"),
    "alert.resolved": _("Ended an alert"),
    "incident.opened": _("Opened an incident"),
    "incident.previewed": _("Previewed a containment"),
    "incident.contained": _("Contained an incident"),
    "incident.corrected": _("Replaced a memory in an incident"),
    "incident.noted": _("Added a note to an incident"),
    "incident.note_deleted": _("Deleted a note of an incident"),
    "incident.closed": _("Closed an incident"),
    "incident.reopened": _("Reopened an incident"),
    "golden_case.created": _("Added a golden case"),
    "golden_case.changed": _("Changed a golden case"),
    "golden_case.deleted": _("Deleted a golden case"),
}
_OPERATIONS = {
    "backup.started": _("Started a backup"),
    "backup.destroyed": _("Recorded that a backup was destroyed"),
    "backup.restored": _("Restored a backup; the events between it and this one are lost"),
    "scrub.finished": _("Scrubbed the database's files"),
    "audit.verified": _("Verified the audit log"),
    "audit.trimmed": _("Deleted events that were past the audit period"),
    "audit.checkpoints_replaced": _("Replaced lost checkpoints"),
}

KINDS: Mapping[str, tuple[StrOrPromise, Mapping[str, StrOrPromise]]] = {
    "memories": (_("Writes"), _MEMORIES),
    "reading": (_("Reads"), _READING),
    "review": (_("Review"), _REVIEW),
    "deletion": (_("Expiry and deletion"), _DELETION),
    "subjects": (_("Subjects' settings and tokens"), _SUBJECTS),
    "access": (_("Staff and API keys"), _ACCESS),
    "settings": (_("Policy and settings"), _SETTINGS),
    "documents": (_("Documents"), _DOCUMENTS),
    "incidents": (_("Alerts and incidents"), _INCIDENTS),
    "operations": (_("Operations"), _OPERATIONS),
}
SENTENCES = {action: words for _label, actions in KINDS.values() for action, words in actions.items()}


def sentence_for(action: str) -> str:
    return str(SENTENCES.get(action) or gettext("Did “%(action)s”") % {"action": action})
