"""meta.yaml through the real program: beside conda-build, with real git, and in real builds."""

import json
import re
import sys

import pytest
from harness import PEERS, PROGRAM, ROOT, index_of, members, run, write_files

SPLIT = {
    "meta.yaml": """
        {% set name = "kit" %}
        {% set major = "2.10.1".split(".")[0] %}
        package:
          name: {{ name }}-split
          version: 2.10.1
        build:
          number: 1
        requirements:
          build:
            - {{ compiler('cxx') }}
            - python
        outputs:
          - name: lib{{ name }}{{ major }}
            build:
              string: {{ mpi }}_h{{ PKG_HASH }}_{{ PKG_BUILDNUM }}
            requirements:
              build:
                - {{ compiler('cxx') }}
              host:
                - zlib
                - {{ mpi }}  # [mpi != "nompi"]
              run:
                - __linux  # [linux]
          - name: {{ name }}
            build:
              skip: true  # [py < 310]
            requirements:
              host:
                - python
                - numpy
              run:
                - python
                - {{ pin_compatible('numpy', max_pin='x.x') }}
                - {{ pin_subpackage('libkit2') }}
        """,
    "conda_build_config.yaml": """
        python:
          - 3.9
          - 3.10
          - 3.12
        numpy:
          - 1.22
          - 1.22
          - 1.26
        mpi:
          - nompi
          - mpich  # [unix]
        zlib: 1.3
        zip_keys:
          - - python
            - numpy
        """,
}


def git(folder, *arguments):
    run("git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@localhost", *arguments)


def test_a_split_recipe_renders_as_with_conda_build(pkgbuild, tmp_path):
    recipe = write_files(tmp_path / "recipe", SPLIT)
    assert len(pkgbuild.json("render", recipe)) == 4
    command = [sys.executable, ROOT / "bench/compare_render.py", recipe, "--work", tmp_path / "work"]
    done = run(*command, "--program", PROGRAM, env=pkgbuild.env | {"PATH": f"{PEERS}:{pkgbuild.env['PATH']}"})
    assert "1 of 1 cases agree; a peer rendered 1" in done.stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them_give_the_same_result(pkgbuild, tmp_path, encoding):
    clean = write_files(tmp_path / "clean", SPLIT)
    saved = tmp_path / "mes recettes [été]"
    saved.mkdir()
    for file in clean.iterdir():
        (saved / file.name).write_bytes(file.read_text().rstrip().replace("\n", " \r\n").encode(encoding))
    assert pkgbuild.json("render", saved) == pkgbuild.json("render", clean)


def test_no_break_spaces_from_a_web_page_are_spaces(pkgbuild, tmp_path):
    clean = write_files(tmp_path / "clean", SPLIT)
    texts = {file.name: file.read_text() for file in clean.iterdir()}
    pasted = {name: re.sub(r"(?m)(?<=:) |(?<=\{\{) |^ ", "\xa0", text) for name, text in texts.items()}
    assert pkgbuild.json("render", write_files(tmp_path / "pasted", pasted)) == pkgbuild.json("render", clean)


def test_bad_yaml_is_reported_although_it_hides_the_package_variables(pkgbuild, tmp_path):
    recipe = "package: {name: a, version: 1}\nbuild:\n  string: x{{ PKG_BUILDNUM }}\nabout:\n  home: a: b\n"
    write_files(tmp_path, {"r/meta.yaml": recipe})
    assert "meta.yaml:5" in pkgbuild("render", "r", status=2).stderr


def test_later_variant_sources_win(pkgbuild, tmp_path):
    recipe = "package: {name: a, version: 1}\nbuild:\n  string: x{{ a }}{{ b }}{{ c }}{{ d }}\n"
    write_files(
        tmp_path,
        {
            "home/conda_build_config.yaml": "{a: 1, b: 1, c: 1, d: 1}",
            "recipe/conda_build_config.yaml": "{b: 2, c: 2, d: 2}",
            "given.yaml": "{c: 3, d: 3}",
            "recipe/meta.yaml": recipe,
        },
    )
    arguments = ["render", "recipe", "-m", "given.yaml", "--variants", "{d: 4}"]
    assert pkgbuild.json(*arguments, env={"HOME": str(tmp_path / "home")})[0]["build"] == "x1234"


def test_two_variants_with_one_file_name_are_refused(pkgbuild, tmp_path):
    recipe = "package: {name: a, version: 1}\nbuild: {string: same}\nrequirements:\n  host:\n    - zlib\n"
    write_files(tmp_path, {"r/meta.yaml": recipe, "r/conda_build_config.yaml": "zlib: [1.2, 1.3]"})
    assert "a-1-same" in pkgbuild("build", "r", status=2).stderr


