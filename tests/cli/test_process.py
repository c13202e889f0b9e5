import os
import signal
import subprocess
import sys

import psutil
import pytest

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")

BUSY = """
import os, sys, time
import click
from betastar.cli import commands, main
from betastar.counting.images import workers

def work(number):
    print(os.getpid(), flush=True)
    time.sleep(60)

@click.command()
def betastar():
    workers.ALONE_SECONDS = 0
    with workers.Workers(2) as pool:
        list(pool.map(work, range(9), 9, ""))

commands.betastar = betastar
main()
"""

INTERRUPTED_IMPORT = """
import signal, sys

class Interrupter:
    def find_spec(self, name, path, target=None):
        if name == "numpy":
            signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Interrupter())
from betastar.cli import main
main()
"""


@posix
def test_sigterm_stops_the_workers():
    with subprocess.Popen([sys.executable, "-c", BUSY], stdout=-1, stderr=-1, text=True) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.send_signal(signal.SIGTERM)
        _, errors = parent.communicate(timeout=50)
    assert (parent.returncode, errors) == (143, "Interrupted.\n")
    assert not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE


@posix
def test_ctrl_c_during_imports(cada_file):
    done = subprocess.run([sys.executable, "-c", INTERRUPTED_IMPORT, "rank", cada_file], capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"Interrupted.\n")


@posix
def test_a_closed_standard_input():
    command = [sys.executable, "-m", "betastar", "rank", "-"]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=lambda: os.close(0))
    assert done.returncode == 2 and "empty" in done.stderr


@pytest.mark.parametrize("options", [("--at", 1, "--at", 2), ("--at=1", "--roc", "--at", 2)])
def test_an_option_with_two_values_is_refused(cli, cada_file, options):
    assert '--at takes one value, but is given "1" and "2"' in cli.refusal("rank", cada_file, *options)


def test_repeats_that_lose_nothing_are_accepted(cli, cada_file):
    found = cli.json("rank", cada_file, "--at", 2, "--at", 2, "--beta", 3, "--beta", 4, "--roc", "--roc")
    assert found["ranked_at"] == 2 and {3, 4} <= {audit["beta"] for audit in found["audits"]}
