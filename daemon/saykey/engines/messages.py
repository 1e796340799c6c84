"""What the daemon and its worker say to each other: a JSON line, then `payload` bytes of PCM."""

from msgspec import Struct

from saykey.engines.interfaces import Part


class Load(Struct, tag=True):
    model: Part
    # Read every byte against its checksum, rather than compare sizes.
    verify: bool = False


class Unload(Struct, tag=True):
    model: Part


class Park(Struct, tag=True):
    """Move the model from the GPU to RAM. Load brings it back."""

    model: Part


class DetectVoice(Struct, tag=True):
    """The caller carries the detector's state, so a new worker takes up where a dead one stopped."""

    state: bytes


class Transcribe(Struct, tag=True):
    model: Part
    # To choose among; none at all means any.
    languages: tuple[str, ...]
    # Favoured when the audio is too short to tell.
    recent_language: str | None = None
    # A guess at the text. It changes how fast the answer comes, not the answer.
    draft: str = ""
    # The voice detector heard only a faint blip, so Whisper must be sure that it was speech.
    doubtful: bool = False
    # Only for show, so it is never decoded a second time.
    preview: bool = False
    translate: bool = False
    vocabulary: tuple[str, ...] = ()
    # The words that the audio starts with. The answer is then only the next few, with any mark before them.
    prefix: str = ""


class Abandon(Struct, tag=True):
    request: int


class Ping(Struct, tag=True):
    pass


class Done(Struct, tag=True):
    notice: str = ""


class Voice(Struct, tag=True):
    probabilities: list[float]
    state: bytes


class Transcript(Struct, tag=True):
    text: str
    language: str
    elapsed_s: float = 0.0
    cpu_s: float = 0.0
    decoded_twice: bool = False
    notice: str = ""


class Failure(Struct, tag=True):
    message: str
    # Trying again in a new worker would not help.
    lasting: bool


Ask = Load | Unload | Park | DetectVoice | Transcribe | Abandon | Ping
Answer = Done | Voice | Transcript | Failure


class Request(Struct):
    id: int
    ask: Ask
    payload: int = 0


class Reply(Struct):
    id: int
    answer: Answer
