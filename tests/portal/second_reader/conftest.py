import json

import pytest

from portal.second_reader import jobs
from tests.support import Site


class Model:
    """An OpenAI-compatible server. It answers with those of its quotes whose cue is in the page."""

    def __init__(self):
        self.quotes, self.failures, self.requests, self.keys, self.answer = [], [], [], [], None

    def point(self, column, words, label="", last_words="", cue=None):
        quote = {"column": column, "label": label, "words": words, "last_words": last_words}
        self.quotes.append((words if cue is None else cue, quote))

    @property
    def pages(self):
        return [request["messages"][1]["content"] for request in self.requests]

    def __call__(self, handler):
        self.requests.append(json.loads(handler.rfile.read(int(handler.headers["Content-Length"]))))
        self.keys.append(handler.headers["Authorization"])
        if self.failures and (failure := self.failures.pop(0)):
            return failure() if callable(failure) else failure
        return self.reply(self.answer or {"values": [quote for cue, quote in self.quotes if cue in self.pages[-1]]})

    @staticmethod
    def reply(content, ending="stop", read=900, written=100):
        message = {"content": content if content is None or isinstance(content, str) else json.dumps(content)}
        usage = {"prompt_tokens": read, "completion_tokens": written}
        return 200, {}, json.dumps({"choices": [{"message": message, "finish_reason": ending}], "usage": usage})


@pytest.fixture
def server():
    with Site() as site:
        model = Model()
        model.url = site.serve("/v1/chat/completions", model).removesuffix("/chat/completions")
        yield model


@pytest.fixture
def connect(server, settings, work):
    """Turns the reader on, and lets it read what waits."""

    def run(name="small"):
        settings.READER_URL, settings.READER_MODEL, settings.READER_KEY = server.url, name, "sk-not-a-real-key"
        jobs.follow_all()
        work()
        return server

    return run


@pytest.fixture
def model(connect, theme):
    return connect()
