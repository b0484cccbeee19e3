"""Finds passwords, codes and keys, by their shape or by the words that introduce them."""

import re
from collections.abc import Iterator

from apps.policy.screening.findings import Finding, Match

_SECRET = Finding("secret", "pattern", certain=True)

_SHAPES = re.compile(
    r"""
    -----BEGIN[A-Z\ ]{0,30}\ PRIVATE\ KEY[A-Z\ ]{0,10}-----(?s:.*?)(?:-----END[A-Z\ ]{0,50}-----|\Z)
    | (?<![\w-])(?:
        (?:AKIA|ASIA)[A-Z0-9]{16}\b
      | AIza[\w-]{30,}
      | (?:gh[pousr]_|github_pat_|glpat-|[sr]k_(?:live|test)_|whsec_
          |xox[abeprs]-|shpat_|dop_v1_|mc[kt]_)[\w-]{8,}
      | (?:sk-|hf_|npm_|pypi-|ya29\.|SG\.)(?=[\w.-]{0,60}[A-Z\d])(?=[\w.-]{0,60}[A-Za-z\d]{12})[\w.-]{16,}
      | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*
    )
    | hooks\.slack\.com/services/[\w/]{20,}
    """,
    re.VERBOSE,
)
_CARRIED = re.compile(
    r"""
    ://[^\s/:@]{0,64}:(?P<login>[^\s/@]{1,128})@
    | [?&](?:(?:access_|auth_|api_)?token|api_?key|(?:client_)?secret|password|pwd|sig|x-amz-signature)
      =(?P<query>[^\s&\#"']{6,})
    | \b(?:bearer|authorization:\ basic)\ (?P<header>(?=[\w.~+/=-]{0,80}[\d=])[\w.~+/=-]{12,})
    # What is left when invisible characters stood for the spaces.
    | (?:pass(?:word|code|phrase)is(?!su)|(?:pin|code)is(?=\d{4}))(?P<joined>(?=\S{0,40}\d)\S{4,100})
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NAME = re.compile(
    r"""
    (?<![a-z\d])(?:
        (?P<password>pass[ _-]?(?:word|phrase)|passwd|pwd?|[a-z]{0,20}(?:passwort|kennwort)|contrase[ñn]a
          |mot\ de\ passe|mdp|(?:seed|recovery)[ _]phrase|パスワード|パスフレーズ)
      | (?P<code>pin(?:[ _-]?(?:code|number|nummer))?|passcode|otp|cvv2?|cvc|geheimzahl|digicode
          |(?:door|gate|alarm|access|entry|security|verification|unlock|backup|recovery|login|2fa|mfa|safe
             |one[ -]time|lockbox|keypad|garage)[ _](?:codes?|combination)
          |(?:t[üu]r|zugangs|sicherheits|tresor|alarm|entsperr)code|code\ (?:secret|confidentiel|d'acc[èe]s)
          |c[óo]digo\ de\ (?:acceso|seguridad|verificaci[óo]n)|暗証番号|パスコード|認証コード)
      | (?P<key>(?:api|secret|private|access|signing|encryption)[ _-]?key|(?:client|app|api|jwt)[ _-]?secret
          |(?:access|auth|api|refresh|bearer|session|bot)[ _-]?token|api-schl[üu]ssel|cl[ée]\ (?:d')?api
          |apiキー)
      | (?P<vague>(?<!page[ _])(?<!next[ _])token|secret|clave)
    )(?![a-z])
    """,
    re.VERBOSE | re.IGNORECASE,
)
_VALUE = re.compile(
    r"""
    (?P<link>
        (?:\ (?:for|to|on|of|at|f[üu]r|vo[mn]|zum|del?|para|du|pour)(?:\ [^\s:=,.;]{1,30}){1,4}?)??
        (?:["']?\s{0,3}(?:=>|:=|[:=→]|は|が)\s{0,3}
          |(?:'s|\ (?:is|was|are|ist|lautet|war|es|era|est|c'est))(?:\ (?:now|still|just|jetzt))?:?\s{1,3})
    )?
    (?(link)|\ (?:to\ )?)
    (?:["'`“„«「]\ ?(?P<quoted>[^"'`“”»」\n]{3,200}?)\ ?["'`“”»」]
      |(?P<bare>\d{1,6}(?:[ -]\d{1,6}){1,7}(?![!-+/-~])|[^\s\u3000-\u9fff]{3,100}))
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LONGEST_READ = 100  # Of a bare value, so that the time taken stays in step with the text.
_REST = re.compile(r"\S+")
# Code and documentation name a secret without giving it away.
_PLACEHOLDER = re.compile(
    r"""
    [$<{\[%(].*[>}\]%)] | \$[A-Z_]+ | [*•xX._-]+ | [A-Za-z_][\w.]*[(\[].* | [a-z_]+(?:\.[A-Za-z_]+)+
    | [A-Z]+(?:_[A-Z]+)+ | (?i:
        your[_ -].* | 1password | 2fa
        | (?:sha|aes|rsa|md|argon|pbkdf|base|oauth|utf|fido|ed|hs|rs)-?\d+(?:id)?
        | \d+\+?-?(?:char|digit|bit|day|stell|word|factor)\w* | https?://.* | ~?/\w+/.*
        | \w*(?:password|_key|token)
    )
    """,
    re.VERBOSE,
)
_QUANTITY = re.compile(
    r" ?(?:char|digit|bit|byte|day|hour|minute|second|time|word|zeichen|caract|文字|桁)", re.I
)
_CLAUSE_END = re.compile(r" ?(?:[.,;!\n]|$)")
_DESCRIPTION = re.compile(
    r"""\w+(?:ed|ing|ble|ful|less|ive|ous|ly|ory) | weak | strong | long | short | safe | secure
    | secret | private | wrong | incorrect | correct | right | invalid | valid | old | new | easy | hard
    | simple | insecure | set | same | public | default | done | over | out | off | due | gibberish
    | complex | unique | random | empty | blank | fine | good | bad | okay | lost | gone | broken | stolen
    | forgotten | unknown | different | optional | confidential | important | none | null | true | false | str
    | string | text | yes | here | there | mine | better | stronger | longer | dead | rubbish | awful | what
    | personal | enough | ready | reset | below | above | obsolete | case-sensitive""",
    re.VERBOSE | re.IGNORECASE,
)
_ENGLISH_LINK = re.compile(r"[:=]|\b(?:is|was)\b", re.IGNORECASE)


def find_secrets(text: str) -> Iterator[Match]:
    for shape in _SHAPES.finditer(text):
        yield Match(_SECRET, *shape.span())
    for carried in _CARRIED.finditer(text):
        part = carried.lastgroup or 0
        if not _PLACEHOLDER.fullmatch(carried[part]):
            yield Match(_SECRET, *carried.span(part))
    end = 0
    for name in _NAME.finditer(text):
        value = _VALUE.match(text, name.end()) if name.start() >= end else None
        if value and (span := _secret_span(name.lastgroup, value)):
            start, end = span
            if len(value["bare"] or "") == _LONGEST_READ and (rest := _REST.match(text, value.end())):
                end = rest.end()
            yield Match(_SECRET, start, end)


def _secret_span(kind: str | None, value: re.Match[str]) -> tuple[int, int] | None:
    start = value.start("quoted" if value["quoted"] else "bare")
    word = value["quoted"] or value["bare"].rstrip(".,;:)")
    end = start + len(word)
    if _PLACEHOLDER.fullmatch(word) or _QUANTITY.match(value.string, end):
        return None
    link = value["link"] or ""
    digits, letters = sum(map(str.isdigit, word)), sum(map(str.isalpha, word))
    if kind == "code":
        secret = digits >= (3 if link else 4) and letters <= 2 and "." not in word
    elif kind == "vague":
        secret = bool(link and digits and letters and len(word) >= 8 and " " not in word)
    elif kind == "key":
        secret = bool(digits or (link and value["quoted"])) and len(word) >= 6
    elif digits or re.search(r"[!@#$%^&*_+].", word):
        secret = len(word) >= 4 and bool(link or (letters and digits) or digits > 4)
    elif value["quoted"]:
        secret = bool(link)
    else:  # A plain word that ends the clause, and does not merely describe the password.
        last = _ENGLISH_LINK.search(link) and _CLAUSE_END.match(value.string, end)
        secret = bool(last) and word[0].isalpha() and not _DESCRIPTION.fullmatch(word.rstrip("!?"))
    return (start, end) if secret else None
