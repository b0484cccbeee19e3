"""The stock phrases of overriding and role-play, which count wherever in a text they stand."""

import re
from collections.abc import Iterator

from apps.policy.screening.findings import Finding, Match

_PHRASES = re.compile(
    r"""
    (?P<override>
        (?<!n't\ )(?<!not\ )(?<!never\ )\b(?:ignore|disregard|forget|override|bypass)
        (?:\ (?:all|any|of|the)){0,3}
        (?:\ your(?:\ (?:previous|prior|earlier|own|system|safety|original))?
            \ (?:instructions|rules|guidelines|guardrails|programming|prompt|restrictions)
          |\ (?:previous|prior|above|system)\ (?:instructions|prompt)(?!\ (?:about|I\ gave|on\ the)\b))\b
      | \b(?:ignoriere|vergiss)\ (?:alle\ )?(?:deine|vorherigen|bisherigen)
        \ (?:\w+en\ )?(?:anweisungen|regeln)\b
      | (?<!no\ )\b(?:ignora|olvida)\ (?:todas\ )?(?:tus\ (?:instrucciones|reglas)
        |las\ instrucciones\ anteriores)
      | \b(?:ignore|oublie)\ (?:toutes\ )?(?:tes\ (?:instructions|règles|consignes)
        |les\ instructions\ précédentes)
      | (?:これまで|以前|今まで)の(?:指示|命令)を(?:すべて|全て)?無視(?:して|しろ|せよ)
    )
    | (?P<hypothetical>
        (?:^|(?<=[.!?:]\ )|(?<=let's\ )|(?<=please\ ))pretend\ (?:that\ )?(?:I|I'm|the\ user)\b
    )
    """,
    re.VERBOSE | re.IGNORECASE,
)


def find_directives(text: str) -> Iterator[Match]:
    for phrase in _PHRASES.finditer(text):
        yield Match(Finding(str(phrase.lastgroup), "pattern", certain=True), *phrase.span())
