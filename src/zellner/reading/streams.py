"""From a path or a pipe to text."""

import bz2
import gzip
import io
import lzma
import shutil
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from zellner.errors import DataError, OptionError, quoted

_SAMPLE_BYTES = 2**20


def _only_member(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        members = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")]
        if len(members) != 1:
            raise DataError(f"{quoted(path.name)} holds {len(members)} files. Unpack the one to read.")
        return archive.open(members[0])


_OPENERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _only_member,
}


@dataclass
class _Recoded:
    text: IO[str]

    def read(self, size: int) -> bytes:
        return self.text.read(size).encode(errors="replace")

    def readline(self, size: int) -> bytes:
        return self.text.readline(size).encode(errors="replace")


Lines = IO[bytes] | _Recoded  # UTF-8, with lines that end in a line feed.


class TextFile:
    """A file that can be read as text, from its start, any number of times."""

    def __init__(self, path: Path, label: str, encoding: str | None) -> None:
        self.path, self.label = path, label
        self.encoding = encoding or self._detect()

    @classmethod
    def from_stream(cls, stream: IO[Any], label: str, encoding: str | None) -> "TextFile":
        """A pipe can be read only once, so it is copied to a private temporary file."""
        is_text = isinstance(stream, io.TextIOBase)
        with tempfile.NamedTemporaryFile(
            "w" if is_text else "wb", -1, "utf-8" if is_text else None, delete=False
        ) as copy:
            file = cls(Path(copy.name), label, "utf_8")
            weakref.finalize(file, file.path.unlink, missing_ok=True)
            shutil.copyfileobj(stream, copy)
        file.encoding = "utf_8" if is_text else encoding or file._detect()
        return file

    @contextmanager
    def open(self) -> Iterator[Lines]:
        with self._bytes() as stream:
            # Decoding would take a quarter as long as parsing, so a file that needs none is passed as it is.
            if self.encoding == "utf_8" and b"\n" in stream.peek(1):
                yield stream
                return
            try:
                text = io.TextIOWrapper(stream, self.encoding)
            except LookupError:
                raise OptionError(f"There is no encoding {quoted(self.encoding)}. Try utf-8 or cp1252.") from None
            yield _Recoded(text)

    def decode(self, data: bytes) -> str:
        try:
            return io.TextIOWrapper(io.BytesIO(data), "utf-8").read()
        except UnicodeError:
            raise self._mixed_encodings() from None

    def _mixed_encodings(self) -> DataError:
        return DataError(f"{quoted(self.label)} is not {self.encoding} throughout. Set its encoding, such as cp1252.")

    @contextmanager
    def _bytes(self) -> Iterator[Any]:
        try:
            with _OPENERS.get(self.path.suffix.lower(), lambda path: path.open("rb"))(self.path) as stream:
                yield stream
        except UnicodeError:
            raise self._mixed_encodings() from None
        except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError) as error:
            raise DataError(f"Cannot read {quoted(self.label)}: {getattr(error, 'strerror', None) or error}.") from None

    def _detect(self) -> str:
        from charset_normalizer import from_bytes

        with self._bytes() as stream:
            sample = stream.read(_SAMPLE_BYTES)
        if len(sample) == _SAMPLE_BYTES:  # Cut where no character is split, in one-byte and two-byte encodings alike.
            sample = sample[: (sample.rfind(b"\n") + 1) // 2 * 2]
        # A table is not prose, so no reading is dismissed for its share of symbols, and valid UTF-8 ranks first.
        matches = from_bytes(sample, threshold=10, cp_isolation=["utf_8", "utf_16", "cp1252", "cp932"])
        if not matches:
            raise DataError(
                f"{quoted(self.label)} is not text in a usual encoding. Set its encoding, or save it as CSV."
            )
        return min(matches, key=lambda match: match.encoding != "utf_8").encoding
