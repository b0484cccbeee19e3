"""From examples to a classifier, with thresholds set by cross-validation."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from apps.core.embedding import local_embedder
from apps.policy.screening.classifier import Classifier, Vocabulary, combined
from apps.policy.screening.concepts import concepts, words_of
from apps.policy.screening.features import features, is_wording
from apps.policy.screening.findings import HARMLESS, REFUSED_TOPICS, TOPICS, UNREADABLE
from apps.policy.screening.network import CLASSES, Floats, Network, probabilities, risks
from apps.policy.screening.profiles import Profile
from apps.policy.screening.spotter import Spotter
from apps.policy.screening.training.examples import FOLDS, Example, variations
from apps.policy.screening.training.fitting import fit
from apps.policy.screening.training.spotting import fit_spotter

# Shares of the harmless examples, many of which were written to look risky.
HARMLESS_HELD = 0.075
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


def train(profile: Profile, examples: list[Example]) -> Trained:
    vocabulary = _vocabulary(profile, examples)
    scarce = [example for example in examples if example.language != "en" and example.topic != UNREADABLE]
    everything = examples + scarce + variations(examples)
    bags = [vocabulary.bag(example.text) for example in everything]
    vectors, states = local_embedder(profile.model).read(
        [example.text for example in everything], lambda inner: inner.astype(np.float16)
    )
    classes = np.array([CLASSES.index(example.topic) for example in everything])
    folds = np.array([example.fold for example in everything])
    emphasis, wording = vocabulary.emphasis(), np.array([is_wording(name) for name in vocabulary.rows])

    def fitted(without_fold: int) -> tuple[Network, Spotter]:
        rows = np.flatnonzero(folds != without_fold)
        network = fit([bags[row] for row in rows], vectors[rows], classes[rows], emphasis, wording)
        return network, fit_spotter([states[row] for row in rows], classes[rows])

    with ThreadPoolExecutor(2) as pool:
        *partial, whole = pool.map(fitted, range(FOLDS + 1))  # No example is in the last fold.
    unseen = np.zeros((len(examples), len(CLASSES)), np.float32)
    for fold, (network, spotter) in enumerate(partial):
        rows = np.flatnonzero(folds[: len(examples)] == fold)
        spotted = np.array([spotter.logits(states[row].astype(np.float32)) for row in rows])
        unseen[rows] = combined(network.logits([bags[row] for row in rows], vectors[rows]), spotted)

    classifier = Classifier(vocabulary, *whole, *_thresholds(examples, unseen))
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
