"""The compiler launcher: right results, steps, the budget, deadlines and sharing."""

import itertools
import json
import random
import re
import shutil
from pathlib import Path

import images
import pytest
from channel_servers import S3_KEYS, seaweedfs  # noqa: F401
from harness import DEV_DIR, PROGRAM, ROOT, members, run, steps_of, write_files

slow = pytest.mark.slow


def unique():
    """Keeps the objects of earlier runs from answering."""
    return random.SystemRandom().randrange(10**9)


def recipe_of(folder, script, sources, requirements="{}"):
    text = f"package: {{name: probe, version: 1}}\nsource: {{path: src}}\nrequirements: {requirements}"
    files = {f"src/{name}": source for name, source in sources.items()}
    return write_files(folder / "recipe", {"meta.yaml": text, "build.sh": script, **files})


def compare_with_the_bare_compiler(pkgbuild, kind, compiler, rounds, *flags, tools="python"):
    script = f"mkdir {unique()} && cd $_ && python $SRC_DIR/differential.py {kind} {compiler} 1 {rounds}"
    recipe = recipe_of(pkgbuild.folder, script, {"empty": ""}, f"{{build: [{tools}]}}")
    shutil.copy(Path(__file__).with_name("differential.py"), recipe / "src")
    (result,) = pkgbuild.json(*flags, "--waive", "device-code", recipe)
    assert f"{rounds} calls agree" in Path(result["log"]).read_text()
    assert result["compiler_cache"]["hits"] > 0
    assert result["compiling"]["steps"]["restored"] > 0


def test_gcc_gives_what_it_would_without_the_launcher(pkgbuild):
    compare_with_the_bare_compiler(pkgbuild, "gcc", "g++", 120)


def test_nvcc_gives_what_it_would_without_the_launcher(pkgbuild):
    compare_with_the_bare_compiler(pkgbuild, "nvcc", "nvcc", 12, "--cuda", "12.6")


@slow
def test_clang_gives_what_it_would_without_the_launcher(pkgbuild):
    compare_with_the_bare_compiler(pkgbuild, "gcc", "clang++", 120, tools="python, clangxx")


@slow
@pytest.mark.parametrize("cuda", ["11.8", "12.1", "12.4", "12.6", "12.8", "12.9", "13.0", "13.1", "13.2"])
def test_each_nvcc_gives_what_it_would_without_the_launcher(pkgbuild, cuda):
    image = ["--image", images.cuda_118_image()] if cuda == "11.8" else []
    compare_with_the_bare_compiler(pkgbuild, "nvcc", "nvcc", 50, "--cuda", cuda, *image)


@slow
def test_hipcc_gives_what_it_would_without_the_launcher(pkgbuild):
    compare_with_the_bare_compiler(pkgbuild, "hipcc", "hipcc", 30, "--rocm", "5.2", "--image", images.rocm_52_image())


def titles(result):
    return sorted(step["step"] for step in steps_of(result) if step["step"] != "preprocessor")


def test_a_change_costs_only_the_steps_that_it_touches(pkgbuild, tmp_path):
    script = "nvcc $NVCC_GENCODE -I$PREFIX -c k.cu -o $PREFIX/k.o"
    kernel = f'#include "k.h"\n__global__ void fill(int* out) {{ *out = {unique()}; }}'

    def build(architectures, header, *flags, tools=""):
        recipe = recipe_of(tmp_path, script, {"k.cu": kernel, "k.h": header}, f"{{build: [{tools}]}}")
        (result,) = pkgbuild.json("--cuda", "12.6", "--arch", architectures, *flags, recipe)
        return result, members(Path(result["artifacts"][0]["file"]))["k.o"]

    build("8.0", "")
    further, first = build("8.0;9.0", "")
    assert titles(further) == ["cicc compute_90", "fatbinary", "host compiler", "ptxas sm_90"]
    commented, same = build("8.0;9.0", "// A comment\n")
    assert (titles(commented), commented["compiler_cache"], same) == ([], {"hits": 1, "misses": 0}, first)
    with_tool, same = build("8.0;9.0", "// A comment\n", tools="ninja")
    assert (steps_of(with_tool), same) == ([], first)
    assert build("8.0;9.0", "// A comment\n", "--no-cache")[1] == first


def test_without_isolation_a_new_version_still_compiles_nothing(pkgbuild, tmp_path):
    sources = {"k.cu": f"__global__ void fill(int* out) {{ *out = {unique()}; }}", "c.c": f"int c = {unique()};"}
    recipe = recipe_of(tmp_path, "nvcc $NVCC_GENCODE -c k.cu -o $PREFIX/k.o\n$CC $CFLAGS -c c.c", sources)
    counts = []
    for version in (1, 2):
        write_files(recipe, {"meta.yaml": f"package: {{name: unisolated, version: {version}}}\nsource: {{path: src}}"})
        (result,) = pkgbuild.json("--runner=host", "--cuda", "12.6", "--arch", "8.0", recipe)
        counts.append(result["compiler_cache"])
    assert counts == [{"hits": 0, "misses": 2}, {"hits": 2, "misses": 0}]


