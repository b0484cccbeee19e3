from django.http import HttpResponse
from ninja import Router

from apps.api.http import ApiRequest, answers, json_answer
from apps.conversations.context.assembly import assemble_context
from apps.conversations.context.requests import Context, ContextRequest

router = Router(tags=["Recall"])


@router.post("/context", response=answers(Context))
def assemble_a_context(request: ApiRequest, body: ContextRequest) -> HttpResponse:
    """Chat messages that remember, within the window. It stores nothing: send the turns to `/turns`."""
    return json_answer(assemble_context(request.auth, body))
