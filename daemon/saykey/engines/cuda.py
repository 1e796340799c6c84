"""What CTranslate2 needs to run on an NVIDIA GPU."""

import ctypes
import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

# The cache's last figure is its cap, 400 MB. Only this allocator reads it.
_ALLOCATOR = {"CT2_CUDA_ALLOCATOR": "cub_caching", "CT2_CUDA_CACHING_ALLOCATOR_CONFIG": "4,3,12,419430400"}
# The libraries of the `cuda` extra, each before those that need it (cuDNN finds its other parts beside
# itself); the name under which CTranslate2 opens cuBLAS; and the command that installs the extra.
_LIBRARIES, _CUBLAS, _INSTALL = {
    "posix": (
        ("cublas/lib/libcublasLt.so.*", "cublas/lib/libcublas.so.*", "cudnn/lib/libcudnn.so.*"),
        "libcublas.so.12",
        "./installers/install.sh --cuda",
    ),
    "nt": (
        ("cublas/bin/cublasLt64_*.dll", "cublas/bin/cublas64_*.dll", "cudnn/bin/cudnn64_*.dll"),
        "cublas64_12.dll",
        r"installers\install.ps1 -Extras cuda",
    ),
}[os.name]


def cuda_environment() -> dict[str, str]:
    """To add to the worker's environment. What the user has set stands."""
    return {name: os.environ.get(name, value) for name, value in _ALLOCATOR.items()}


def load_cuda_libraries() -> None:
    """They are on no search path. With none, CTranslate2 still finds a CUDA that the whole system has."""
    spec = find_spec("nvidia")
    roots = [Path(root) for root in spec.submodule_search_locations or ()] if spec else []
    for pattern in _LIBRARIES:
        for library in [file for root in roots for file in root.glob(pattern)][:1]:
            if add_dll_directory := getattr(os, "add_dll_directory", None):
                # On Windows, CTranslate2 and cuDNN load more by bare name, which searches PATH.
                os.environ["PATH"] = f"{library.parent}{os.pathsep}{os.environ.get('PATH', '')}"
                add_dll_directory(str(library.parent))
            with suppress(OSError):
                ctypes.CDLL(str(library), mode=ctypes.RTLD_GLOBAL)


def gpu_problem() -> tuple[str, str] | None:
    """Why a GPU that is there can't be used, and the fix. It loads CTranslate2, so is not for the daemon."""
    load_cuda_libraries()
    try:
        ctypes.CDLL(_CUBLAS, winmode=0)
    except OSError:
        return f"{_CUBLAS} is missing", _INSTALL
    import ctranslate2

    fix = "Install an NVIDIA driver for CUDA 12 (525 or later), and restart the computer."
    return None if ctranslate2.get_cuda_device_count() else ("CUDA can't reach it", fix)
