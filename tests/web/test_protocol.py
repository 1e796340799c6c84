import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import openai
import psutil
import pytest
import soundfile
from websockets.exceptions import ConnectionClosed

from saykey.control.frames import LONGEST_FRAME as LONGEST_CONTROL_FRAME
from saykey.control.streams import MAX_STREAMS
from saykey.web.protocol import LONGEST_FRAME
from tests.rig.api import client_of, encoded
from tests.rig.browser import STOP, Web, finals, heard, next_of, rest_of
from tests.rig.daemon import Saykey
from tests.rig.desktop import Desktop, wait_until
from tests.rig.speech import RATE, REPOSITORY, TEXTS, install_model, pcm, said, sound, words


def pieces(data, size):
    return [data[at : at + size] for at in range(0, len(data), size)]


def test_each_phrase_is_one_final_even_from_frames_that_split_samples(headless):
    events = headless.exchange({}, b"", *pieces(pcm(sound("report", 1.2, "window")), 1001), STOP)
    assert finals(events) == [TEXTS["report"], TEXTS["window"]]
    assert [event["state"] for event in events if event["type"] == "power"][-1] == "active"
    assert {event["type"] for event in events} <= {"power", "interim", "final"}


def test_provisional_text_comes_while_the_phrase_is_open_and_stop_commits_it(headless):
    with headless.connect() as socket:
        socket.send(json.dumps({"silence": 5, "language": "English"}))
        socket.send(pcm(sound("report", 1.5)))
        assert words(next_of(socket, "interim")["text"])[0] == "please"
        socket.send(pcm(sound("window")))
        socket.send(STOP)
        assert [words(text) for text in finals(rest_of(socket))] == [said("report", "window")]
        assert socket.close_code == 1000


@pytest.fixture(scope="module")
def parakeet():
    """With no other model, whose second opinion would make words of babble."""
    with Desktop() as desktop:
        saykey = Saykey(desktop)
        saykey.with_own_store("parakeet")
        yield Web(saykey.start("--no-desktop", model="parakeet"))


def test_speech_that_gives_no_text_is_named_by_its_seconds(parakeet):
    babble = sound("garden")[::-1]
    events = parakeet.exchange({"language": "system"}, pcm(sound("report", 1.5, babble)), STOP)
    assert finals(events) == [TEXTS["report"]]
    [missed] = [event for event in events if event["type"] == "missed"]
    assert len(sound("report")) / RATE < missed["start"] < missed["end"] - 2


@pytest.mark.filterwarnings("ignore:deprecated")
def test_in_an_upload_such_speech_is_told_to_the_client_and_to_the_user(parakeet):
    babble = sound("garden")[::-1]
    with client_of(parakeet, parakeet.token) as client:
        create = client.audio.transcriptions.with_raw_response.create
        answer = create(file=encoded("report", 1.5, babble), model="whisper-1")
        with pytest.raises(openai.BadRequestError, match="gave no text"):
            create(file=encoded(babble), model="whisper-1")
        with pytest.raises(openai.BadRequestError, match="not trained to translate"):
            client.audio.translations.create(file=encoded("thanks"), model="whisper-1")
    assert answer.parse().text == TEXTS["report"]
    [missed] = answer.parse().missed
    assert len(sound("report")) / RATE < missed["start"] < missed["end"] - 2
    assert "gave no text" in answer.headers["Saykey-Warning"]
    assert "Part of a recording gave no text" in parakeet.saykey.log


def test_a_stream_has_its_own_model_and_the_users_replacements(headless):
    install_model("tiny")
    headless.ask("set", key="text.replacements", value={"today": "by noon"}, was={})
    assert heard(headless.exchange({"model": "tiny"}, pcm(sound("report")), STOP))[-2:] == ["by", "noon"]
    assert headless.ask("performance")["waits"][-1]["model"] == "tiny"
    assert headless.saykey.status()["model"] == "base"
    headless.ask("set", key="text.replacements", value={}, was={"today": "by noon"})


