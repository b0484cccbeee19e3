"""Webhooks that wait to be sent. They commit with their audit events; `apps.webhooks` sends them."""
