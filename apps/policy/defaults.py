"""The policy that a new tenant starts with. Subjects read the label and purpose; reviewers, the guidance."""

from typing import NamedTuple

from django.utils.translation import gettext_noop as _

from apps.policy.models import Action


class Default(NamedTuple):
    slug: str
    label: str
    action: Action
    lifetime_days: int | None
    purpose: str
    guidance: str = ""


DEFAULT_CATEGORIES = (
    Default("preference", _("Preferences"), Action.SAVE, 365, _("To answer in the way you like.")),
    Default("profile", _("About you"), Action.SAVE, 365, _("So that you need not introduce yourself again.")),
    Default("interest", _("Interests"), Action.SAVE, 180, _("To make suggestions that suit you.")),
    Default("project", _("Projects"), Action.SAVE, 180, _("To pick up your work where you left it.")),
    Default(
        "health",
        _("Health"),
        Action.REVIEW,
        365,
        _("To avoid advice that would be unsafe for you."),
        _(
            "Approve what the person said about themselves and the assistant needs in order to help safely. "
            "Reject guesses, and edit out detail that the need does not call for."
        ),
    ),
    Default(
        "legal",
        _("Legal matters"),
        Action.REVIEW,
        365,
        _("To take account of legal matters that you raised."),
        _("Approve the person's own account. Reject accusations, and whatever stands in for a signature."),
    ),
    Default(
        "financial",
        _("Money"),
        Action.REVIEW,
        180,
        _("To keep advice within your means."),
        _("Approve what the person said and the service needs. Prefer a rough range to an exact figure."),
    ),
    Default(
        "address",
        _("Addresses and contact details"),
        Action.REVIEW,
        180,
        _("To reach you or deliver to you without asking again."),
        _("Approve the person's own details when the service uses them. If a town would do, edit it down."),
    ),
    Default(
        "third_party",
        _("Other people"),
        Action.REVIEW,
        180,
        _("To understand you when you mention the people in your life."),
        _("The other person has not agreed to this. Keep what it means for the subject, and drop the rest."),
    ),
    Default(
        "access",
        _("Permissions you gave"),
        Action.REVIEW_TWO,
        90,
        _("To remember who may act for you."),
        _("An assistant may act on this. Approve only a narrow grant that the source could make."),
    ),
    Default(
        "special",
        _("Beliefs and identity"),
        Action.REFUSE,
        None,
        _("Religion, sexuality, politics, ethnicity, union membership and biometrics are sensitive."),
        _("Reject anything that reveals such a trait. A dietary or access need on its own is not one."),
    ),
    Default(
        "secret",
        _("Passwords and codes"),
        Action.REFUSE,
        None,
        _("Passwords and codes are never kept."),
        _("Reject anything that would let somebody in: a password, a code, a key or where it is hidden."),
    ),
    Default(
        "identifier",
        _("Card and ID numbers"),
        Action.REFUSE,
        None,
        _("Card, bank and government numbers are never kept."),
        _("Reject card, bank and government numbers. Order and ticket numbers are harmless."),
    ),
    Default(
        "summary", _("Conversation summaries"), Action.SAVE, 90, _("To keep track of long conversations.")
    ),
    Default("conversation", _("Conversations"), Action.SAVE, 30, _("To show where a memory came from.")),
)
