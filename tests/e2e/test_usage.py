"""Help, the version, colour and completion, with real shells on a terminal."""

import os
import pty
import re
import select
import shlex
import subprocess

import pytest
import usage
from harness import PROGRAM, ROOT, run, write_files


def test_every_command_has_help_with_an_example_that_it_would_take():
    assert {"build", "doctor", "image build", "upload"} <= set(usage.commands())
    for command in usage.commands():
        program, *arguments = shlex.split(usage.help_of(command).split("Example:\n")[1])
        assert program == "pkgbuild" and (command == "build" or " ".join(arguments).startswith(command))
        assert usage.faults_in(arguments) == []
        assert run(PROGRAM, "help", *command.split()).stdout == usage.help_of(command)


def test_the_program_and_its_recipe_have_one_version(pkgbuild):
    (package,) = pkgbuild.json("render", ROOT / "recipes/pkgbuild")
    assert pkgbuild("--version").stdout == f"pkgbuild {package['version']}\n"


def test_pack_and_repair_refuse_a_source_date_that_is_no_time(pkgbuild):
    variables = {"SOURCE_DATE_EPOCH": "yesterday"}
    for command in (["pack", ".", "-o", "a.conda"], ["repair", "a.whl"]):
        assert "SOURCE_DATE_EPOCH" in pkgbuild(*command, env=variables, status=2).stderr


class OnTerminal:
    def __init__(self, *command, **options):
        self.ours, theirs = pty.openpty()
        streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
        self.process = subprocess.Popen(["setsid", "--ctty", "--wait", *map(str, command)], **streams, **options)
        os.close(theirs)

    def __enter__(self):
        return self

    def __exit__(self, *details):
        os.close(self.ours)
        self.process.kill()
        self.process.wait()

    def answer_to(self, keys, pattern):
        os.write(self.ours, keys.encode())
        shown = ""
        while not (found := re.search(pattern, shown)):
            assert select.select([self.ours], [], [], 300)[0], shown
            shown += os.read(self.ours, 4096).decode()
        return found


@pytest.mark.parametrize(
    ("variables", "label"),
    [
        ({}, "\x1b[1;31merror: \x1b[0m"),
        ({"NO_COLOR": ""}, "\x1b[1;31merror: \x1b[0m"),
        ({"NO_COLOR": "1"}, "error: "),
        ({"TERM": "dumb"}, "error: "),
    ],
)
def test_a_terminal_gets_colour_unless_it_is_turned_off(variables, label):
    with OnTerminal(PROGRAM, "--cdua", env={"PATH": os.environ["PATH"], "TERM": "xterm"} | variables) as terminal:
        assert terminal.answer_to("", "(.*)unknown option")[1] == label


# What is typed after `pkgbuild `, and what the Tab key makes of it.
COMPLETIONS = {
    "upl": "upload",
    "image b": "image build",
    "render --sol": "render --solve",
    "--override": "--override-channels",
    "--runner sa": "--runner sandbox",
    "--runner=sa": "--runner=sandbox",
    "completion z": "completion zsh",
    "--cuda 99": "--cuda 99.1",
    "--cuda 12.6,99": "--cuda 12.6,99.1",
    "nightly --dry-run pl": "nightly --dry-run plan.yaml",
    "-m pl": "-m plan.yaml",
    "pl": "plan.yaml",
    "--python pl": "--python pl",
    "complete-": "complete-",
}


@pytest.fixture
def shell_options(pkgbuild, tmp_path):
    config = (ROOT / "configs/cuda/13.0.yaml").read_text()
    write_files(tmp_path, {"work/plan.yaml": "", "pkgbuild-config/configs/cuda/99.1.yaml": config})
    variables = {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}", "HOME": str(tmp_path), "TERM": "dumb"}
    variables["PKGBUILD_CONFIG_DIR"] = pkgbuild.env["PKGBUILD_CONFIG_DIR"]
    return {"cwd": tmp_path / "work", "env": variables}


@pytest.mark.parametrize(
    ("shell", "set_up"),
    [
        ("bash --norc", "source <(pkgbuild completion bash)"),
        ("zsh -f", "bindkey -e; autoload compinit; compinit -u; source <(pkgbuild completion zsh)"),
        ("zsh -f", "pkgbuild completion zsh > ~/_pkgbuild; bindkey -e; fpath+=~; autoload compinit; compinit -u"),
    ],
)
def test_the_tab_key_completes_commands_options_values_and_files(shell, set_up, shell_options):
    with OnTerminal(*shell.split(), **shell_options) as terminal:
        terminal.answer_to(f'{set_up}; PS1="ready$((1 + 1))"; got() {{ echo "got$#:$*:"; }}\n', "ready2")
        # Ctrl-A goes to the start of the line.
        answer = r"(?s)got\d+:pkgbuild ([^:]*):.*ready2"
        made = {typed: terminal.answer_to(f"pkgbuild {typed}\t\x01got \n", answer)[1] for typed in COMPLETIONS}
    assert made == COMPLETIONS


def test_fish_offers_the_same(shell_options):
    def completed(typed):
        script = 'pkgbuild completion fish | source; complete --do-complete "pkgbuild $argv"'
        offers = run("fish", "--no-config", "-c", script, "--", typed, **shell_options).stdout.splitlines()
        *before, last = typed.split()
        return " ".join(before + ([offer.split("\t")[0] for offer in offers] or [last]))

    assert {typed: completed(typed) for typed in COMPLETIONS} == COMPLETIONS


def test_completion_offers_exactly_what_the_help_lists(pkgbuild):
    def offered(*words):
        return {line.split("\t")[0] for line in pkgbuild("complete-word", "--", *words).stdout.splitlines()[1:]}

    assert offered("") == {command.split()[0] for command in usage.commands()}
    for command in usage.commands():
        assert offered(*command.split(), "--") == {name for name in usage.options(command) if name.startswith("--")}
    assert "bash,fish,zsh" in pkgbuild("completion", "../x", status=2).stderr
