"""What CTranslate2 needs to run on an NVIDIA GPU."""

import ctypes
import os
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

# The cache's last figure is its cap, 400 MB. Only this allocator reads it.
_ALLOCATOR = {"CT2_CUDA_ALLOCATOR": "cub_caching", "CT2_CUDA_CACHING_ALLOCATOR_CONFIG": "4,3,12,419430400"}
# Each before those that need it. cuDNN finds its other parts beside itself.
_LIBRARIES = (
    ("cublas/lib/libcublasLt.so.*", "cublas/bin/cublasLt64_*.dll"),
    ("cublas/lib/libcublas.so.*", "cublas/bin/cublas64_*.dll"),
    ("cudnn/lib/libcudnn.so.*", "cudnn/bin/cudnn64_*.dll"),
)


def cuda_environment() -> dict[str, str]:
    """To add to the worker's environment. What the user has set stands."""
    return {name: os.environ.get(name, value) for name, value in _ALLOCATOR.items()}


def load_cuda_libraries() -> list[Path]:
    """Load the libraries of the `cuda` extra, which are on no search path, and return those loaded.

    With none, CTranslate2 still finds a CUDA that is installed for the whole system.
    """
    spec = find_spec("nvidia")
    roots = [Path(root) for root in spec.submodule_search_locations or ()] if spec else []
    loaded = []
    for patterns in _LIBRARIES:
        for library in [file for root in roots for pattern in patterns for file in root.glob(pattern)][:1]:
            if sys.platform == "win32":
                # CTranslate2 and cuDNN load more by bare name, which searches PATH.
                os.environ["PATH"] = f"{library.parent}{os.pathsep}{os.environ.get('PATH', '')}"
                os.add_dll_directory(str(library.parent))
            with suppress(OSError):
                ctypes.CDLL(str(library), mode=ctypes.RTLD_GLOBAL)
                loaded.append(library)
    return loaded
