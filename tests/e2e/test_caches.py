"""The caches of compiler output and of finished packages."""

import hashlib
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import images
import pytest
from harness import ROOT, members, steps_of, write_files
from loopback import Server


def kernel_recipe(folder, sm_90_value):
    """The value is in a header that only the second of two architectures includes."""
    files = {
        "meta.yaml": "package: {name: kernel, version: 1}\nsource: {path: src}",
        "build.sh": """
            $CUDA_HOME/bin/nvcc $NVCC_GENCODE -c kernel.cu -o kernel.o
            mkdir -p $PREFIX/lib
            $AR rcD $PREFIX/lib/libkernel.a kernel.o
        """,
        "src/hopper.h": f"#define VALUE {sm_90_value}\n",
        "src/kernel.cu": """
            #if __CUDA_ARCH__ >= 900
            #include "hopper.h"
            #else
            #define VALUE 0
            #endif
            __global__ void fill(int* out) { *out = VALUE; }
        """,
    }
    return write_files(folder, files)


def test_the_compiler_cache_hits_but_never_gives_a_stale_object(pkgbuild, tmp_path):
    # Unique to this run, so that earlier runs' objects and packages cannot answer.
    seed = random.SystemRandom().randrange(10**9)

    def build(folder, value, *flags):
        recipe = kernel_recipe(tmp_path / folder, value)
        (result,) = pkgbuild.json("--cuda", "12.6", "--arch", "8.0;9.0", *flags, recipe)
        return result["compiler_cache"], result["artifacts"][0]["sha256"]

    hit, miss = {"hits": 1, "misses": 0}, {"hits": 0, "misses": 1}
    counts, first = build("one", seed)
    assert counts == miss
    assert build("two", seed, "-e", "ANOTHER=night") == (hit, first)
    assert build("cold", seed, "--no-cache")[1] == first
    assert build("one", seed + 1)[0] == miss
    assert build("one", seed, "-e", "NVCC_APPEND_FLAGS=-gencode=arch=compute_86,code=sm_86")[0] == miss


def test_nvcc_calls_that_cannot_be_cached_still_compile(pkgbuild, tmp_path):
    recipe = kernel_recipe(tmp_path / "kernel", 1)
    script = """
        sed s/fill/other/ kernel.cu > other.cu
        nvcc $NVCC_GENCODE -c kernel.cu other.cu
        nvcc $NVCC_GENCODE -Xcompiler -MMD -c kernel.cu -o again.o
        nvcc -arch=sm_90 -ptx kernel.cu
        nvcc -arch=sm_90 -dc kernel.ptx -o from_ptx.o
        mkdir -p $PREFIX/lib
        $AR rcD $PREFIX/lib/libkernel.a kernel.o other.o again.o
    """
    (package,) = pkgbuild.build("--cuda", "12.6", "--arch", "9.0", write_files(recipe, {"build.sh": script}))
    assert "Every kernel loads on sm_90" in pkgbuild("audit", package, "--gpu", "sm_90").stdout


def test_a_result_is_reused_until_an_input_changes_or_the_entry_is_corrupt(pkgbuild, tmp_path):
    cache = {"PKGBUILD_CACHE_DIR": str(tmp_path / "cache")}
    files = {"meta.yaml": "package: {name: copy, version: 1}\nsource: {path: ../src}", "build.sh": "cp data $PREFIX"}
    recipe = write_files(tmp_path / "recipe", files)

    def status():
        return pkgbuild.json(recipe, env=cache)[0]["status"]

    write_files(tmp_path, {"src/data": "one"})
    assert [status(), status()] == ["built", "cached"]
    write_files(tmp_path, {"src/data": "two"})
    assert "is not cached: sources changed\n" in pkgbuild("--explain", recipe, env=cache).stderr
    for stored in tmp_path.glob("cache/results/*/data/*/*.tar.bz2"):
        stored.unlink()
        stored.write_text("damaged")
    assert [status(), status()] == ["built", "cached"]
    assert pkgbuild.json("cache", "--clean", env=cache)["kinds"]["results"] == 0
    assert status() == "built"


@pytest.mark.slow
def test_a_kernel_without_python_headers_hits_for_another_python_and_version(pkgbuild, tmp_path):
    recipe = kernel_recipe(tmp_path / "kernel", random.SystemRandom().randrange(10**9))
    script = (recipe / "build.sh").read_text()
    flags = '-I$PREFIX/include/python$PY_VER -Xcompiler "${CXXFLAGS// /,}" -c'
    counts = []
    for version, python in [(1, "3.11"), (2, "3.12")]:
        text = f"package: {{name: kernel, version: {version}}}\nsource: {{path: src}}\nrequirements: {{host: [python]}}"
        write_files(recipe, {"meta.yaml": text, "build.sh": script.replace("-c", flags)})
        (result,) = pkgbuild.json("--cuda", "12.6", "--arch", "9.0", "--python", python, recipe)
        counts.append(result["compiler_cache"])
    assert counts == [{"hits": 0, "misses": 1}, {"hits": 1, "misses": 0}]


