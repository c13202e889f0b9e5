"""The betastar command as a process: its signals and its streams.

Nothing else is imported until those are in hand, so that Ctrl-C is quiet from the start.
"""

import codecs
import gc
import io
import os
import signal
import sys
from contextlib import suppress

SPELLED = {
    "β": "beta",
    "τ": "tau",
    "κ": "kappa",
    "∞": "inf",
    "–": "-",
    "−": "-",
    "…": "...",
    "·": ".",
    "²": "^2",
}


def main() -> None:
    received = _stop_on_signals()
    # Hardly any of a run's objects form cycles, and the usual frequent search for them slows it by a tenth.
    gc.set_threshold(200_000)
    # Beside a thread that decodes, one that computes would wait 5 ms after every call to NumPy.
    sys.setswitchinterval(0.0002)
    # OpenBLAS's idle threads would spin for a tenth of a second once NumPy loads, and again for SciPy.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    try:
        _prepare_streams()
        from betastar.cli.commands import betastar

        betastar(prog_name="betastar")
    except BaseException:
        # A library that is interrupted may raise an error of its own, such as ImportError.
        if not received:
            raise
        print("Interrupted.", file=sys.stderr)
        sys.exit(128 + received[0])
    finally:
        gc.freeze()  # The last search, as Python exits, is spared too.
        # Otherwise Python retries a write that failed, and reports it a second time.
        with suppress(OSError, AttributeError):
            sys.stdout.close()


def _stop_on_signals() -> list[int]:
    """Ending by an exception stops the workers and clears unfinished files. The list gets the signal."""
    received: list[int] = []

    def stop(number: int, frame: object) -> None:
        received.append(number)
        sys.exit(128 + number)

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop)
    return received


def _prepare_streams() -> None:
    if sys.stdout is None:
        sys.exit("Standard output is closed, so there is nowhere to put the result.")
    # One that is closed counts as empty, or as discarded.
    sys.stdin = sys.stdin or os.fdopen(os.open(os.devnull, os.O_RDONLY))
    sys.stderr = sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    codecs.register_error("spell", _spell)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="spell")


def _spell(error: UnicodeError) -> tuple[str, int]:
    """Stand-ins for what a terminal that is not UTF-8 cannot show."""
    assert isinstance(error, UnicodeEncodeError)
    marks = error.object[error.start : error.end]
    return "".join(SPELLED.get(mark) or ascii(mark)[1:-1] for mark in marks), error.end
