"""From settings and hardware to the model to run."""

import math
import wave
from functools import partial
from importlib.resources import files

from saykey.engines.interfaces import Part
from saykey.engines.messages import Transcribe
from saykey.models import profiles
from saykey.models.profiles import DeviceChoice, Profile
from saykey.models.speeds import Speeds
from saykey.models.store import find_model
from saykey.resources.client import Worker
from saykey.resources.hardware import Hardware
from saykey.resources.scheduler import Resources
from saykey.settings.schema import Settings
from saykey.transcription.stream import retrying

SAMPLE = files("saykey") / "audio" / "sample.wav"
_TIMED_RUNS = 3


class ModelPlan:
    def __init__(self, settings: Settings, hardware: Hardware, gpu_failed: bool = False) -> None:
        self._settings = settings
        self._hardware = hardware
        self._device: DeviceChoice = "cpu" if gpu_failed else settings.engine.device
        self.threads = profiles.thread_count(hardware, settings.limits)
        self.budget_s = settings.engine.budget_s
        self.speeds = Speeds(f"{hardware.fingerprint} {self.threads} {settings.engine.window}")
        self.fitting = profiles.fitting_profiles(hardware, settings.limits, self._device)

    @property
    def installed(self) -> list[Profile]:
        return [profile for profile in self.fitting if find_model(profile.model)]

    def choice(self) -> tuple[Profile, str]:
        """A profile, which may need downloading, and the reason for it."""
        limits = self._settings.limits
        if self._settings.model != "auto":
            named = profiles.profile_for(self._settings.model, self._hardware, limits, self._device)
            return named, "it is named in the settings"
        return self.automatic_choice()

    def automatic_choice(self) -> tuple[Profile, str]:
        installed = self.installed
        if len(installed) == 1:
            return installed[0], "it is the only installed model that fits"
        best = self.speeds.best(installed, self.budget_s)
        if best and not self.speeds.next_to_measure(installed, self.budget_s):
            if (self.speeds.of(best) or 0) <= self.budget_s:
                return (
                    best,
                    f"it is the most accurate that takes at most {self.budget_s:g} s for a 5 s phrase",
                )
            return best, f"it is the fastest, as none takes at most {self.budget_s:g} s for a 5 s phrase"
        safe = profiles.first_download(self._hardware, self._settings.limits, self._device)
        if installed and safe not in installed:
            safe = min(installed, key=lambda profile: abs(profile.memory_mb - safe.memory_mb))
        return safe, "it suits the hardware"

    def next_to_measure(self) -> Profile | None:
        automatic = self._settings.model == "auto"
        return self.speeds.next_to_measure(self.installed, self.budget_s) if automatic else None

    def model(self, profile: Profile) -> Part | None:
        """None if it is not installed."""
        if (path := find_model(profile.model)) is None:
            return None
        return Part(
            name=profile.model,
            engine="saykey.engines.whisper.recogniser:Recogniser",
            path=str(path),
            memory_mb=profile.memory_mb,
            device=profile.device,
            compute_type=profile.compute_type,
            beam_size=profile.beam_size,
            threads=self.threads,
            options=self._settings.engine.window,
        )

    async def measure(self, profile: Profile, resources: Resources[Worker]) -> float:
        """The best of a few runs, as other programs only ever make one slower."""
        model = self.model(profile)
        with SAMPLE.open("rb") as file, wave.open(file) as sample:
            pcm = sample.readframes(sample.getnframes())

        async def timed(model: Part, worker: Worker) -> float:
            return (await worker.transcribe(Transcribe(model, ("en",)), pcm)).elapsed_s

        seconds = math.inf
        for _ in range(_TIMED_RUNS if model else 0):
            assert model
            seconds = min(seconds, await retrying(partial(resources.run, [model], partial(timed, model))))
            if seconds > 4 * self.budget_s:
                break
        self.speeds.record(profile, seconds)
        return seconds