def test_the_version_may_come_from_git(pkgbuild, tmp_path):
    recipe = """
        package:
          name: a
          version: {{ GIT_DESCRIBE_TAG.lstrip("v") }}
        source:
          path: ..
        build:
          number: {{ environ.get("GIT_DESCRIBE_NUMBER", 99) }}
        """
    project = write_files(tmp_path / "project", {"conda/meta.yaml": recipe})
    git(project, "init")
    git(project, "commit", "--allow-empty", "-m", "one")
    git(project, "tag", "v1.10")
    git(project, "commit", "--allow-empty", "-m", "two")
    (output,) = pkgbuild.json("render", project / "conda")
    assert (output["version"], output["build"]) == ("1.10", "1")


def test_setup_py_runs_in_the_runner_and_leaves_the_source_alone(pkgbuild, tmp_path):
    files = {
        "setup.py": """
            from setuptools import setup
            open("written", "w").close()
            setup(name="a", version=".".join(["4", "10"]), install_requires=["six >=1"])
            """,
        "conda/meta.yaml": """
            {% set data = load_setup_py_data() %}
            package:
              name: a
              version: {{ data.get("version") }}
            source:
              path: ..
            requirements:
              run: {{ data["install_requires"] }}
            """,
    }
    project = write_files(tmp_path / "project", files)
    (output,) = pkgbuild.json("render", project / "conda")
    assert (output["version"], output["requirements"]["run"]) == ("4.10", ["six >=1"])
    assert not (project / "written").exists()


def test_outputs_share_one_build_and_pin_each_other(pkgbuild, tmp_path):
    files = {
        "meta.yaml": """
            package: {name: parts, version: 1.2}
            build:
              script:
                - mkdir -p {{ PREFIX }}/share
                - echo data > $PREFIX/share/data
                - echo other > $PREFIX/share/other
            outputs:
              - name: part-user
                script: user.sh
                build:
                  script_env: [GREETING=hello]
                requirements:
                  host:
                    - {{ pin_subpackage("part-data", exact=True) }}
                test:
                  commands:
                    - grep -x "hello {{ flavour }}" $PREFIX/share/user
                    - test -f $PREFIX/share/data
              - name: part-data
                files: [share/data]
                build:
                  run_exports:
                    - {{ pin_subpackage("part-data", max_pin="x.x") }}
            """,
        "user.sh": 'mkdir -p "$PREFIX/share"\necho "$GREETING $flavour" > "$PREFIX/share/user"\n',
        "conda_build_config.yaml": "flavour: [plain, fancy]",
    }
    packages = pkgbuild.build(write_files(tmp_path / "recipe", files))
    assert [index_of(package)["name"] for package in packages] == ["part-data", "part-user", "part-user"]
    payloads = [[path for path in members(package) if not path.startswith("info/")] for package in packages]
    assert payloads == [["share/data"], ["share/user"], ["share/user"]]
    assert index_of(packages[1])["depends"] == ["part-data >=1.2,<1.3.0a0"]
    assert json.loads(members(packages[2])["info/hash_input.json"])["flavour"] == "fancy"


@pytest.mark.parametrize("mode", ["record", "strict"])
def test_pin_depends_lists_the_run_environment(pkgbuild, tmp_path, mode):
    text = f"package: {{name: x, version: 1}}\nbuild: {{pin_depends: {mode}}}\nrequirements: {{run: [zlib]}}"
    [package] = pkgbuild.build(write_files(tmp_path / "r", {"meta.yaml": text}))
    listed = {line.split("=")[0]: line.replace("=", " ") for line in members(package)["info/requires"].decode().split()}
    assert listed.pop("x") == "x 1 0" and {"zlib", "libzlib"} <= set(listed)
    assert index_of(package)["depends"] == (["zlib"] if mode == "record" else sorted(listed.values()))
    pkgbuild("rebuild", package)


RESOLVED = """
    package: {name: x, version: 1}
    requirements:
      host: [zlib]
      run_constrained:
      {% for package in resolved_packages('host') %}
        - {{ package }}  # all of them
      {% endfor %}
"""


def test_resolved_packages_are_those_of_the_solve(pkgbuild, tmp_path):
    [output] = pkgbuild.json("render", "--solve", write_files(tmp_path / "r", {"meta.yaml": RESOLVED}))
    assert output["requirements"]["run_constrained"] == output["requirements"]["host"]
    assert len(output["requirements"]["host"]) > 1


