import argparse
from pathlib import Path

from publication.documents import DOCUMENTS, regenerated
from publication.folders import publish

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m publication", description="Regenerate the tables in the docs.")
    parser.add_argument("results", nargs="*", type=Path, help="folders of finished studies to publish first")
    for folder in parser.parse_args().results:
        publish(folder)
    for path in DOCUMENTS:
        path.write_text(regenerated(path), "utf-8")
