import orjson
from django.http import HttpResponse
from django.utils.http import content_disposition_header


def attached(response: HttpResponse, filename: str) -> HttpResponse:
    response["Content-Disposition"] = str(content_disposition_header(True, filename))
    return response


def json_download(document: object, filename: str) -> HttpResponse:
    content = orjson.dumps(document, option=orjson.OPT_INDENT_2 | orjson.OPT_UTC_Z)
    return attached(HttpResponse(content, content_type="application/json"), filename)
