"""Loops over tokens and pairs, which numba compiles on their first use and keeps on disk.

It compiles again when a function's own file changes. After changing a constant or a function that
another file's loops use, delete `__pycache__`.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit

Function = TypeVar("Function", bound=Callable)


def compiled(function: Function) -> Function:
    """An index beyond an array's end raises an `IndexError`, as in Python."""
    return _compile(function, boundscheck=True)


def compiled_unchecked(function: Function) -> Function:
    """For hot loops whose indices are known to be right. It does several steps at once."""
    return _compile(function, fastmath=True)


def _compile(function: Callable, **options: Any) -> Any:
    try:
        return njit(function, cache=True, nogil=True, **options)
    except RuntimeError:  # Neither the install nor the home folder can be written to.
        return njit(function, nogil=True, **options)
