"""The native part of cspsolver, and the commands that it installs."""

import os
import signal
import sys

from .native import run_command


def _run(is_flatzinc: bool) -> int:
    # The command has its own way with Ctrl-C.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    script = os.path.realpath(sys.argv[0].removesuffix(".exe") + (".exe" if os.name == "nt" else ""))
    return run_command(script, sys.argv[1:], is_flatzinc)


def csp() -> int:
    return _run(is_flatzinc=False)


def fzn_csp() -> int:
    return _run(is_flatzinc=True)
