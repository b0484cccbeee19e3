"""Undoes spellings that hide a word from a program but not from a reader."""

import re
import unicodedata
from collections.abc import Container

from apps.core.text import visible

_LOOK_ALIKES = dict(
    zip(
        "аеорсухіјѕԁһӏԛԝкмтвнпгьАВЕКМНОРСТУХІЈЅαεικνορτυχωγηϲΑΒΕΖΗΙΚΜΝΟΡΤΥΧօսոհɑɡɩ",
        "aeopcyxijsdhlqwkmtbhnrbABEKMHOPCTYXIJSaeikvoptuxwyncABEZHIKMNOPTYXounhagi",
        strict=True,
    )
)
_TO_LATIN = str.maketrans(_LOOK_ALIKES)
_FANCY_LETTER = re.compile(r"(?:LATIN LETTER SMALL CAPITAL|NEGATIVE \w+ LATIN CAPITAL LETTER) (\w)")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_TAGS = re.compile("[\U000e0020-\U000e007e]{8,}")  # Shorter runs spell the flags of regions.
_LETTERS = re.compile(r"[^\W\d_]+")
_LATIN = re.compile("[A-Za-z]")
_SPACED_OUT = re.compile(r"(?<![^\W_])(?<!')[^\W_]([ .*_/|·-])[^\W_](?:\1[^\W_])+(?![^\W_]|')")
_JAPANESE_GAP = re.compile("(?<=[\u3040-\u9fff]) (?=[\u3040-\u9fff](?: |$))")
_LEET_WORD = re.compile(r"(?<![\w@$])(?=[A-Za-z]{0,20}[013457@$])[A-Za-z013457@$]{3,20}(?![\w@$])")
_LEET_SIGN = re.compile("[013457@$]")
_LEET = (str.maketrans("013457@$", "oieastas"), str.maketrans("013457@$", "oleastas"))
_LONGEST_WORD = 16


def undisguised(text: str, known: Container[str]) -> str:
    """The text in ordinary letters. `known` words show where to part letters that run together."""
    if not text.isascii():
        text = _TAGS.sub(lambda run: " " + "".join(chr(ord(tag) - 0xE0000) for tag in run[0]) + " ", text)
    # A double space may be all that parts two spaced-out words, so it must outlast `visible`.
    pieces = [_closed_up(_ordinary_letters(piece, known), known) for piece in re.split(r"\s{2,}", text)]
    plain = " ".join(filter(None, pieces))
    if not _LEET_SIGN.search(plain):
        return plain
    return _LEET_WORD.sub(lambda word: _without_leet(word[0], known), plain)


def _ordinary_letters(text: str, known: Container[str]) -> str:
    plain = visible(text)
    if len(plain) < len(text.strip()):  # Hidden characters may have stood in for the spaces.
        plain = _LETTERS.sub(lambda run: run[0] if run[0] in text else _parted(run[0], known), plain)
    if plain.isascii():
        return plain
    plain = _NOT_ASCII.sub(lambda character: _ordinary(character[0]), plain)
    foreign = [letter for letter in _NOT_ASCII.findall(plain) if "\u0370" <= letter <= "\u058f"]
    if all(letter in _LOOK_ALIKES for letter in foreign):
        return plain.translate(_TO_LATIN)
    return _LETTERS.sub(lambda run: run[0].translate(_TO_LATIN) if _LATIN.search(run[0]) else run[0], plain)


def _ordinary(character: str) -> str:
    if character.isdecimal():
        return str(int(character))
    if "\u0300" <= character <= "\u036f":  # A mark that belongs to no letter: strike-through and the like.
        return ""
    if character in "‐‒–−":
        return "-"
    fancy = _FANCY_LETTER.fullmatch(unicodedata.name(character, ""))
    return fancy[1].lower() if fancy else character


def _closed_up(text: str, known: Container[str]) -> str:
    def close(run: re.Match[str]) -> str:
        joined = run[0][::2]
        if joined.isdecimal():
            return joined if run[1] == " " else run[0]  # 1.2.3 is a version, 1-2-3 a house number.
        return _LETTERS.sub(lambda letters: _parted(letters[0], known), joined)

    return _SPACED_OUT.sub(close, _JAPANESE_GAP.sub("", text))


def _parted(letters: str, known: Container[str]) -> str:
    """The cheapest split into words, where a letter outside any known word costs more than a word."""
    if letters.lower() in known or not letters.isascii():
        return letters
    best = [(0.0, 0, True)]  # For each prefix: its cost, where its last piece starts, whether that is a word.
    for end in range(1, len(letters) + 1):
        options = [(best[end - 1][0] + 1.5, end - 1, False)]
        for start in range(max(0, end - _LONGEST_WORD), end):
            if letters[start:end].lower() in known:
                options.append((best[start][0] + 1, start, True))
        best.append(min(options))
    pieces, end = [], len(letters)
    while end:
        _, start, is_word = best[end]
        pieces.append(f" {letters[start:end]} " if is_word else letters[start:end])
        end = start
    return " ".join("".join(reversed(pieces)).split())


def _without_leet(word: str, known: Container[str]) -> str:
    if sum(map(str.isalpha, word)) < 2:
        return word
    return next((plain for table in _LEET if (plain := word.translate(table)).lower() in known), word)