@pytest.mark.slow
def test_builds_at_the_same_time_compile_a_shared_kernel_once(pkgbuild, tmp_path):
    recipe = kernel_recipe(tmp_path / "kernel", random.SystemRandom().randrange(10**9))

    def misses(cell):
        (result,) = pkgbuild.json("--cuda", "12.6", "--arch", "9.0", "-e", f"CELL={cell}", recipe)
        return result["compiler_cache"]["misses"]

    with ThreadPoolExecutor(3) as pool:
        assert sorted(pool.map(misses, range(3))) == [0, 0, 1]


@pytest.mark.slow
@pytest.mark.parametrize("runner", ["sandbox", "docker"])
def test_cuda_packages_repeat_to_the_byte_in_another_folder(pkgbuild, tmp_path, runner):
    flags = ["--cuda", "12.6", "--arch", "8.0", "--format", "tar.bz2,conda", "--no-cache", "--runner", runner]
    flags += ["--image", images.base_image()] if runner == "docker" else []
    contents = []
    for folder, jobs in [("here", 1), ("some where/else", 2)]:
        recipe = shutil.copytree(ROOT / "recipes/saxpy", tmp_path / folder / "saxpy", copy_function=shutil.copy)
        packages = pkgbuild.build(*flags, "--jobs", jobs, recipe, cwd=recipe.parent)
        contents.append([hashlib.sha256(package.read_bytes()).hexdigest() for package in packages])
    assert contents[0] == contents[1]


def c_recipe(folder, more=""):
    """Compiled by the machine's or the image's own gcc, and unique to this run."""
    files = {
        "meta.yaml": "package: {name: plain, version: 1}\nsource: {path: src}",
        "build.sh": f"gcc -c value.c -o $PREFIX/value.o\n{more}",
        "src/value.c": f"int value = {random.SystemRandom().randrange(10**9)};",
    }
    return write_files(folder, files)


def machine(tmp_path, name, **more):
    return {"PKGBUILD_CACHE_DIR": str(tmp_path / name), **more}


def test_a_restored_build_repeats_its_warnings_for_the_recipe_at_hand(pkgbuild, tmp_path):
    files = {"meta.yaml": "package: {name: link, version: 1}", "build.sh": "ln -s /nowhere $PREFIX/link"}
    built, restored = (
        pkgbuild(write_files(tmp_path / folder, files), env=machine(tmp_path, "cache")).stderr for folder in "ab"
    )
    warnings = [line for line in built.splitlines() if line.startswith("warning")]
    assert warnings and "Restored" in restored
    assert [line for line in restored.splitlines() if line.startswith("warning")] == warnings


@pytest.mark.parametrize("runner", ["sandbox", "host"])
def test_machines_share_packages_and_objects_through_a_folder(pkgbuild, tmp_path, runner):
    recipe = c_recipe(tmp_path / "recipe")

    def build(name, *flags):
        settings = machine(tmp_path, name, PKGBUILD_SHARED_CACHE_DIR=str(tmp_path / "on a server"))
        (result,) = pkgbuild.json("--runner", runner, *flags, recipe, env=settings)
        return result["status"], result["compiler_cache"]["hits"]

    assert build("first") == ("built", 0)
    assert build("second") == ("cached", 0)
    assert build("third", "-e", "ANOTHER=night") == ("built", 1)


def test_a_script_without_network_uses_remote_storage_and_never_sees_its_token(pkgbuild, tmp_path):
    recipe = c_recipe(tmp_path / "recipe", "env > $PREFIX/variables")
    stored = {}

    def answer(request):
        if request.headers["Authorization"] != "Bearer s3cret":
            return 401, b""
        if request.method == "PUT":
            stored[request.path] = request.body
        return (200, stored[request.path]) if request.path in stored else (404, b"")

    with Server(answer) as server:

        def build(name, token):
            settings = machine(tmp_path, name, CCACHE_REMOTE_STORAGE=f"{server.url}/objects @bearer-token={token}")
            return pkgbuild(recipe, env=settings).stderr

        assert "0 of 1 hit" in build("first", "s3cret")
        assert "1 of 1 hit" in build("second", "s3cret")
        assert b"s3cret" not in members(next(tmp_path.glob("dist/*/plain-*.bz2")))["variables"]
        assert "going on without the compilers' remote storage" in build("third", "wrong")
        stored.update(dict.fromkeys(stored, b"damaged"))
        assert "0 of 1 hit" in build("fourth", "s3cret")


