"""A stand-in for ssh and its server. As there, a command crosses the network, and gets only the login's environment."""

import os
import select
import signal
import socket
import sys

PORT = 22
OUT, ERR, STATUS = 1, 2, 3


def call(arguments):
    while arguments[0].startswith("-"):
        del arguments[0]
    host, *command = arguments
    try:
        server = socket.create_connection((host, PORT))
        server.sendall(os.fsencode(" ".join(command)))
        server.shutdown(socket.SHUT_WR)
        frames = server.makefile("rb")
        while head := frames.read(3):
            number = int.from_bytes(head[1:], "big")
            if head[0] == STATUS:
                return number
            os.write(head[0], frames.read(number))
    except OSError as error:
        print(f"ssh: {host}: {error.strerror}", file=sys.stderr)
    return 255


def answer(client, login):
    command = client.makefile("rb").read()
    with open(login, "rb") as file:
        variables = dict(entry.split(b"=", 1) for entry in file.read().split(b"\0"))
    pipes = {kind: os.pipe() for kind in (OUT, ERR)}
    actions = [(os.POSIX_SPAWN_DUP2, writing, kind) for kind, (_, writing) in pipes.items()]
    shell = os.posix_spawn("/bin/sh", ["sh", "-c", command], variables, file_actions=actions, setsid=True, setsigdef=[signal.SIGPIPE])
    kinds = {reading: kind for kind, (reading, _) in pipes.items()}
    for _, writing in pipes.values():
        os.close(writing)
    while kinds:
        for reading in select.select(kinds, [], [])[0]:
            if text := os.read(reading, 4096):
                client.sendall(bytes([kinds[reading]]) + len(text).to_bytes(2, "big") + text)
            else:
                del kinds[reading]
    client.sendall(bytes([STATUS, 0, os.waitstatus_to_exitcode(os.waitpid(shell, 0)[1]) % 256]))


def serve(login):
    """As the first process of a host."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    server = socket.create_server(("", PORT))
    print("ready", flush=True)
    while True:
        with server.accept()[0] as client:
            if os.fork() == 0:
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                try:
                    answer(client, login)
                finally:
                    os._exit(0)


if __name__ == "__main__":
    sys.exit(serve(sys.argv[2]) if sys.argv[1] == "--serve" else call(sys.argv[1:]))
