"""The progress bar and colour, on a pseudo-terminal."""

import contextlib
import os
import pty
import re
import signal
import subprocess
import termios
from pathlib import Path

from cli.command import PATIENCE, CommandTest, finish, wait_for_progress

ENDLESS = "1e15", "--devices", "cpu:1"
ERASE = "\r\x1b[K"
COLOUR = r"\x1b\[[0-9;]*m"


class Terminal(CommandTest):
    def on_terminal(self, *arguments: object, columns: int = 100, **settings: object) -> None:
        self.screen, device = pty.openpty()
        termios.tcsetwinsize(device, (24, columns))
        self.shown = ""
        self.process = self.start(*arguments, **{"stdout": device, "stderr": device, **settings})
        os.close(device)

    def read_until(self, pattern: str = r"(?!)") -> str:
        """Reads on to a match, or to the end of the program."""
        signal.alarm(PATIENCE)
        with contextlib.suppress(OSError):
            while not re.search(pattern, self.shown):
                self.shown += os.read(self.screen, 4096).decode()
        signal.alarm(0)
        return self.shown

    def interrupt(self) -> str:
        self.process.send_signal(signal.SIGINT)
        shown = self.read_until()
        self.assertEqual(self.process.wait(PATIENCE), 130)
        return shown

    def frames(self) -> list[str]:
        return re.findall(r"\r([^\r\x1b]+)\x1b\[K", self.shown)

    def test_the_bar_shows_rate_and_eta_and_is_erased(self) -> None:
        self.on_terminal(*ENDLESS)
        self.read_until(r"(?s)(ETA \d.*){2}\x1b\[K")
        self.assertRegex(self.frames()[-1], r"\A\[[#.]+\] +[\d.]+% +[\d.]+ [kMG]/s +ETA \d")
        self.assertIn(ERASE + "primes-multigpu: stopped at", self.interrupt())
        self.assertLess(max(map(len, self.frames())), 80)

    def test_the_bar_never_wraps(self) -> None:
        self.on_terminal(*ENDLESS, columns=20)
        self.read_until("%")
        self.interrupt()
        self.assertLess(max(map(len, self.frames())), 20)

    def test_no_bar_where_it_is_unwanted(self) -> None:
        """By the first timed save a bar would be showing."""
        saving = *ENDLESS, "--checkpoint", "slow", "--checkpoint-every", "0.5"
        for options, terminal_type in (["-q"], "xterm"), ([], "dumb"):
            self.on_terminal(*saving, *options, env={"TERM": terminal_type})
            wait_for_progress(Path("slow"))
            self.assertNotIn("\x1b", self.interrupt())
        process = self.start(*saving)
        wait_for_progress(Path("slow"))
        process.terminate()
        self.assertRegex(finish(process).stderr, r"\Aprimes-multigpu: stopped at [^\n\x1b]*\n\Z")

    def test_a_listing_into_a_file_has_a_bar(self) -> None:
        self.on_terminal(*ENDLESS, "-p", stdout=subprocess.DEVNULL)
        self.assertIn("ETA", self.read_until("ETA"))

    def test_no_color_is_honoured(self) -> None:
        for arguments in (100, "--devices", "cpu:1"), ("nonsense",):
            self.on_terminal(*arguments)
            self.assertRegex(self.read_until(), COLOUR)
            self.on_terminal(*arguments, env={"NO_COLOR": "1"})
            self.assertRegex(self.read_until(), "Primes|error")
            self.assertNotRegex(self.shown, COLOUR)
