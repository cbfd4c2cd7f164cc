import importlib
import os
import sys
from pathlib import Path

from mobobench.errors import InputError
from mobobench.jobs import FINISHED

if __name__ == "__main__":
    # Set before any numerical library loads. One thread also fixes the order of sums, and so the results.
    for library in ("OMP", "OPENBLAS", "MKL", "NUMEXPR"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    try:
        importlib.import_module(f"mobobench.jobs.{sys.argv[1]}").main(Path(sys.argv[2]), *sys.argv[3:])
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
    print(FINISHED)
