"""A file on the control socket and a hotkey dictation, with the real scheduler and a pretend model."""

import asyncio
from array import array
from types import SimpleNamespace

import pytest

from saykey.control.commands import Request
from saykey.control.frames import as_frame
from saykey.control.streams import Streams
from saykey.engines.engine import Transcribe
from saykey.models.catalogue import Catalogue
from saykey.transcription.events import Interim
from tests.rig.pretend import BLOCK, ROOM_NOISE

PHRASES = [f"Uploaded{number}." for number in range(6)]


class Upload:
    """Each of its passes takes longer than a whole dictation. `order` has what each pass was for."""

    def __init__(self, user):
        self.messages, self.order, self._user = [], [], user
        self._numbers = [user.voice.add(phrase, "en", ". Uploaded") for phrase in PHRASES]
        user.workers.think = self._think
        self.task = user.loop.create_task(self._send())

    @property
    def finals(self):
        return [each["text"] for each in self.messages if each.get("type") == "final"]

    def _think(self, part, order):
        seconds, answer = self._user.voice.think(part, order)
        if not isinstance(order, Transcribe):
            return seconds, answer
        if answer.text in PHRASES:
            self.order.append("upload")
            return 20, answer
        self.order.append("preview" if order.preview else "dictation")
        return seconds, answer

    async def _send(self):
        daemon, reader = self._user, asyncio.StreamReader()
        for number in self._numbers:
            reader.feed_data(as_frame(array("h", [number] * 5 * BLOCK + [ROOM_NOISE] * 15 * BLOCK).tobytes()))
        reader.feed_data(as_frame(b""))
        status = SimpleNamespace(paused=False)
        board = SimpleNamespace(status=lambda: status, follow=lambda _: list)
        streams = Streams(
            daemon.models, Catalogue(daemon.models, None), board, daemon.events, asyncio.Event()
        )
        await streams.serve(Request("stream", file=True), reader, self.messages.append, asyncio.Event().wait)


@pytest.mark.parametrize("ending", ["releases_key", "escapes"])
def test_a_dictation_waits_for_no_pass_of_an_upload_and_the_upload_loses_nothing(user, ending):
    upload, shown = Upload(user), []
    user.events.subscribe(Interim, shown.append)
    user.waits_until(lambda: upload.order == ["upload"] * 2)
    user.holds_key()
    user.says("Please send the whole of the long report to the office by noon today.")
    getattr(user, ending)()
    user.waits()
    # The pass that was running never ended, and no other began.
    assert upload.finals == PHRASES[:1]
    assert shown[0].text.startswith("Please")
    assert "upload" not in upload.order[2 : upload.order.index("dictation")]
    assert user.last().startswith("Please send")
    user.waits_until(upload.task.done, 200)
    assert upload.finals == PHRASES
    assert upload.messages[-1] == {"type": "end"}


def test_a_file_gets_one_pass_for_each_phrase_and_its_times_and_bridges(user):
    upload = Upload(user)
    user.waits_until(upload.task.done, 200)
    assert upload.order == ["upload"] * len(PHRASES)
    reply, ready, first, second, *_ = upload.messages
    assert (reply, ready["type"], ready["model"]) == ({"ok": True}, "ready", "pretend")
    assert (first["bridge"], second["bridge"], second["language"]) == (None, ". Uploaded", "en")
    assert second["start"] == pytest.approx(20 * BLOCK / 16_000)
