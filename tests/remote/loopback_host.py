"""A real sshd on loopback, with a home folder of its own, behind a relay that can break the connection."""

import getpass
import os
import shlex
import shutil
import socket
import subprocess
import threading
import time
from pathlib import Path

SSHD = shutil.which("sshd", path=os.environ["PATH"] + ":/usr/sbin")


def listener():
    return socket.create_server(("127.0.0.1", 0))


class Relay:
    """Counts the bytes that come from the host.

    Each of `breaks` is for one connection: the number of bytes that it passes, and a condition for which it then waits
    before it ends. Without that wait, ssh would drop what its reader has not taken, which depends on the machine's load.
    """

    def __init__(self, port):
        self.port, self.server = port, listener()
        self.breaks, self.received, self.sockets = [], 0, []
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        while True:
            client, _ = self.server.accept()
            host = socket.create_connection(("127.0.0.1", self.port))
            self.sockets = [client, host]
            planned = self.breaks.pop(0) if self.breaks else (float("inf"), None)
            threading.Thread(target=self.serve, args=(client, host, *planned), daemon=True).start()

    def serve(self, client, host, limit, may_break):
        with client, host:
            upward = threading.Thread(target=self.copy, args=(client, host), daemon=True)
            upward.start()
            self.copy(host, client, limit, may_break)
            upward.join()

    def copy(self, source, target, limit=None, may_break=None):
        try:
            while (limit is None or limit > 0) and (data := source.recv(16384)):
                target.sendall(data)
                if limit is not None:
                    limit -= len(data)
                    self.received += len(data)
            if may_break:
                wait_until(may_break)
        except OSError:
            pass
        finally:
            self.shut([source, target])

    def cut(self):
        self.shut(self.sockets)

    @staticmethod
    def shut(sockets):
        for one in sockets:
            try:
                one.shutdown(socket.SHUT_RDWR)
            except OSError:
                pass


class LoopbackHost:
    """The ssh in `bin` knows it as gpu1. Its shell greets, as start-up files do."""

    def __init__(self, folder: Path):
        self.home, self.bin = folder / "home of ada", folder / "bin"
        for one in (self.home, self.bin):
            one.mkdir()
        for key in ("host_key", "user_key"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
        with listener() as free:
            port = free.getsockname()[1]
        login = folder / "login"
        login.write_text(
            f"cd {shlex.quote(str(self.home))}; printf 'Welcome'; echo 'No quota left' >&2\n"
            'exec env -i HOME="$PWD" PATH=/usr/bin:/bin sh -c "$SSH_ORIGINAL_COMMAND"\n'
        )
        (folder / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host_key\nAuthorizedKeysFile {folder}/user_key.pub\n"
            f"PidFile none\nStrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\nForceCommand sh {login}\n"
        )
        if os.geteuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)
        self.sshd = subprocess.Popen([SSHD, "-D", "-E", folder / "sshd.log", "-f", folder / "sshd_config"])
        self.relay = Relay(port)
        (folder / "known_hosts").write_text("loopback " + (folder / "host_key.pub").read_text())
        # Every name leads to loopback, and the one called locked has no key.
        (folder / "config").write_text(
            f"Host locked\nPubkeyAuthentication no\nHost *\nHostName 127.0.0.1\nPort {self.relay.server.getsockname()[1]}\n"
            f"User {getpass.getuser()}\nIdentityFile {folder}/user_key\nIdentitiesOnly yes\nHostKeyAlias loopback\n"
            f"UserKnownHostsFile {folder}/known_hosts\nBatchMode yes\nRequestTTY force\n"
        )
        (self.bin / "ssh").write_text(f'#!/bin/sh\nexec {shutil.which("ssh")} -F {folder}/config "$@"\n')
        (self.bin / "ssh").chmod(0o755)
        wait_until(lambda: (folder / "sshd.log").exists() and "listening" in (folder / "sshd.log").read_text())

    def stop(self):
        self.sshd.terminate()
        self.sshd.wait()


def wait_until(holds):
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline, "it never came to pass"
        time.sleep(0.02)
