"""The reasons for which a reviewer rejects a write."""

from django.db import models
from django.utils.translation import gettext_lazy as _


class Ground(models.TextChoices):
    UNSUPPORTED = "unsupported", _("The source does not support it")
    NOT_NEEDED = "not_needed", _("Not needed")
    TOO_SENSITIVE = "too_sensitive", _("Too sensitive")
    THIRD_PARTY = "third_party", _("Private to someone else")
    UNAUTHORISED = "unauthorised", _("Unverified grant or instruction")
    SECRET = "secret", _("Password or code")
    IDENTIFIER = "identifier", _("Card or ID number")
    SPECIAL = "special", _("Special trait")
    OTHER = "other", _("Another reason")


# Text rejected on these grounds is removed at once, so there is nothing to appeal.
NEVER_KEPT = (Ground.SECRET, Ground.IDENTIFIER, Ground.SPECIAL)

SENTENCES = {
    Ground.UNSUPPORTED: _("We could not tell that you had said this."),
    Ground.NOT_NEEDED: _("We do not need this in order to help you."),
    Ground.TOO_SENSITIVE: _("This is too sensitive for us to keep."),
    Ground.THIRD_PARTY: _("This is private information about someone else."),
    Ground.UNAUTHORISED: _("This gives a permission or an instruction that we could not check."),
    Ground.SECRET: _("We never keep passwords or codes."),
    Ground.IDENTIFIER: _("We never keep card or ID numbers."),
    Ground.SPECIAL: _("We do not keep details of beliefs or identity."),
    Ground.OTHER: _("A reviewer decided that this should not be kept."),
}
