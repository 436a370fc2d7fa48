"""Whatever a file holds beside the prefix, an installer puts its own prefix there and changes nothing else."""

import random

from harness import PEERS, run, write_files

SCRIPT = """
for template in $RECIPE_DIR/templates/*; do
  LC_ALL=C sed "s|@PREFIX@|$PREFIX|g" $template > $PREFIX/$(basename $template)
done
"""
MARK = b"@PREFIX@"
# pkgbuild reads files in pieces of this size.
PIECE = 256 * 1024


def random_template(choose):
    strings = [
        b"".join(choose.choices([MARK, b"/lib", b":", b"\n", b"\xff", b"/pkgbuild/host"], k=choose.randrange(6)))
        for _ in range(4)
    ]
    lead = b"x" * choose.choice([0, PIECE - choose.randrange(300)])
    return lead + choose.choice([b" ", b"\0"]).join([*strings, b""])


def installed(template, prefix, placeholder_length=255):
    """In a binary each string keeps its length, through zeros at its end."""
    if b"\0" not in template:
        return template.replace(MARK, prefix)
    padding = b"\0" * (placeholder_length - len(prefix))
    return b"\0".join(text.replace(MARK, prefix) + padding * text.count(MARK) for text in template.split(b"\0"))


def test_seeded_files_get_the_installers_prefix(pkgbuild, tmp_path):
    choose = random.Random(1)
    templates = {f"file{number}": random_template(choose) for number in range(100)}
    recipe = write_files(tmp_path / "recipe", {"meta.yaml": "package: {name: demo, version: 1}", "build.sh": SCRIPT})
    (recipe / "templates").mkdir()
    for name, template in templates.items():
        (recipe / "templates" / name).write_bytes(template)
    pkgbuild("--override-channels", "--format", "conda", recipe)

    prefix = tmp_path / "env"
    places = ["--root-prefix", tmp_path / "mamba", "--prefix", prefix]
    run(PEERS / "micromamba", "create", "--yes", *places, "--override-channels", "-c", tmp_path / "dist", "demo")
    assert [
        name for name, text in templates.items() if (prefix / name).read_bytes() != installed(text, bytes(prefix))
    ] == []
