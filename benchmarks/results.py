"""Where benchmarks keep their figures."""

import json
import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hinterland.models.interface import DEFAULT_MODEL
from hinterland.runs.record import software

FOLDER = Path(__file__).with_name("figures")
COMMAND = Path(sys.executable).with_name("hinterland")
RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def timed(*arguments: object) -> tuple[float, float]:
    """Wall seconds and peak resident gigabytes of a whole command."""
    started = time.perf_counter()
    with subprocess.Popen([COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"hinterland {arguments[0]} failed.")
    return time.perf_counter() - started, usage.ru_maxrss * RSS_UNIT / 1e9


def machine(model: str | None) -> dict[str, Any]:
    import torch

    from hinterland.models.loading import load_model

    return {
        "cpu": torch.cpu.get_capabilities().get("cpu_name", platform.processor()),
        "cores": os.cpu_count(),
        **({"default_model_on": load_model(model).device} if model else {}),
        "python": platform.python_version(),
        **software(),
    }


class Results:
    """Each case is saved as it ends, so a benchmark that was stopped goes on where it was."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._partial = path.with_suffix(".partial")
        self._cases = json.loads(self._partial.read_text()) if self._partial.exists() else {}

    def case(self, name: str, measure: Callable[..., Any], *arguments: Any) -> Any:
        if name not in self._cases:
            self._cases[name] = measure(*arguments)
            self._partial.parent.mkdir(parents=True, exist_ok=True)
            self._partial.write_text(json.dumps(self._cases))
        print(name, json.dumps(self._cases[name]), flush=True)
        return self._cases[name]

    def finish(self, summary: dict[str, Any], model: str | None = DEFAULT_MODEL) -> None:
        whole = {"summary": summary, "machine": machine(model), "cases": self._cases}
        self._path.write_text(json.dumps(whole, indent=1) + "\n")
        self._partial.unlink(missing_ok=True)
        print(json.dumps(summary, indent=1))
