from datetime import datetime, timedelta
from uuid import UUID

from django.http import HttpResponse
from ninja import Router
from pydantic import Field
from typing_extensions import TypedDict

from apps.accounts import subject_tokens
from apps.api.http import ApiRequest, SubjectInQuery, answers, json_answer
from apps.core.inputs import Input, Name, OutsideId
from apps.core.links import public_url
from apps.gate.switches import Switches, change_switches, read_switches

router = Router(tags=["Subjects"])


class ForSubject(Input):
    subject: OutsideId


class TokenWanted(ForSubject):
    lifetime_seconds: int = Field(
        int(subject_tokens.TOKEN_LIFETIME.total_seconds()),
        ge=1,
        le=int(subject_tokens.MAX_TOKEN_LIFETIME.total_seconds()),
    )
    name: Name | None = Field(
        None, description="Shown to the subject, who can revoke the token in the panel."
    )


class PanelLink(TypedDict):
    url: str
    expires_at: datetime


class Token(TypedDict):
    id: UUID
    token: str
    expires_at: datetime


class Revoked(TypedDict):
    revoked: bool


@router.get("/settings", response=answers(Switches))
def read_settings(request: ApiRequest, subject: SubjectInQuery = None) -> HttpResponse:
    return json_answer(read_switches(request.auth, subject).model_dump())


@router.patch("/settings", response=answers(Switches))
def change_settings(request: ApiRequest, body: Switches, subject: SubjectInQuery = None) -> HttpResponse:
    return json_answer(change_switches(request.auth, subject, body).model_dump())


@router.post("/panel-links", response=answers(PanelLink))
def mint_a_panel_link(request: ApiRequest, body: ForSubject) -> HttpResponse:
    """A link that opens the subject's panel once. It needs the permissions `read`, `write` and `erase`."""
    link, secret = subject_tokens.mint_panel_link(request.auth, body.subject)
    return json_answer(
        {"url": public_url(request, subject_tokens.panel_path(secret)), "expires_at": link.expires_at}
    )


@router.post("/subject-tokens", response=answers(Token))
def mint_a_subject_token(request: ApiRequest, body: TokenWanted) -> HttpResponse:
    """A credential for one subject, safe to put near a model. It can do nothing that this key cannot."""
    lifetime = timedelta(seconds=body.lifetime_seconds)
    token, secret = subject_tokens.mint_subject_token(request.auth, body.subject, lifetime, body.name or "")
    return json_answer({"id": token.id, "token": secret, "expires_at": token.expires_at})


@router.delete("/subject-tokens/{token_id}", response=answers(Revoked))
def revoke_a_subject_token(
    request: ApiRequest, token_id: UUID, subject: SubjectInQuery = None
) -> HttpResponse:
    subject_tokens.revoke_subject_token(request.auth, subject, token_id)
    return json_answer({"revoked": True})
