"""The command line. Exit codes: 0 done, 1 failed, 2 wrong usage."""

import io
import sys
from collections.abc import Sequence
from contextlib import suppress

from ..core.messages import LipSyncError, Message
from . import actions, bake, batch, convert, export, make_face, make_mouth
from .options import Parser, UsageError, complain

# Each has a SUMMARY, `add_arguments` and `run`.
COMMANDS = {
    "bake": bake,
    "convert": convert,
    "batch": batch,
    "actions": actions,
    "export": export,
    "make-face": make_face,
    "make-mouth": make_mouth,
}


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Windows redirects in a code page that lacks most letters
    parser = Parser(prog="lipsync", description="Animate a character's mouth from speech or a timing file.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, command in COMMANDS.items():
        summary = command.SUMMARY
        own = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:])
        command.add_arguments(own)
        own.set_defaults(run=command.run)
    try:
        options = parser.parse_args(arguments)
        return int(options.run(options))
    except LipSyncError as error:
        complain(error)
        return 2 if isinstance(error, UsageError) else 1
    except OSError as error:  # such as a folder that may not be read, or a closed pipe
        complain(Message("{cause}", cause=error))
        return 1
    except SystemExit as stop:  # --help; `blender --command` needs a return value
        return int(stop.code or 0)
    except KeyboardInterrupt:
        return 130
    finally:
        with suppress(OSError):
            sys.stdout.flush()
