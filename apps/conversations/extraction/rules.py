"""Finds lasting facts in what a user said, with no LLM. A fact keeps the user's own wording."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from apps.conversations.extraction.attributes import attribute_of, sensitive_category
from apps.conversations.extraction.clauses import LONGEST_CLAUSE, Clause, asserted_clauses
from apps.conversations.extraction.facts import Fact
from apps.conversations.extraction.instructions import is_standing_instruction
from apps.conversations.extraction.patterns import NAMED, NUMBER, any_of, pattern, spelled_out
from apps.conversations.extraction.statements import PREFERENCE, PROFILE, category_of
from apps.conversations.extraction.vocabulary import CONDITIONS, DIETS, KIN, PETS
from apps.core.dates import with_absolute_dates
from apps.core.sentences import Span
from apps.records.passages import overlap

MAX_FACTS_IN_A_TURN = 50
STATED, IMPLIED = 0.9, 0.75

_IN_JEST = pattern(
    r"\b(?:just kidding|only joking|just joking|kidding|jk|yeah,? right|said no one|as if|I wish)\b"
    r"(?! (?:I|you|me|aside)\b)|/s\b|\bNot!"
)
_SARCASM = pattern(
    r"\b(?:oh,? (?:great|sure|yeah|wonderful|joy|perfect|fantastic)|yeah,? right"
    r"|sure,? and)\b[^.!?]*[.!]?[^.!?]*|🙄"
)
# Chat leaves the subject out. Each gives the sentence that is meant.
_SHORTHAND = [
    (pattern(source), meant)
    for source, meant in (
        (
            r"(?:speaking )?as (an? (?!result|rule|matter|reminder|test|joke|start|child|kid|teen|follow"
            r"|side|first|next|last|bonus|list|table|treat|gift|general|quick|example|aside)[^,]{2,60}?)"
            r"(?:,.*| (?:I|what|how|which|should|can|do|is)\b.*)?$",
            r"I am \1",
        ),
        (r"as someone (?:who has|with) ([^,]{2,60}).*", r"I have \1"),
        (r"as someone who(?: is|'s) ([^,]{2,60}).*", r"I am \1"),
        (r"as someone who (\w+)s ([^,]{2,60}).*", r"I \1 \2"),
        (rf"being (an? [^,]{{2,40}}|{DIETS}|left-handed)(?:,.*)?$", r"I am \1"),
        (rf"({DIETS}) here$", r"I am \1"),
        (
            r"((?:[\w-]+ ){0,3}(?:\w+(?:er|or|ist|ian|ent)|nurse|dev|mum|mom|dad|person|fan|newbie)) here"
            r"(?<!over here)(?<!ther here)(?<!tter here)(?<!erent here)(?:$|,.*)",
            r"I am a \1",
        ),
        (
            r"((?:just|recently|finally) (?:moved|started|adopted|got|graduated|bought|joined|switched"
            r"|turned|retired) .+|moved to .+|grew up .+)",
            r"I \1",
        ),
        (r"(?:quick |a )?question from (an? [^:,]{2,40}).*", r"I am \1"),
        (r"((?:love|hate|prefer) (?!the |my )\w{3,}.*)", r"I \1"),
        (r"(been .+)", r"I have \1"),
        (r"((?:allergic to|based in|originally from|born and raised in|training for) .+)", r"I am \1"),
        (r"(?:the )?name(?:'s| is) (\w+)$", r"My name is \1"),
        (rf"this is ({NAMED})(?: here| from .+| speaking)$", r"My name is \1"),
        (r"(?:everyone|people|(?:my )?friends) calls? me (\w+)$", r"I go by \1"),
    )
]
# Said in passing, even within a question.
_MENTIONS = [
    (pattern(source), meant)
    for source, meant in (
        (rf"\b({NAMED}(?: {NAMED})?),? where (I live)\b", r"\2 in \1"),
        (r"\bmy (?:job|work|role) as (an? [\w-]+(?: (?!I\b|is\b|and\b|at\b|in\b)[\w-]+)?)", r"I work as \1"),
        (rf"\bmy ({NUMBER}[- ](?:year|month)[- ]old(?: (?:{KIN}|{PETS}))?)", r"I have a \1"),
        (rf"\bmy ({KIN}|{PETS}),? (?!I\b|\w+day\b)((?-i:[A-Z][a-zà-ÿ]+))\b", r"My \1 is called \2"),
        (
            rf"\b(?:with|given|because of|for|despite) my ((?:[\w-]+ ){{0,2}}?{CONDITIONS})(?<!surgery)",
            r"I live with my \1",
        ),
    )
]
_ASKED_FOR = [
    (pattern(rf"\b{any_of(question)}[^.!?]{{0,20}}\?\W*$"), meant)
    for question, meant in (
        ("your name, should I call you", "My name is {}"),
        (
            "where do you live, where are you (?:based|located), (?:what|which) city (?:do you live"
            "|are you) in",
            "I live in {}",
        ),
        ("where do you work, who do you work for", "I work at {}"),
        ("where are you from", "I am from {}"),
    )
]
_A_NAME_ALONE = pattern(
    r"(?:(?:it's|in|at|for|from) )?(?!(?:no|not|why|nowhere|none|yes|sure|secret|guess|thanks|skip"
    rf"|pass)\b)({NAMED}(?:,? {NAMED}){{0,2}})"
)
_GOES_ON = pattern(
    r"(?:(?:his|her|their) names? (?:is|are)|(?:he|she|they) (?:is|are) (?:called|named|an? (?!bit|little)"
    rf"|{NUMBER}))"
)
_ASKED_TO_KEEP = pattern(
    r"(?:please,? )?(?:remember|note|keep in mind|do not forget)(?: that|[:,]) (?:I|my|our|we) "
)
_HE_OR_SHE = pattern(r"s?he (.+)")
_MY_KIN = pattern(rf"\b(?:my|our) ({KIN}|{PETS})(?!['’]s)")
_A_BEING = pattern(rf"\b(?:{KIN}|{PETS})")


def facts_in(text: str, said_at: datetime, asked: str = "") -> list[Fact]:
    """`text` is what `frames.own_words` left of a turn, and `asked` is the assistant's turn before it."""
    text = in_earnest(text)
    facts: list[Fact] = []
    for clause in asserted_clauses(text):
        start, end = clause.span
        if facts and _continues(facts[-1], text, clause):
            last = facts.pop()
            content = last.content + text[last.span[1] : end]
            facts.append(replace(last, content=content, span=(last.span[0], end)))
        elif fact := _stated(text, clause) or _implied(text, clause, asked) or _of_kin(text, clause):
            facts.append(fact)
        if not facts or not overlap(facts[-1].span, clause.span):
            facts += _mentioned(text, start, end)
        if len(facts) >= MAX_FACTS_IN_A_TURN:
            break
    return [replace(fact, content=with_absolute_dates(fact.content, said_at)) for fact in facts]


