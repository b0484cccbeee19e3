"""The form and the two steps that the console and the panel share.

An upload may hold text that the gate refuses, so the server keeps no copy: the preview page carries it,
and the browser sends it again with the confirmation.
"""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import suppress
from io import BytesIO
from itertools import islice
from math import ceil
from typing import Any

from django import forms
from django.core.cache import cache
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from apps.accounts.actors import Actor
from apps.core.errors import Invalid
from apps.core.forms import form_status, posted, problems_shown_on
from apps.core.inputs import checked
from apps.gate.proposals import Proposal
from apps.importing.dates import DateOrder
from apps.importing.plans import Limits, Options, Plan, plan_import
from apps.importing.service import Refusal, run_import
from apps.importing.values import Expired, proposal_of

MAX_MEGABYTES = 8  # In base 64 it still fits DATA_UPLOAD_MAX_MEMORY_SIZE.
_MAX_BYTES = MAX_MEGABYTES * 1024 * 1024
_SECONDS_FOR_TRIES = 600
_ROWS_SHOWN = 5


class UploadForm(forms.Form):
    max_rows = 1_000
    max_tries = 12

    file = forms.FileField(label=_("Choose a file"), required=False, allow_empty_file=True)
    text = forms.CharField(
        label=_("Or paste the text"), required=False, strip=False, widget=forms.Textarea({"rows": 6})
    )
    date_order = forms.ChoiceField(
        label=_("Order of dates"),
        required=False,
        choices=[("", _("Ask me if it is unclear")), *DateOrder.choices],
    )
    carried = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, request: HttpRequest) -> None:
        self._request, self._too_often = request, False
        data = posted(request)
        super().__init__(None if data is None else data.dict(), None if data is None else request.FILES)

    def outcome(self, actor: Actor) -> dict[str, Any] | None:
        """Previews or imports, as the button said. Gives the report's context, or adds errors to the form."""
        if not self.is_valid():
            return None
        with problems_shown_on(self):
            given = {name: value for name in Options.model_fields if (value := self.cleaned_data.get(name))}
            content = self._content()
            if not self._may_try(actor):
                return None
            plan = plan_import(
                BytesIO(content),
                checked(Options, given),
                own=actor.subject_id is not None,
                limits=Limits(self.max_rows, _MAX_BYTES),
            )
            refusals: list[Refusal] = []
            done = "confirm" in self.data
            tally = run_import(actor, plan, dry_run=not done, on_refusal=refusals.append)
            return {
                "plan": plan,
                "tally": tally,
                "skipped": list(tally.skipped.items()),
                "refusals": refusals,
                "sample": [] if done else _sample(plan, refusals),
                "done": done,
                "resent": [self[name] for name in self.fields if name not in ("file", "text")],
            }
        if "date_order" not in self.errors and "subject" not in self.errors:
            self._carry(b"")  # It is the file that has to change.
        return None

    @property
    def status(self) -> int:
        return 429 if self._too_often else form_status(self)

    def _may_try(self, actor: Actor) -> bool:
        """A preview costs as much as an import, so both count. `add` gives each slot to one request only."""
        period, elapsed = divmod(int(timezone.now().timestamp()), _SECONDS_FOR_TRIES)
        slots = (f"import:{actor.id}:{period}:{slot}" for slot in range(self.max_tries))
        self._too_often = not any(cache.add(slot, True, _SECONDS_FOR_TRIES) for slot in slots)
        if self._too_often:
            minutes = ceil((_SECONDS_FOR_TRIES - elapsed) / 60)
            reason = ngettext(
                "That is too many imports in a short time. Try again in %(minutes)d minute.",
                "That is too many imports in a short time. Try again in %(minutes)d minutes.",
                minutes,
            )
            self.add_error(None, reason % {"minutes": minutes})
        return not self._too_often

    def _content(self) -> bytes:
        upload, text = self.cleaned_data["file"], self.cleaned_data["text"]
        if upload and text.strip():
            raise Invalid("text", str(_("Choose a file or paste text, not both.")))
        # With its mark, pasted text cannot be taken for another encoding.
        content: bytes = (
            upload.read() if upload else text.encode("utf-8-sig") if text.strip() else self._carried()
        )
        # Django drops a file that is too large to keep in memory, so the request's length tells.
        if len(content) > _MAX_BYTES or int(self._request.META.get("CONTENT_LENGTH") or 0) > 2 * _MAX_BYTES:
            reason = _("It is larger than %(limit)d MB. Split it into smaller files.")
            raise Invalid("file", reason % {"limit": MAX_MEGABYTES})
        if not content:
            raise Invalid("file", str(_("Choose a file that is not empty, or paste some text.")))
        self._carry(content)
        return content

    def _carried(self) -> bytes:
        try:
            return urlsafe_b64decode(self.cleaned_data["carried"])
        except ValueError:
            return b""

    def _carry(self, content: bytes) -> None:
        self.data = {**self.data, "carried": urlsafe_b64encode(content).decode()}


def _sample(plan: Plan, refusals: list[Refusal]) -> list[Proposal]:
    """Shows a wrong column, encoding or order of dates before it is imported."""
    refused = {refusal.place for refusal in refusals}
    kept = (row for row in plan.format.rows() if not row.skipped and row.place not in refused)
    sample: list[Proposal] = []
    for row in islice(kept, _ROWS_SHOWN):
        with suppress(Expired):  # since the preview, a moment ago
            sample.append(proposal_of(row, plan.reading))
    return sample
