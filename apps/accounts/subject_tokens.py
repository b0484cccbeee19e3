"""Credentials for one subject: tokens for the API, and single-use links to the panel."""

from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.actors import SUBJECT_RIGHTS, TOKEN_RIGHTS, Actor, ActorKind, Can, as_subject, as_system
from apps.accounts.authentication import SUBJECT_TOKEN_PREFIX, new_secret, secret_digest
from apps.accounts.models import Subject, SubjectToken, Tenant
from apps.accounts.subjects import Who, changing_subject
from apps.audit.events import record
from apps.core.errors import Forbidden, NotFound
from apps.core.scope import system_scope

TOKEN_LIFETIME = timedelta(hours=1)
MAX_TOKEN_LIFETIME = timedelta(days=365)
SHORT_LIFETIME = timedelta(days=1)
MAX_CONNECTED_SHOWN = 50
LINK_LIFETIME = timedelta(minutes=15)
VISIT_LIFETIME = timedelta(hours=2)


def mint_subject_token(
    actor: Actor, who: Who, lifetime: timedelta = TOKEN_LIFETIME, name: str = ""
) -> tuple[SubjectToken, str]:
    """The token has no right that its maker lacks."""
    _refuse_tokens(actor)
    if not actor.rights & TOKEN_RIGHTS or actor.kind is ActorKind.STAFF:
        actor.require(Can.READ)
    return _mint(actor, who, SubjectToken.Purpose.API, min(lifetime, MAX_TOKEN_LIFETIME), name)


def mint_panel_link(actor: Actor, who: Who) -> tuple[SubjectToken, str]:
    """Whoever holds the link can read, write and erase, so its maker must be able to as well."""
    _refuse_tokens(actor)
    actor.require(*sorted(SUBJECT_RIGHTS, key=lambda right: right.name))
    return _mint(actor, who, SubjectToken.Purpose.PANEL, LINK_LIFETIME, "")


def panel_path(link_secret: str) -> str:
    return f"/panel/enter/{link_secret}/"


def panel_entry(tenant: Tenant, who: Who) -> str:
    """A fresh link's path, to redirect to. The caller has made sure that its user is this subject."""
    return panel_path(mint_panel_link(as_system(tenant), who)[1])


def connected_tokens(subject: Subject) -> list[SubjectToken]:
    """The subject tokens that work now, less the nameless ones that an app mints for a single chat."""
    tokens = _working(SubjectToken.Purpose.API).filter(subject=subject)
    short_lived = Q(name="", expires_at__lte=F("created_at") + SHORT_LIFETIME)
    return list(tokens.exclude(short_lived).order_by("-created_at")[:MAX_CONNECTED_SHOWN])


def revoke_subject_token(actor: Actor, who: Who, token_id: UUID) -> None:
    _refuse_tokens(actor)
    actor.require(Can.SWITCH)
    with changing_subject(actor, who) as subject:
        tokens = SubjectToken.objects.filter(subject=subject, id=token_id, revoked_at=None)
        if not tokens.update(revoked_at=timezone.now()):
            raise NotFound(_("There is no such subject token."))
        record(actor, "subject_token.revoked", subject.id, token_id)


def start_visit(link_secret: str) -> UUID | None:
    """Uses up a panel link. Gives the id that `visitor` takes, or None if the link no longer works."""
    now = timezone.now()
    with system_scope():
        unused = _panel_links().filter(digest=secret_digest(link_secret), last_used_at=None)
        link = unused.first()
        if link is None or not unused.update(last_used_at=now, expires_at=now + VISIT_LIFETIME):
            return None
        record(as_subject(link.tenant, link.subject), "subject.visited", link.subject_id, link.id)
    return link.id


def app_behind(link_secret: str) -> str:
    """The address of the app that a panel link came from, whether or not the link still works."""
    with system_scope():
        links = SubjectToken.objects.filter(
            purpose=SubjectToken.Purpose.PANEL, digest=secret_digest(link_secret)
        )
        return links.values_list("tenant__app_url", flat=True).first() or ""


def visitor(visit_id: UUID) -> Actor | None:
    with system_scope():
        link = _panel_links().filter(id=visit_id).first()
    return as_subject(link.tenant, link.subject) if link else None


def note_visit(subject: Subject) -> datetime | None:
    """Gives the time of the visit before this one. The caller holds the subject's lock."""
    previous, subject.last_visit_at = subject.last_visit_at, timezone.now()
    subject.save(update_fields=["last_visit_at"])
    return previous


def _panel_links() -> QuerySet[SubjectToken]:
    return _working(SubjectToken.Purpose.PANEL).select_related("tenant", "subject")


def _working(purpose: str) -> QuerySet[SubjectToken]:
    now = timezone.now()
    return (
        SubjectToken.objects.filter(purpose=purpose, revoked_at=None, expires_at__gt=now)
        .exclude(api_key__revoked_at__isnull=False)
        .exclude(api_key__expires_at__lte=now)
    )


def _refuse_tokens(actor: Actor) -> None:
    if actor.kind is ActorKind.SUBJECT_TOKEN:
        raise Forbidden("A subject token may not mint or revoke links and tokens.")


def _mint(actor: Actor, who: Who, purpose: str, lifetime: timedelta, name: str) -> tuple[SubjectToken, str]:
    secret = new_secret(SUBJECT_TOKEN_PREFIX if purpose == SubjectToken.Purpose.API else "")
    with changing_subject(actor, who, create=True) as subject:
        token = SubjectToken.objects.create(
            tenant=actor.tenant,
            subject=subject,
            purpose=purpose,
            name=name,
            digest=secret_digest(secret),
            api_key_id=actor.api_key_id,
            expires_at=timezone.now() + lifetime,
        )
        record(actor, "subject_token.created", subject.id, token.id, purpose=purpose)
    return token, secret
