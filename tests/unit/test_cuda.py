import os
import shutil
import subprocess
import sys
from pathlib import Path

import onnxruntime

from saykey.engines.cuda import cuda_environment


def test_the_cache_is_capped_unless_the_user_chose_otherwise(monkeypatch):
    monkeypatch.delenv("CT2_CUDA_ALLOCATOR", raising=False)
    monkeypatch.delenv("CT2_CUDA_CACHING_ALLOCATOR_CONFIG", raising=False)
    assert cuda_environment() == {
        "CT2_CUDA_ALLOCATOR": "cub_caching",
        "CT2_CUDA_CACHING_ALLOCATOR_CONFIG": "4,3,12,419430400",
    }
    monkeypatch.setenv("CT2_CUDA_ALLOCATOR", "cuda_malloc_async")
    assert cuda_environment()["CT2_CUDA_ALLOCATOR"] == "cuda_malloc_async"


def test_a_wheels_library_can_then_be_opened_by_name_and_a_broken_one_is_passed_over(tmp_path):
    # Any small shared library can stand in for cuBLAS.
    stand_in = Path(onnxruntime.__file__).parent / "capi" / "libonnxruntime_providers_shared.so"
    folder = tmp_path / "nvidia" / "cublas" / "lib"
    folder.mkdir(parents=True)
    shutil.copy(stand_in, folder / "libcublas.so.12")
    (folder / "libcublasLt.so.12").write_text("broken")
    script = (
        "import ctypes; from saykey.engines.cuda import load_cuda_libraries;"
        f"print(*load_cuda_libraries(), sep='\\n'); ctypes.CDLL('{stand_in.name}')"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    loaded = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).splitlines()
    assert [line for line in loaded if line.startswith(str(tmp_path))] == [str(folder / "libcublas.so.12")]
