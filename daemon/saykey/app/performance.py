"""What the daemon runs on, and how long its phrases have taken."""

from typing import Any

from saykey.app.daemon import Daemon


def performance_of(daemon: Daemon) -> dict[str, Any]:
    hardware, model = daemon.hardware, daemon.models.current
    return {
        "hardware": {
            "cpu": hardware.cpu_name,
            "cores": hardware.cores,
            "ram_mb": hardware.ram_mb,
            "gpus": [{"name": gpu.name, "memory_mb": gpu.memory_mb} for gpu in hardware.gpus],
        },
        "engine": model
        and {"device": model.device, "compute_type": model.compute_type, "threads": model.threads},
        "waits": [
            {
                "time": wait.time,
                "model": wait.timing.model,
                "audio_s": round(wait.timing.audio_s, 3),
                "wait_s": round(wait.timing.total_s, 3),
                "slow": wait.slow,
                "cause": wait.timing.likely_cause if wait.slow else None,
            }
            for wait in daemon.monitor.recent
        ],
    }
