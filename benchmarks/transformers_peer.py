"""Translates with Transformers, a line of JSON at a time. It runs under a Python that has torch."""

import json
import sys
import time

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer


def main(name, threads, beam_size):
    torch.set_num_threads(int(threads))
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForSeq2SeqLM.from_pretrained(name).eval()
    for text, source, target in map(json.loads, sys.stdin):
        started = time.perf_counter()
        prefix = model.config.task_specific_params[f"translation_{source}_to_{target}"]["prefix"]
        with torch.inference_mode():
            # CTranslate2 too stops once as many hypotheses have ended as there are beams.
            [written] = model.generate(
                **tokenizer(prefix + text, return_tensors="pt"),
                num_beams=int(beam_size),
                early_stopping=int(beam_size) > 1,
                max_new_tokens=511,
            )
        translation = tokenizer.decode(written, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        print(json.dumps([translation, time.perf_counter() - started]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
