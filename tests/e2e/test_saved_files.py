"""Each kind of file that users write gives the clean file's result however it was saved, or says what is wrong."""

import re

import pytest
from harness import write_files

FILES = {
    "meta/meta.yaml": """
        {% set version = "1.10" %}
        package:
          name: demo
          version: {{ version }}
        requirements:
          run:
            - python {{ python }}  # [linux]
            - m2w64  # [win]
        about:
          summary: déjà vu
    """,
    "meta/conda_build_config.yaml": """
        python:
          - "3.10"
          - "3.9"  # [win]
    """,
    "v1/recipe.yaml": """
        context:
          version: "1.10"
        package:
          name: other
          version: ${{ version }}
        requirements:
          run:
            - if: linux
              then: python ${{ python }}
    """,
    "v1/variants.yaml": """
        python:
          - "3.10"
    """,
    "configs/cuda/12.10.yaml": """
        format: 1
        toolkit: conda
        host_compiler: "13"
        glibc: "2.20"
        supported_architectures:
          - sm_80
        default_architectures: "8.0"
        minimum_driver: "525.60"
        bundled_driver: "580.10"
    """,
    "plan.yaml": """
        # déjà vu
        recipes:
          - meta
        matrix:
          python:
            - "3.10"
    """,
}

FORMS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "trailing spaces": lambda text: text.replace("\n", " \t\n").encode(),
    "tabs between words": lambda text: text.replace(": ", ":\t").replace("  #", "\t#").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "unquoted versions": lambda text: re.sub(r'(: |- )"([\d.]+)"', r"\1\2", text).encode(),
}


def commands_for(name):
    if name == "plan.yaml":
        return ["nightly", "--dry-run", name]
    return ["toolchains"] if name.startswith("config") else ["render", name.split("/")[0]]


@pytest.fixture
def project(pkgbuild, tmp_path):
    pkgbuild.folder = write_files(tmp_path / "mon prøjet", FILES)
    pkgbuild.env["PKGBUILD_CONFIG_DIR"] = str(pkgbuild.folder)
    return pkgbuild.folder


@pytest.mark.parametrize("name", FILES)
def test_each_form_gives_the_same_result(pkgbuild, project, name):
    text = (project / name).read_text()
    clean = pkgbuild.json(*commands_for(name))
    assert "3.10" in str(clean) or "2.20" in str(clean)
    for form, save in FORMS.items():
        (project / name).write_bytes(save(text))
        assert pkgbuild.json(*commands_for(name)) == clean, form


@pytest.mark.parametrize("name", FILES)
def test_indenting_with_tabs_is_named(pkgbuild, project, name):
    (project / name).write_text((project / name).read_text().replace("\n  ", "\n\t"))
    message = pkgbuild(*commands_for(name), status=2).stderr
    assert re.search(rf"{name}:\d+", message) and "not tabs" in message, message


@pytest.mark.parametrize("name", ["v1/recipe.yaml", "configs/cuda/12.10.yaml"])
def test_a_no_break_space_is_named(pkgbuild, project, name):
    text = (project / name).read_text()
    (project / name).write_text(text.replace(": ", ":\N{NO-BREAK SPACE}", 1))
    line = text[: text.index(": ")].count("\n") + 1
    assert f"line {line} has a no-break space" in pkgbuild(*commands_for(name), status=2).stderr


@pytest.mark.parametrize("form", ["BOM", "UTF-16", "Windows-1252"])
def test_a_recipe_reads_a_file_of_its_sources_however_it_was_saved(pkgbuild, tmp_path, form):
    recipe = """
        {% set found = load_file_regex("VERSION", "^(.+) déjà") or [0, 0] %}
        package: {name: demo, version: "{{ found[1] }}"}
        source: {path: ../code}
    """
    write_files(tmp_path, {"recipe/meta.yaml": recipe, "code/VERSION": ""})
    (tmp_path / "code/VERSION").write_bytes(FORMS[form]("1.10 déjà\n"))
    [output] = pkgbuild.json("render", "recipe")
    assert output["version"] == "1.10"


def test_a_version_is_found_beside_a_comment_in_shift_jis(pkgbuild, tmp_path):
    recipe = """
        {% set found = load_file_regex("version.h", "VERSION (.+);") or [0, 0] %}
        package: {name: demo, version: "{{ found[1] }}"}
        source: {path: ../code}
    """
    write_files(tmp_path, {"recipe/meta.yaml": recipe, "code/version.h": ""})
    (tmp_path / "code/version.h").write_bytes("// 版、番号\nVERSION 1.10;\n".encode("shift_jis"))
    assert pkgbuild.json("render", "recipe")[0]["version"] == "1.10"


@pytest.mark.parametrize("name", ["meta/Build.sh", "meta/RUN_TEST.py", "v1/Conda_Build_Config.yaml"])
def test_a_name_in_another_letter_case_gets_a_warning(pkgbuild, project, name):
    assert "letter case" not in pkgbuild(*commands_for(name)).stderr
    (project / name).write_text("")
    expected = f"{name}: letter case counts, so this is not taken for {name.split('/')[1].lower()}"
    assert expected in pkgbuild(*commands_for(name)).stderr
