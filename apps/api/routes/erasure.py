from typing import Any
from uuid import UUID

from django.http import HttpResponse
from ninja import Router
from pydantic import Field
from typing_extensions import TypedDict

from apps.api.http import ApiRequest, SubjectInQuery, answers, json_answer
from apps.core import signing
from apps.core.inputs import Input, Moment, Name, OutsideId
from apps.retention.erasure import erase_subject
from apps.retention.export import export_subject
from apps.retention.receipts import ReceiptDocument, read_receipt, receipt_document

router = Router(tags=["Erasure and export"])


class Erasure(Input):
    subject: OutsideId
    reference: Name | None = Field(
        None, description="Your name for the request. It is signed into this answer, and is not stored."
    )
    requested_at: Moment | None = Field(None, description="When the subject asked. The default is now.")


class PublicKeys(TypedDict):
    algorithm: str
    keys: list[str]


@router.post("/erasures", response=answers(ReceiptDocument))
def erase_a_subject(request: ApiRequest, body: Erasure) -> HttpResponse:
    """Deletes everything held about the subject, at once. An unknown subject gets a receipt of zeros."""
    receipt = erase_subject(request.auth, body.subject, body.reference or "", requested_at=body.requested_at)
    return json_answer(receipt_document(receipt))


@router.get("/receipts/{receipt_id}", response=answers(ReceiptDocument))
def read_a_receipt(request: ApiRequest, receipt_id: UUID) -> HttpResponse:
    """`pending` is as it stands now. `reference` is null, because it is not stored."""
    return json_answer(receipt_document(read_receipt(request.auth, receipt_id)))


@router.get("/public-keys", response=answers(PublicKeys), auth=None)
def list_public_keys(request: ApiRequest) -> HttpResponse:
    """The keys that verify this server's receipts, the current one first. No credential is needed."""
    return json_answer({"algorithm": signing.ALGORITHM, "keys": signing.public_keys()})


@router.get("/export", response=answers(dict[str, Any]))
def export_a_subject(request: ApiRequest, subject: SubjectInQuery = None) -> HttpResponse:
    """Everything held about the subject: `format`, `subject`, `exported_at`, and a list for each store."""
    return json_answer(export_subject(request.auth, subject))
