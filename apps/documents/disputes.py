"""Documents that answer one topic differently: the higher authority wins, and equals go to review."""

from uuid import UUID

import numpy as np
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.actors import Actor, Can
from apps.audit.events import record
from apps.core.embedding import Vectors
from apps.core.errors import Invalid, NotFound
from apps.core.scope import tenant_scope
from apps.core.text import normalised
from apps.documents.models import Chunk, Dispute, Document
from apps.records.search_data import model_number

MAX_ON_A_TOPIC = 50
SAME_MATTER = 0.3


def open_disputes_with(actor: Actor, new: Document, vectors: Vectors) -> None:
    """No rule can show that two wordings agree, so any two on the same matter count as differing."""
    if not new.topic or new.state == "replaced":
        return
    rivals = Document.objects.filter(_in_force(), tenant=actor.tenant, topic=new.topic).exclude(name=new.name)
    if rivals.values("name").distinct().count() >= MAX_ON_A_TOPIC:
        raise Invalid(
            "topic", _("Too many documents share it. A topic names one question, not a whole field")
        )
    for rival in rivals:
        if normalised(rival.content) == normalised(new.content) or not _same_matter(rival, vectors):
            continue
        dispute = Dispute(tenant=actor.tenant, earlier=rival, later=new)
        if rival.authority != new.authority:
            dispute.settled = Dispute.Settled.BY_AUTHORITY
            dispute.winner_id = max(rival, new, key=lambda document: document.authority).id
        elif _won_before(new.name, rival):
            dispute.settled, dispute.winner_id = Dispute.Settled.BY_REVIEW, new.id
        dispute.save(force_insert=True)
        record(actor, "dispute.opened", object_id=dispute.id, settled=dispute.settled)


def standing_disputes(actor: Actor, of: Document | None = None) -> QuerySet[Dispute]:
    """Those between versions that are current or still to come."""
    disputes = Dispute.objects.filter(_in_force("earlier__"), _in_force("later__"), tenant=actor.tenant)
    if of:
        disputes = disputes.filter(Q(earlier=of) | Q(later=of))
    return (
        disputes.select_related("earlier", "later").defer("earlier__content", "later__content").order_by("id")
    )


def settle_dispute(actor: Actor, dispute_id: UUID, winner: str | None) -> Dispute:
    """`winner` is a document's name. Without one, both stand."""
    actor.require_any(Can.REVIEW, Can.SET_POLICY)
    with tenant_scope(actor.tenant_id):
        dispute = standing_disputes(actor).select_for_update(of=["self"]).filter(id=dispute_id).first()
        if dispute is None:
            raise NotFound(_("There is no such dispute, or one of its documents has changed."))
        if dispute.settled:
            actor.require(Can.SET_POLICY)
        sides = {None: None, dispute.earlier.name: dispute.earlier_id, dispute.later.name: dispute.later_id}
        if winner not in sides:
            raise Invalid("winner", _("Name one of the two documents"))
        dispute.settled, dispute.winner_id = Dispute.Settled.BY_REVIEW, sides[winner]
        dispute.save(update_fields=["settled", "winner_id"])
        record(actor, "dispute.settled", object_id=dispute.id, winner=dispute.winner_id)
    return dispute


def _in_force(side: str = "") -> Q:
    return Q(**{f"{side}valid_until": None}) | Q(**{f"{side}valid_until__gt": timezone.now()})


def _same_matter(rival: Document, vectors: Vectors) -> bool:
    chunks = Chunk.objects.filter(document=rival, embedded_by=model_number())
    theirs = np.array(list(chunks.values_list("embedding", flat=True)), np.float32)
    return not len(theirs) or bool((theirs @ vectors.T).max() >= SAME_MATTER)


def _won_before(name: str, rival: Document) -> bool:
    """A new version keeps what review awarded its document against an unchanged rival."""
    ours = Document.objects.filter(tenant=rival.tenant_id, name=name).values("id")
    reviewed = Dispute.objects.filter(Q(earlier=rival) | Q(later=rival), settled=Dispute.Settled.BY_REVIEW)
    return reviewed.filter(winner_id__in=ours).exists()
