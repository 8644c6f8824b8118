"""The few numbers by which a run is judged, as text for the top of the report."""

from typing import Any

from .run import Run
from .units import units_of

# Fields of summary.json, each with its name and its format.
FIELDS = {
    "particles": ("Particles", "{:,}"),
    "rows": ("Rows", "{:,}"),
    "nonzeros": ("Nonzeros", "{:,}"),
    "method": ("Method", "{}"),
    "preconditioner": ("Preconditioner", "{}"),
    "format": ("Storage", "{}"),
    "steps": ("Steps", "{:,.0f}"),
    "time": ("Time reached", "{}"),
    "iterations": ("Iterations", "{:,.0f}"),
    "residual": ("Residual", "{:.2e}"),
    "condition_estimate": ("Condition estimate", "{:.3g}"),
    "energy_error": ("Energy error", "{:.2e}"),
    "self_energy_error": ("Self-energy error", "{:.2e}"),
    "force_error/p99": ("Force error, 99th percentile", "{:.2e}"),
    "device": ("Device", "{}"),
    "ranks": ("Ranks", "{:,}"),
    "threads": ("Threads per rank", "{:,}"),
    "seconds/total": ("Wall time", "{:,.2f} s"),
    "seconds/waiting": ("Waiting for ranks", "{:,.2f} s"),
    "memory/host_bytes": ("Peak host memory", "{:,.0f} MiB"),
    "memory/device_bytes": ("Peak device memory", "{:,.0f} MiB"),
}


def field_of(run: Run, path: str) -> Any:
    value: Any = run.summary
    for key in path.split("/"):
        value = (value or {}).get(key)
    return value


def latest_values(run: Run) -> dict[str, Any]:
    """A run that is going renews its summary only at checkpoints, so its last row is newer."""
    if run.summary["status"] != "running" or not run.diagnostics:
        return {}
    row = {name: column[-1] for name, column in run.diagnostics.items()}
    row["steps"] = row["step"]
    if run.is_time_stepped:
        return {"steps": row["step"], "time": row["time"]}
    return row | {"iterations": row["step"]}


def facts_of(run: Run) -> dict[str, str]:
    values = {path: value for path in FIELDS if (value := field_of(run, path)) is not None}
    values |= {path: value for path, value in latest_values(run).items() if path in values}
    if "time" in values:
        values["time"] = units_of(run).time.format(values["time"])
    else:
        values.pop("steps", None)  # those of a solve are its iterations
    if values.get("ranks") == 1:
        values.pop("seconds/waiting", None)
    return {
        FIELDS[path][0]: FIELDS[path][1].format(value / 2**20 if "bytes" in path else value)
        for path, value in values.items()
    }


def status_of(run: Run) -> str:
    status, reason = run.summary["status"], run.summary.get("reason")
    if status == "running":
        return "running, unless it was killed; wall times are as of its last checkpoint"
    return f"{status.replace('_', ' ')}: {reason}" if status != "complete" else "complete"
