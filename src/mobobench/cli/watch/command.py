"""Serving a study's page, and building it again when a reader asks and the results have changed."""

import gc
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from mobobench.cli.watch.pages import page_of, stamps_of
from mobobench.cli.watch.server import PageServer
from mobobench.core.errors import InputError
from mobobench.report.page.render import render_waiting

# The search needs the cores. Looking takes at most 1% of one, and building 20%.
_REST_AFTER_LOOKING, _REST_AFTER_BUILDING = 100, 4


def watch(find_results: Callable[[], Path], port: int) -> None:
    """Until Ctrl-C. `find_results` is asked until its folder exists."""
    results = find_results()
    with PageServer(port) as server, suppress(KeyboardInterrupt):
        threading.Thread(target=server.serve_forever, args=[None], daemon=True).start()
        print(f"Watching {results} at {server.url} until Ctrl-C.", flush=True)
        shown = None
        while True:
            began = time.thread_time()
            if not results.is_dir():
                with suppress(InputError):  # The study file is being edited.
                    results = find_results()
            stamps, rest = stamps_of(results), _REST_AFTER_LOOKING
            if stamps != shown:
                shown, rest = stamps, _REST_AFTER_BUILDING
                server.publish(_page(results))
                gc.collect()  # Figures are cycles, and our commands seldom look for those.
            time.sleep(rest * (time.thread_time() - began))
            server.is_asked_for.wait()
            server.is_asked_for.clear()


def _page(results: Path) -> str:
    with suppress(InputError, OSError):  # The run may have been replacing a file.
        return page_of(results)
    try:
        return page_of(results)
    except (InputError, OSError) as error:
        return render_waiting(results.resolve().name, str(error))
