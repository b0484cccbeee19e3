from django.db import models


class Seal(models.Model):
    """One signed link of the hash chain. It covers the events whose ids lie in (`after`, `upto`]."""

    number = models.BigIntegerField(primary_key=True)
    at = models.DateTimeField()
    follows = models.BigIntegerField()  # the previous seal's number; 0 for the first ever
    previous = models.TextField()  # and its hash
    after = models.BigIntegerField()
    upto = models.BigIntegerField()
    events = models.IntegerField()
    digest = models.TextField()
    # The last seal and event that have been trimmed. The database lets no later ones be deleted.
    trimmed_seal = models.BigIntegerField()
    trimmed_event = models.BigIntegerField()
    restored = models.BooleanField()  # a restore discarded the seals between `follows` and this one
    signature = models.JSONField()


class Node(models.Model):
    """How far one data folder has copied the log. It tells a deleted file from one that was never there."""

    id = models.UUIDField(primary_key=True)
    checkpointed = models.BigIntegerField(default=0)  # a seal's number
    ledger_event = models.BigIntegerField(default=0)  # the ledger is complete up to this event
    ledger_offset = models.BigIntegerField(default=0)  # and has no later event before this byte
    ledger_size = models.BigIntegerField(default=0)
