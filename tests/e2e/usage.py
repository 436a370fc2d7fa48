"""The commands and options that the program's own help lists, and a check of a command line against them."""

import functools
import re

from harness import PROGRAM, run


@functools.cache
def commands():
    overview = run(PROGRAM, "--help").stdout
    return re.findall(r"^  (\w+(?: \w+)?)  ", overview.split("Commands:\n")[1].split("\n\n")[0], re.MULTILINE)


@functools.cache
def help_of(command):
    return run(PROGRAM, *command.split(), "--help").stdout


@functools.cache
def options(command):
    """What stands for each option's value in the help, by each of its names. It is empty for a flag."""
    rows = re.findall(r"^ {2,12}((?:-[\w-]+, +)*-[\w-]+)(?: (\S+))?", help_of(command), re.MULTILINE)
    return {name: placeholder for names, placeholder in rows for name in re.split(", +", names)}


def faults_in(arguments):
    """What the program would not take in the words after `pkgbuild`. Words in capitals stand for any value."""
    if arguments[:1] in ([], ["--version"], ["--help"], ["help"]):
        return []
    named = [name for name in commands() if arguments[: len(name.split())] == name.split()]
    if not named and re.fullmatch("[a-z]+", arguments[0]):
        return [f"there is no command {arguments[0]}"]
    command = named[0] if named else "build"
    faults = []
    for word, following in zip(arguments, [*arguments[1:], ""]):
        name, _, value = word.partition("=")
        if not re.fullmatch(r"--?[a-zA-Z][\w-]*", name):
            continue
        choices, value = options(command).get(name, "").split("|"), value or following
        if name not in options(command):
            faults.append(f"{command} has no option {name}")
        elif len(choices) > 1 and re.fullmatch("[a-z][a-z-]*", value) and value not in choices:
            faults.append(f"{name} does not take {value}")
    return faults
