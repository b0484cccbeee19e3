"""Just enough German, Spanish and French, word for word, to notice the commonest changes.

A text that needed this is only ever flagged, never trusted to replace another.
"""

from apps.gate.changes.grammar import rewrites

# A text is taken for foreign when it holds one of these, none of which is English.
_TELLING = {
    "lives": "wohne, wohnt, lebe, lebt, vivo, vive, habite, vis, vit",
    "moved": "mudé, mudó, mudado, déménagé, gezogen, umgezogen",
    "works": "arbeite, arbeitet, trabajo, trabaja, travaille",
    "likes": "mag, liebe, liebt, gusta, gustan, encanta, encantan, aime",
    "hates": "hasse, hasst, odio, odia, déteste",
    "prefers": "bevorzuge, bevorzugt, prefiero, prefiere, préfère",
    "eats": "esse, isst, mange",
    "drinks": "trinke, trinkt, bebo, bebe, bois, boit",
    "smokes": "rauche, raucht, fumo, fuma",
    "drives": "fahre, fährt, conduzco",
    "uses": "benutze, benutzt, nutze, nutzt, uso, utiliza",
    "has": "habe, tengo, tiene",
    "is": "ist, sind, estoy, está, suis, es",
    "is called": "heiße, heißt, llamo, appelle",
    "i": "ich, je",
    "not": "nicht, kein, keine, keinen",
    "now": "jetzt, inzwischen, ahora, maintenant, désormais",
    "favourite": "favorito, favorita, préféré, préférée",
}
_OTHERS = {
    "": "me, se, le, j, m, s, pas, yo, he, ha, ai",
    "the": "der, die, das, den, dem, el, la, los, las, les, l, un, una, une, ein, eine, einen, du",
    "my": "mein, meine, mi, mis, mon, ma, mes, su, sa, son",
    "is": "bin, soy, est",
    "not": "no, ne, n",
    "now": "mehr, ya, plus",
    "in": "en, à, au, im",
    "at": "bei, chez, um",
    "to": "nach",
    "as": "als, comme",
    "for": "für, para, pour",
    "and": "und, y, et",
    "but": "aber, pero, mais",
    "also": "auch, también, aussi",
    "maybe": "vielleicht, quizás, quizá, peutêtre",
    "works at": "trabajo en, trabaja en",
    "works as": "trabajo como, trabaja como, trabajo de, trabaja de",
    "relocated to": "mudé a, mudó a, mudado a, déménagé à, bin nach, ist nach",
    "eats": "come, como",
}
PHRASES = rewrites(_TELLING) | rewrites(_OTHERS) | {("gezogen",): [], ("umgezogen",): []}
TELLING_WORDS = frozenset(phrase[0] for phrase in rewrites(_TELLING)) | {"est"}
