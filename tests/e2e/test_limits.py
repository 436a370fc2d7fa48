"""Input past a limit is refused by name, within a cap on memory and CPU time."""

import bz2
import gzip
import itertools
import resource
import tarfile

import pytest

MEMORY = 2 << 30
CPU_SECONDS = 20
MIB = 1 << 20
PACKAGE = "package: {name: demo, version: 1}\n"
BIG = "{% set big = 'a' * 8000000 %}"
MANY = "{% set many = range(99999) | list %}"


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def often(body):
    return "{% for i in range(99999) %}" + body + "{% endfor %}"


def aliases(first, link, count):
    """Anchored values, each of which holds the one before where `link` has an X."""
    return f"a0: &a0 {first}\n" + "".join(f"a{n + 1}: &a{n + 1} {link.replace('X', f'*a{n}')}\n" for n in range(count))


TEMPLATES = {
    "brackets": ("{{ " + "(" * 5000 + " }}", "levels deep"),
    "recursion": ("{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", "nested too deeply"),
    "including itself": ("{% include 'meta.yaml' %}", "nested too deeply"),
    "symbols": ("{{ [" + "1," * 300_000 + "] }}", "500000 words"),
    "loops": (often(often("")), "1000000 steps"),
    "a doubling text": (
        "{% set s = namespace(t='a') %}" + often("{% set s.t = s.t ~ s.t %}"),
        "16 MiB",
    ),
    "output": (BIG + "{{ big }}{{ big }}{{ big }}", "16 MiB"),
    "a filter for each item": (MANY + "{{ many | map('indent', 8000000, true) | list | length }}", "steps"),
    "a sum of lists": (MANY + "{{ many | batch(1) | sum(start=[]) | length }}", "steps"),
    "measuring a long text": (BIG + often("{% set _ = big | length %}"), "steps"),
    "searching a long list": (MANY + often("{% set _ = -1 in many %}"), "steps"),
    "searching for a long text": (BIG + "{{ (big[4000000:] ~ 'b') in big }}", "steps"),
    "a growing dict": ("{% set d = {} %}" + often("{% set _ = d.update({i: i}) %}"), "steps"),
    "format fields": ("{{ ('%%' * 8000000) % () }}", "steps"),
    "comparing shared lists": (
        "{% set s = namespace(a=[], b=[]) %}{% for i in range(60) %}"
        "{% set s.a = [s.a, s.a] %}{% set s.b = [s.b, s.b] %}{% endfor %}{{ s.a == s.b }}",
        "steps",
    ),
    "ordering lists that hold each other": (
        "{% set a = [] %}{% set b = [a, 0] %}{% set _ = a.append(b) %}{{ a < b }}",
        "levels deep",
    ),
    "a chain of lists": (
        "{% set s = namespace(a=[]) %}" + often("{% set s.a = " + "[" * 40 + "s.a" + "]" * 40 + ".copy %}"),
        "steps",
    ),
}

DOCUMENTS = {
    "size": ("# " + "x" * 17 * MIB, "past the limit"),
    "nesting": ("a: " + "[" * 200 + "]" * 200, "deeper than 100"),
    "open brackets": ("a: " + "[" * 8 * MIB, "1000000 values"),
    "nesting through aliases": (aliases("x", "[" * 90 + "X" + "]" * 90, 140), "deeper than 100"),
    "multiplying aliases": (aliases("x", "[X, X, X, X]", 30), "1000000 values"),
    "aliases of a long text": (aliases("x" * MIB, "[X, X, X, X]", 8), "16 MiB of text"),
}


def refusal(pkgbuild, *arguments):
    return pkgbuild(*arguments, status=2, preexec_fn=cap).stderr


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_template(pkgbuild, tmp_path, name):
    text, cause = TEMPLATES[name]
    (tmp_path / "meta.yaml").write_text(f"{PACKAGE}{text}\n")
    message = refusal(pkgbuild, "render", ".")
    assert "meta.yaml:2" in message and cause in message, message


