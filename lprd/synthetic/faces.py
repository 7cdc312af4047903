"""Typefaces: families of stroke letterforms that vary as plate dies do, and font files."""

import copy
import string
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TypeAlias, TypeVar

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from lprd.synthetic.strokes import FORMS, Pen, draw_form
from lprd.synthetic.symbols import PICTOGRAMS, SCRIPTS, WHEELCHAIRS, glyph, glyph_sets
from lprd.values import Picture

GLYPH_HEIGHT = 48
# Rows kept above and below the capitals, for the tail of Q.
OVERHANG = 8

Face: TypeAlias = Mapping[str, Picture]
Item = TypeVar("Item")


def pick(rng: np.random.Generator, items: Sequence[Item]) -> Item:
    return items[int(rng.random() * len(items))]


@dataclass(frozen=True)
class Family:
    """Ranges of width and stroke (in heights) and of corner radius (in widths), and the forms that it may use."""

    width: tuple[float, float]
    stroke: tuple[float, float]
    radius: tuple[float, float]
    # Words such as `1=02`: the digit 1 takes its form 0 or 2.
    forms: str = ""
    # Whether characters that `forms` does not name take any form, rather than the plain one.
    free: bool = False
    square: float = 0.9
    bevel: float = 0.0
    fonts: tuple[str, ...] = field(default=())


_DIN = ("D-DIN*", "OSP-DIN*", "GL-Nummernschild*", "Barlow*", "RG2014[BCD].*", "routed-gothic-narrow.*")
_GOTHIC = (
    "RG2014[BC].*",
    "BebasNeue-[BR]*",
    "Oswald*",
    "BarlowCondensed*",
    "D-DINCondensed*",
    "routed-gothic-narrow.*",
)
_ANY = (
    *_DIN,
    *_GOTHIC,
    "Overpass*",
    "RG2014E*",
    "Roboto*-[BM]*",
    "Roboto*-Regular*",
    "B612*-Bold.*",
    "NationalPark-[HR]*",
    "LiberationSans*-Bold.*",
    "LiberationSans*-Regular.*",
    "LiberationSerif-Bold.*",
    "DejaVuSans*-Bold.*",
    "DejaVuSerif-Bold.*",
    "NimbusSans*-Bold.*",
    "URWGothic-Demi.*",
    "C059-Bold.*",
    "Play-*",
    "Oxygen-Sans-Bold.*",
    "Dosis-*Bold.*",
    "P052-Bold*",
    "routed-gothic.*",
)

FAMILIES = {
    "british": Family(
        (0.56, 0.66), (0.15, 0.19), (0.25, 0.42), "2=0 3=01 6=013 9=013 B=1 D=1 A=01 M=01 W=13 I=001 8=01"
    ),
    "brazilian": Family((0.6, 0.78), (0.14, 0.19), (0.15, 0.36), "2=01 3=01 6=03 9=03 B=01 D=1110 A=01 M=01 W=13 8=01"),
    "dutch": Family(
        (0.55, 0.7), (0.13, 0.17), (0.3, 0.5), "1=12 2=03 3=013 4=01 6=12 9=12 7=01 J=01 K=01 R=02 G=012 S=02"
    ),
    "american": Family(
        (0.36, 0.52),
        (0.085, 0.14),
        (0.25, 0.55),
        "I=1110 0=001 O=001 D=0011 P=0001 A=00123 V=0012",
        free=True,
        square=0.35,
        bevel=0.08,
        fonts=_GOTHIC,
    ),
    "taiwanese": Family(
        (0.42, 0.56),
        (0.11, 0.16),
        (0.3, 0.55),
        "1=0125 2=013 3=01 4=01 6=012 9=012 7=012 D=01 B=01 I=1",
        square=0.5,
        fonts=_GOTHIC,
    ),
    "indian": Family(
        (0.5, 0.72), (0.12, 0.2), (0.3, 0.55), "1=0115 2=03 3=01 4=01 6=012 9=012 0=01 8=02 M=02 W=02 R=01", fonts=_ANY
    ),
    "european": Family(
        (0.45, 0.66),
        (0.1, 0.16),
        (0.3, 0.55),
        "1=1116235 0=00000000112 A=0001 P=0 B=0001 D=0002 V=002 Y=0",
        free=True,
        square=0.6,
        fonts=_DIN,
    ),
    "german": Family(
        (0.5, 0.62), (0.12, 0.15), (0.3, 0.5), "1=3 3=1 4=1 6=1 9=1 7=1 I=1", fonts=("GL-Nummernschild*",)
    ),
    "any": Family((0.38, 0.8), (0.08, 0.2), (0.1, 0.55), free=True, square=0.6, bevel=0.1, fonts=_ANY),
}


