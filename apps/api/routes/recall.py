from django.http import HttpResponse
from ninja import Router

from apps.api.http import ApiRequest, answers, json_answer
from apps.recall.questions import Question, Recollection
from apps.recall.service import recall

router = Router(tags=["Recall"])


@router.post("/recall", response=answers(Recollection))
def recall_memories(request: ApiRequest, body: Question) -> HttpResponse:
    """What bears on the query, ranked, and as a block for the prompt. When nothing fits, it abstains."""
    return json_answer(recall(request.auth, body))
