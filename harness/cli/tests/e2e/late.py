"""Runs a program in a pty of its own, and passes on its `input` or its `output` some seconds late."""

import os
import pty
import queue
import re
import sys
import termios
import threading
import time
import tty

CHUNK = 65536
ANSWER = re.compile(rb"\x1b(\]|\[\?|\[\d+;\d+R)")


def deliver(pieces: "queue.Queue[tuple[float, bytes]]", target: int) -> None:
    while True:
        due, piece = pieces.get()
        time.sleep(max(0.0, due - time.monotonic()))
        while piece:
            piece = piece[os.write(target, piece) :]
        pieces.task_done()


def main() -> int:
    direction, seconds, *command = sys.argv[1:]
    child, inner = pty.fork()
    if child == 0:
        os.execv(command[0], command)
    termios.tcsetwinsize(inner, (40, 120))
    tty.setraw(0)
    delays = {"input": 0.0, "output": 0.0}
    inputs: queue.Queue[tuple[float, bytes]] = queue.Queue()
    outputs: queue.Queue[tuple[float, bytes]] = queue.Queue()

    def read_keys() -> None:
        while True:
            keys = os.read(0, CHUNK)
            # Nothing is late until the first key: a CLI gives up on a terminal that is slow to answer at its start.
            if not ANSWER.match(keys):
                delays[direction] = float(seconds)
            inputs.put((time.monotonic() + delays["input"], keys))

    threading.Thread(target=read_keys, daemon=True).start()
    for arguments in [(inputs, inner), (outputs, 1)]:
        threading.Thread(target=deliver, args=arguments, daemon=True).start()
    try:
        while screen := os.read(inner, CHUNK):
            outputs.put((time.monotonic() + delays["output"], screen))
    except OSError:
        pass  # The program has closed its terminal.
    outputs.join()
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


if __name__ == "__main__":
    os._exit(main() & 255)
