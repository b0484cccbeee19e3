"""Cuts a user's words into clauses that can stand alone, and keeps those that are plainly asserted."""

from collections.abc import Iterator
from typing import NamedTuple

from apps.conversations.extraction.patterns import any_of, pattern, spelled_out
from apps.conversations.extraction.vocabulary import ADVERBS, LASTING_VERBS, TASTES
from apps.core.sentences import Span, sentences

LONGEST_CLAUSE = 400

_SUBJECT = any_of("I, im, ive, we, my, our")
_OTHER_START = any_of(
    """it, its, that, this, he, she, they, you, there, his, her, their, what, whats, how, which,
    where(?! I), why, who, when, if, can, could, would, should, will, do, does, is, are, any, anything,
    got any, please, pls, let'?s, suggest, give, recommend, help, tell, show, find, list, explain, keep,
    make, skip, use, don'?t, never, always, call me, thanks, thank you, thinking, wondering, hoping,
    considering, want, might, need, looking, just, maybe, remember, avoid, write, plan, answer, reply, be,
    no need, right, lol, haha"""
)
_ELIDED = (
    rf"(?:{ADVERBS} |never |no longer )*(?:{LASTING_VERBS}|{TASTES}|"
    + any_of(
        "am, have, don'?t, do not, can'?t, moved, grew up, was born, started, joined, got, studied, graduated"
    )
    + r") (?!and\b|or\b)\w"
)
_LINKS = any_of(
    """and, but, so, because, cause, cuz, since, as, although, though, while, plus, yet, however, whereas,
    given(?: that)?, considering(?: that)?, seeing as, now that, even though"""
)
_BREAK = pattern(
    rf"(?:[,:(—–]|\.\.\.| - |(?= {_LINKS} )) ?(?:(?P<link>{_LINKS}),? )?"
    rf"(?:(?=(?:{ADVERBS},? |then )?(?:{_SUBJECT}|{_OTHER_START}))"
    rf"|(?<=[\w,:] )(?<!\w )(?=(?:as|being) an? )|(?P<elided>(?={_ELIDED})))"
    r"|, (?=so |which )|;|\[removed\]"
    r"| (?=(?:what|how|where|which) (?:should|can|do|would|is|are) |(?:can|could) (?:you|u) "
    r"|any (?:tips|ideas|advice|suggestions)\b)"
)
_LEAD_IN = pattern(
    r"(?:[\W_]*"
    + any_of(
        """hi(?: there)?, hello(?: there)?, hey(?: there)?, good (?:morning|afternoon|evening|news),
        thanks, thank you, ok, okay, oh, ah, well, so, and, but, also, plus, yes, yeah, yep, nope, nah,
        no(?=,), sure, right, sorry, ugh, um+, hmm+, lol, haha, wow, btw, by the way, fyi, anyways?,
        actually, honestly, frankly, personally, basically, tbh, to be honest, unfortunately, luckily,
        sadly, obviously, in fact, in general, generally, for (?:context|reference|background|the record),
        (?:quick |small |one )?(?:update|correction|heads[- ]up|side note|context|background), fun fact,
        big news, guess what, one more thing, ps, since, because, given that, as(?= I\\b| my\\b| we\\b),
        although, even though, now that, though, (?:just )?so (?:that )?you know,
        (?:please )?(?:remember|note|don'?t forget)(?: that)?(?=\\W+(?:I|im|my|we|our)\\b),
        (?:please )?(?:keep|bear) in mind(?: that)?,
        you should know(?: that)?, I (?:should|forgot to) (?:mention|say|add)(?: that)?,
        did I (?:mention|tell you)(?: that)?, (?:as|like) I (?:said|mentioned),
        (?:it )?turns out(?: that)?, I (?:just )?found out(?: that)?, the thing is, I mean,
        my doctor (?:says|said|told me)(?: that)?(?= I\\b)"""
    )
    + r"(?!-))*[\W_]*"
)
_TAIL = pattern(
    r"(?:[\s,]+"
    + any_of(
        """lol, haha+, btw, by the way, fyi, tbh, though, please, thanks, actually, unfortunately, sadly,
        you know"""
    )
    + r"|[^\w\"”'’)%+#]){1,12}$"
)
_CONDITION = pattern(
    r"\b(?:if|unless|whether|in case|wish|once I)\b(?! (?:you|possible|that|it (?:helps|matters)))"
)
_REPORTED = pattern(
    r"(?<!doctor )(?<!\bI )\b(?:said|says|thinks?|thought|claims?|claimed|told (?:me|him|her|them)|wrote"
    r"|assumes?|was like)\b"
)
_GIVES_A_REASON = pattern(r"since|because|cause|cuz|as|given|considering|seeing|now that")
_ASKS_TO_NOTE = pattern(r"\W*did I (?:mention|tell you)")


