"""A dictation's wait while another program has a long recording transcribed."""

import logging
import threading
from contextlib import contextmanager, nullcontext, suppress

import numpy as np
from websockets.exceptions import ConnectionClosed

from benchmarks import corpus
from benchmarks.report import table
from benchmarks.session import dictate, user_at_desktop
from tests.rig.api import client_of, encoded
from tests.rig.browser import Web, next_of
from tests.rig.speech import pcm

ALONE = "nothing"
# It must outlast a dictation on any machine.
_RECORDING = 30 * 60 * corpus.RATE
_FRAME = 4 * corpus.RATE


@contextmanager
def _upload(web, audio):
    with client_of(web, web.token) as client:
        create = client.audio.transcriptions.create
        with create(file=encoded(audio), model="whisper-1", stream=True) as events:
            next(events)
            yield
            assert next(events).type == "transcript.text.delta", "the upload did not go on"


@contextmanager
def _stream(web, audio):
    """It has only the turns of the lane to keep it from a dictation."""

    def send_all():
        with suppress(ConnectionClosed):
            for at in range(0, len(audio), _FRAME):
                socket.send(pcm(audio[at : at + _FRAME]))

    # It is cut off in mid-stream, which its library would log.
    logging.getLogger("websockets").setLevel(logging.CRITICAL)
    with web.connect() as socket:
        socket.send("{}")
        (sender := threading.Thread(target=send_all)).start()
        next_of(socket, "final")
        yield
        socket.socket.shutdown(2)
        sender.join()


_LOADS = {
    ALONE: lambda *_: nullcontext(),
    "an upload to the API": _upload,
    "the same audio on the WebSocket": _stream,
}


def uploads(setup):
    audio = np.resize(np.concatenate([clip.audio for clip in corpus.load(setup.corpus, "long")]), _RECORDING)
    runs = {name: [] for name in _LOADS}
    with user_at_desktop() as user:
        web = Web(user.saykey.start(model=setup.model, settings='language = "en"\n'))
        for number, clip in enumerate(corpus.spread(corpus.load(setup.corpus, "en"), setup.clips)):
            for name in np.roll(list(_LOADS), number):
                # `sleep` waits until the last load has ended.
                assert user.saykey.ask("sleep")["ok"] and user.saykey.ask("wake")["ok"]
                with _LOADS[name](web, audio):
                    runs[name].append(dictate(user, clip, setup.release_after))
    waits = {name: np.percentile([run.wait_s for run in own], [50, 95]) for name, own in runs.items()}
    rows = [
        [
            *(name, len(own), *(f"{wait:.3f}" for wait in waits[name])),
            " / ".join(f"{ratio:.2f}" for ratio in waits[name] / np.maximum(waits[ALONE], 0.001)),
            sum("first_words_s" in run.extra for run in own),
        ]
        for name, own in runs.items()
    ]
    header = ["meanwhile", "clips", "median, s", "95th, s", "times the first row's", "clips with previews"]
    table(f"The wait while other audio is transcribed, {setup.model}", header, rows)
