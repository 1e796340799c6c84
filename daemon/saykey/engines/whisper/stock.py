"""Whisper on CTranslate2, always over the full window: for GPUs, and wherever the fast path is off."""

import ctranslate2

from saykey.audio.pcm import RATE
from saykey.engines.cuda import load_cuda_libraries
from saykey.engines.interfaces import Part
from saykey.engines.whisper.decoding import FRAME_S, FULL_WINDOW, MAX_POSITIONS, Decoding, Job
from saykey.engines.whisper.tokens import Features, Tokens


class StockDecoder:
    def __init__(self, model: Part, tokens: Tokens, features: Features) -> None:
        self._tokens = tokens
        self._features = features
        self._beam_size = model.beam_size
        if model.on_gpu:
            load_cuda_libraries()
        self._whisper = ctranslate2.models.Whisper(
            model.path, model.device, compute_type=model.compute_type, intra_threads=model.threads
        )

    def park(self) -> None:
        self._whisper.unload_model(to_cpu=True)

    def unpark(self) -> None:
        self._whisper.load_model()

    def decode(self, job: Job, full_window: bool) -> Decoding:
        mel = self._features.of(job.audio, FULL_WINDOW)
        encoded = self._whisper.encode(ctranslate2.StorageView.from_array(mel))
        job.interrupt.check()
        language = job.languages[0]
        if len(job.languages) > 1:
            [odds] = self._whisper.detect_language(encoded)
            language = job.choose_language({token[2:-2]: probability for token, probability in odds})
        prompt = self._tokens.prompt(job, language)
        # CTranslate2 counts the prefix as output, and yields at most half of max_length.
        cap = min(len(job.prefix) + job.max_tokens, MAX_POSITIONS // 2, MAX_POSITIONS - len(prompt))
        [result] = self._whisper.generate(
            encoded,
            [prompt],
            beam_size=self._beam_size,
            max_length=max(2 * cap, len(prompt) + cap),
            suppress_tokens=self._tokens.suppressed,
            return_scores=True,
            return_no_speech_prob=True,
        )
        whole = result.sequences_ids[0]
        tokens, times = whole[len(job.prefix) :], []
        if job.timed and tokens:
            start = prompt[prompt.index(self._tokens.start) : -1]
            [aligned] = self._whisper.align(
                encoded, start, [tokens], int(2 * len(job.audio) / RATE / FRAME_S)
            )
            frames = dict(reversed(aligned.alignments))
            times = [frames[number] * FRAME_S for number in range(len(tokens))]
        return Decoding(tokens, language, len(whole) < cap, result.no_speech_prob, result.scores[0], times)
