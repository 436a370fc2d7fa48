"""Reads the project's Markdown pages as far as checking them needs."""

import re
import textwrap

from harness import ROOT

FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
SHELLS = ("sh", "bash", "console")


def all_pages():
    patterns = ("*.md", "docs/*.md", "recipes/*/README.md")
    return [Page(path) for pattern in patterns for path in sorted(ROOT.glob(pattern))]


class Page:
    def __init__(self, path):
        self.path = path
        text = path.read_text()
        self.blocks = [(language, textwrap.dedent(code)) for language, code in FENCE.findall(text)]
        self.prose = FENCE.sub("", text)
        self.spans = [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", self.prose)]

    def __str__(self):
        return str(self.path.relative_to(ROOT))

    def code(self, *languages):
        return [code for language, code in self.blocks if language in languages]

    def links(self):
        return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]+`", "", self.prose))

    def anchors(self):
        """As GitHub makes them."""
        headings = re.findall(r"^#+ (.*)", self.prose, re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    def shell_lines(self):
        """Of the blocks, without the output that a `console` block shows, and the spans in the text."""
        lines = [line for code in self.code("sh", "bash", "") for line in code.replace("\\\n", " ").splitlines()]
        typed = [line[2:] for code in self.code("console") for line in code.splitlines() if line.startswith("$ ")]
        return lines + typed + self.spans

    def calls(self, program):
        """The arguments of each command that runs `program`."""
        for line in self.shell_lines():
            for rest in re.findall(rf"(?:^|[|;&(] ?){re.escape(program)} ([^|;&<>)\\]*)", quoted_as_one_word(line)):
                yield [word.strip("[]") for word in rest.split()]

    def column(self, *titles):
        """The spans in the cells of each table column that has one of these titles."""
        for table in re.findall(r"(?:^\|.*\n)+", self.prose, re.MULTILINE):
            head, _, *rows = [re.split(r"(?<!\\)\|", row) for row in table.splitlines()]
            for at in (at for at, title in enumerate(head) if title.strip() in titles):
                yield from (span for row in rows for span in re.findall(r"`([^`]+)`", row[at]))


def quoted_as_one_word(line):
    return re.sub(r"""'[^']*'|"[^"]*"|#.*""", lambda found: "" if found[0].startswith("#") else "TEXT", line)
