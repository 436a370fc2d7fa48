"""What a build makes of the files that its script installs, checked by installing the package."""

import json

import pytest
from harness import conda_install, members, run, write_files

RELOCATED = {
    "meta.yaml": """
        package: {name: relocated, version: 1}
        requirements:
          build:
            - {{ compiler('c') }}
          host: [libzlib]
        """,
    "conda_build_config.yaml": "c_compiler_version: [14]",
    "home.c": "const char padding[PADDING] = {1}; const char *home(void) { return HOME; }",
    "main.c": """
        #include <stdio.h>
        const char *home(void);
        int main(void) { return puts(home()) < 0; }
        """,
    # The library has no RPATH to overwrite, so its file must grow. It is aligned for 64 KiB pages.
    "build.sh": r"""
        mkdir -p "$PREFIX"/{bin,lib/deep/er,share}
        library=$PREFIX/lib/deep/er/libhome.so
        $CC -c -fPIC -DHOME="\"$PREFIX/share\"" -DPADDING="$(cat "$RECIPE_DIR/padding")" "$RECIPE_DIR/home.c"
        $LD -shared -z max-page-size=65536 -soname libhome.so -o "$library" home.o "$PREFIX/lib/libz.so.1"
        $CC -o "$PREFIX/bin/home" "$RECIPE_DIR/main.c" "$library" -Wl,-rpath-link,"$PREFIX/lib" \
            -Wl,-rpath,"$PREFIX/lib/stubs:$SRC_DIR/out:$PREFIX/lib/deep/er"
        ln -s "$PREFIX/bin/home" "$PREFIX/bin/alias"
        echo "$PREFIX" > "$PREFIX/share/where"
        """,
}

PYTHON = {
    "meta.yaml": """
        package: {name: greeter, version: 1}
        build:
          noarch: python  # [every_python]
          entry_points: ["greet = greeter:main"]
          script: cp $RECIPE_DIR/greeter.py $SP_DIR
        requirements:
          host: [python 3.12]
          run: [python 3.12]
        """,
    "greeter.py": "def main():\n    print('hello' if 'a' in {'a', 'b', 'c'} else '')\n",
    "post-link.sh": 'echo linked > "$PREFIX/linked"',
}


def long_prefix(folder):
    return folder / ("p" * (199 - len(str(folder))))


@pytest.mark.parametrize("padding", [16, pytest.param(1 << 30, marks=pytest.mark.slow)])
def test_binaries_links_and_text_work_at_a_prefix_of_200_characters(pkgbuild, tmp_path, padding):
    recipe = write_files(tmp_path / "recipe", RELOCATED | {"padding": str(padding)})
    done = pkgbuild("build", recipe, "--no-cache", "--no-test", "--format", "conda")
    assert "removed $PREFIX/lib/stubs from the RPATH of bin/home" in done.stderr
    assert "/out from the RPATH of bin/home: it is in the build tree" in done.stderr

    prefix = conda_install("micromamba", long_prefix(tmp_path), tmp_path / "dist", "relocated", "libzlib")
    assert run(prefix / "bin/alias", env={}).stdout == f"{prefix}/share\n"
    assert f"{prefix}/" in next(line for line in run("ldd", prefix / "bin/home").stdout.splitlines() if "libz" in line)
    assert (prefix / "share/where").read_text() == f"{prefix}\n"


@pytest.mark.parametrize("every_python", [False, True])
def test_a_python_package_repeats_to_the_byte_and_its_scripts_run(pkgbuild, tmp_path, every_python):
    options = ["--no-cache", "--no-test", "--variants", f"{{every_python: {every_python}}}"]
    [first] = pkgbuild.build(write_files(tmp_path / "recipe", PYTHON), *options)
    [second] = pkgbuild.build(write_files(tmp_path / "other place", PYTHON), *options, "--output-folder", "again")
    assert members(first) == members(second)
    assert first.read_bytes() == second.read_bytes()
    assert any(path.endswith(".pyc") for path in members(first)) != every_python

    prefix = conda_install("micromamba", long_prefix(tmp_path), tmp_path / "dist", "greeter")
    assert run(prefix / "bin/greet", env={"PATH": f"{prefix}/bin:/usr/bin:/bin"}).stdout == "hello\n"
    assert (prefix / "linked").read_text() == "linked\n"


def test_an_overwritten_host_file_is_reported_and_packed_only_on_request(pkgbuild, tmp_path):
    meta = """
        package: {name: clobberer, version: 1}
        build:
          script: echo mine >> $PREFIX/include/zlib.h
          always_include_files: [include/zlib.h]  # [take_it]
        requirements: {host: [zlib]}
        """
    recipe = write_files(tmp_path / "recipe", {"meta.yaml": meta})
    done = pkgbuild("build", recipe, "--no-cache", "--no-test", "--variants", "{take_it: False}")
    assert "overwrote include/zlib.h of the host package zlib" in done.stderr
    assert "clobberer has no files" in done.stderr

    [package] = pkgbuild.build(recipe, "--no-cache", "--no-test", "--variants", "{take_it: True}")
    files = members(package)
    assert [entry["_path"] for entry in json.loads(files["info/paths.json"])["paths"]] == ["include/zlib.h"]
    assert files["include/zlib.h"].count(b"\nmine\n") == 1


def test_setup_py_is_told_that_it_is_only_being_read(pkgbuild, tmp_path):
    files = {
        "meta.yaml": "package: {name: {{ load_setup_py_data().name }}, version: 1}\nsource: {path: .}",
        "setup.py": "import os, setuptools\nsetuptools.setup(name=os.environ['CONDA_BUILD_STATE'].lower())",
    }
    assert pkgbuild.json("render", write_files(tmp_path / "recipe", files))[0]["name"] == "render"
