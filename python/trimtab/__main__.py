"""The `trimtab` command."""

import os
import signal
import sys

from ._running import PROGRAM


def main() -> None:
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(PROGRAM, ["trimtab", *sys.argv[1:]])


if __name__ == "__main__":
    main()
