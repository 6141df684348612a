"""The mail package alone, on the virtual clock, with a real SMTP server."""

import asyncio
import itertools

import pytest
import sqlalchemy as sa

from mentoring.mail import Desk, MailCheck, MailLog, Message, Outbox, Sender, Smtp, SmtpServer, Templates
from mentoring.mail.tables import messages
from mentoring.storage.schema import MIGRATIONS, VERSION_TABLE
from scheduler import Shift

MAIL_FROM = "Mentoring <mail@site.test>"
NOTE = """{% extends "_layout.jinja" %}
{% block subject %}{{ text }}{% endblock %}
{% block body %}{{ text }}{{ button("Open", link | default(none)) }}{% endblock %}
"""


class Post:
    def __init__(self, database, clock, mailbox, folder):
        self.database, self.clock, self.mailbox, self.folder = database, clock, mailbox, folder
        templates = Templates([folder.parent.name], base_url="https://site.test")
        self.outbox = Outbox(database, clock, templates, MAIL_FROM, maildir=folder.parent / "Maildir")
        self.actions, self.log = Desk(self.outbox), MailLog(database)
        self.senders = {}
        self._keys = itertools.count()

    def message(self, name="ada", *, key=None, template="note", text="Hello", **options):
        recipient = name if "@" in name else f"{name}@example.com"
        options["name"] = options.pop("display", "")
        return Message(key or f"key-{next(self._keys)}", recipient, template, {"text": text}, **options)

    async def add(self, *names, **options):
        async with self.database.write() as connection:
            return await self.outbox.add(connection, *(self.message(name, **options) for name in names))

    async def drop(self, topic):
        async with self.database.write() as connection:
            return await self.outbox.drop(connection, topic, "It was called off.")

    async def readdress(self, old, new):
        async with self.database.write() as connection:
            await self.outbox.readdress(connection, f"{old}@example.com", f"{new}@example.com")

    def smtp(self, url=None, **options):
        return Smtp(SmtpServer.parse(url or self.mailbox.url), MAIL_FROM, **options)

    def start(self, delivery=None, interval=0):
        shift = Shift(self.clock)
        task = self.clock.spawn(Sender(self.outbox, delivery or self.smtp(), interval=interval)(shift))
        self.senders[task] = shift
        return task

    async def send(self, *names, **options):
        """Queue, let a sender do all that is due, and return every message's status."""
        await self.add(*names, **options)
        if not self.senders:
            self.start()
        return await self.after(0)

    async def after(self, seconds):
        await self.clock.advance(seconds)
        async with self.database.read() as connection:
            return list(await connection.scalars(sa.select(messages.c.status).order_by(messages.c.id)))

    async def entries(self):
        return (await self.log.entries(limit=10_000))[::-1]

    async def problems(self, local=True):
        return {each.key: each for each in await MailCheck(self.database, local=local)(self.clock.now())}

    async def kill(self):
        for task in self.senders:
            task.cancel()
        results = await asyncio.gather(*self.senders, return_exceptions=True)
        self.senders.clear()
        assert not [result for result in results if isinstance(result, Exception)]


@pytest.fixture
async def post(database, clock, mailbox, tmp_path, monkeypatch):
    folder = tmp_path / "letters" / "templates"
    folder.mkdir(parents=True)
    (folder / "note.jinja").write_text(NOTE)
    monkeypatch.syspath_prepend(tmp_path)
    await database.migrate(MIGRATIONS, VERSION_TABLE)
    post = Post(database, clock, mailbox, folder)
    yield post
    await post.kill()
