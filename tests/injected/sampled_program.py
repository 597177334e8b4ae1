"""Does all that a sampler could disturb, under the sampler. Usage: sampled_program.py PROBE perf|signal"""

import ctypes
import errno
import gc
import os
import signal
import subprocess
import sys
import threading
import time

probe = ctypes.CDLL(sys.argv[1])
# Python would retry a call that fails with EINTR, so these go to the C library.
libc = ctypes.CDLL(None, use_errno=True)
if sys.argv[2] == "signal":
    assert probe.forbidPerf() == 0
probe.startSampling()


def compute(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        sum(range(2000))


def nap():
    time.sleep(0.1)


def wait_briefly():
    for _ in range(300):
        compute(0.0005)
        for result in (libc.usleep(100), libc.poll(None, 0, 1)):
            assert result == 0, errno.errorcode[ctypes.get_errno()]


def wait_with_signals_blocked():
    before = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    # One signal may have been on its way. No other may follow.
    time.sleep(0.2)
    compute(0.02)
    signal.sigtimedwait([signal.SIGURG], 0)
    compute(0.05)
    assert not signal.sigpending()
    signal.pthread_sigmask(signal.SIG_SETMASK, before)


def collect():
    kept = [[] for _ in range(200_000)]
    until = time.thread_time() + 0.1
    while time.thread_time() < until:
        gc.collect()
    return kept


def contend():
    other = threading.Thread(target=compute, args=(0.1,))
    other.start()
    compute(0.1)
    other.join()


def call_native():
    probe.spinNatively(ctypes.c_void_p(100))
    thread = ctypes.c_ulong()
    for start in (probe.spinNatively, probe.napNatively):
        assert libc.pthread_create(ctypes.byref(thread), None, start, ctypes.c_void_p(100)) == 0
        assert libc.pthread_join(thread, None) == 0


def load_libraries():
    libc.dlopen.restype = ctypes.c_void_p
    for _ in range(100):
        assert libc.dlclose(ctypes.c_void_p(libc.dlopen(b"libresolv.so.2", os.RTLD_NOW))) == 0


def fork():
    for _ in range(20):
        child = os.fork()
        if child == 0:
            load_libraries()
            os._exit(7)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
    assert subprocess.check_output(["echo", "spawned"]) == b"spawned\n"


def recurse(depth):
    return recurse(depth - 1) + 1 if depth else eval(compile("sum(range(20000)) * 0", "<made>", "eval"))


def churn_threads():
    for _ in range(20):
        threads = [threading.Thread(target=lambda: (probe.watchThread(), recurse(300), compute(0.002))) for _ in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()


for task in (nap, wait_briefly, wait_with_signals_blocked, collect, contend, call_native, fork, load_libraries, churn_threads):
    task()
# This thread still runs while Python is finalized.
threading.Thread(target=compute, args=(1000,), daemon=True).start()
print(recurse(300))
