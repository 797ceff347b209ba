"""Optional dependencies."""

import importlib.util

_MODULES = {
    "report": ("jinja2", "matplotlib"),
    "serve": ("fastapi", "uvicorn"),
    "render": ("PIL",),
    "onnx": ("onnx", "onnxscript"),
    "openspiel": ("pyspiel",),
    "sweep": ("ray",),
    "train": (
        *("torch", "stable_baselines3", "sb3_contrib", "safetensors", "tensorboard"),
        *("pydantic", "filelock", "tomli_w", "cloudpickle"),
    ),
}


def missing_from(extra: str) -> list[str]:
    return [module for module in _MODULES[extra] if importlib.util.find_spec(module) is None]


def require(extra: str, purpose: str) -> None:
    missing = missing_from(extra)
    if missing:
        raise ImportError(
            f"{purpose} needs the extra {extra!r} ({missing[0]} is missing): "
            f'run pip install ".[{extra}]" in a clone of pokerzoo'
        )
