"""Keep objects in a temporary file that has no name, so that nothing can leave it behind."""

import mmap
import pickle
import tempfile
import threading
import weakref
from itertools import pairwise
from typing import Any

from rocsolid.errors import InputError, shown

_SMALL = 4096
_ALIGNMENT = 64

#: Where an object's record starts in the file, and where each of its buffers ends within that.
Ticket = tuple[int, tuple[int, ...]]


class Spill:
    """A store that several threads may fill and read. Arrays are mapped back, not copied."""

    def __init__(self) -> None:
        try:
            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        except OSError as error:
            raise _no_room(error) from None
        self.close = weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()
        self._size = 0

    def put(self, value: Any) -> Ticket:
        buffers: list[memoryview] = []

        def stays_inside(buffer: pickle.PickleBuffer) -> bool:
            if (raw := buffer.raw()).nbytes >= _SMALL:
                buffers.append(raw)
            return raw.nbytes < _SMALL

        buffers.append(memoryview(pickle.dumps(value, 5, buffer_callback=stays_inside)))
        ends = [0]
        with self._lock:
            start = _rounded_up(self._size, mmap.ALLOCATIONGRANULARITY)
            try:
                for buffer in buffers:
                    self._file.seek(start + _rounded_up(ends[-1], _ALIGNMENT))
                    while buffer:
                        buffer = buffer[self._file.write(buffer) :]
                    ends.append(self._file.tell() - start)
            except OSError as error:
                raise _no_room(error) from None
            self._size = start + ends[-1]
        return start, tuple(ends)

    def get(self, ticket: Ticket) -> Any:
        start, ends = ticket
        # A private map is writable, so the kernels compiled for ordinary arrays serve.
        mapped = mmap.mmap(self._file.fileno(), ends[-1], offset=start, access=mmap.ACCESS_COPY)
        view = memoryview(mapped)
        *buffers, header = (view[_rounded_up(a, _ALIGNMENT) : b] for a, b in pairwise(ends))
        return pickle.loads(header, buffers=buffers)


def _rounded_up(size: int, step: int) -> int:
    return -(-size // step) * step


def _no_room(error: OSError) -> InputError:
    folder = f" in {shown(tempfile.tempdir, 200)}" if tempfile.tempdir else ""
    return InputError(
        f"The data is past the memory budget, and a temporary file{folder} cannot be written: "
        f"{error.strerror}. Make room there, or set TMPDIR to a folder on a larger disk."
    )
