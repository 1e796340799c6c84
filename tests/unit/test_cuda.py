"""No GPU is needed: CTranslate2 reads its allocator's settings, and libraries load, without one."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import ctranslate2
import onnxruntime

from saykey.engines.cuda import cuda_environment


def test_the_cache_is_capped_in_the_words_that_ctranslate2_reads(monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    [library] = Path(ctranslate2.__file__).parents[1].glob("ctranslate2.libs/libctranslate2*")
    built_in = library.read_bytes()
    environment = cuda_environment()
    for word in (*environment, environment["CT2_CUDA_ALLOCATOR"]):
        assert b"\0" + word.encode() + b"\0" in built_in
    _growth, _smallest_bin, _largest_bin, cap = environment["CT2_CUDA_CACHING_ALLOCATOR_CONFIG"].split(",")
    assert int(cap) / 2**20 == 400


def test_the_users_own_allocator_stands(monkeypatch):
    monkeypatch.setenv("CT2_CUDA_ALLOCATOR", "cuda_malloc_async")
    assert cuda_environment()["CT2_CUDA_ALLOCATOR"] == "cuda_malloc_async"


def test_a_wheels_library_can_then_be_opened_by_name_and_a_broken_one_is_passed_over(tmp_path):
    # Any small shared library can stand in for cuBLAS.
    stand_in = Path(onnxruntime.__file__).parent / "capi" / "libonnxruntime_providers_shared.so"
    folder = tmp_path / "nvidia" / "cublas" / "lib"
    folder.mkdir(parents=True)
    shutil.copy(stand_in, folder / "libcublas.so.12")
    (folder / "libcublasLt.so.12").write_text("broken")

    def opens_after(statement):
        script = f"import ctypes, saykey.engines.cuda as cuda; {statement}; ctypes.CDLL('{stand_in.name}')"
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return not subprocess.run([sys.executable, "-c", script], env=environment).returncode

    assert (opens_after("pass"), opens_after("cuda.load_cuda_libraries()")) == (False, True)
