"""A subject in the panel: through the test client, or in a browser."""

import re
from html import unescape
from urllib.parse import urlsplit

from django.test import Client


def link_for(app, subject="ada"):
    return urlsplit(app.ok("POST", "/panel-links", {"subject": subject})["url"]).path


def open_panel(page, live_server, app, subject="ada"):
    page.goto(live_server.url + link_for(app, subject))


def words_of(response):
    return " ".join(unescape(re.sub("<[^>]*>", " ", response.text)).split())


def sentences_of(response):
    return [unescape(text) for text in re.findall(r'class="sentence[^>]*>([^<]*)<', response.text)]


class Visitor:
    def __init__(self, app, subject="ada", client=None):
        self.client = client or Client()
        self.link = link_for(app, subject)
        self.landing = self.client.get(self.link, follow=True)
        self.mark = re.search(r'name="visit" value="(\w+)"', self.get("settings/").text)[1]

    def get(self, path="", **query):
        return self.client.get(f"/panel/{path}", query or None, follow=True)

    def post(self, path="", **fields):
        return self.client.post(f"/panel/{path}", {"visit": self.mark, **fields}, follow=True)

    def reads(self, path="", **query):
        return words_of(self.get(path, **query))

    def listed(self, **query):
        return sentences_of(self.get(**query))
