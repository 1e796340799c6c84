"""OpenAI's own client, and curl, against a real server, daemon and model."""

import asyncio
import http.client
import io
import json
import re
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager

import av
import numpy as np
import openai
import psutil
import pytest
import soundfile
from openai.types import Model
from openai.types.audio import Transcription, TranscriptionVerbose, TranslationVerbose
from websockets.exceptions import InvalidStatus

from saykey.control.streams import MAX_STREAMS
from saykey.web.v1 import transcription
from saykey.web.v1.errors import ApiError
from saykey.web.v1.form import LARGEST_UPLOAD, Form
from saykey.web.v1.routes import MAX_UPLOADS
from tests.rig.api import client_of, encoded
from tests.rig.browser import STOP, Web, fetch, heard, next_of
from tests.rig.desktop import Desktop, wait_until
from tests.rig.speech import CLIPS, RATE, TEXTS, pcm, said, silence, sound, words
from tests.rig.user import User

UPLOAD = "/v1/audio/transcriptions"
MULTIPART = {"Content-Type": "multipart/form-data; boundary=cut"}
FORM_START = (
    b'--cut\r\nContent-Disposition: form-data; name="model"\r\n\r\nwhisper-1\r\n'
    b'--cut\r\nContent-Disposition: form-data; name="file"; filename="a.wav"\r\n\r\n'
)
FORM_END = b"\r\n--cut--\r\n"


@pytest.fixture(scope="module")
def user():
    with Desktop() as desktop, closing(User(desktop)) as user:
        user.saykey.start(model="tiny", settings='[text.replacements]\n"garden" = "orchard"\n')
        user.key = user.saykey.cli("web", "--new-token").stdout.strip()
        user.web = Web(user.saykey)
        yield user
        log = user.web.log.partition("\n")[2] + user.saykey.log
        assert "Traceback" not in log and 'File "' not in log, log
        assert not [each for each in (user.key, user.web.token, "kitchen", "orchard") if each in log]


@pytest.fixture(scope="module")
def client(user):
    with client_of(user.web, user.key) as client:
        yield client


def transcribe(client, file=None, model="whisper-1", **options):
    file = encoded("thanks") if file is None else file
    return client.audio.transcriptions.create(file=file, model=model, **options)


def checked(kind, answer):
    """The client lets missing fields and wrong types pass. Its types, made from the specification, don't."""
    return kind.model_validate(answer.to_dict(), strict=True)


def refusal(kind, client, *arguments, **options):
    with pytest.raises(kind) as raised:
        transcribe(client, *arguments, **options)
    assert {"message", "type", "param", "code"} <= raised.value.body.keys()
    return raised.value


@contextmanager
def begun(user, length):
    """A request with its headers sent, and no more."""
    with closing(http.client.HTTPConnection(user.web.host, timeout=60)) as connection:
        connection.putrequest("POST", UPLOAD)
        for header in {"Authorization": f"Bearer {user.key}", "Content-Length": length, **MULTIPART}.items():
            connection.putheader(*header)
        connection.endheaders()
        yield connection


def test_whisper_1_is_the_daemons_model_in_the_daemons_worker(user, client):
    user.saykey.ask("wake")
    worker = user.saykey.status()["worker_pid"]
    answer = checked(Transcription, transcribe(client, CLIPS / "garden.flac"))
    assert words(answer.text) == words(TEXTS["garden"].replace("garden", "orchard"))
    assert answer.usage.seconds - 1 < len(sound("garden")) / RATE <= answer.usage.seconds
    assert [each.code for each in answer.languages] == ["en"]
    assert user.saykey.status()["worker_pid"] == worker
    assert not psutil.Process(user.web.process.pid).children()
    assert "orchard" not in user.window.text + str(user.saykey.ask("history"))