@pytest.mark.parametrize("file", ["meta.yaml", "recipe.yaml", "variants.yml", "plan.yaml"])
@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_document(pkgbuild, tmp_path, name, file):
    text, cause = DOCUMENTS[name]
    (tmp_path / "meta.yaml").write_text(PACKAGE)
    (tmp_path / file).write_text(text)
    commands = {"variants.yml": ["render", "-m", file, "meta.yaml"], "plan.yaml": ["nightly", "--dry-run", file]}
    message = refusal(pkgbuild, *commands.get(file, ["render", file]))
    assert file in message and cause in message, message


def test_a_selector_on_an_endless_line(pkgbuild, tmp_path):
    (tmp_path / "meta.yaml").write_text(PACKAGE + "about:\n  summary: " + "x # [ " * MIB + "]()\n")
    assert "meta.yaml" in refusal(pkgbuild, "render", ".")


def test_a_matrix(pkgbuild, tmp_path):
    axes = {f"key{letter}": list(range(10)) for letter in "abcdefghijklmnopqrstuvwxyz"}
    (tmp_path / "meta.yaml").write_text(PACKAGE + "about:\n  summary: " + "".join("{{ " + key + " }}" for key in axes))
    (tmp_path / "variants.yml").write_text(str(axes))
    (tmp_path / "plan.yaml").write_text(str({"recipes": ["."], "matrix": axes}))
    message = refusal(pkgbuild, "render", "-m", "variants.yml", ".")
    assert "variants.yml" in message and "10000" in message, message
    message = refusal(pkgbuild, "nightly", "--dry-run", "plan.yaml")
    assert "plan.yaml" in message and "10000" in message, message


def test_a_pattern_with_multiplying_alternatives(pkgbuild, tmp_path):
    (tmp_path / "recipe.yaml").write_text(PACKAGE + "source: {path: ., filter: ['" + "{a,b}" * 60 + "']}")
    message = refusal(pkgbuild, "--override-channels", ".")
    assert "recipe.yaml:2" in message and "alternatives" in message, message


def huge_member(name):
    """The header of a terabyte, and its first zeros."""
    member = tarfile.TarInfo(name)
    member.size = 1 << 40
    return member.tobuf(tarfile.GNU_FORMAT) + bytes(MIB)


def test_a_source_that_expands(pkgbuild, tmp_path):
    (tmp_path / "bomb.tar.gz").write_bytes(gzip.compress(huge_member("zeros")))
    (tmp_path / "meta.yaml").write_text(f"{PACKAGE}source: {{url: '{tmp_path}/bomb.tar.gz'}}")
    message = refusal(pkgbuild, "--override-channels", ".")
    assert "bomb.tar.gz expands to more than" in message


@pytest.mark.parametrize("command", [["audit"], ["test"], ["upload", "--to", "./channel"]], ids=lambda words: words[0])
def test_a_package_that_expands(pkgbuild, tmp_path, command):
    (tmp_path / "bomb-1-0.tar.bz2").write_bytes(bz2.compress(huge_member("info/index.json")))
    assert "bomb-1-0.tar.bz2 expands to more than" in refusal(pkgbuild, *command, "bomb-1-0.tar.bz2")


def test_what_a_large_real_recipe_needs_is_within_the_limits(pkgbuild, tmp_path):
    keys = ["".join(letters) for letters in itertools.product("abcdefghij", repeat=3)]
    (tmp_path / "notes.txt").write_text("a line of notes\n" * 60_000)
    text = f"""
        {{% set table = {dict.fromkeys(keys, "1.0")} %}}
        {{% set notes %}}{{% include "notes.txt" %}}{{% endset %}}
        package: {{name: demo, version: {{{{ notes.replace("a line", "one").splitlines() | length }}}} }}
        requirements:
          run:
          {{% for name, version in table | dictsort %}}
          - {{{{ name }}}} >={{{{ table[name] }}}}  # [linux]
          {{% endfor %}}
    """
    (tmp_path / "meta.yaml").write_text(text)
    (output,) = pkgbuild.json("render", ".", preexec_fn=cap)
    assert output["version"] == "60000"
    assert output["requirements"]["run"] == [f"{key} >=1.0" for key in keys]
