import re
import string
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.password_validation import CommonPasswordValidator
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

_OUR_WORDS = "memory console password admin reviewer privacy officer"
_PADDING = string.digits + string.punctuation + " "
_FEWEST_DIFFERENT = 5
_FEWEST_OF_ITS_OWN = 8


class GuessablePasswordValidator(CommonPasswordValidator):
    """Few of Django's common passwords are long enough to matter, so this also knows them when padded."""

    def validate(self, password: str, user: object = None) -> None:
        lowered = password.lower()
        if len(set(lowered)) < _FEWEST_DIFFERENT:
            raise ValidationError(_("This password repeats a few characters."), code="password_repeats")
        super().validate(lowered)
        super().validate(lowered.strip(_PADDING) or lowered)
        context = f"{_OUR_WORDS} {urlsplit(settings.PUBLIC_URL).hostname or ''} {getattr(user, 'email', '')}"
        words = sorted(re.findall(r"[^\W_]{4,}", context.lower()), key=len, reverse=True)
        rest, found = re.subn("|".join(words), "", lowered)
        if found and sum(map(str.isalnum, rest)) < _FEWEST_OF_ITS_OWN:
            reason = _("This password is little more than words from this site's name or your address.")
            raise ValidationError(reason, code="password_from_context")
