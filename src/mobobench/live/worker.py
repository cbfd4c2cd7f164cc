"""The process in which a user's function runs, so that a crash or a hang costs one evaluation and no more.

It reads a JSON request a line, and answers each on a pipe of its own, where no `print` can get in the way.
"""

import json
import os
import pkgutil
import sys
import threading
import time
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mobobench.user_files import load_definition


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _plain(value: Any) -> Any:
    """NumPy's and torch's numbers too."""
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return str(value)[:80]


def _failure(error: BaseException) -> dict[str, Any]:
    traceback.print_exception(error)
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith(str(Path.cwd()))
    ]
    own = [frame for frame in frames if "site-packages" not in frame.filename and frame.filename != __file__]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return {"error": f"{type(error).__name__}: {str(error)[:300]}{place}"}


def main(reference: str, requests: str, replies: str) -> None:
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    # The user's code may parse its arguments, and its children must not hold the pipes open.
    del sys.argv[1:]
    for pipe in (requests, replies):
        os.set_inheritable(int(pipe), False)
    with os.fdopen(int(requests)) as incoming, os.fdopen(int(replies), "w", buffering=1) as outgoing:
        try:
            function = load_definition(Path(), reference) if ".py:" in reference else pkgutil.resolve_name(reference)
        except Exception as error:
            print(json.dumps(_failure(error)), file=outgoing)
            return
        print("{}", file=outgoing)
        for line in incoming:
            parameters, seed, options = json.loads(line)
            started = time.perf_counter()
            try:
                returned = function(parameters, seed, **options)
                seconds = time.perf_counter() - started
                if isinstance(returned, Mapping):
                    reply: dict[str, Any] = {"returned": {str(key): _plain(value) for key, value in returned.items()}}
                else:
                    reply = {"error": f"the function returned {repr(returned)[:80]}, not a dict of objective values"}
            except (Exception, SystemExit) as error:
                seconds, reply = time.perf_counter() - started, _failure(error)
            print(json.dumps({**reply, "seconds": seconds}), file=outgoing)


if __name__ == "__main__":
    main(*sys.argv[1:])
