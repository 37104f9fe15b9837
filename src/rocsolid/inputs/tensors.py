"""PyTorch, CuPy and other device arrays: where they are, and their values in NumPy."""

import sys
from typing import Any

import numpy as np

from rocsolid.errors import InputError
from rocsolid.ranking.keys import Array

#: JAX is not here because NumPy reads its arrays unaided.
TENSOR_LIBRARIES = "torch", "cupy", "array_api_strict"


def is_torch(data: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(data, torch.Tensor)


def is_tensor(data: object) -> bool:
    return hasattr(data, "__dlpack__") and not isinstance(data, np.ndarray)


def on_device(data: Any) -> bool:
    """Return whether an array is on an accelerator that can rank it."""
    if is_torch(data):  # Apple's GPUs lack float64, so their tensors are copied like the CPU's
        return bool(data.is_cuda or data.is_xpu) and data.layout == sys.modules["torch"].strided
    return type(data).__module__.partition(".")[0] in TENSOR_LIBRARIES[1:]


def to_numpy(data: Any, name: str) -> Array:
    """Return a tensor's values, sharing its memory where that is the host's."""
    if not is_torch(data):
        return widened(data.get() if hasattr(data, "get") else np.from_dlpack(data))
    try:
        if (
            (kind := data.dtype).is_floating_point
            and kind.itemsize < 4
            and str(kind) != "torch.float16"
        ):
            data = data.detach().cpu().float()  # NumPy has no bfloat16 or float8
        values: Array = data.numpy(force=True)
    except (TypeError, RuntimeError) as error:
        raise InputError(
            f"{name} is a tensor whose values cannot be read ({error}). Pass a dense tensor."
        ) from error
    return values


def widened(values: Array) -> Array:
    """Turn JAX's narrow number types, such as bfloat16, into float32, which holds them exactly."""
    return values.astype(np.float32) if values.dtype.type.__module__ == "ml_dtypes" else values
