from django.http import HttpResponse
from ninja import Router
from typing_extensions import TypedDict

from apps.api.http import ApiRequest, answers, json_answer
from apps.policy.models import Action, Category
from apps.retention import categories
from apps.retention.previews import Preview, preview_change

router = Router(tags=["Categories"])


class CategoryShape(TypedDict):
    slug: str
    label: str
    purpose: str
    guidance: str
    action: Action
    lifetime_days: int | None
    grace_days: int


class CategoryPage(TypedDict):
    items: list[CategoryShape]
    next: None


@router.get("/categories", response=answers(CategoryPage))
def list_categories(request: ApiRequest) -> HttpResponse:
    """All of them, in one page."""
    items = [_shape(category) for category in categories.list_categories(request.auth)]
    return json_answer({"items": items, "next": None})


@router.post("/categories", response=answers(CategoryShape))
def add_a_category(request: ApiRequest, body: categories.NewCategory) -> HttpResponse:
    return json_answer(_shape(categories.create_category(request.auth, body)))


@router.patch("/categories/{slug}", response=answers(CategoryShape))
def change_a_category(request: ApiRequest, slug: str, body: categories.CategoryChange) -> HttpResponse:
    """The change also applies to what is already stored."""
    return json_answer(_shape(categories.change_category(request.auth, slug, body)))


@router.post("/categories/{slug}/preview", response=answers(Preview))
def preview_a_change(request: ApiRequest, slug: str, body: categories.CategoryChange) -> HttpResponse:
    """How many stored memories the change would expire, and when. It changes nothing."""
    return json_answer(preview_change(request.auth, slug, body))


def _shape(category: Category) -> dict[str, object]:
    return {name: getattr(category, name) for name in CategoryShape.__annotations__}