def test_text_and_subtitles(client):
    file = encoded(1, "report", 2, "window")
    assert transcribe(client, file, response_format="text") == f"{TEXTS['report']} {TEXTS['window']}\n"
    srt = transcribe(client, file, response_format="srt")
    times = r"00:00:0(\d),\d{3} --> 00:00:0\d,\d{3}"
    starts = re.fullmatch(f"1\n{times}\n{TEXTS['report']}\n\n2\n{times}\n{TEXTS['window']}\n\n", srt).groups()
    assert int(starts[0]) <= 1 and int(starts[1]) >= 4
    vtt = transcribe(client, response_format="vtt")
    assert re.fullmatch(r"WEBVTT\n\n00:00:00\.\d{3} --> 00:00:0\d\.\d{3}\nThank you\.\n\n", vtt)


def test_verbose_json_has_the_times_that_were_asked_for(client):
    file, second = encoded("report", 2, "window"), len(sound("report", 2)) / RATE
    options = {"response_format": "verbose_json", "timestamp_granularities": ["word", "segment"]}
    answer = checked(TranscriptionVerbose, transcribe(client, file, **options))
    assert (answer.language, answer.duration) == ("english", round(second + len(sound("window")) / RATE, 3))
    assert [each.text for each in answer.segments] == [f" {TEXTS['report']}", f" {TEXTS['window']}"]
    assert answer.segments[1].start == pytest.approx(second, abs=0.5)
    assert [each.word.lower() for each in answer.words] == said("report", "window")
    times = [time for each in answer.words for time in (each.start, each.end)]
    assert times == sorted(times) and times[-1] <= answer.duration
    plain = transcribe(client, response_format="verbose_json")
    assert plain.segments and plain.words is None


def test_the_deltas_of_a_streamed_answer_add_up_to_its_text(client):
    *deltas, done = transcribe(client, encoded("report", 1.5, "window"), "gpt-4o-transcribe", stream=True)
    assert {each.type for each in deltas} == {"transcript.text.delta"}
    assert words(deltas[0].delta) == said("report")
    assert (done.type, done.text) == ("transcript.text.done", "".join(each.delta for each in deltas))
    assert words(done.text) == said("report", "window")


def as_a_browser_records(*parts):
    with av.open(file := io.BytesIO(), "w", "webm", options={"live": "1"}) as container:
        stream = container.add_stream("libopus", 48_000, layout="mono")
        frame = av.AudioFrame.from_ndarray(sound(*parts)[None], "flt", "mono")
        frame.rate = RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def test_a_browsers_recording_is_read_though_it_states_no_length(client):
    # As note tools send it: blank settings, and some that Saykey has no use for.
    options = {"language": "", "prompt": "Notes.", "temperature": 0.2, "chunking_strategy": "auto"}
    assert words(transcribe(client, ("blob", as_a_browser_records("window")), **options).text) == said(
        "window"
    )


def test_silence_is_empty_text(client):
    assert transcribe(client, encoded(2)).text == ""
    assert checked(TranscriptionVerbose, transcribe(client, encoded(2), response_format="verbose_json"))


def test_keywords_join_the_vocabulary(client):
    assert "Grafana" not in transcribe(client, encoded("names")).text
    assert "Grafana" in transcribe(client, encoded("names"), keywords=["Grafana"]).text


@pytest.mark.filterwarnings("ignore:deprecated")
def test_only_the_translations_path_translates(user, client):
    before, french = user.saykey.config.read_text(), CLIPS / "french.flac"
    user.saykey.configure(f'task = "translate"\n{before}[translation]\nto = "de"\n')
    user.saykey.wait_for(task="translate")
    spoken = transcribe(client, french, languages=["fr", "de"], response_format="verbose_json")
    user.saykey.configure(before)
    user.saykey.wait_for(task="transcribe")
    english = client.audio.translations.create(file=french, model="whisper-1", response_format="verbose_json")
    assert (spoken.language, checked(TranslationVerbose, english).language) == ("french", "english")
    assert "family" in words(english.text) and "famille" in words(spoken.text)


