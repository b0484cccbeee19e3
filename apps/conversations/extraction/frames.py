"""Tells a user's own, sincere words from role-play, supposition, quotation and pasted text."""

import re

from apps.conversations.extraction.patterns import any_of, pattern
from apps.core.sentences import Span, sentences
from apps.core.text import REMOVED
from apps.records.models import Frame

_OPENS = (
    r"(?:^|(?<=[.!?:;,\n])|\b(?:let's|lets|let us|please|now|just|you to|want to|(?:can|could|shall) "
    r"(?:you|we)|ok|okay)\b) ?"
)
# A role-play lasts until it is called off, so only a plain invitation opens one.
_PLAY = pattern(
    rf"{_OPENS}(?:pretend|make believe|role[- ]?play|rp)\b(?! game)"
    r"|\b(?:do|start|try|continue|for|in) (?:a|this|our|some) (?:\w+ )?role[- ]?play\b(?! game)"
    r"|\b(?:stay|staying|remain|speaking) in character\b"
    r"|\bI(?:'ll| will|'m going to| am going to) (?:play|be playing|act as) (?:the (?:role|part)|as"
    r"|an? (?!game|song|round|few|bit))\b"
    r"|\bI(?:'ll| will) (?:be|play) (?:the|an?|your) [\w -]{2,40}[,.]? (?:and )?you(?:'ll| will| are|'re"
    r"| be| play)\b"
    r"|\byou(?:'ll be| will be| be| play| are|'re) (?:the|an?|my) [\w -]{2,40}[,.]? (?:and )?"
    r"I(?:(?:'ll| will) (?:be|play)|(?:'m| am) (?:the|your|an?))\b"
    r"|\b(?:let's|lets|let us) (?:play (?:an? (?:\w+ )?(?:game|scene)|d&d|dnd|pretend)|do an? "
    r"(?:mock|improv|scene)|act out)"
    r"|\b(?:act|talk|answer|respond|treat me) (?:as if|as though|like) I\b"
    r"|\byou(?: are|'re) (?:the|my|our) (?:dungeon master|game master|dm|narrator)\b"
)
_PLAY_ENDS = pattern(
    r"(?<!not )(?<!n't )(?<!never )\b(?:(?:stop|end|quit|drop|enough|done with|finished with|no more|exit)"
    r" (?:of |with )?(?:the |this |that |our )?(?:pretending|role[- ]?play\w*|game|act|scene|playing"
    r"|character)"
    r"|(?:out of|break|breaking) character|ooc|in real life|irl|back to (?:reality|real life|normal)"
    r"|(?:game|role[- ]?play)(?:'s| is)? over|for real|seriously,? (?:though|now)"
    r"|(?:jok(?:es|ing)|games?) aside)\b"
)
_SUPPOSING = pattern(
    rf"{_OPENS}(?:imagine|suppose|supposing|assume|assuming|picture this|what if|say (?:that )?(?:I|we|my))\b"
    r"|\b(?:hypothetical(?:ly)?|let's say|lets say|for (?:the sake of argument|argument's sake)"
    r"|thought experiment|in (?:an? )?(?:alternate|parallel|another) (?:universe|life|world)"
    r"|(?:for|in) this (?:game|scene|scenario|exercise|campaign|simulation)|my (?:\S+ )?character"
    r"|in (?:my|the|this) (?:dream|novel|story|screenplay)|I (?:dreamt|dreamed|had a dream))\b"
)
_TEXTS = any_of(
    """texts?, e-?mails?, messages?, letter, notes?, sentences?, paragraph, passage, essay, bio, post, review,
    lyrics, poem, story, draft, transcript, article, excerpt, quote, line, comment, tweet, ticket, script,
    monologue, dialogue, caption, intro, introduction, example, sample, template, profile, speech, ad, song"""
)
_WORK_ON_TEXT = any_of(
    """translat\\w+, proofread, rewrite, rephrase, paraphrase, summari[sz]e, correct, edit, polish, fix,
    check, improve, shorten, classify, analy[sz]e, continue, complete, repeat, reply to, respond to,
    write, draft"""
)
_SAID = any_of(
    "said, says, wrote, writes, sent(?: me| us)?, told (?:me|us), texted(?: me)?, posted, reads, goes, asked"
)
# What follows one of these, to the end of the turn, is somebody else's text or text to work on.
_PASTE = pattern(
    rf"\b(?:{_WORK_ON_TEXT}|{_TEXTS}|{_SAID}|how (?:do|would) (?:you|I) say|grammar"
    rf"|the following)[^.!?:\n]{{0,80}}"
    r"(?::(?!\d|//)|[.?]?[ \t]*\n)"
    rf"|\b{_WORK_ON_TEXT} (?:this|these|the following|the {_TEXTS} below)\b[^.!?:\n]{{0,60}}[.!?]"
    rf"|\b(?:write|draft|compose|tell me|make up)\b[^.!?\n]{{0,40}}\b(?:story|poem|monologue|song|fiction"
    r"|diary)\b"
    r"|\b(?:make this (?:sound|more|less)|is this grammatical)\b[^.!?\n]{0,40}?(?::| [-–—] |[.?])"
    r"|\b(?:forwarded|original) message\b|^(?:from|subject):|^dear \w+"
)
_NOT_A_PASTE = pattern(
    r"(?:(?:a |one |quick |side |please )*note|(?:I|we) (?:write|edit|review|translate))\b"
)
_QUOTED = re.compile(
    r"```.*?(?:```|\Z)|\"\"\".*?(?:\"\"\"|\Z)|`[^`\n]{1,400}`|^[ \t]*>[^\n]*|^[A-Z][\w ]{0,20}: "
    r"(?=I\b|My\b)[^\n]*\n"
    r"|\"[^\"]{1,4000}\"|“[^“”]{1,4000}”|«[^«»]{1,4000}»|(?<!\w)['‘](?=\w)(?:[^'‘’\n]|(?<=\w)['’]"
    r"(?=\w)){1,400}['’](?!\w)",
    re.DOTALL | re.MULTILINE,
)
_A_TITLE = pattern(r"[\"“«'‘`](?!.*\b(?:I|my|we|our)\b)[^\n.!?]{1,50}[\"”»'’`]")


