"""The owner of a personal tenant, who is both its admin and its subject."""

from django.utils.translation import gettext as _

from apps.accounts.actors import as_system
from apps.accounts.models import Membership, Subject, SubjectToken, Tenant
from apps.accounts.subject_tokens import MAX_TOKEN_LIFETIME, mint_subject_token, panel_entry
from apps.core.errors import NotFound

OWN_SUBJECT = "me"


def is_owner(tenant: Tenant, subject: Subject) -> bool:
    return tenant.personal and subject.external_id == OWN_SUBJECT


def require_owner(member: Membership) -> None:
    if not member.is_subject:
        raise NotFound(_("Only the owner of a personal set-up has memories here."))


def link_to_own_panel(member: Membership) -> str:
    """A single-use path."""
    require_owner(member)
    return panel_entry(member.tenant, OWN_SUBJECT)


def connect_assistant(member: Membership, name: str) -> tuple[SubjectToken, str]:
    """A lasting subject token, which the owner can revoke in their panel."""
    require_owner(member)
    return mint_subject_token(as_system(member.tenant), OWN_SUBJECT, MAX_TOKEN_LIFETIME, name)
