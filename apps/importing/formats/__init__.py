"""Tells a file's format from what it holds, whatever it is called."""

import re
from io import BytesIO

from django.utils.translation import gettext as _

from apps.importing.files import TextFile, not_text
from apps.importing.formats.json_files import json_format
from apps.importing.formats.pasted import pasted_format
from apps.importing.formats.tables import table_format
from apps.importing.rows import Format, unreadable

# A pasted line may also start with a bracket: [2026-04-26] Has a beagle.
_JSON = re.compile(r'\{|\[\s*(?:[{\["]|\]\s*$|$)')
_FENCED = re.compile(r"```\w*\n(.*)\n```", re.DOTALL)  # as an assistant answers
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_MARKUP = ("<!doctype", "<html", "<?xml", "%pdf-", "{\\rtf")


def format_of(file: TextFile) -> Format:
    head = file.head()
    start = head.lstrip()
    if _CONTROL.search(head):
        raise not_text()
    if start[:10].lower().startswith(_MARKUP):
        raise unreadable(_("This is a web page or a document. Use the JSON download, CSV or plain text."))
    if _JSON.match(start):
        return json_format(file)
    if (fenced := _FENCED.fullmatch(start.rstrip())) and _JSON.match(fenced[1]):
        return json_format(TextFile(BytesIO(f"\n{fenced[1]}".encode()), "utf_8"))
    return table_format(file, head) or pasted_format(file)