@pytest.mark.parametrize(
    ("first", "told"),
    [
        ("hello", "first message must be JSON"),
        ("[]", "first message must be JSON"),
        (b"\0\0", "before the audio"),
        (" " * 5000, "4096 characters"),
        ({"langauge": "fr"}, "langauge"),
        ({"language": "frenh"}, 'Did you mean "french"'),
        ({"silence": 0}, "from 0.2 to 10"),
        ({"silence": "long"}, "silence"),
        ({"model": "someone/whisper"}, "neither an installed model nor a standard size"),
        ({"model": "."}, "neither an installed model nor a standard size"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_first_message_gets_one_error(headless, first, told):
    [event] = headless.exchange(first)
    assert event["type"] == "error"
    assert told in event["message"]


@pytest.mark.parametrize(
    ("mistake", "told"),
    [(bytes(LONGEST_FRAME + 1), "bytes at most"), ("go on", "stop")],
    ids=["long", "text"],
)
def test_a_mistake_is_told_after_the_words_that_came_before_it(headless, mistake, told):
    events = headless.exchange({}, pcm(sound("thanks")), mistake)
    assert heard(events) == said("thanks")
    assert told in events[-1]["message"]


def test_the_control_socket_streams_too_and_limits_its_frames(headless):
    def exchange(frames):
        with headless.saykey.connect() as connection, connection.makefile("rb") as lines:
            connection.sendall(b'{"command": "stream"}\n' + frames)
            assert json.loads(lines.readline()) == {"ok": True}
            return [json.loads(line) for line in lines]

    audio = pcm(sound("thanks"))
    events = exchange(len(audio).to_bytes(4, "big") + audio + bytes(4))
    assert (heard(events), events[-1]) == (said("thanks"), {"type": "end"})
    assert "bytes at most" in exchange((LONGEST_CONTROL_FRAME + 1).to_bytes(4, "big"))[-1]["message"]


def test_streams_are_limited_and_one_that_hangs_up_frees_its_place(headless):
    with ExitStack() as stack:
        for _ in range(MAX_STREAMS):
            socket = stack.enter_context(headless.connect())
            socket.send("{}")
            next_of(socket, "power")
        assert f"{MAX_STREAMS} streams at most" in headless.exchange({})[0]["message"]
    wait_until(lambda: headless.exchange({}, STOP)[-1]["type"] == "power", "a free place")


def test_a_client_that_outruns_the_model_is_held_back(headless):
    daemon, server = psutil.Process(headless.saykey.process.pid), psutil.Process(headless.process.pid)
    before = daemon.memory_info().rss + server.memory_info().rss
    frame, sent = pcm(sound(*["thanks", 1] * 5)), []

    def flood(socket):
        with suppress(ConnectionClosed):
            while len(sent) < 1000:
                sent.append(socket.send(frame))

    with headless.connect() as socket:
        socket.send("{}")
        sender = threading.Thread(target=flood, args=[socket])
        sender.start()
        for _ in range(2):
            next_of(socket, "final")
        assert len(sent) * len(frame) < 40e6
        assert daemon.memory_info().rss + server.memory_info().rss - before < 30e6
        socket.socket.shutdown(2)
        sender.join()
    assert headless.saykey.ask("sleep")["ok"], "the stream outlived its client"


def test_pausing_commits_what_was_said_and_refuses_new_streams(headless):
    with headless.connect() as socket:
        socket.send(json.dumps({"silence": 10}))
        socket.send(pcm(sound("report", 0.6)))
        next_of(socket, "interim")
        headless.saykey.ask("pause")
        events = rest_of(socket)
    refusal = headless.exchange({})
    headless.saykey.ask("resume")
    assert heard(events) == said("report")
    assert [events[-1]] == refusal == [{"type": "error", "message": "Saykey is paused. Run `saykey resume`."}]


def test_the_example_client_prints_each_phrase(headless, tmp_path):
    soundfile.write(tmp_path / "speech.wav", sound("morning", 1.2, "window"), RATE, "PCM_16")
    example = (sys.executable, REPOSITORY / "examples/stream_wav.py", headless.address)
    lines = headless.saykey.desktop.run(*example, tmp_path / "speech.wav").stdout.splitlines()
    assert list(map(words, lines)) == [said("morning"), said("window")]


def test_four_clients_get_their_own_words_while_the_hotkey_types_its_own(user):
    clips = ("window", "morning", "thanks", "garden")
    with ExitStack() as stack, ThreadPoolExecutor(4) as threads:
        sockets = [stack.enter_context(user.web.connect()) for _ in clips]
        user.holds_key()
        for socket, clip in zip(sockets, clips, strict=True):
            socket.send("{}")
            socket.send(pcm(sound(clip)))
        user.says("report")
        user.releases_key()
        user.sees("report")
        for socket in sockets:
            socket.send(STOP)
        assert list(map(heard, threads.map(rest_of, sockets))) == list(map(said, clips))
    user.sees("report")
    assert user.last() == said("report")
    assert len(user.saykey.ask("history")["items"]) == 1
