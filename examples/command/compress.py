"""Compress some of Python's own source code, and print the result as JSON."""

import argparse
import bz2
import inspect
import json
import lzma
import zlib

parser = argparse.ArgumentParser()
parser.add_argument("--codec", choices=["zlib", "bz2", "lzma"])
parser.add_argument("--level", type=int)
options = parser.parse_args()

text = (inspect.getsource(argparse) + inspect.getsource(inspect)).encode()
if options.codec == "lzma":
    packed = lzma.compress(text, preset=options.level)
else:
    packed = {"zlib": zlib, "bz2": bz2}[options.codec].compress(text, options.level)
print(json.dumps({"ratio": len(text) / len(packed)}))
