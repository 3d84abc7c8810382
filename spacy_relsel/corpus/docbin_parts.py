"""A plain `DocBin` file, read and written a few docs at a time.

The file is one compressed msgpack map with a column for each of tokens, spaces, user data and so
on. The long columns wait in temporary files, and only the strings are held in memory.
"""

import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from itertools import islice
from threading import RLock
from typing import IO, Any

import numpy as np
from spacy.tokens import DocBin
from srsly.msgpack import Packer, Unpacker, msgpack_decoders, msgpack_encoders

from ..errors import InputError

PART = 256  # docs
MAX_COLUMN = 2**32 - 1  # bytes in a msgpack string, which makes about 41 million tokens

_ARRAYS = ("tokens", "spaces")  # bytes, with a row for each token
_LISTS = ("cats", "flags", "span_groups", "user_data")  # with an item for each doc
_BIN_8, _BIN_16, _BIN_32 = 0xC4, 0xC5, 0xC6  # msgpack's marks for bytes, before their length
_LENGTH_BYTES = {_BIN_8: 1, _BIN_16: 2, _BIN_32: 4}
_BLOCK = 1 << 16

_registries_in_use = RLock()


def write_parts(file: IO[bytes], parts: Iterable[DocBin]) -> None:
    """Write what merging the parts and calling `to_bytes` would give."""
    whole, packer = DocBin(store_user_data=True), Packer(use_bin_type=True)
    lengths: list[int] = []
    with ExitStack() as stack:
        columns: dict[str, IO[bytes]] = {
            name: stack.enter_context(tempfile.TemporaryFile()) for name in _ARRAYS + _LISTS
        }
        for part in parts:
            whole.strings |= part.strings
            lengths += map(len, part.tokens)
            for name in _ARRAYS:
                columns[name].writelines(array.tobytes() for array in getattr(part, name))
            for name in _LISTS:
                columns[name].writelines(map(packer.pack, getattr(part, name)))
            if columns["tokens"].tell() > MAX_COLUMN:
                raise InputError("A .spacy file holds at most 41 million tokens. Write .jsonl.gz.")
        small = {"version": whole.version, "attrs": whole.attrs, "strings": sorted(whole.strings)}
        small["lengths"] = np.array(lengths, dtype="int32").tobytes()
        compressor = zlib.compressobj()
        file.writelines(map(compressor.compress, _message(small, columns, len(lengths))))
        file.write(compressor.flush())


def read_parts(file: IO[bytes], limit: int) -> Iterator[DocBin]:
    """The file as small `DocBin`s, of which only the first has the strings.

    Raises `OverflowError` if it unpacks to over `limit` bytes.
    """
    with tempfile.TemporaryFile() as unpacked:
        _unpack(file, unpacked, limit)
        small, starts = _survey(unpacked)
        arrays = {name: _Cursor(unpacked, starts[name]) for name in _ARRAYS}
        lists = {name: _items(_Cursor(unpacked, starts[name])) for name in _LISTS if name in starts}
        missing: dict[str, Any] = {"cats": {}, "flags": {}, "span_groups": b"", "user_data": None}
        lengths = iter(np.frombuffer(small["lengths"], dtype="int32").tolist())
        width = len(small["attrs"])
        while batch := list(islice(lengths, PART)):
            part = DocBin(store_user_data=True)
            part.attrs, part.strings = small["attrs"], set(small.pop("strings", ()))
            for length in batch:
                tokens = np.frombuffer(arrays["tokens"].read(8 * width * length), dtype="uint64")
                part.tokens.append(tokens.reshape(length, width))
                part.spaces.append(np.frombuffer(arrays["spaces"].read(length), dtype=bool))
                for name in _LISTS:
                    item = next(lists[name]) if name in lists else missing[name]
                    getattr(part, name).append(item)
            yield part


@contextmanager
def known_plugins() -> Iterator[None]:
    """Keep srsly from searching all installed packages for each doc, which is most of its time."""
    registries = msgpack_encoders, msgpack_decoders
    with _registries_in_use:
        before = [registry.entry_points for registry in registries]
        for registry in registries:
            _register_plugins(registry)
            registry.entry_points = False
        try:
            yield
        finally:
            for registry, searched in zip(registries, before, strict=True):
                registry.entry_points = searched


@cache
def _register_plugins(registry: Any) -> None:
    for name, plugin in registry.get_entry_points().items():
        registry.register(name, func=plugin)


def _message(small: dict[str, Any], columns: dict[str, IO[bytes]], docs: int) -> Iterator[bytes]:
    """The msgpack map, in pieces. Each column's file stands at its end."""
    packer = Packer(use_bin_type=True)
    yield packer.pack_map_header(len(small) + len(columns))
    for name, value in small.items():
        yield packer.pack(name) + packer.pack(value)
    for name, column in columns.items():
        size = bytes([_BIN_32]) + column.tell().to_bytes(_LENGTH_BYTES[_BIN_32], "big")
        yield packer.pack(name) + (size if name in _ARRAYS else packer.pack_array_header(docs))
        column.seek(0)
        yield from iter(partial(column.read, _BLOCK), b"")


class _Cursor:
    """One of several readers of the same file."""

    def __init__(self, file: IO[bytes], position: int) -> None:
        self.file, self.position = file, position

    def read(self, size: int) -> bytes:
        self.file.seek(self.position)
        data = self.file.read(size)
        self.position += len(data)
        return data


def _unpack(file: IO[bytes], unpacked: IO[bytes], limit: int) -> None:
    decompressor = zlib.decompressobj()
    while block := file.read(_BLOCK // 4):
        unpacked.write(decompressor.decompress(block))
        if unpacked.tell() > limit:
            raise OverflowError
    if not decompressor.eof:
        raise EOFError("it breaks off")


def _survey(file: IO[bytes]) -> tuple[dict[str, Any], dict[str, int]]:
    """The short columns, and where each long one starts."""
    small, starts = {}, {}
    unpacker = _unpacker(_Cursor(file, 0))
    count, position = unpacker.read_map_header(), unpacker.tell()
    for _ in range(count):
        unpacker = _unpacker(_Cursor(file, position))
        name = unpacker.unpack()
        starts[name] = position + unpacker.tell()
        if name in _ARRAYS:
            cursor = _Cursor(file, starts[name])
            size = int.from_bytes(cursor.read(_LENGTH_BYTES[cursor.read(1)[0]]), "big")
            starts[name], position = cursor.position, cursor.position + size
            continue
        if name in _LISTS:
            for _ in range(unpacker.read_array_header()):
                unpacker.skip()
        else:
            small[name] = unpacker.unpack()
        position += unpacker.tell()
    return small, starts


def _items(cursor: _Cursor) -> Iterator[Any]:
    unpacker = _unpacker(cursor)
    return (unpacker.unpack() for _ in range(unpacker.read_array_header()))


def _unpacker(cursor: _Cursor) -> Any:
    return Unpacker(cursor, raw=False, read_size=_BLOCK, max_buffer_size=2**31 - 1)