class Clause(NamedTuple):
    span: Span
    subject: str  # to put before it, if it shares the one of the clause before
    asked: bool  # it ends in a question mark


def asserted_clauses(text: str) -> Iterator[Clause]:
    for start, end in sentences(text):
        subject = ""
        for first, last, link, elided in _parts(text, start, end):
            words = text[first:last]
            if (condition := _CONDITION.search(words)) and condition.start() < 12:
                break  # what follows holds only if the condition does
            asked = "?" in text[last : last + 1] + words[-3:] and not (
                _GIVES_A_REASON.match(link) or _ASKS_TO_NOTE.match(words)
            )
            if last - first <= LONGEST_CLAUSE:
                first, last = _bare(text, first, last)
                if first < last and (subject or not elided):
                    yield Clause((first, last), subject if elided else "", asked)
            if _REPORTED.search(words):
                break
            if not elided:
                subject = _shared_subject(text[first:last])


def _parts(text: str, start: int, end: int) -> Iterator[tuple[int, int, str, bool]]:
    link, elided = "", False
    for gap in _BREAK.finditer(text, start, end):
        if gap.start() < start or _SINCE_WHEN.match(text, gap.start()):
            continue
        shares = gap["elided"] is not None or _shares_subject(text, gap.end(), gap["link"])
        if shares and not (elided or _shared_subject(text[slice(*_bare(text, start, gap.start()))])):
            shares = False
            if gap["elided"] is not None:
                continue
        yield start, gap.start(), link, elided
        start, link, elided = gap.end(), gap["link"] or "", shares
    yield start, end, link, elided


_SINCE_WHEN = pattern(r" since (?:I|we) (?:was|were|moved|left|started|turned)\b")
_ELIDED_VERB = pattern(_ELIDED)


def _shares_subject(text: str, at: int, link: str | None) -> bool:
    return (link or "").lower() in ("and", "but") and bool(_ELIDED_VERB.match(text, at))


def _bare(text: str, start: int, end: int) -> Span:
    """Without greetings, fillers and the final stop."""
    end = min(end, start + LONGEST_CLAUSE)
    lead = _LEAD_IN.match(text, start, end)
    start = lead.end() if lead else start
    if tail := _TAIL.search(text, max(start, end - 40), end):
        end = tail.start()
    if text[end - 1 : end] == ")" and "(" not in text[start:end]:
        end -= 1
    return start, end


_DOUBTED = pattern(
    r"\b(?:would|will|might|could|should|want|need|hope|try|trying|going to|to \w+$|used to)\b"
)
_OWN_SUBJECT = pattern(r"(I|we)\b")


def _shared_subject(words: str) -> str:
    """ "I want to quit and work at Birch" does not say "I work at Birch"."""
    plain = spelled_out(words)
    found = _OWN_SUBJECT.match(plain)
    if not found or _DOUBTED.search(plain) or pattern(r"\b(?:like|love|plan|have|prefer) to\b").search(plain):
        return ""
    return found[1].capitalize()
