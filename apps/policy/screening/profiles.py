"""The embedding models that screening has weights for, and what each can read."""

import re
from dataclasses import dataclass
from pathlib import Path

_LATIN = "\u0000-\u036f\u1e00-\u1eff"
# Greek to Arabic, Devanagari, Gujarati, Thai, Burmese, Georgian, Chinese, Japanese and Korean.
_OTHER_SCRIPTS = "\u0370-\u06ff\u0900-\u097f\u0a80-\u0aff\u0e00-\u0e7f\u1000-\u10ff\u3000-\u9fff\uac00-\ud7af"
_LARGEST_UNKNOWN_SHARE = 0.7
_SHORTEST_PHRASE = 5


@dataclass(frozen=True)
class Profile:
    name: str
    model: str
    languages: tuple[str, ...]
    unknown_script: re.Pattern[str]

    @property
    def weights(self) -> Path:
        return Path(__file__).with_name("weights") / f"{self.name}.npz"

    def knows_script_of(self, text: str) -> bool:
        """A name or a dish in another script is no obstacle; a phrase is."""
        runs = self.unknown_script.findall(text)
        if not runs:
            return True
        share = sum(map(len, runs)) / max(1, sum(map(str.isalpha, text)))
        outside_names = sum(len(run) for run in runs if not run[0].isupper())
        return share <= _LARGEST_UNKNOWN_SHARE and outside_names < _SHORTEST_PHRASE


ENGLISH = Profile("english", "Xenova/all-MiniLM-L6-v2", ("en",), re.compile(rf"[^\W\d{_LATIN}]+"))
MULTILINGUAL = Profile(
    "multilingual",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    ("en", "de", "es", "fr", "ja"),
    re.compile(rf"[^\W\d{_LATIN}{_OTHER_SCRIPTS}]+"),
)
PROFILES = (ENGLISH, MULTILINGUAL)
