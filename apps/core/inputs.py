"""Field types for what callers send, so that every door checks input in the same way."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any

import orjson
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from apps.core.errors import Invalid
from apps.core.text import is_storable, visible, without_hidden

MAX_JSON_BYTES = 8_192
MAX_JSON_DEPTH = 6
_LONGEST_LABEL = 60


class Input(BaseModel):
    """A misspelt field is an error: ignoring `expire_at` would keep a memory too long."""

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True, allow_inf_nan=False)


def checked[Checked: BaseModel](schema: type[Checked], values: object) -> Checked:
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        raise first_problem(error.errors()) from None


def first_problem(errors: Sequence[Mapping[str, Any]]) -> Invalid:
    error = errors[0]
    field = ".".join(str(part)[:40] for part in error["loc"]).encode(errors="replace").decode() or "body"
    # pydantic's own sentence for a bad UUID quotes the offending character.
    reason = "Input should be an id" if error["type"] == "uuid_parsing" else error["msg"]
    return Invalid(field, reason.removeprefix("Value error, "))


def storable(text: str) -> str:
    if not is_storable(text):
        raise ValueError("Remove the NUL character or the broken surrogate pair")
    return text


def _prose(text: str) -> str:
    if not visible(storable(text)):
        raise ValueError("Input should not be blank")
    return without_hidden(text).strip()


def _name(text: str) -> str:
    if _prose(text) != text.strip() or any(unicodedata.category(letter) == "Cc" for letter in text):
        raise ValueError("Remove the control or invisible character")
    return text


def _written_time(value: object) -> object:
    # pydantic would read 20240105 as seconds since 1970.
    if not isinstance(value, datetime) and not (isinstance(value, str) and value[4:5] == "-"):
        raise ValueError("Input should be an ISO 8601 time, such as 2027-01-31T09:00:00Z")
    return value


def _in_utc(moment: datetime) -> datetime:
    if not 1900 <= moment.year <= 9998:
        raise ValueError("The year should be between 1900 and 9998")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def small_json(document: dict[str, Any], depth: int = MAX_JSON_DEPTH) -> dict[str, Any]:
    cleaned: dict[str, Any] = _cleaned(document, depth)
    try:
        size = len(orjson.dumps(cleaned))
    except TypeError:
        raise ValueError("Input should hold only JSON values, with whole numbers within 64 bits") from None
    if size > MAX_JSON_BYTES:
        raise ValueError(f"Input should take at most {MAX_JSON_BYTES:,} bytes as JSON")
    return cleaned


def _cleaned(value: Any, levels_left: int) -> Any:
    if isinstance(value, str):
        return without_hidden(storable(value))
    if isinstance(value, dict | list) and not levels_left:
        raise ValueError("Input is nested too deeply")
    if isinstance(value, dict):
        return {_cleaned(name, 0): _cleaned(item, levels_left - 1) for name, item in value.items()}
    if isinstance(value, list):
        return [_cleaned(item, levels_left - 1) for item in value]
    # PostgreSQL gives 1e30 back as a whole number, which no answer could then carry.
    if isinstance(value, float) and abs(value) >= 2**63:
        raise ValueError("Input should hold only numbers below 9.2e18 in size; send others as strings")
    return value


def labelled_values(value: object, label: str = "") -> Iterator[str]:
    """Each leaf of a JSON document as "name: value"."""
    if isinstance(value, dict) and value:
        for name, item in value.items():
            path = f"{label} {name}".strip()
            if len(path) > _LONGEST_LABEL:  # once in full, or every leaf would repeat it
                yield path
            yield from labelled_values(item, path[-_LONGEST_LABEL:])
    elif isinstance(value, list) and value:
        for item in value:
            yield from labelled_values(item, label)
    elif label:
        yield f"{label}: {value}"


IS_PROSE = AfterValidator(_prose)
IS_NAME = AfterValidator(_name)

OutsideId = Annotated[str, Field(min_length=1, max_length=255), IS_NAME]
Name = Annotated[str, Field(min_length=1, max_length=100), IS_NAME]
Moment = Annotated[datetime, BeforeValidator(_written_time), AfterValidator(_in_utc)]
Share = Annotated[float, Field(ge=0, le=1)]
SmallJson = Annotated[dict[str, Any], AfterValidator(small_json)]
