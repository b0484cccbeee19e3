"""Invented, harmless text. Each number gives different words."""

from math import prod

_WORDS = [
    line.split()
    for line in (
        "small large old modern plain striped round square light heavy smooth shiny carved painted tall wide",
        "red blue green yellow orange purple grey brown silver golden pink beige teal amber ivory olive",
        "kites teapots lamps chairs bicycles mugs rugs clocks baskets candles puzzles scarves boats bowls"
        " vases hats benches mirrors kettles plates cushions drums guitars lanterns notebooks pencils quilts"
        " sandals tents umbrellas wagons whistles",
        "Lisbon Oslo Kyoto Lima Cairo Dublin Vienna Prague Quito Seoul Hanoi Porto Turin Ghent Bergen Malaga"
        " Nairobi Toronto Sydney Geneva Krakow Tallinn Riga Osaka Naples Lyon Leeds Denver Austin Perth"
        " Bremen Cork",
    )
]
_COMBINATIONS = prod(map(len, _WORDS))
_STRIDE = 104_729  # a prime, so that neighbouring numbers share few words


def things(number: int) -> str:
    rest, words = number * _STRIDE % _COMBINATIONS, []
    for choices in _WORDS:
        rest, place = divmod(rest, len(choices))
        words.append(choices[place])
    return "{} {} {} from {}".format(*words)


def question(number: int) -> str:
    return f"Do they like {things(number)}?"


def proposal(subject: str, content: str, source_id: str = "chat", **fields: str) -> dict[str, object]:
    source = {"kind": "user", "id": source_id}
    return {"subject": subject, "content": content, "category": "preference", "source": source} | fields
