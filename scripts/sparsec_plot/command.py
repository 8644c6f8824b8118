"""From the command line to the report."""

from argparse import Namespace

from .album import Album
from .gallery import Gallery
from .report import page
from .run import InputError, load_runs
from .style import use_style
from .text import complain, printable


def write_report(options: Namespace) -> None:
    runs = load_runs(options.folders)
    usual = runs[0].folder / ("plots" if len(runs) == 1 else "plots/comparison")
    gallery = Gallery(options.output or usual)
    album = Album(runs, options, gallery)
    gallery.open()
    use_style()
    album.draw()
    gallery.write("report.html", page(runs, gallery.pictures).encode())
    gallery.remove_stale()
    print(printable(f"the pictures are in {gallery.folder}; open {gallery.folder / 'report.html'}"))


def plot(options: Namespace) -> int:
    """Returns the exit code."""
    try:
        write_report(options)
    except InputError as error:
        complain("error", str(error))
        return 2
    except OSError as error:
        complain("error", str(error))
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
