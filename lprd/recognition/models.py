"""Finds and loads model files."""

import zipfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lprd.errors import LprdError

SHIPPED = Path(__file__).parent.parent / "data" / "models"
FORMAT_VERSION = 1

Part = TypeVar("Part")


@dataclass(frozen=True, slots=True)
class Models:
    """A site's model folder, laid over the shipped one."""

    folder: Path | None = None
    _parts: dict[object, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.folder and not self.folder.is_dir():
            raise LprdError(f"{self.folder}: there is no such model folder")

    def path(self, name: str) -> Path:
        if self.folder and (self.folder / name).exists():
            return self.folder / name
        return SHIPPED / name

    def shared(self, load: Callable[["Models"], Part]) -> Part:
        """What `load` makes of these models, held in memory once however many ask."""
        if load not in self._parts:
            self._parts[load] = load(self)
        part: Part = self._parts[load]
        return part

    def beside(self, name: str, main: str) -> Path | None:
        """None if the site has its own `main` model but not this one, which then lacks what the site has taught."""
        path = self.path(name)
        return None if path.parent == SHIPPED != self.path(main).parent else path

    def arrays(self, name: str, keys: Iterable[str]) -> dict[str, NDArray[Any]]:
        path = self.path(name)
        try:
            with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                check_version(path, str(archive["format_version"]))
                return {key: archive[key] for key in keys}
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise LprdError(f"{path}: not a usable model: {error}") from error


def check_version(path: Path, version: str | None) -> None:
    if version != str(FORMAT_VERSION):
        raise LprdError(f"{path}: its model format is {version}, and this lprd reads format {FORMAT_VERSION}")


def save_arrays(path: Path, arrays: Mapping[str, ArrayLike]) -> None:
    np.savez_compressed(path, allow_pickle=False, format_version=FORMAT_VERSION, **arrays)