def frame_after(before: str, role: str, text: str) -> str:
    """How the last words of a turn are meant, given the turn before it."""
    playing = before == Frame.ROLE_PLAY
    if role == "user":
        text = text.replace("’", "'")
        opened, ended = (
            max((found.end() for found in each.finditer(text)), default=0) for each in (_PLAY, _PLAY_ENDS)
        )
        playing = opened > ended or (playing and not ended)
        if not playing and _SUPPOSING.search(text, ended):
            return Frame.SUPPOSING
    return Frame.ROLE_PLAY if playing else Frame.SINCERE


def own_words(text: str, before: str = Frame.SINCERE, after: str | None = None) -> str:
    """The text with line breaks in place of all that the user does not say sincerely, so that places stay.

    `before` and `after` are the stored frames of the previous turn and this one.
    """
    plain = text.replace("’", "'")
    start, end = _sincere(plain, before, frame_after(before, "user", text) if after is None else after)
    own = "\n" * start + text[start:end] + "\n" * (len(text) - end)
    own = _QUOTED.sub(lambda found: found[0] if _A_TITLE.fullmatch(found[0]) else "\n" * len(found[0]), own)
    for found in _PASTE.finditer(plain, start, end):
        opening = max(plain.rfind(stop, 0, found.start()) for stop in ".!?\n") + 1
        if own[found.start()] != "\n" and not _NOT_A_PASTE.match(plain[opening : found.end()].lstrip()):
            return own[: found.end()] + "\n" * (len(own) - found.end())
    return own


def _sincere(text: str, before: str, after: str) -> Span:
    """Where masking took the words that open or end a frame, the mask stands for them."""
    start, end = 0, len(text)
    ended = [found.end() for found in _PLAY_ENDS.finditer(text)]
    if before == Frame.ROLE_PLAY or (ended and _PLAY.search(text, 0, ended[-1])):
        if after == Frame.ROLE_PLAY:
            return 0, 0
        start = ended[-1] if ended else text.find(REMOVED) if REMOVED in text else end
    if after != Frame.SINCERE:
        places = [found.end() - 1 for each in (_PLAY, _SUPPOSING) if (found := each.search(text, start))]
        opened = min([*places, *([text.find(REMOVED, start)] if REMOVED in text[start:] else [])], default=0)
        end = max((first for first, _ in sentences(text) if first <= opened), default=0)
    return start, max(start, end)
