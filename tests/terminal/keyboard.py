"""Runs simlab as a person would: in a pseudo-terminal, or with its input piped."""

import os
import re
import shlex
import sys

import pexpect
from click.testing import CliRunner

from simlab.cli import main

PROMPT = r"\n[^\n>]*> $"


def piped(command, *lines, code=0):
    result = CliRunner().invoke(main, shlex.split(command), input="".join(f"{x}\n" for x in lines))
    assert result.exit_code == code, result.output
    return " ".join((result.stderr if code else result.stdout).split())


class Terminal:
    def __init__(self, command, **variables):
        env = {k: v for k, v in os.environ.items() if k != "NO_COLOR"} | {"TERM": "xterm"}
        arguments = ["-m", "simlab", *shlex.split(command)]
        self.child = pexpect.spawn(
            sys.executable, arguments, env=env | variables, encoding="utf-8", timeout=300
        )
        self.raw, self.is_over = "", False
        self.last = self._read()

    def _read(self):
        self.is_over = self.child.expect([PROMPT, pexpect.EOF]) == 1
        text = self.child.before + ("" if self.is_over else self.child.after)
        self.raw += text
        return " ".join(re.sub(r"\x1b\[[\d;?]*[a-zA-Z]", "", text).split())

    def type(self, line):
        self.child.sendline(line)
        self.last = self._read()
        return self.last

    def press(self, control):
        self.child.sendcontrol(control)
        self.last = self._read()
        return self.last

    def exit_code(self):
        self.child.close()
        return self.child.exitstatus
