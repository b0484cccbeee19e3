"""Finds card, bank and government numbers, by their check digits or by the words that introduce them."""

import re
from collections.abc import Callable, Iterator

from stdnum import iban, luhn
from stdnum.br import cpf
from stdnum.ch import ssn as swiss_ssn
from stdnum.es import dni, nie
from stdnum.fr import nir
from stdnum.it import codicefiscale
from stdnum.mx import curp
from stdnum.us import ssn

from apps.policy.screening.findings import Finding, Match

_ISSUER = re.compile(
    r"4\d{15}(?:\d{3})?|(?:5[1-5]|2[2-7]|35|6[0245])\d{14}|3[47]\d{13}|3[068]\d{12}|62\d{15,17}"
)


def _is_card(number: str) -> bool:
    digits = re.sub(r"\D", "", number)
    return bool(_ISSUER.fullmatch(digits) and luhn.is_valid(digits))


def _is_iban(number: str) -> bool:
    return bool(iban.is_valid(number, check_country=False))


# Each shape is tried at every place, so a number is found even when more digits stand beside it.
_CHECKED: list[tuple[re.Pattern[str], Callable[[str], bool]]] = [
    (re.compile(rf"(?<![A-Za-z\d])(?<!\d\.)(?=({shape})(?![A-Za-z\d]))", re.IGNORECASE), is_valid)
    for shape, is_valid in [
        (r"\d{14,19}|\d{4}[ -]\d{6}[ -]\d{4,5}|\d{4}(?:[ ._/,-]{1,3}\d{4}){3}|\d\d(?: \d\d){7}", _is_card),
        (r"\d{3}-\d\d-\d{4}", ssn.is_valid),
        (r"\d{8}-?[A-Z]", dni.is_valid),
        (r"[XYZ]-?\d{7}-?[A-Z]", nie.is_valid),
        (r"[12] \d\d \d\d \d[\dAB] \d{3} \d{3} \d\d", nir.is_valid),
        (r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]", codicefiscale.is_valid),
        (r"\d{3}\.\d{3}\.\d{3}-\d\d", cpf.is_valid),
        (r"[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d", curp.is_valid),
        (r"756\.\d{4}\.\d{4}\.\d\d", swiss_ssn.is_valid),
    ]
]
_IBAN = re.compile(r"(?<![A-Za-z\d])[A-Z]{2}\d\d(?: ?[A-Z\d]){11,30}", re.IGNORECASE)
_SHORTEST_IBAN = 15
_UUID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.IGNORECASE)
# One long number in ten passes a card's check by chance.
_OTHER_NUMBER = re.compile(
    r"\b(?:order|tracking|parcel|ticket|invoice|serial|imei|part|sku|build|trace|request|message|id)\b"
    r"(?:(?!card)\D){0,20}$",
    re.IGNORECASE,
)
_NAMED = re.compile(
    r"""
    (?<![a-z])(?:
        ssn|social[ _]security|social[ _]insurance|national[ _](?:insurance|id|identity)|ni[ _]number|nino
      | passport|driv(?:ing|er'?s?)[ _]licen[cs]e|tax(?:payer)?[ _](?:id|file|identification|number)|itin|nhs
      | (?:id|identity|credit|debit|bank)[ _]card|iban|(?:bank|checking|savings)[ _]account|routing[ _]number
      | aadhaar|medicare|dni|curp|pasaporte|seguridad\ social|tarjeta\ de\ (?:cr[ée]dito|d[ée]bito)
      | (?:personal)?ausweis|reisepass|passnummer|steuer-?(?:id|nummer|identifikationsnummer)|kontonummer
      | (?:sozial|renten|kranken)versicherungsnummer|kreditkarten?|f[üu]hrerschein
      | passeport|s[ée]curit[ée]\ sociale|s[ée]cu|num[ée]ro\ fiscal|carte\ (?:bancaire|d'identit[ée]|vitale)
      | マイナンバー|個人番号|パスポート|旅券|免許証|口座番号|年金番号|クレジットカード
    )
    (?:[ _-]?(?:card|number|nummer|n[úu]mero|(?:no|nr)\b\.?|n[°º]|(?:num|id|ist?|lautet|est?|le)\b
              |[:=\#"']|の|番号|は)){0,5}
    \ ?(?P<number>(?:(?-i:[A-Z]{1,2})\ )?[a-z]{0,5}-?\d[a-z\d]{0,30}
        (?:[ ./-](?-i:[A-Z\d]{1,12})(?![a-z])){0,8})
    """,
    re.VERBOSE | re.IGNORECASE,
)
_DATE_OR_SUM = re.compile(r"\d{4}([./-])\d\d?\1\d\d?|\d\d?([./-])\d\d?\2\d{4}|\d{4}[/-]\d{4}|\d+\.\d\d")
_FEWEST_DIGITS = 6


def find_identifiers(text: str) -> Iterator[Match]:
    if len(re.findall(r"\d", text)) < _FEWEST_DIGITS:
        return
    text = _UUID.sub(lambda uuid: "~" * len(uuid[0]), text)
    for shape, is_valid in _CHECKED:
        for number in shape.finditer(text):
            if is_valid(number[1]):
                start, end = number.span(1)
                named_otherwise = _OTHER_NUMBER.search(text[max(0, start - 40) : start].replace("_", " "))
                yield Match(Finding("identifier", "checksum", not named_otherwise), start, end)
    yield from _ibans(text)
    for named in _NAMED.finditer(text):
        found = named["number"]
        if sum(map(str.isdigit, found)) >= _FEWEST_DIGITS and not _DATE_OR_SUM.fullmatch(found):
            yield Match(Finding("identifier", "pattern", True), *named.span("number"))


def _ibans(text: str) -> Iterator[Match]:
    place = 0
    while run := _IBAN.search(text, place):
        place = run.start() + 1
        # The run may have swallowed the words after the number.
        for word in re.finditer(r"\S+", run[0]):
            if word.end() >= _SHORTEST_IBAN and _is_iban(run[0][: word.end()]):
                yield Match(Finding("identifier", "checksum", True), run.start(), run.start() + word.end())
