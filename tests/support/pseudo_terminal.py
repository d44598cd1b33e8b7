"""A command in a real pseudo-terminal, and as much of a VT100 as it takes to see what ncurses drew there."""
import codecs
import fcntl
import os
import re
import select
import struct
import subprocess
import termios
import time
import unicodedata

import harness

CODE = re.compile(r"\x1b\[(\??)([\d;]*)([@-~])|\x1b[()].|\x1b[^\[()]|[^\x1b]", re.DOTALL)


class Terminal:
    def __init__(self, command, rows=24, columns=100, **env):
        self.ours, self.theirs = harness.open_terminal()
        self.resize(rows, columns)
        self.modes_before = self.modes()
        self.raw, self.pending, self.decoder = b"", "", codecs.getincrementaldecoder("utf-8")()
        env = {**os.environ, "TERM": "vt100", "LC_ALL": "C.UTF-8", "NO_COLOR": "", **env}
        for name in "LINES", "COLUMNS":
            env.pop(name, None)
        self.process = subprocess.Popen(command, stdin=self.theirs, stdout=self.theirs, stderr=self.theirs, env=env,
                                        start_new_session=True, cwd="/",
                                        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.theirs)
        if self.ours:
            os.close(self.ours)

    def modes(self):
        return termios.tcgetattr(self.theirs)

    def resize(self, rows, columns):
        self.rows, self.columns, self.row, self.column, self.region = rows, columns, 0, 0, (0, rows - 1)
        self.cells = [[" "] * columns for _ in range(rows)]
        fcntl.ioctl(self.ours, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def press(self, keys):
        os.write(self.ours, keys.encode())

    def scroll(self, step):
        leaving, entering = self.region[::step]
        if self.row == entering:
            del self.cells[leaving]
            self.cells.insert(entering, [" "] * self.columns)
        else:
            self.row += step

    def put(self, character):
        if self.column >= self.columns:
            self.column = 0
            self.scroll(1)
        cells = [character, ""] if unicodedata.east_asian_width(character) == "W" else [character]
        self.cells[self.row][self.column:self.column + len(cells)] = cells
        self.column += len(cells)

    def obey(self, letter, numbers):
        first, second = (numbers + [0, 0])[:2]
        down, right = {"A": (-1, 0), "B": (1, 0), "C": (0, 1), "D": (0, -1)}.get(letter, (0, 0))
        self.row, self.column = self.row + down * (first or 1), self.column + right * (first or 1)
        if letter == "H":
            self.row, self.column = (first or 1) - 1, (second or 1) - 1
        elif letter == "r":
            self.region = (first or 1) - 1, min(second or self.rows, self.rows) - 1
        elif letter in "JK":
            for column in range(self.column + 1) if first == 1 else range(self.column, self.columns):
                self.cells[self.row][column] = " "
            if letter == "J":
                self.cells[self.row + 1:] = [[" "] * self.columns for _ in self.cells[self.row + 1:]]
        self.row = min(self.row, self.rows - 1)

    def read(self, seconds):
        while select.select([self.ours], [], [], seconds)[0]:
            part, seconds = os.read(self.ours, 65536), 0
            self.raw += part
            self.pending += self.decoder.decode(part)
        while code := CODE.match(self.pending):
            self.pending = self.pending[code.end():]
            if code[3] and not code[1]:
                self.obey(code[3], [int(number or 0) for number in code[2].split(";")])
            elif code[0] in ("\n", "\x1bM"):
                self.scroll(1 if code[0] == "\n" else -1)
            elif code[0] in ("\r", "\b", "\t"):
                self.column = {"\r": 0, "\b": self.column - 1, "\t": self.column // 8 * 8 + 8}[code[0]]
            elif code[0] >= " ":
                self.put(code[0])

    def text(self):
        return "\n".join("".join(row).rstrip() for row in self.cells)

    def expect(self, pattern):
        """Waits until the screen matches."""
        deadline = time.monotonic() + 60
        while not (match := re.search(pattern, self.text(), re.MULTILINE)):
            if time.monotonic() > deadline:
                raise AssertionError(f"{pattern!r} is not on the screen:\n{self.text()}")
            self.read(0.1)
        return match

    def wait(self):
        status = self.process.wait(60)
        self.read(0)
        return status
