"""Takes out of conversation turns what the gate would refuse as a memory."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import compress

from apps.core.sentences import Span, sentences
from apps.core.text import REMOVED
from apps.policy.screening.findings import CONFIDENTIAL_TOPICS, Finding
from apps.policy.screening.identifiers import find_identifiers
from apps.policy.screening.passages import is_short, passages
from apps.policy.screening.reader import Passage, Reader
from apps.policy.screening.secrets import find_secrets

# Four digits, perhaps in groups, or a word of five or more characters that mixes letters and digits.
_CODE = re.compile(r"\d(?:[ -]?\d){3}|\b(?=\w{0,40}\d)(?=\w{0,40}[^\W\d])\w{5}", re.ASCII)


def mask(texts: Sequence[str], refused: Collection[str]) -> list[str]:
    """Each text with its refused secrets, numbers and sentences replaced by a marker."""
    reader = Reader()
    return [_masked(reader, text, refused) for text in texts]


def findings_in(sentences: list[str]) -> list[list[Finding]]:
    """As `screen` finds them, but without asking the LLM."""
    return _findings(Reader(), sentences)


def _masked(reader: Reader, text: str, refused: Collection[str]) -> str:
    def refuses(findings: Iterable[Finding]) -> bool:
        return any(finding.certain and finding.topic in refused for finding in findings)

    def goes(sentence: str, findings: list[Finding]) -> bool:
        # No reviewer sees a turn, so a likely secret goes too, if there is a value to give away.
        likely = any(each.topic in CONFIDENTIAL_TOPICS and each.topic in refused for each in findings)
        return refuses(findings) or (likely and _CODE.search(reader.plain(sentence)) is not None)

    matches = (
        match
        for spelling in {text, re.sub(r"\s", " ", text)}
        for match in (*find_secrets(spelling), *find_identifiers(spelling))
    )
    text = _replaced(text, [(match.start, match.end) for match in matches if refuses([match.finding])])
    spans = list(sentences(text))
    written = [text[start:end] for start, end in spans]
    going = map(goes, written, _findings(reader, written), strict=True)
    text = _replaced(text, list(compress(spans, going)))
    if len(spans) < 2:
        return text
    # What shows only when the sentences are read together has no one place.
    together = _findings(reader, [text])[0] if is_short(text) and REMOVED not in text else []
    return REMOVED if refuses(together + reader.by_rule(reader.plain(text))) else text


def _findings(reader: Reader, written: list[str]) -> list[list[Finding]]:
    plain = [reader.plain(sentence) for sentence in written]
    tails = [sentence.rpartition(REMOVED)[2] if REMOVED in sentence else "" for sentence in plain]
    by_model = reader.by_model([list(map(Passage, passages(text, str))) for text in plain + tails])
    results = []
    for sentence, findings, in_tail in zip(plain, by_model, by_model[len(plain) :], strict=False):
        if REMOVED in sentence and not re.search(r"\d", sentence):
            # The words that introduced a secret may stay once it is gone.
            findings = [finding for finding in findings if finding.topic not in CONFIDENTIAL_TOPICS]
        results.append(findings + in_tail + reader.by_rule(sentence))
    return results


def _replaced(text: str, spans: list[Span]) -> str:
    kept, place = [], 0
    for start, end in sorted(spans):
        if start >= place:
            kept += [text[place:start], REMOVED]
        place = max(place, end)
    return "".join([*kept, text[place:]])
