"""Holds the frames that the recorder reads from this interpreter against its own traceback. Usage: python_frames.py PROBE"""

import ctypes
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor

probe = ctypes.CDLL(sys.argv[1]).describeFrames
probe.restype = ctypes.c_char_p


def größe(_=None):
    read, known = probe().decode().splitlines(), traceback.extract_stack()[::-1]
    assert [line.rpartition(":")[0] for line in read] == [f"{frame.filename}:{frame.lineno}" for frame in known], read
    assert read[0].endswith(":größe"), read


def generator():
    yield größe()


class Built:
    def __init__(self):
        list(map(größe, generator()))


for _ in range(100):
    Built()
ThreadPoolExecutor().submit(größe).result()