def test_a_recipe_that_picks_among_resolved_packages_is_refused(pkgbuild, tmp_path):
    text = RESOLVED.replace("('host')", "('host') if 'zlib' not in package")
    error = pkgbuild("render", write_files(tmp_path / "r", {"meta.yaml": text}), status=2).stderr
    assert "meta.yaml:5" in error and "lists each package unchanged" in error


def test_an_outputs_python_script_runs_though_no_python_is_required(pkgbuild, tmp_path):
    files = {
        "meta.yaml": "package: {name: all, version: 1}\noutputs: [{name: part, script: install.py}]",
        "install.py": "import os, sys\nopen(os.environ['PREFIX'] + '/by', 'w').write(sys.prefix)",
    }
    (package,) = pkgbuild.build(write_files(tmp_path / "r", files))
    assert members(package)["by"].startswith(b"/pkgbuild/")
    assert (index_of(package)["build"], index_of(package)["depends"]) == ("0", [])


def test_a_script_can_do_without_activation(pkgbuild, tmp_path):
    text = """
        package: {name: all, version: 1}
        outputs:
          - {name: setter, script: setter.sh}
          - {name: with, script: note.sh, requirements: {build: [setter]}}
          - {name: without, script: note.sh, requirements: {build: [setter]}, build: {activate_in_script: false}}
    """
    setter = 'mkdir -p "$PREFIX/etc/conda/activate.d" && echo export MOOD=active > "$PREFIX/etc/conda/activate.d/a.sh"'
    files = {"meta.yaml": text, "setter.sh": setter, "note.sh": 'echo "${MOOD-unset}" > "$PREFIX/mood"'}
    packages = pkgbuild.build(write_files(tmp_path / "r", files))
    moods = {index_of(package)["name"]: members(package).get("mood") for package in packages}
    assert moods == {"setter": None, "with": b"active\n", "without": b"unset\n"}


@pytest.mark.parametrize(
    ("name", "in_file", "seen"),
    [("meta.yaml", "False", b"True"), ("meta.yaml", "false", b"true"), ("recipe.yaml", "False", b"true")],
)
def test_a_script_sees_the_key_cuda_as_its_own_tool_spells_it(pkgbuild, tmp_path, name, in_file, seen):
    choice = "{{ 'gpu' if cuda else 'plain' }}"
    choice = choice if name == "meta.yaml" else "$" + choice
    files = {
        name: f'package: {{name: a, version: "1"}}\nbuild:\n  noarch: generic\n  string: {choice}\n',
        "build.sh": 'echo -n "$cuda" > "$PREFIX/seen"',
        "conda_build_config.yaml": f"cuda:\n  - {in_file}\n",
    }
    (package,) = pkgbuild.build("--cuda", "12.6", "--override-channels", write_files(tmp_path / "r", files))
    assert (index_of(package)["build"], members(package)["seen"]) == ("gpu", seen)
    assert pkgbuild.json("render", "--cpu", tmp_path / "r")[0]["build"] == "plain"


NEIGHBOURS = {
    "all/app/meta.yaml": "package: {name: app, version: 1}\nrequirements: {host: [next-door >=1]}",
    "all/next-door/meta.yaml": "package: {name: next-door, version: 1}\nrequirements: {build: [upstairs]}",
    "upstairs-feedstock/recipe/meta.yaml": "package: {name: upstairs, version: 1}",
}


def test_missing_packages_are_built_from_the_recipes_nearby(pkgbuild, tmp_path):
    app = write_files(tmp_path / "r", NEIGHBOURS) / "all/app"
    names = [index_of(file)["name"] for file in pkgbuild.build("--override-channels", app)]
    assert names == ["upstairs", "next-door", "app"]
    assert len(pkgbuild.build("--override-channels", app)) == 1


def test_a_recipe_nearby_is_not_built_if_its_version_does_not_fit(pkgbuild, tmp_path):
    files = NEIGHBOURS | {"all/next-door/meta.yaml": "package: {name: next-door, version: 0.9}"}
    error = pkgbuild("--override-channels", write_files(tmp_path / "r", files) / "all/app", status=1).stderr
    assert "next-door" in error and not list(tmp_path.glob("dist/*/next-door*"))


def test_a_solve_for_a_missing_package_points_at_the_recipe_nearby(pkgbuild, tmp_path):
    app = write_files(tmp_path / "r", NEIGHBOURS) / "all/app"
    assert f"{tmp_path}/r/all/next-door may make it" in pkgbuild("render", "--solve", app, status=1).stderr
