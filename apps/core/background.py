"""Threads for running the model, which frees the GIL, while a request's own thread talks to the database."""

from concurrent.futures import ThreadPoolExecutor

from django.conf import settings

meanwhile = ThreadPoolExecutor(settings.WEB_THREADS, "model").submit
