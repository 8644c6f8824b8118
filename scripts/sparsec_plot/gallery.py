"""The folder of pictures.

A file there is ours if it has one of our names and carries our mark. Only those are ever replaced
or removed, so a picture that the user has renamed stays, and so does a stranger of the same name.
"""

import io
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from matplotlib.artist import Artist
from matplotlib.figure import Figure
from PIL import Image, PngImagePlugin

from .run import InputError, Moment, spread

MARK = "drawn by sparsec-plot"
MARK_WITHIN_BYTES = 2048
STEMS = (
    "conservation|density|orbits|overview|parts|radii|residual|solution|sparsity|state|steps|timing"
)
OUR_NAMES = re.compile(rf"report\.html|animation\.gif|({STEMS})(_\d{{4,}}|-\d+)?\.png")

MOST_ANIMATED_FRAMES = 100  # which keeps the report to a few megabytes


@dataclass(frozen=True)
class Picture:
    """One encoded image, or the frames of an animation."""

    title: str
    caption: str
    frames: list[bytes]
    size: tuple[int, int]


@dataclass(frozen=True)
class Scene:
    """A figure in which only the `moving` artists change, when `show` is called."""

    figure: Figure
    moving: list[Artist]
    show: Callable[[Moment], None]


def is_marked(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return MARK.encode() in file.read(MARK_WITHIN_BYTES)


def encode(image: Image.Image, form: str, **options: object) -> bytes:
    stream = io.BytesIO()
    image.save(stream, form, **options)
    return stream.getvalue()


def png_of(image: Image.Image) -> bytes:
    text = PngImagePlugin.PngInfo()
    text.add_text("Comment", MARK)
    return encode(image, "PNG", pnginfo=text)


def pixels_of(figure: Figure) -> Image.Image:
    canvas = figure.canvas
    return Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB")


def with_palette(image: Image.Image) -> Image.Image:
    """A figure has little more than one colour map, and takes a third of the bytes like this."""
    return image.quantize(256, Image.MAXCOVERAGE, dither=Image.NONE)


class Gallery:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.pictures: list[Picture] = []
        self.written: set[Path] = set()
        self.earlier: set[Path] = set()

    def open(self) -> None:
        """Makes the folder, or checks that what it holds may be replaced."""
        folder = self.folder
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self.earlier = {path for path in folder.iterdir() if OUR_NAMES.fullmatch(path.name)}
            strangers = sorted(path for path in self.earlier if not is_marked(path))
        except OSError as error:
            raise InputError(
                f"cannot use {folder}: {error.strerror}; name another with -o"
            ) from None
        if not os.access(folder, os.W_OK):
            raise InputError(f"cannot write in {folder}; name another folder with -o")
        if strangers:
            raise InputError(
                f"{strangers[0]} is not from sparsec-plot, and might be replaced; "
                "move it, or name another folder with -o"
            )

    def write(self, name: str, contents: bytes) -> None:
        """The file gets its name once it is whole, so a browser may reload at any time."""
        assert OUR_NAMES.fullmatch(name), name
        partial = self.folder / f".{name}.{os.getpid()}.partial"
        try:
            partial.write_bytes(contents)
            self.written.add(partial.replace(self.folder / name))
        except OSError as error:
            raise SystemExit(f"error: cannot write {name}: {error}") from None
        finally:
            partial.unlink(missing_ok=True)

    def add(self, stem: str, title: str, caption: str, figure: Figure) -> None:
        figure.canvas.draw()
        image = with_palette(pixels_of(figure))
        png = png_of(image)
        self.write(f"{stem}.png", png)
        self.pictures.append(Picture(title, caption, [png], image.size))

    def add_film(
        self, stem: str, title: str, caption: str, scene: Scene, moments: Sequence[Moment]
    ) -> None:
        """Writes a PNG for each moment, numbered as its file is, and animates them."""
        canvas = scene.figure.canvas
        scene.show(moments[0])
        for artist in scene.moving:
            artist.set_animated(True)
        canvas.draw()
        backdrop = canvas.copy_from_bbox(scene.figure.bbox)

        animated = set(spread(moments, MOST_ANIMATED_FRAMES))
        images, frames = [], []
        for moment in moments:
            scene.show(moment)
            canvas.restore_region(backdrop)
            for artist in scene.moving:
                scene.figure.draw_artist(artist)
            pixels = pixels_of(scene.figure)
            image = with_palette(pixels)
            png = png_of(image)
            self.write(f"{stem}_{moment.number:04}.png", png)
            if moment in animated:
                images.append(image)
                frames.append(min(png, encode(pixels, "JPEG", quality=88, subsampling=0), key=len))

        if len(images) > 1:
            pause = frame_milliseconds(len(images))
            options = {"duration": pause, "loop": 0, "comment": MARK, "optimize": False}
            gif = encode(images[0], "GIF", save_all=True, append_images=images[1:], **options)
            self.write("animation.gif", gif)
        if len(images) < len(moments):
            caption += f" The animation has {len(images)} of the {len(moments)} frames."
        self.pictures.append(Picture(title, caption, frames, images[0].size))

    def remove_stale(self) -> None:
        for path in self.earlier - self.written:
            path.unlink(missing_ok=True)


def frame_milliseconds(frames: int) -> int:
    """An animation lasts about five seconds, as far as the eye allows."""
    return min(max(5000 // frames, 80), 500)
