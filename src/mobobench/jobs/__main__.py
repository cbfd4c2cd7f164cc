import importlib
import signal
import sys
from pathlib import Path

from mobobench.errors import InputError
from mobobench.jobs import FINISHED, use_one_thread

if __name__ == "__main__":
    # Ctrl-C ends a job at once. Writes are atomic, and an interrupted evaluation must not be recorded as failed.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    use_one_thread()
    try:
        importlib.import_module(f"mobobench.jobs.{sys.argv[1]}").main(Path(sys.argv[2]), *sys.argv[3:])
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
    print(FINISHED)