def in_earnest(text: str) -> str:
    """With jokes and sarcasm blanked."""
    if joke := max((found.end() for found in _IN_JEST.finditer(text)), default=0):
        text = "\n" * joke + text[joke:]
    return _SARCASM.sub(lambda found: "\n" * len(found[0]), text)


def _stated(text: str, clause: Clause) -> Fact | None:
    start, end = clause.span
    wording = " ".join([clause.subject, *text[start:end].split()]).strip()
    plain = spelled_out(wording)
    opening = max(text.rfind(stop, max(0, start - LONGEST_CLAUSE), start) for stop in ".!?\n") + 1
    if is_standing_instruction(plain, spelled_out(text[max(opening, start - LONGEST_CLAUSE) : end])):
        return _fact(wording, clause.span, PREFERENCE, STATED)
    category = None if clause.asked else category_of(plain)
    if not category and not clause.asked and _ASKED_TO_KEEP.match(spelled_out(text[opening:end].strip())):
        category = PROFILE
    return _fact(wording, clause.span, category, STATED) if category else None


def _implied(text: str, clause: Clause, asked: str) -> Fact | None:
    words = text[slice(*clause.span)]
    meant = [
        found.expand(template)
        for shorthand, template in _SHORTHAND
        if (found := shorthand.match(words)) and (not clause.asked or words[:3].lower() in ("as ", "bei"))
    ]
    if not clause.asked and len(text) < 60 and (name := _A_NAME_ALONE.fullmatch(words)):
        meant += [answer.format(name[1]) for question, answer in _ASKED_FOR if question.search(asked[-200:])]
    for wording in meant:
        if category := category_of(spelled_out(wording)):
            return _fact(wording, clause.span, category, IMPLIED)
    return None


def _of_kin(text: str, clause: Clause) -> Fact | None:
    """ "What could I give my husband? He is a woodworker" is about the one person just named."""
    start, end = clause.span
    pronoun = _HE_OR_SHE.match(spelled_out(text[start:end]))
    named = _MY_KIN.findall(text, max(0, start - 80), start) if pronoun and not clause.asked else []
    if not pronoun or len(named) != 1:
        return None
    wording = f"My {named[0]} {pronoun[1]}"
    return _fact(wording, clause.span, "profile", IMPLIED) if category_of(wording) else None


def _mentioned(text: str, start: int, end: int) -> Iterator[Fact]:
    for mention, template in _MENTIONS:
        for found in mention.finditer(text, start, end):
            yield _fact(found.expand(template), found.span(), "profile", IMPLIED)


def _continues(fact: Fact, text: str, clause: Clause) -> bool:
    """ "I have a dog. His name is Rex" is one fact."""
    start, end = clause.span
    adjoins = start - fact.span[1] <= 6 and "\n" not in text[fact.span[1] : start]
    fits = end - fact.span[0] <= LONGEST_CLAUSE and not clause.asked
    return (
        adjoins
        and fits
        and bool(_GOES_ON.match(spelled_out(text[start:end])) and _A_BEING.search(fact.content))
    )


def _fact(wording: str, span: Span, category: str, confidence: float) -> Fact:
    plain = spelled_out(wording)
    key, ends = attribute_of(plain)
    content = wording[0].upper() + wording[1:]
    return Fact(content, span, sensitive_category(plain) or category, key, confidence, ends)
