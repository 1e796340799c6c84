"""Runs Saykey's rules and times them. It imports little, so that a first call pays for all that it needs."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor

from saykey.settings.schema import Settings
from saykey.text.draft import draft_of
from saykey.transcription.writing import utterances


def write_all(dictations):
    """For each language setting and its finals: the text, the seconds and the CPU seconds."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_write_all, dictations).result()


def _write_all(dictations):
    settings, results = {tag: Settings(language=tag) for tag, _ in dictations}, []
    for tag, finals in dictations:
        started, cpu = time.perf_counter(), time.process_time()
        text = draft_of(utterances(finals, settings[tag])).text
        results.append((text, time.perf_counter() - started, time.process_time() - cpu))
    return results
