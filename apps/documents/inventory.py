from django.utils.translation import gettext_lazy as _

from apps.core.inventory import Holding
from apps.documents.models import Chunk, Dispute, Document

HOLDINGS = tuple(
    Holding(
        store=store,
        model=model,
        what=what,
        retention=_("Until the document is deleted; the latest 50 versions"),
        access=_("Admins; recall, for the groups that a document names"),
        deletion_owner=_("Admins"),
    )
    for store, model, what in (
        ("documents", Document, _("The organisation's documents, by version")),
        ("chunks", Chunk, _("Their passages, with vectors and hashed terms")),
        ("disputes", Dispute, _("Pairs of documents that differ on a topic, and which stands")),
    )
)
