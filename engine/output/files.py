"""Writing a file whole or not at all."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from engine.base.errors import InputError


@contextmanager
def replacing(path: Path, protected: Iterable[Path | None] = ()) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once all of it is on the disk."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.part")
    try:
        if any(_is_same_file(target, source) for source in protected if source):
            raise InputError(
                f"{path.name} is a file that this work was read from, and is never overwritten. Choose another name."
            )
        if target.exists() and not target.is_file():
            raise InputError(f"{path} is not an ordinary file. Choose another name.")
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            with suppress(OSError):  # some drives keep no permissions
                draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise InputError(
            f"{path.name} could not be written: {error.strerror or error}. Any earlier file of that name is unchanged. "
            "Close it in other programs, or choose another place."
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink(missing_ok=True)


def _is_same_file(first: Path, second: Path) -> bool:
    """A project remembers its source's path, which may mean nothing on this computer."""
    try:
        return first.samefile(second)
    except (OSError, ValueError):
        return False


def write_bytes(path: Path, content: bytes, protected: Iterable[Path | None] = ()) -> None:
    with replacing(path, protected) as file:
        file.write(content)
