"""The `zellner` command."""

import gc
import os
import sys
from collections.abc import Sequence

from zellner.errors import ZellnerError, printable


def main(arguments: Sequence[str] | None = None) -> int:
    from cyclopts import CycloptsError

    from zellner.cli.commands import app

    try:
        app(arguments, exit_on_error=False, print_error=False, result_action="return_value")
        sys.stdout.flush()
    except (ZellnerError, CycloptsError) as error:
        print(f"zellner: error: {printable(' '.join(str(error).splitlines()))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("zellner: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:  # As when piped into `head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0


def run() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # Imports make objects by the hundred thousand, and sweeping them, on the way in or out, frees nothing.
    gc.set_threshold(50_000)
    status = main()
    gc.freeze()
    sys.exit(status)