@slow
def test_a_further_hip_target_costs_only_itself_and_the_host(pkgbuild, tmp_path):
    kernel = f"#include <hip/hip_runtime.h>\n__global__ void fill(int* out) {{ *out = {unique()}; }}"
    script = 'hipcc $(printf -- "--offload-arch=%s " ${GPU_TARGETS//;/ }) -c k.hip -o $PREFIX/k.o'
    flags = ["--rocm", "5.2", "--image", images.rocm_52_image(), recipe_of(tmp_path, script, {"k.hip": kernel})]
    pkgbuild("--arch", "gfx906", *flags)
    (further,) = pkgbuild.json("--arch", "gfx906;gfx90a", *flags)
    assert titles(further) == ["clang gfx90a", "clang host", "clang-offload-bundler", "lld gfx90a"]


def test_explain_names_the_header_that_appeared_and_the_call_that_cannot_be_cached(pkgbuild, tmp_path):
    script = """
        gcc -Iearly -Ilate -c main.c other.c
        gcc -Ilate main.c -o $PREFIX/tool
    """
    main = f"#include <word.h>\nint main(void) {{ return WORD + {unique()}; }}"
    sources = {"main.c": main, "other.c": f"int other = {unique()};", "late/word.h": "#define WORD 1", "early/x": ""}
    pkgbuild(recipe_of(tmp_path, script, sources))
    said = pkgbuild("--explain", recipe_of(tmp_path, script, {"early/word.h": "#define WORD 2"})).stderr
    assert "main.c was compiled because early/word.h has appeared" in said
    assert "main.c cannot be cached because it compiles and links at once" in said
    assert "1 of 2 hit" in said


def test_what_a_preprocessor_does_not_show_is_never_stale(pkgbuild, tmp_path):
    script = """
        mkdir one two
        echo MARK_one >one/data && echo MARK_two >two/data
        gcc -Ione -c blob.c -o one.o && gcc -Itwo -c blob.c -o two.o
        echo MARK_new >two/data && gcc -Itwo -c blob.c -o new.o
        for day in 1 2; do SOURCE_DATE_EPOCH=$((day * 86400)) gcc -c date.c -o day$day.o; done
        cp ./*.o $PREFIX
    """
    sources = {"blob.c": 'asm(".incbin \\"data\\"");', "date.c": "const char date[] = __DATE__;"}
    found = members(*pkgbuild.build("-e", f"RUN={unique()}", recipe_of(tmp_path, script, sources)))
    assert [re.findall(rb"MARK_(\w+)", found[f"{name}.o"]) for name in ("one", "two", "new")] == [
        [b"one"],
        [b"two"],
        [b"new"],
    ]
    assert b"Jan  2 1970" in found["day1.o"] and b"Jan  3 1970" in found["day2.o"]


def test_line_information_follows_a_sources_size_but_not_its_time(pkgbuild, tmp_path):
    script = """
        compile() { nvcc $NVCC_GENCODE -lineinfo -cubin k.cu -o $PREFIX/$1; }
        compile first
        touch -d tomorrow k.cu && CCACHE_DISABLE=1 compile touched
        sed -i 's/$/ \\/\\/ longer/' k.cu && compile longer && CCACHE_DISABLE=1 compile longer-uncached
    """
    recipe = recipe_of(tmp_path, script, {"k.cu": f"__global__ void fill(int* out) {{ *out = {unique()}; }}\n"})
    found = members(*pkgbuild.build("--cuda", "12.6", "--arch", "8.0", "--waive", "device-code", recipe))
    assert found["first"] == found["touched"] != found["longer"] == found["longer-uncached"]


def most_at_once(steps):
    moments = sorted([(step["ts"], 1) for step in steps] + [(step["ts"] + step["dur"], -1) for step in steps])
    return max(itertools.accumulate(change for _, change in moments))


def test_jobs_bound_the_steps_whatever_the_script_starts_and_reach_ninja(pkgbuild, tmp_path):
    script = """
        for n in 1 2 3 4 5 6; do gcc -DN=$n -c value.c -o $n.o & done
        wait
        ninja
        echo $CMAKE_BUILD_PARALLEL_LEVEL >$PREFIX/level
    """
    alone = "rule alone\n  command = mkdir busy && sleep 0.1 && rmdir busy\n"
    sources = {"value.c": f"int value = N + {unique()};", "build.ninja": alone + "build a: alone\nbuild b: alone\n"}
    (result,) = pkgbuild.json("-j", "1", recipe_of(tmp_path, script, sources, "{build: [ninja]}"))
    assert len(steps_of(result)) == 12 and most_at_once(steps_of(result)) == 1
    assert members(Path(result["artifacts"][0]["file"]))["level"] == b"1\n"