def test_the_models_are_whisper_1_and_the_installed_ones(user, client):
    names = [checked(Model, each).id for each in client.models.list()]
    assert names[0] == "whisper-1" and "tiny" in names and "large-v2" not in names
    for name in ("whisper-1", "gpt-4o-mini-transcribe", "tiny", "openai/whisper-tiny"):
        assert client.models.retrieve(name).id == name
    assert words(transcribe(client, model="whisper-tiny").text) == said("thanks")


@pytest.mark.parametrize("name", ["large-v2", "gpt-4o-transcribe-diarize", "someone/whisper"])
def test_another_model_is_not_found_and_not_fetched(user, client, name):
    error = refusal(openai.NotFoundError, client, model=name)
    assert (error.code, error.param) == ("model_not_found", "model")
    assert "saykey models download" in error.message
    assert not any(each["download"] or each["error"] for each in user.saykey.ask("models")["models"])
    with pytest.raises(openai.NotFoundError, match="not an installed model"):
        client.models.retrieve(name)


@pytest.mark.parametrize(
    ("options", "param", "told"),
    [
        ({"model": ""}, "model", "whisper-1"),
        ({"language": "frenh"}, "language", 'Did you mean "french"'),
        ({"languages": ["en", "xx"]}, "languages", "not a language"),
        ({"language": "en", "languages": ["en"]}, "languages", "together"),
        ({"response_format": "diarized_json"}, "response_format", "verbose_json or vtt"),
        ({"temperature": 2}, "temperature", "from 0 to 1"),
        ({"timestamp_granularities": ["word"]}, "timestamp_granularities", "verbose_json"),
        ({"timestamp_granularities": ["letter"]}, "timestamp_granularities", "word, segment"),
        ({"stream": True, "response_format": "srt"}, "stream", "only text"),
        ({"include": ["logprobs"]}, "include", "no log probabilities"),
        ({"known_speaker_names": ["Ann"]}, "known_speaker_names", "speakers"),
        ({"keywords": ["word"] * 51}, "keywords", "50 words"),
        ({"extra_body": {"channel": "left"}}, "channel", "counted from 1"),
        ({"file": b""}, "file", "empty"),
        ({"file": b"Dear Ann,\n" * 99}, "file", "not an audio file"),
        ({"file": b"Dear Ann,\n" * 99, "stream": True}, "file", "not an audio file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_parameter_is_named(client, options, param, told):
    error = refusal(openai.BadRequestError, client, **options)
    assert (error.param, error.type) == (param, "invalid_request_error")
    assert told in error.body["message"]


@pytest.mark.parametrize(
    ("body", "headers", "told"),
    [
        (b'{"model": "whisper-1"}', {"Content-Type": "application/json"}, "multipart/form-data"),
        (FORM_START + FORM_END, {"Content-Type": "multipart/form-data"}, "boundary"),
        (FORM_START.replace(b'; filename="a.wav"', b"") + b"a.wav" + FORM_END, MULTIPART, "no file"),
        (FORM_START + encoded("thanks"), MULTIPART, "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_form_is_refused(user, body, headers, told):
    key = f"Bearer {user.key}"
    answer = fetch(f"http://{user.web.host}{UPLOAD}", "POST", body, Authorization=key, **headers)
    assert answer.status == 400
    assert told in json.loads(answer.text)["error"]["message"]


def test_a_file_that_was_cut_short_is_an_error_that_keeps_the_words_before_the_cut(client):
    cut = encoded("report", 1.5, "garden")[: len(encoded("report", 1.5))]
    error = refusal(openai.BadRequestError, client, cut)
    assert (error.code, words(error.body["text"])) == ("invalid_audio", said("report"))
    deltas = []
    with pytest.raises(openai.APIError, match="only that much was read"):
        deltas.extend(each.delta for each in transcribe(client, cut, stream=True))
    assert "".join(deltas) == error.body["text"]


def test_only_a_token_in_the_bearer_header_is_a_key(user):
    for key in ("sk-wrong", user.key[:-1]):
        with client_of(user.web, key) as stranger:
            assert refusal(openai.AuthenticationError, stranger).code == "invalid_api_key"
    assert fetch(f"http://{user.web.host}/v1/models?token={user.web.token}").status == 401
    with client_of(user.web, user.web.token) as by_address:
        assert by_address.models.list().data


def test_the_fixed_token_transcribes_but_does_not_open_the_page(user):
    web = user.web
    assert user.key not in web.address
    for path in (f"/?token={user.key}", f"/files/{user.key}/main.js", f"/api/history?token={user.key}"):
        assert fetch(f"http://{web.host}{path}", Authorization=f"Bearer {user.key}").status == 403
    with pytest.raises(InvalidStatus, match="403"):
        web.connect("events", token=user.key)
    with web.connect(token=user.key) as socket:
        for message in ("{}", pcm(sound("thanks")), STOP):
            socket.send(message)
        assert heard([next_of(socket, "final")]) == said("thanks")


def test_other_paths_are_not_found(user, client):
    with pytest.raises(openai.NotFoundError, match="Unknown URL: POST /v1/chat/completions"):
        client.chat.completions.create(model="whisper-1", messages=[])
    assert (
        "/v1/audio" in refusal(openai.NotFoundError, client.copy(base_url=f"http://{user.web.host}")).message
    )


def test_an_editor_with_an_origin_of_its_own_may_call_the_api_alone(user):
    root, origin, key = f"http://{user.web.host}", "app://obsidian.md", f"Bearer {user.key}"
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    preflight = fetch(root + UPLOAD, "OPTIONS", Origin=origin, **asking)
    assert (preflight.status, preflight.headers["Access-Control-Allow-Headers"]) == (200, "authorization")
    for authorization, status in ((key, 200), ("", 401)):
        answer = fetch(f"{root}/v1/models", Origin=origin, Authorization=authorization)
        assert (answer.status, answer.headers["Access-Control-Allow-Origin"]) == (status, "*")
    assert fetch(f"{root}/v1/models", Host="example.org", Authorization=key).status == 403
    page = fetch(f"{root}/api/status?token={user.web.token}", "OPTIONS", Origin=origin, **asking)
    assert (page.status, page.headers["Access-Control-Allow-Origin"]) == (403, None)


def curl(user, *arguments):
    key, address = f"Authorization: Bearer {user.key}", f"http://{user.web.host}{UPLOAD}"
    return user.desktop.run("curl", "-sS", "--noproxy", "*", "-H", key, *arguments, address).stdout


def test_curl(user):
    fields = ("-F", f"file=@{CLIPS / 'window.flac'}", "-F", "model=whisper-1", "-F", "response_format=text")
    assert curl(user, *fields) == f"{TEXTS['window']}\n"
    assert curl(user, *fields, "-H", "Transfer-Encoding: chunked") == f"{TEXTS['window']}\n"


def test_an_upload_that_is_too_large_is_refused_before_any_of_it_is_sent(user):
    with begun(user, LARGEST_UPLOAD + 1) as connection:
        answer = connection.getresponse()
        assert (answer.status, json.load(answer)["error"]["code"]) == (413, "request_too_large")


def test_clients_see_that_refusal_and_no_broken_pipe(user, client, tmp_path):
    with (large := tmp_path / "large.wav").open("w+b") as file:
        file.truncate(LARGEST_UPLOAD + 1)
        error = refusal(openai.APIStatusError, client, file)
    assert (error.status_code, "128 MiB at most" in error.message) == (413, True)
    assert "128 MiB at most" in curl(user, "-F", f"file=@{large}", "-F", "model=whisper-1")
    # It is chunked, and asks the server to close the connection after its answer.
    pieces = [FORM_START, *[bytes(1 << 20)] * ((LARGEST_UPLOAD >> 20) + 32), FORM_END]
    headers = {"Authorization": f"Bearer {user.key}", **MULTIPART}
    request = urllib.request.Request(f"http://{user.web.host}{UPLOAD}", iter(pieces), headers)
    with pytest.raises(urllib.error.HTTPError, match="413") as raised:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
    raised.value.close()


def test_audio_that_is_too_long_is_refused(client):
    soundfile.write(file := io.BytesIO(), silence(1)[:7300], 1, format="WAV")
    assert refusal(openai.BadRequestError, client, file.getvalue()).code == "audio_too_long"


def test_audio_that_states_no_length_is_refused_at_the_limit_with_the_words_before_it(user, monkeypatch):
    async def work():
        with closing(
            transcription.Transcription(Form("auto"), file, "transcribe", asyncio.Event())
        ) as upload:
            await upload.start()
            return [final async for final in upload.run()]

    file = io.BytesIO(as_a_browser_records("window", 12, "report"))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(user.desktop.runtime))
    monkeypatch.setattr(transcription, "LONGEST_HOURS", 10 / 3600)
    with pytest.raises(ApiError) as raised:
        asyncio.run(work())
    assert (raised.value.code, words(raised.value.text)) == ("audio_too_long", said("window"))


def is_refused_as_busy(client):
    try:
        transcribe(client, encoded(0.1))
    except openai.RateLimitError as error:
        return error.response.headers["Retry-After"]
    return False


def test_uploads_are_limited_and_none_is_on_disk(user, client):
    server = psutil.Process(user.web.process.pid)
    files = server.num_fds()
    with ExitStack() as stack:
        for _ in range(MAX_UPLOADS):
            stack.enter_context(begun(user, LARGEST_UPLOAD)).send(FORM_START + bytes(16 << 20))
        assert is_refused_as_busy(client)
        # A file that was deleted at once would still have a descriptor. These are the sockets'.
        assert server.num_fds() <= files + MAX_UPLOADS + 1
    wait_until(lambda: not is_refused_as_busy(client), "a free place")


def test_the_daemons_limit_on_streams_is_a_rate_limit_too(user, client):
    with ExitStack() as stack:
        for _ in range(MAX_STREAMS):
            (socket := stack.enter_context(user.web.connect())).send("{}")
            next_of(socket, "power")
        assert is_refused_as_busy(client)
    wait_until(lambda: not is_refused_as_busy(client), "a free place")


def test_a_client_that_hangs_up_stops_the_work(user):
    # Half an hour, which no machine finishes in the 30 s that `sleep` waits for work in flight.
    body = FORM_START + encoded(np.tile(sound("thanks", 1), 1000)) + FORM_END
    assert user.saykey.ask("sleep")["ok"]
    with begun(user, len(body)) as connection:
        connection.send(body)
        user.saykey.wait_for(power="active")
    assert user.saykey.ask("sleep")["ok"], "the work outlived its client"


def test_a_pause_ends_an_upload_and_refuses_the_next(user, client):
    events = transcribe(client, encoded(*["thanks", 1] * 100), stream=True)
    next(events)
    user.saykey.ask("pause")
    with pytest.raises(openai.APIError, match="paused"):
        list(events)
    error = refusal(openai.InternalServerError, client)
    user.saykey.ask("resume")
    assert (error.status_code, error.body["message"]) == (503, "Saykey is paused. Run `saykey resume`.")


def test_a_server_that_is_ended_gives_up_the_words_that_it_has(user):
    web = Web(user.saykey)
    with client_of(web, user.key) as client:
        events = transcribe(client, encoded(*["thanks", 1] * 100), stream=True)
        next(events)
        web.process.terminate()
        with pytest.raises(openai.APIError, match="is ending") as raised:
            list(events)
    assert words(raised.value.body["text"])[:2] == said("thanks")
    assert (web.process.wait(30), web.log.splitlines()) == (0, [web.address])


def test_an_upload_that_comes_before_the_first_word_is_answered_after_the_last(user, client):
    with ThreadPoolExecutor(1) as threads:
        user.holds_key()
        user.saykey.wait_for(busy=True)
        events = transcribe(client, encoded("thanks"), stream=True)
        first = threads.submit(lambda: (next(events), user.window.text))
        user.says("report")
        user.releases_key()
        delta, typed_by_then = first.result()
    assert words(typed_by_then)[:4] == said("report")[:4]
    assert words(delta.delta) == words(list(events)[-1].text) == said("thanks")
    user.sees("report")
