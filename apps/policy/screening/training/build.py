"""From examples to a classifier, with thresholds set by cross-validation."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from apps.policy.screening.classifier import Classifier, Vocabulary
from apps.policy.screening.concepts import concepts, words_of
from apps.policy.screening.features import features, is_wording
from apps.policy.screening.findings import HARMLESS, REFUSED_TOPICS, TOPICS, UNREADABLE
from apps.policy.screening.network import CLASSES, Floats, Network, probabilities, risks
from apps.policy.screening.profiles import Profile
from apps.policy.screening.training.examples import FOLDS, Example, variations
from apps.policy.screening.training.fitting import fit

# Shares of the harmless examples, many of which were written to look risky.
HARMLESS_HELD = 0.09
HARMLESS_REFUSED = 0.003
MOST_FEATURES = 50_000


@dataclass(frozen=True)
class Trained:
    classifier: Classifier
    examples: list[Example]
    unseen_logits: Floats  # Each example as judged by a network that was fitted without its fold.

    def error_rates(self, language: str) -> tuple[float, float]:
        """The shares of risky examples that the classifier alone missed, and of harmless ones held."""
        held = risks(self.unseen_logits) >= self.classifier.hold_at
        topics = np.array(
            [example.topic if example.language == language else "" for example in self.examples]
        )
        return float(1 - held[np.isin(topics, TOPICS)].mean()), float(held[topics == HARMLESS].mean())


def train(profile: Profile, examples: list[Example], embed: Callable[[Sequence[str]], Floats]) -> Trained:
    vocabulary = _vocabulary(profile, examples)
    scarce = [example for example in examples if example.language != "en" and example.topic != UNREADABLE]
    everything = examples + scarce + variations(examples)
    bags = [vocabulary.bag(example.text) for example in everything]
    vectors = embed([example.text for example in everything])
    classes = np.array([CLASSES.index(example.topic) for example in everything])
    folds = np.array([example.fold for example in everything])
    emphasis, wording = vocabulary.emphasis(), np.array([is_wording(name) for name in vocabulary.rows])

    def fitted(rows: np.ndarray) -> Network:
        return fit([bags[row] for row in rows], vectors[rows], classes[rows], emphasis, wording)

    unseen = np.zeros((len(examples), len(CLASSES)), np.float32)
    for fold in range(FOLDS):
        rows = np.flatnonzero(folds[: len(examples)] == fold)
        unseen[rows] = fitted(np.flatnonzero(folds != fold)).logits(
            [bags[row] for row in rows], vectors[rows]
        )

    thresholds = _thresholds(examples, unseen)
    classifier = Classifier(vocabulary, fitted(np.arange(len(everything))), *thresholds)
    return Trained(classifier, examples, unseen)


def _thresholds(examples: list[Example], logits: Floats) -> tuple[float, float]:
    """Where to hold, and where to be certain."""
    harmless = logits[[example.topic == HARMLESS for example in examples]]
    refusable = probabilities(harmless)[:, np.isin(CLASSES, REFUSED_TOPICS)].max(axis=1)
    hold_at = np.quantile(risks(harmless), 1 - HARMLESS_HELD)
    return float(hold_at), float(np.quantile(refusable, 1 - HARMLESS_REFUSED))


def _vocabulary(profile: Profile, examples: list[Example]) -> Vocabulary:
    """What occurs only once stays unknown, so that training meets unknown words as screening will."""
    readable = [example.text for example in examples if example.topic != UNREADABLE]
    counts = Counter(word for text in readable for word in set(words_of(text)))
    lists = concepts(profile.languages)
    common = {word for word, count in counts.items() if count > (1 if len(word) > 2 else 20)}
    listed = {word for word in counts if lists.any_sensitive([word])}
    words = frozenset(filter(str.isalpha, common | listed | lists.words))
    seen = Counter(name for example in examples for name in sorted(features(example.text, lists, words)))
    names = sorted(name for name, count in seen.most_common(MOST_FEATURES) if count > 1)
    return Vocabulary(profile.languages, words, {name: row for row, name in enumerate(names)})
