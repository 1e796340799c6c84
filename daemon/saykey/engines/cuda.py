"""What CTranslate2 needs to run on an NVIDIA GPU. Run as a program, it prints what is missing."""

import ctypes
import os
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import msgspec

from saykey import child

PROBE_TIMEOUT_S = 20.0
# CTranslate2's usual allocator rounds nothing, and gives its cache back after each pass. This is for the one
# that it takes on GPUs without memory pools, which rounds up whatever it may cache: here, to powers of 2 from
# 2**6 to 2**20 bytes, so that weights keep their size. The last figure caps the cache at 400 MB.
_ALLOCATOR = {"CT2_CUDA_CACHING_ALLOCATOR_CONFIG": "2,6,20,419430400"}
# For cuBLAS: its folder in NVIDIA's package, the library that it needs, its own file, and how to install it.
_FOLDER, _CUBLAS_LT, _CUBLAS, _INSTALL = {
    "posix": ("lib", "libcublasLt.so.12", "libcublas.so.12", "./installers/install.sh --cuda"),
    "nt": ("bin", "cublasLt64_12.dll", "cublas64_12.dll", r"installers\install.ps1 -Extras cuda"),
}[os.name]
# CTranslate2's wheels have no code for older cards.
_OLDEST_CAPABILITY = 5.3
# Any driver for CUDA 12 runs their machine code. From Hopper on, a card needs the driver for CUDA 12.8.
_OLDEST_DRIVER, _HOPPER, _OLDEST_DRIVER_FROM_HOPPER = 525, 9.0, 570
_SETTLE_FOR_CPU = "to settle for the CPU, run: saykey config set engine.device cpu"
_RESTART = "restart the computer, and if that is no help, install NVIDIA's driver again"


class GpuProblem(msgspec.Struct, frozen=True):
    """Why a GPU that is there is not used, and what to run or do. Both are clauses, with no full stop."""

    cause: str
    fix: str


def cuda_environment() -> dict[str, str]:
    """To add to the worker's environment. Values that the user has set are kept."""
    return {name: os.environ.get(name, value) for name, value in _ALLOCATOR.items()}


def load_cuda_libraries() -> None:
    """Loads cuBLAS from the `cuda` extra, which is on no search path, or else from CUDA_PATH."""
    spec = find_spec("nvidia")
    folders = (
        [Path(root, "cublas", _FOLDER) for root in spec.submodule_search_locations or ()] if spec else []
    )
    if toolkit := os.environ.get("CUDA_PATH"):
        # NVIDIA's own toolkit for Linux has lib64, and conda's has lib.
        folders += [Path(toolkit, "lib64"), Path(toolkit, _FOLDER)]
    if folder := next((each for each in folders if (each / _CUBLAS).is_file()), None):
        # Once they are loaded, CTranslate2 gets them when it asks by name.
        for name in (_CUBLAS_LT, _CUBLAS):
            with suppress(OSError):
                ctypes.CDLL(str(folder / name), mode=ctypes.RTLD_GLOBAL)


def gpu_problem(driver: int | None, capability: float | None) -> GpuProblem | None:
    """For a GPU with this major version of the driver, and this compute capability. It blocks."""
    if capability and capability < _OLDEST_CAPABILITY:
        cause = f"its compute capability is {capability}, and CTranslate2 needs {_OLDEST_CAPABILITY}"
        return GpuProblem(cause, _SETTLE_FOR_CPU)
    needed = _OLDEST_DRIVER_FROM_HOPPER if capability and capability >= _HOPPER else _OLDEST_DRIVER
    if driver and driver < needed:
        fix = f"install NVIDIA's driver {needed} or later, and restart the computer"
        return GpuProblem(f"its driver, {driver}, is too old", fix)
    # In a child, as these libraries are large, and a wedged driver hangs whoever calls it.
    output = child.output_of(*child.python_command(__name__), timeout_s=PROBE_TIMEOUT_S) or ""
    try:
        problem: GpuProblem | None = msgspec.json.decode(output.rpartition("\n")[2], type=GpuProblem | None)
    except msgspec.DecodeError:
        return GpuProblem("CUDA crashed or hung when it was tried", _RESTART)
    return problem


def _probe() -> GpuProblem | None:
    load_cuda_libraries()
    try:
        import ctranslate2
    except (ImportError, OSError) as error:
        return GpuProblem(f"CTranslate2 can't be loaded ({error})", "run the installer again")
    unreachable = None
    try:
        ctranslate2.get_supported_compute_types("cuda")
    except ValueError:
        return GpuProblem("CTranslate2 is built without CUDA for this kind of computer", _SETTLE_FOR_CPU)
    except RuntimeError as error:
        unreachable = GpuProblem(f"CUDA can't reach it ({error})", _RESTART)
    try:
        # On Windows, with winmode=0, the search is CTranslate2's own, which takes in PATH.
        ctypes.CDLL(_CUBLAS, winmode=0)
    except OSError:
        return GpuProblem(f"{_CUBLAS} is missing or damaged", _INSTALL)
    return unreachable


if __name__ == "__main__":
    sys.stdout.buffer.write(b"\n" + msgspec.json.encode(_probe()))
