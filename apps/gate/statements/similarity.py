"""Steps on the default model's cosine. Similarity only ever backs up what the words say."""

MIN_SIMILARITY = 0.15
SAME_TOPIC = 0.2
LOOSELY_RELATED = 0.28
RELATED = 0.35
ALIKE = 0.45
CLOSE = 0.6
VERY_CLOSE = 0.72