def test_a_build_that_needs_three_times_its_cgroups_memory_finishes(tmp_path):
    limit, files = 300 << 20, 6
    doubling = "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(19))
    # Each token of a macro's expansion stays in gcc's memory.
    source = f"#define M0 +1\n{doubling}int value = N M19;"
    script = f"seq {files} | xargs -P {files} -I @ gcc -DN=@ -c large.c -o $PREFIX/@.o"
    recipe = recipe_of(tmp_path, script, {"large.c": source})
    mounts = [f"--volume={path}:{path}:ro" for path in {"/usr", "/etc/alternatives", ROOT, PROGRAM.parents[1], DEV_DIR}]
    container = ["docker", "run", "--rm", "--network=none", f"--memory={limit}", f"--memory-swap={limit}", *mounts]
    container += [f"--user={tmp_path.stat().st_uid}", f"--volume={tmp_path}:{tmp_path}", f"--workdir={tmp_path}"]
    container += [f"--env=HOME={tmp_path}", images.debian_image()]
    (result,) = json.loads(run(*container, PROGRAM, "--runner=host", "-j", files, "--json", recipe).stdout)
    assert len([name for name in members(Path(result["artifacts"][0]["file"])) if name.endswith(".o")]) == files
    assert files * result["compiling"]["largest"][0]["peak_memory"] > 3 * limit


def test_a_step_that_is_killed_runs_again_and_one_that_is_always_killed_fails(pkgbuild, tmp_path):
    script = """
        printf '#!/bin/bash\\nmkdir /tmp/$KILLED 2>/dev/null && kill -9 $$\\nexec /usr/bin/as "$@"' >/tmp/as
        [ -z "${ALWAYS:-}" ] || printf '#!/bin/bash\\nkill -9 $$' >/tmp/as
        chmod +x /tmp/as
        KILLED=once gcc -B/tmp/ -c value.c -o $PREFIX/value.o
    """
    recipe = recipe_of(tmp_path, script, {"value.c": f"int value = {unique()};"})
    done = pkgbuild("--json", recipe)
    assert json.loads(done.stdout)[0]["compiling"]["steps"]["killed"] == 1
    assert re.search("value.c: gcc ran out of memory at .*, and runs again", done.stderr)
    assert "Killed signal terminated" in pkgbuild("-e", "ALWAYS=1", recipe, status=1).stderr


def test_a_deadline_keeps_the_finished_steps_and_the_same_command_goes_on(pkgbuild, tmp_path):
    script = f"gcc -c value.c -o $PREFIX/value.o\n! mkdir {tmp_path}/compiled || sleep 600"
    command = [
        "--runner=host",
        "--deadline",
        "3s",
        "--json",
        recipe_of(tmp_path, script, {"value.c": f"int v = {unique()};"}),
    ]
    assert "stopped for the deadline" in pkgbuild(*command, status=75).stderr
    # A busy machine may take several rounds.
    done = next(done for _ in range(50) if (done := pkgbuild(*command, status=None)).returncode != 75)
    assert json.loads(done.stdout)[0]["compiler_cache"] == {"hits": 1, "misses": 0}
    assert "is no time for a deadline" in pkgbuild("--deadline", "soon", command[-1], status=2).stderr


def test_machines_share_steps_and_packages_through_s3(pkgbuild, tmp_path, seaweedfs):  # noqa: F811
    script = "gcc -c value.c -o $PREFIX/value.o\nenv >$PREFIX/variables"
    recipe = recipe_of(tmp_path, script, {"value.c": f"int value = {unique()};"})
    machines = itertools.count()

    def build(setting, *flags, keys=S3_KEYS):
        variables = keys | {"AWS_ENDPOINT_URL": seaweedfs[0], "PKGBUILD_REMOTE_CACHE": setting, "HOME": str(tmp_path)}
        done = pkgbuild(*flags, "--json", recipe, env=variables | {"PKGBUILD_CACHE_DIR": f"cache-{next(machines)}"})
        (result,) = json.loads(done.stdout)
        assert b"AWS_" not in members(Path(result["artifacts"][0]["file"]))["variables"]
        return result["status"], result["compiler_cache"]["hits"], "going on without" in done.stderr

    place = f"s3://channels/caché-{unique()}"
    assert build(f"{place} read-only") == ("built", 0, False)
    assert build(place) == ("built", 0, False)
    assert build(place) == ("cached", 0, False)
    assert build(f"{place} read-only", "-e", "CHANGE=untrusted", keys={}) == ("built", 1, False)
    assert build(place, keys=S3_KEYS | {"AWS_SECRET_ACCESS_KEY": "wrong"}) == ("built", 0, True)


def test_the_cache_of_steps_is_trimmed_and_survives_damage(pkgbuild, tmp_path):
    recipe = recipe_of(tmp_path, "gcc -c value.c -o $PREFIX/value.o", {"value.c": "int value = 1;"})
    cache = {"PKGBUILD_CACHE_DIR": str(tmp_path / "cache")}
    nights = itertools.count()

    def hits():
        return pkgbuild.json("-e", f"NIGHT={next(nights)}", recipe, env=cache)[0]["compiler_cache"]["hits"]

    assert [hits(), hits()] == [0, 1]
    for file in tmp_path.glob("cache/steps/*/*"):
        file.write_bytes(file.read_bytes()[:-1] + b"?")
    assert [hits(), hits()] == [0, 1]
    assert pkgbuild.json("cache", "--clean", env=cache)["kinds"].get("steps", 0) == 0
