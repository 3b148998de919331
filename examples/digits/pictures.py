"""Draws labelled pictures of digits from the fonts that Debian ships."""

import subprocess
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

SIDE = 32
GLYPH_SIDE = 128
GLYPH_HEIGHT = 64

TRAINING_PACKAGES = (
    "fonts-comic-neue",
    "fonts-dejavu-core",
    "fonts-freefont-ttf",
    "fonts-lato",
    "fonts-liberation2",
    "fonts-roboto-unhinted",
    "fonts-urw-base35",
)
HELD_OUT_PACKAGES = (
    "fonts-cantarell",
    "fonts-crosextra-caladea",
    "fonts-inconsolata",
    "fonts-open-sans",
    "fonts-quicksand",
)
SYMBOL_FONTS = ("D050000L.otf", "StandardSymbolsPS.otf")


def fonts_in(packages: tuple[str, ...]) -> list[Path]:
    listing = subprocess.run(["dpkg", "--listfiles", *packages], check=True, stdout=subprocess.PIPE, text=True).stdout
    paths = map(Path, listing.splitlines())
    return sorted(path for path in paths if path.suffix in (".ttf", ".otf") and path.name not in SYMBOL_FONTS)


def glyph(font: Path, digit: int, outline: int = 0) -> Image.Image:
    """White on black, centred, and GLYPH_HEIGHT tall."""
    page = Image.new("L", (256, 256))
    face = ImageFont.truetype(font, 128)
    ImageDraw.Draw(page).text((128, 128), str(digit), 255, face, anchor="mm", stroke_width=outline)
    ink = page.crop(page.getbbox())
    ink = ink.resize((round(ink.width * GLYPH_HEIGHT / ink.height), GLYPH_HEIGHT))
    centred = Image.new("L", (GLYPH_SIDE, GLYPH_SIDE))
    centred.paste(ink, ((GLYPH_SIDE - ink.width) // 2, (GLYPH_SIDE - ink.height) // 2))
    return centred


def place(shape: Image.Image, random: np.random.Generator) -> NDArray[np.float32]:
    """The ink's coverage of each pixel, at a random size, slant and offset."""
    canvas = 2 * SIDE
    height = random.uniform(0.35, 0.95) * canvas
    angle = random.uniform(-0.2, 0.2)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    to_glyph = turn @ np.diag([random.uniform(0.75, 1.35), 1]) * GLYPH_HEIGHT / height
    centre = canvas / 2 + random.uniform(-0.5, 0.5, 2) * (canvas - height)
    matrix = np.column_stack([to_glyph, GLYPH_SIDE / 2 - to_glyph @ centre])
    drawn = shape.transform(
        (canvas, canvas), Image.Transform.AFFINE, matrix.ravel().tolist(), Image.Resampling.BILINEAR
    )
    return np.asarray(drawn.reduce(2), np.float32) / np.float32(255)


def paint(coverage: NDArray[np.float32], random: np.random.Generator) -> NDArray[np.float32]:
    """Dark on light or light on dark, with noise; half of the pictures span 0 to 1, and half -1 to 1."""
    count = (len(coverage), 1, 1)
    contrast = random.uniform(0.3, 1, count)
    coverage = np.where(random.random(count) < 0.5, coverage, 1 - coverage)
    noise = random.standard_normal(coverage.shape, np.float32) * random.uniform(0, 0.04, count)
    pixels = np.clip(random.random(count) * (1 - contrast) + contrast * coverage + noise, 0, 1)
    return np.where(random.random(count) < 0.5, pixels, 2 * pixels - 1).astype(np.float32)[..., None]


def pictures(
    fonts: list[Path], count: int, random: np.random.Generator
) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    glyphs = [[glyph(font, digit, outline) for font in fonts for outline in (0, 2)] for digit in range(10)]
    digits = random.integers(10, size=count)
    styles = random.integers(len(glyphs[0]), size=count)
    coverage = np.stack([place(glyphs[digit][style], random) for digit, style in zip(digits, styles, strict=True)])
    return paint(coverage, random), digits
