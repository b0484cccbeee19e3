from typing import Annotated

from pydantic import Field

from apps.accounts.models import Tenant
from apps.core.inputs import Input

Weight = Annotated[float, Field(ge=0, le=5)]


class Weights(Input):
    """How much each signal counts. A tenant's `ranking` holds those that it has changed."""

    meaning: Weight = Field(1.0, description="Closeness in meaning")
    words: Weight = Field(1.0, description="Share of the query's words, the rare ones counting most")
    date: Weight = Field(0.8, description="Falls in a period that the query names")
    speaker: Weight = Field(0.3, description="A turn by somebody whom the query names")
    related: Weight = Field(0.3, description="Resembles the best matches")
    occasion: Weight = Field(0.3, description="Observed on the same day as a good match")
    recency: Weight = Field(0.03, description="Observed lately")
    importance: Weight = Field(0.1, description="Importance times confidence")
    confirmed: Weight = Field(0.03, description="Confirmed, not inferred")
    authority: Weight = Field(0.03, description="From a source close to the subject")
    scope: Weight = Field(0.05, description="Kept for the scope that was asked for")
    min_meaning: float = Field(0.2, ge=0, le=1, description="Recall abstains if nothing is this close")


def weights_of(tenant: Tenant) -> Weights:
    return Weights(**tenant.ranking)
