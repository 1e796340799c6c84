"""Streams a 16 kHz mono WAV file to Saykey, and prints each phrase.

python stream_wav.py ADDRESS FILE, where ADDRESS is what `saykey web` prints. It needs `websockets`.
"""

import asyncio
import json
import sys
import wave

from websockets.asyncio.client import ClientConnection, connect


async def send_audio(socket: ClientConnection, audio: wave.Wave_read) -> None:
    while pcm := audio.readframes(4000):
        await socket.send(pcm)
    await socket.send(json.dumps({"type": "stop"}))


async def transcribe(address: str, audio: wave.Wave_read) -> str | None:
    """Returns what went wrong, if anything did."""
    url = address.replace("http://", "ws://").replace("/?", "/ws?")
    # No pings: while Saykey holds a fast sender back, they would wait behind the audio.
    async with connect(url, ping_interval=None, proxy=None) as socket:
        await socket.send(json.dumps({"language": "en"}))
        sending = asyncio.create_task(send_audio(socket, audio))
        try:
            async for message in socket:
                event = json.loads(message)
                if event["type"] == "final":
                    print(event["text"], flush=True)
                elif event["type"] == "error":
                    return str(event["message"])
        finally:
            sending.cancel()
            await asyncio.gather(sending, return_exceptions=True)
    return None


if __name__ == "__main__":
    with wave.open(sys.argv[2]) as file:
        if (file.getframerate(), file.getnchannels(), file.getsampwidth()) != (16_000, 1, 2):
            sys.exit("The file must be 16 kHz, mono, 16-bit.")
        sys.exit(asyncio.run(transcribe(sys.argv[1], file)))
