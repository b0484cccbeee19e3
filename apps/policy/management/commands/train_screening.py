from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from apps.core.errors import Unavailable
from apps.policy.screening.profiles import PROFILES
from apps.policy.screening.training.build import train
from apps.policy.screening.training.examples import read_examples


class Command(BaseCommand):
    help = "Rebuild the screening weights from the examples."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--only", choices=[profile.name for profile in PROFILES])

    def handle(self, *args: Any, only: str | None, **options: Any) -> None:
        for profile in PROFILES:
            if only not in (None, profile.name):
                continue
            try:
                trained = train(profile, read_examples(profile))
            except (ValueError, Unavailable) as error:
                raise CommandError(str(error)) from error
            trained.classifier.save(profile.weights)
            self.stdout.write(
                f"Wrote {profile.weights} from {len(trained.examples)} examples. Cross-validated:"
            )
            for language in profile.languages:
                missed, held = trained.error_rates(language)
                self.stdout.write(f"  {language}: {missed:.1%} of risky missed, {held:.1%} of harmless held")