def test_a_damaged_environment_or_download_is_made_anew(pkgbuild, tmp_path):
    channel = tmp_path / "channel"
    files = {"meta.yaml": "package: {name: data, version: 1}", "build.sh": "echo whole > $PREFIX/data"}
    pkgbuild("--output-folder", channel, write_files(tmp_path / "data", files))
    text = "package: {name: user, version: 1}\nrequirements: {build: [data]}"
    recipe = write_files(tmp_path / "user", {"meta.yaml": text, "build.sh": "cp $BUILD_PREFIX/data $PREFIX/copy"})

    def answer(request):
        file = channel / request.path.lstrip("/")
        return (200, file.read_bytes()) if file.is_file() else (404, b"")

    with Server(answer) as server:
        for _ in range(2):
            flags = ["--no-cache", "--override-channels", "-c", server.url]
            (package,) = pkgbuild.build(*flags, recipe, env=machine(tmp_path, "cache"))
            assert members(package)["copy"] == b"whole\n"
            (in_prefix,) = tmp_path.glob("cache/prefixes/*/data/data")
            in_prefix.write_text("half")


def test_cmake_asks_a_compiler_for_its_name_once_for_each_set_of_flags(pkgbuild, tmp_path):
    script = f"""
        export CFLAGS=-Wl,-rpath,/run-{random.SystemRandom().randrange(10**9)}
        configure() {{ cmake -S . -B build -G Ninja; cp build/*/*/CMakeCCompiler.cmake $PREFIX/$1; rm -r build; }}
        configure asked
        configure remembered
        CFLAGS="$CFLAGS -std=c99" configure other
    """
    files = {
        "meta.yaml": "package: {name: probe, version: 1}\nsource: {path: src}\nrequirements: {build: [cmake, ninja]}",
        "build.sh": script,
        "src/CMakeLists.txt": "cmake_minimum_required(VERSION 3.24)\nproject(probe C)",
    }
    (result,) = pkgbuild.json(write_files(tmp_path / "recipe", files))
    found = members(Path(result["artifacts"][0]["file"]))
    assert found["asked"] == found["remembered"]
    assert [step["file"] for step in steps_of(result)].count("CMakeCCompilerId.c") == 2
    assert b'CMAKE_C_STANDARD_COMPUTED_DEFAULT "99"' in found["other"]


@pytest.mark.parametrize("cuda", ["12.6", pytest.param("13.0", marks=pytest.mark.slow)])
def test_a_source_without_external_symbols_repeats(pkgbuild, tmp_path, cuda):
    files = {
        "meta.yaml": "package: {name: hidden, version: 1}\nsource: {path: src}",
        "build.sh": "for _ in $(seq $EARLIER); do /bin/true; done; nvcc $NVCC_GENCODE -c k.cu -o $PREFIX/k.o",
        "src/k.cu": "namespace { __global__ void fill() {} struct Start { Start() { fill<<<1, 1>>>(); } } start; }",
    }
    flags = ["--cuda", cuda, "--arch", "8.0", "--no-cache", write_files(tmp_path / "recipe", files)]
    one, other = (members(*pkgbuild.build(*flags, "-e", f"EARLIER={count}"))["k.o"] for count in (1, 300))
    assert one == other


def test_a_restored_package_is_left_in_place_unless_its_other_format_is_of_another_build(pkgbuild, tmp_path):
    def build(text, kind):
        write_files(tmp_path, {"r/meta.yaml": f"package: {{name: twin, version: 1}}\nbuild: {{script: {text}}}"})
        return pkgbuild.build("r", "--format", kind)[0].stat()

    first = build("touch $PREFIX/first", "tar.bz2")
    assert build("touch $PREFIX/first", "tar.bz2").st_ino == first.st_ino
    other = build("touch $PREFIX/other", "conda")
    assert build("touch $PREFIX/first", "tar.bz2").st_mtime_ns > other.st_mtime_ns


@pytest.mark.parametrize("command", ["build", "debug"])
def test_a_cache_folder_that_cannot_be_made_is_named_with_its_variable(pkgbuild, tmp_path, command):
    write_files(tmp_path, {"file": "", "r/meta.yaml": "package: {name: demo, version: 1}"})
    failed = pkgbuild(command, "r", env={"PKGBUILD_CACHE_DIR": str(tmp_path / "file/cache")}, status=1)
    assert f"cannot make the cache folder {tmp_path}/file/cache" in failed.stderr
    assert "point PKGBUILD_CACHE_DIR" in failed.stderr