class _StrokeFace(dict[str, Picture]):
    """One die of a family. Each glyph is drawn when first used."""

    def __init__(self, family: Family, rng: np.random.Generator) -> None:
        super().__init__()
        self._width = rng.uniform(*family.width) * GLYPH_HEIGHT
        self._stroke = min(rng.uniform(*family.stroke) * GLYPH_HEIGHT, 0.3 * self._width)
        self._radius = rng.uniform(*family.radius)
        self._bevel = bool(rng.random() < family.bevel)
        self._square = bool(rng.random() < family.square)
        self._wide = rng.uniform(1, 1.25) if family.free and rng.random() < 0.5 else 1.0
        self._waist = rng.normal(0, 0.35)
        named = dict(word.split("=") for word in family.forms.split())
        self._forms = {
            symbol: forms[int(pick(rng, named[symbol]))]
            if symbol in named
            else pick(rng, forms[: None if family.free else 1])
            for symbol, forms in FORMS.items()
        }

    def __missing__(self, symbol: str) -> Picture:
        crowded = symbol in "MW"
        width = round(self._width * (self._wide if crowded else 1))
        stroke = min(self._stroke, 0.23 * width) if crowded else self._stroke
        pen = Pen(stroke, self._radius, self._waist, self._bevel, self._square)
        ink = draw_form(self._forms[symbol], width, GLYPH_HEIGHT, pen)
        self[symbol] = _trimmed(np.pad(ink, ((OVERHANG, OVERHANG), (0, 0))))
        return self[symbol]


def _stroke_face(family: str, die: int) -> Face:
    return _StrokeFace(FAMILIES[family], np.random.default_rng([list(FAMILIES).index(family), die]))


@cache
def _font_face(path: Path) -> Face:
    capital = -ImageFont.truetype(path, 200).getbbox("H", anchor="ls")[1]
    font = ImageFont.truetype(path, 200 * GLYPH_HEIGHT / capital)
    face = {}
    for symbol in string.ascii_letters + string.digits:
        image = Image.new("L", (3 * GLYPH_HEIGHT, GLYPH_HEIGHT + 2 * OVERHANG))
        ImageDraw.Draw(image).text((GLYPH_HEIGHT // 2, GLYPH_HEIGHT + OVERHANG), symbol, 255, font, anchor="ls")
        face[symbol] = _trimmed(np.array(image))
    return face


def _trimmed(ink: Picture) -> Picture:
    left, _, width, _ = cv2.boundingRect((ink > 60).astype(np.uint8))
    return np.ascontiguousarray(ink[:, left : left + max(width, 1)])


class _PatchworkFace(dict[str, Picture]):
    """Each glyph comes from some real plate."""

    _spare = _stroke_face("european", 0)

    def __init__(self, glyphs: Mapping[str, Sequence[Picture]], rng: np.random.Generator) -> None:
        super().__init__()
        self._glyphs, self._rng = glyphs, rng

    def __missing__(self, symbol: str) -> Picture:
        self[symbol] = pick(self._rng, self._glyphs.get(symbol) or [self._spare[symbol]])
        return self[symbol]


class Faces:
    """The stroke families, whichever of their fonts are in the given folders, and any glyphs cut from real plates."""

    def __init__(self, folders: Iterable[Path] = (), dies: int = 400) -> None:
        files = sorted(path for folder in folders for path in folder.rglob("*.[ot]t[fc]"))
        self._pictograms = glyph_sets(files, PICTOGRAMS) * 3 + glyph_sets(files, WHEELCHAIRS)
        self.scripts = glyph_sets(files, SCRIPTS)
        self._dies = dies
        self._stroke_faces: dict[tuple[str, int], Face] = {}
        self._glyphs: Mapping[str, Sequence[Picture]] = {}
        self._fonts = {
            name: [path for path in files if any(map(path.match, family.fonts))] for name, family in FAMILIES.items()
        }

    def with_glyphs(self, glyphs: Mapping[str, Sequence[Picture]]) -> "Faces":
        faces = copy.copy(self)
        faces._glyphs = glyphs
        return faces

    def pictogram(self, rng: np.random.Generator) -> Picture | None:
        """An animal, a flower, a wheelchair sign or the like, if one of the fonts has any."""
        if not self._pictograms:
            return None
        font, symbols = pick(rng, self._pictograms)
        return glyph(font, pick(rng, symbols))

    def choose(self, rng: np.random.Generator, family: str) -> Face:
        if self._glyphs and rng.random() < 0.18:
            return _PatchworkFace(self._glyphs, rng)
        share = {"german": 0.95, "american": 0.3, "taiwanese": 0.35, "indian": 0.65}.get(family, 0.5)
        if self._fonts[family] and rng.random() < share:
            return _font_face(pick(rng, self._fonts[family]))
        key = family, int(rng.integers(self._dies))
        if key not in self._stroke_faces:
            self._stroke_faces[key] = _stroke_face(*key)
        return self._stroke_faces[key]


STROKES_ONLY = Faces()
