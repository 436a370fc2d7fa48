"""Holds the Jinja evaluator to Python's Jinja2, which comes with conda-build."""

import json
import random
import re

from harness import PEERS, ROOT, run, write_files

JINJA2 = """
import json, sys, jinja2
environment = jinja2.Environment(undefined=jinja2.StrictUndefined)
def render(text):
    try:
        return environment.from_string(text).render()
    except Exception:
        return None
json.dump([render(text) for text in json.load(sys.stdin)], sys.stdout)
"""

ATOMS = {"int": ["0", "1", "3", "-2", "12"], "str": ["''", "'a'", "'3.10.2'", "'Ab-c'"], "list": ["[]", "['b', 'a']"]}
FORMS = {
    "int": ["int + int", "int - int", "int * int", "(int) // 5", "(int) % 5", "(str) | length", "(str) | int",
            "(str).find(str)", "(list) | count", "int if bool else int"],
    "str": ["(str) ~ (int)", "(str)[int:]", "(str)[:int]", "(str)[::-1]", "(str) | upper", "(str).replace(str, str)",
            "(list) | join(str)", "'%s-%03d' % (str, int)", "(str).strip('a3')", "(str) or (str)"],
    "list": ["(str).split('.')", "(str).rsplit('.', int)", "(list)[int:int]", "(list) + (list)", "(list) | sort",
             "(str) | list", "(list) | map('lower') | list"],
    "bool": ["int < int <= int", "(str) >= (str)", "(str) in (list)", "not (list)", "bool and bool or bool",
             "(str).startswith(str)", "(int) is odd"],
}  # fmt: skip


def jinja2_renders(templates):
    return json.loads(run(PEERS / "python", "-c", JINJA2, input=json.dumps(templates)).stdout)


def expression(kind, depth, chance):
    if depth <= 0:
        return chance.choice(ATOMS.get(kind, ["true", "false"]))
    form = chance.choice(FORMS[kind])
    return re.sub(r"(?<![.\w])(?<!\| )(int|str|list|bool)\b", lambda m: expression(m[1], depth - 1, chance), form)


def test_the_unit_tests_expect_what_jinja2_gives():
    lines = (ROOT / "tests/jinja/cases.txt").read_text().splitlines()
    assert [text.replace("\n", "\\n") for text in jinja2_renders(lines[0::3])] == lines[1::3]


def test_random_expressions_give_what_jinja2_gives(pkgbuild, tmp_path):
    chance = random.Random(1)
    expressions = [expression(chance.choice(list(FORMS)), chance.randint(1, 3), chance) for _ in range(300)]
    # Each result becomes the name of a requirement.
    templates = [f"r{{{{ ({text}) | string | urlencode | replace('%', '_') }}}}" for text in expressions]
    expected = {text: result for text, result in zip(templates, jinja2_renders(templates)) if result}
    assert len(expected) > 200
    items = "".join(f"    - {text}\n" for text in expected)
    write_files(tmp_path, {"meta.yaml": f"package: {{name: a, version: 1}}\nrequirements:\n  run:\n{items}"})
    (output,) = pkgbuild.json("render", tmp_path)
    assert dict(zip(expected, output["requirements"]["run"])) == expected
