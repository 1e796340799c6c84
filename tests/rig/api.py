"""OpenAI's own client, for a server of `saykey web`."""

import io

import openai
import soundfile

from tests.rig.speech import RATE, sound


def client_of(web, key):
    no_proxy = openai.DefaultHttpxClient(trust_env=False)
    return openai.OpenAI(base_url=f"http://{web.host}/v1", api_key=key, max_retries=0, http_client=no_proxy)


def encoded(*parts):
    soundfile.write(file := io.BytesIO(), sound(*parts), RATE, format="WAV")
    return file.getvalue()
