"""SIGINT, SIGTERM and SIGKILL at seeded points of each kind of work. Nothing published is lost, the next run succeeds
without help, and no process, container or temporary file stays."""

import itertools
import random
import shutil
import signal
import struct

import images
import pytest
from aftermath import Stack, containers_with, leftovers, listed_packages, preloadable, wait_for_processes_to_end
from harness import Pkgbuild
from loopback import Server
from made_packages import conda_package, wheel
from nightly_project import Project

SIGNALS = [signal.SIGKILL, signal.SIGINT, signal.SIGTERM]


class Work:
    """`prepare` fills the folder `place`, which each trial gets afresh, and sets `command`."""

    def __init__(self, pkgbuild, server):
        self.place = pkgbuild.folder / "place"
        self.channel = self.place / "channel"
        (self.place / "tmp").mkdir(parents=True)
        self.outer, self.server, self.pkgbuild = pkgbuild, server, Pkgbuild(self.place)
        self.pkgbuild.env |= {"PKGBUILD_CACHE_DIR": str(self.place / "cache"), "TMPDIR": str(self.place / "tmp")}
        self.pkgbuild("upload", "--to", self.channel, conda_package(pkgbuild.folder, "earlier"))
        self.prepare()
        self.template = shutil.copytree(self.place, pkgbuild.folder / "template", symlinks=True)

    def reset(self):
        shutil.rmtree(self.place)
        shutil.copytree(self.template, self.place, symlinks=True)

    def check_nothing_lost(self):
        assert listed_packages(self.channel)["earlier-1.0-0.tar.bz2"]["share/earlier.txt"] == b"new"


class Build(Work):
    def prepare(self):
        stack = Stack(self.outer)
        self.server.answer = stack.answer
        self.command = [*stack.arguments(self.server.url), "--output-folder", self.channel]

    def check_done(self):
        Stack.check_built(self.channel)


class BuildInDocker(Build):
    def prepare(self):
        super().prepare()
        self.command = [*self.command, "--image", images.base_image()]

    def check_done(self):
        super().check_done()
        assert containers_with(self.place) == []


class Cache(Build):
    def prepare(self):
        super().prepare()
        self.build = self.command
        self.pkgbuild(*self.build[:-1], self.outer.folder / "elsewhere")
        self.command = ["cache", "--clean"]

    def check_nothing_lost(self):
        """What is left of the cache still gives the right packages."""
        self.pkgbuild(*self.build)
        super().check_done()

    def check_done(self):
        assert list(self.place.glob("cache/results/*/")) == []


class Index(Work):
    def prepare(self):
        for version in "123":
            conda_package(self.channel / "linux-64", version=version)
            wheel(self.channel / "wheels", version=f"{version}+cu126")
        self.command = ["index", self.channel]

    def check_done(self):
        assert len(listed_packages(self.channel)) == 4
        assert (self.channel / "wheels/cu126/demo/index.html").read_text().count("#sha256=") == 3


class Upload(Index):
    def prepare(self):
        files = [conda_package(self.outer.folder, version=version) for version in "123"]
        files += [wheel(self.outer.folder, version=f"{version}+cu126") for version in "123"]
        self.command = ["upload", "--to", self.channel, *files]


class Nightly(Work):
    def prepare(self):
        self.project = Project(self.pkgbuild)
        self.project.write_plan(matrix={"colour": ["red", "blue"]}, publish={"to": str(self.channel)})
        self.command = ["nightly", self.project.plan]

    def check_done(self):
        built = [files for name, files in listed_packages(self.channel).items() if name.startswith("lib-")]
        assert [files["share/lib.txt"] for files in built] == [b"one", b"one"]
        assert (self.project.output / "latest/report.json").exists()


@pytest.fixture(scope="session")
def signal_points(tmp_path_factory):
    return preloadable(tmp_path_factory.mktemp("signals"), "signal_points")


def signalled(work, library, step, number):
    """Runs the work afresh, and returns how it ended and how many steps it took."""
    work.reset()
    state = work.outer.folder / "state"
    state.write_bytes(bytes(8))
    env = {"LD_PRELOAD": library, "SIGNAL_STATE": state, "SIGNAL_STEP": str(step), "SIGNAL_NUMBER": str(int(number))}
    done = work.pkgbuild(*work.command, env=env, status=None)
    wait_for_processes_to_end(work.place)
    return done, struct.unpack("ii", state.read_bytes())[0]


def try_signals(pkgbuild, library, kind, count):
    with Server(None) as server:
        work = kind(pkgbuild, server)
        done, steps = signalled(work, library, -1, 0)
        assert done.returncode == 0, done.stderr
        work.check_done()

        # One point from each equal part of the work. The number of steps varies a little, so the last are left out.
        choose = random.Random(kind.__name__)
        points = [int((part + choose.random()) * steps * 0.98 / count) for part in range(count)]
        for step, number in zip(points, itertools.cycle(SIGNALS)):
            print(f"{number.name} at step {step} of {steps}")
            done, taken = signalled(work, library, step, number)
            assert taken > step
            assert done.returncode in ([-number] if number == signal.SIGKILL else [128 + number, 0]), done.stderr
            if number != signal.SIGKILL:
                # The start of a download is kept, to be resumed.
                assert [path for path in leftovers(work.place) if path.name != ".partial"] == []
            if done.returncode == 0:
                work.check_done()
            work.check_nothing_lost()
            work.pkgbuild(*work.command)
            work.check_done()
            assert leftovers(work.place) == []


def shares(table):
    return pytest.mark.parametrize(("kind", "count"), table.items(), ids=[kind.__name__ for kind in table])


@shares({Build: 6, Cache: 3, Index: 6, Upload: 6, Nightly: 3})
def test_a_signal_at_a_few_points(pkgbuild, signal_points, kind, count):
    try_signals(pkgbuild, signal_points, kind, count)


@pytest.mark.slow
@shares({Build: 60, BuildInDocker: 15, Cache: 20, Index: 25, Upload: 35, Nightly: 45})
def test_a_signal_at_200_points(pkgbuild, signal_points, kind, count):
    try_signals(pkgbuild, signal_points, kind, count)


def test_a_signal_that_also_reaches_a_starting_child_counts_once(pkgbuild, tmp_path_factory):
    """A second one would end pkgbuild without its cleaning up."""
    library = preloadable(tmp_path_factory.mktemp("start"), "signal_at_start")
    with Server(None) as server:
        work = Build(pkgbuild, server)
        work.pkgbuild(*work.command, "--parallel", "1", env={"LD_PRELOAD": library}, status=128 + signal.SIGTERM)
    assert leftovers(work.place) == []
