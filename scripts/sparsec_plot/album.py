"""Which pictures each kind of run gets, and in which order."""

from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from matplotlib.figure import Figure

from . import conservation, convergence, density, orbits, profiles, radii, slices, sparsity, timing
from .gallery import Gallery
from .run import Moment, Run, spread
from .snapshots import Species, count_of, select
from .units import units_of


@contextmanager
def unless_unreadable(run: Run, what: str) -> Iterator[None]:
    """A run that starts anew moves its files, and one bad file should not cost the whole report."""
    try:
        yield
    except (OSError, KeyError) as error:
        run.note(f"{what} could not be drawn: {error}")


class Album:
    def __init__(self, runs: list[Run], options: Namespace, gallery: Gallery) -> None:
        """Checks the options against the runs, and writes nothing."""
        self.gallery = gallery
        self.runs = runs
        self.options = options
        self.moments = {run: run.moments_among(options.frames) for run in runs}
        self.selections = {
            run: select(run, options.types, options.parts) for run in runs if run.is_nbody
        }
        self.cuts = {run: slices.cut_of(run, options) for run in runs if not run.is_nbody}

    def draw(self) -> None:
        self.draw_particles()
        self.draw_histories()
        for run in self.cuts:
            with unless_unreadable(run, "the solution"):
                self.draw_solution(run)
        for run in self.cuts:
            with unless_unreadable(run, "the matrix"):
                self.draw_matrix(run)
        self.gallery.add(
            "timing", "Where the time went", timing.CAPTION, timing.timing_figure(self.runs)
        )

    @property
    def is_comparison(self) -> bool:
        return len(self.runs) > 1

    def add_for(self, run: Run, stem: str, title: str, caption: str, figure: Figure) -> None:
        if self.is_comparison:
            stem, title = f"{stem}-{run.index + 1}", f"{title}: {run.name}"
        self.gallery.add(stem, title, caption, figure)

    def draw_particles(self) -> None:
        crowds: dict[str, list[Run]] = defaultdict(list)  # by their unit of length
        for run, selection in self.selections.items():
            if not selection:
                run.note("there is no snapshot with particles")
            elif count_of(selection) > orbits.FEW_BODIES:
                crowds[units_of(run).length.name].append(run)
            else:
                with unless_unreadable(run, "the orbits"):
                    self.draw_orbits(run, selection)
        for runs in crowds.values():
            with unless_unreadable(runs[0], "the density"):
                if self.is_comparison:
                    self.compare_densities(runs)
                else:
                    self.draw_density(runs[0])

    def draw_orbits(self, run: Run, selection: list[Species]) -> None:
        paths = orbits.read_orbits(run, selection, self.options)
        if self.is_comparison:
            figure = orbits.orbits_figure(paths, self.options)
            self.add_for(run, "orbits", "Orbits", paths.caption(), figure)
        else:
            scene = orbits.orbit_scene(paths, self.options)
            self.gallery.add_film("orbits", "Orbits", paths.caption(), scene, self.moments[run])

    def draw_density(self, run: Run) -> None:
        moments, selection = self.moments[run], self.selections[run]
        frame = density.frame_for([(moments, selection)], self.options)
        projector = density.Projector(selection, moments, frame, units_of(run))
        scale, caption = density.scale_for([projector]), projector.caption()
        scene = density.density_scene(projector, scale)
        self.gallery.add_film("density", "Projected density", caption, scene, moments)
        if len(moments) > 1:
            figure = density.overview_figure(projector, scale)
            self.gallery.add("overview", "Overview", caption, figure)
        if figure := density.parts_figure(projector):
            caption = f"At {projector.stamp(moments[-1])}, each on a colour scale of its own."
            self.gallery.add("parts", "Parts", caption, figure)

    def compare_densities(self, runs: list[Run]) -> None:
        """All in one frame, and on one colour scale."""
        subjects = [(spread(self.moments[run], 4), self.selections[run]) for run in runs]
        frame = density.frame_for(subjects, self.options)
        projectors = [
            density.Projector(selection, moments, frame, units_of(run))
            for run, (moments, selection) in zip(runs, subjects, strict=True)
        ]
        scale = density.scale_for(projectors)
        for run, projector in zip(runs, projectors, strict=True):
            figure = density.overview_figure(projector, scale)
            self.add_for(run, "overview", "Projected density", projector.caption(), figure)

    def draw_histories(self) -> None:
        begun = [run for run in self.runs if run.diagnostics]
        if nbody := [run for run in begun if run.is_nbody]:
            with unless_unreadable(nbody[0], "the diagnostics"):
                figure = conservation.conservation_figure(nbody)
                self.gallery.add("conservation", "Conservation", conservation.CAPTION, figure)
                if figure := radii.radii_figure(nbody):
                    self.gallery.add("radii", "Lagrangian radii", radii.CAPTION, figure)
        if solves := [run for run in begun if not run.is_nbody and not run.is_time_stepped]:
            figure = convergence.residual_figure(solves)
            self.gallery.add("residual", "Residual", convergence.RESIDUAL_CAPTION, figure)
        if stepped := [run for run in begun if run.is_time_stepped]:
            figure = convergence.steps_figure(stepped)
            self.gallery.add("steps", "Time steps", convergence.STEPS_CAPTION, figure)

    def draw_solution(self, run: Run) -> None:
        is_timed, cut, path = run.is_time_stepped, self.cuts[run], run.folder / "solution.hdf5"
        moments = self.moments[run] if is_timed else [Moment(path, 0, 0)] * path.exists()
        if not moments:
            run.note("there is no solution yet")
            return
        title = "State" if is_timed else "Solution"
        if not is_timed and run.summary["status"] != "complete":
            title = "Last saved x, from a solve that is not complete"
        if cut is None:
            figure = profiles.profile_figure(moments, is_timed)
            self.add_for(run, "solution", title, profiles.CAPTION, figure)
            return
        caption = slices.slice_caption(cut, moments[-1])
        if is_timed and not self.is_comparison:
            scene = slices.slice_scene(cut, moments, is_timed)
            self.gallery.add_film("state", title, caption, scene, moments)
        else:
            scene = slices.slice_scene(cut, moments[-1:], is_timed)
            scene.show(moments[-1])
            self.add_for(run, "solution", title, caption, scene.figure)

    def draw_matrix(self, run: Run) -> None:
        if not (path := run.folder / "pattern.hdf5").exists():
            run.note("there is no pattern.hdf5, so the matrix is not drawn")
            return
        pattern = sparsity.read_pattern(path)
        caption = sparsity.sparsity_caption(run, pattern)
        self.add_for(run, "sparsity", "Sparsity", caption, sparsity.sparsity_figure(pattern))
