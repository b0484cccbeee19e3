"""Runs the local detectors over texts, with the classifier that fits the configured embedding model."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.conf import settings

from apps.core.embedding import Vectors, embed, local_embedder
from apps.policy.screening.classifier import Reading, load_classifier
from apps.policy.screening.concepts import concepts, words_of
from apps.policy.screening.directives import find_directives
from apps.policy.screening.disguise import undisguised
from apps.policy.screening.findings import UNREADABLE, Finding
from apps.policy.screening.identifiers import find_identifiers
from apps.policy.screening.profiles import ENGLISH, PROFILES
from apps.policy.screening.secrets import find_secrets


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    reading: Reading | None = None  # If the caller has it already.


class Reader:
    def __init__(self) -> None:
        name = "" if settings.EMBEDDING_URL else settings.EMBEDDING_MODEL
        # Weights only mean something on the vectors of the model that they were fitted to.
        self.profile = next((profile for profile in PROFILES if profile.model == name), ENGLISH)
        self._shares_model = self.profile.model == name
        self._classifier = load_classifier(self.profile)
        self._words = self._classifier.vocabulary.words

    def plain(self, text: str) -> str:
        return undisguised(text, self._words)

    def embedded(self, texts: Sequence[str]) -> Sequence[tuple[Vectors, Reading | None]]:
        """Each text's vector by the configured model, and its reading if the same run gives one."""
        if self._shares_model:
            return [(reading.vector, reading) for reading in self._read(texts)]
        return [(vector, None) for vector in embed(texts)]

    def by_rule(self, *spellings: str) -> list[Finding]:
        finders = (find_secrets, find_identifiers, find_directives)
        return [
            match.finding for text in dict.fromkeys(spellings) for find in finders for match in find(text)
        ]

    def by_model(self, texts: Sequence[Sequence[Passage]]) -> list[list[Finding]]:
        """What the passages of each text reveal, all embedded and classified in one go."""
        passages = [passage for text in texts for passage in text]
        if not passages:
            return [[] for _ in texts]
        missing = list(dict.fromkeys(passage.text for passage in passages if not passage.reading))
        fresh = dict(zip(missing, self._read(missing), strict=True)) if missing else {}
        readings = [passage.reading or fresh[passage.text] for passage in passages]
        among = [len(text) for text in texts for _ in text]
        found = self._classifier.classify([passage.text for passage in passages], readings, among)
        for passage, findings in zip(passages, found, strict=True):
            if not self.profile.knows_script_of(passage.text):
                findings.append(Finding(UNREADABLE, "pattern", certain=False))
        in_order = iter(found)
        return [[finding for _ in text for finding in next(in_order)] for text in texts]

    def is_routine(self, name: str) -> bool:
        """Whether a key or label is so short and ordinary that embedding it would add nothing."""
        words = words_of(name)
        return (
            sum(map(str.isalpha, words)) <= 3
            and all(word.isascii() for word in words)
            and not concepts(self.profile.languages).any_sensitive(words)
        )

    def _read(self, texts: Sequence[str]) -> list[Reading]:
        model = local_embedder(self.profile.model)
        return list(map(Reading, *model.read(texts, self._classifier.spotter.logits), strict=True))
