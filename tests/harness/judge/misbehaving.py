"""A program that offers `count`, and misbehaves on it in the way that its argument names."""

import fcntl
import json
import os
import subprocess
import sys
import time
from pathlib import Path

HELLO = {"protocol": 1, "name": "odd", "ops": ["count"], "algorithms": [], "budget": False}
LINES = {
    "prose": "computing...",
    "list": "[1]",
    "number-for-text": '{"id": ID, "count": 3}',
    "field-missing": '{"id": ID}',
    "nan": '{"id": ID, "count": NaN}',
    "overflow": '{"id": ID, "count": 1e999}',
    "wrong-id": '{"id": 99, "count": "3"}',
    "no-id": '{"count": "3"}',
    "refuses": '{"id": ID, "error": "no"}',
    "wrong": '{"id": ID, "count": "0"}',
    "nested": "[" * 100_000,
    "escapes": "\x1b[2J\x1b]0;title\x07",
}


def misbehave(how, request):
    print("last words \x1b[31m", file=sys.stderr, flush=True)
    if how.endswith("with-child"):
        # Both hold this lock for as long as they live.
        lock = os.open("family.part", os.O_CREAT | os.O_RDWR)
        fcntl.flock(lock, fcntl.LOCK_EX)
        subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"], pass_fds=[lock])
        Path("family.part").rename("family")
    match how:
        case "exits" | "exits-with-child":
            sys.exit(3)
        case "killed":
            os.kill(os.getpid(), 9)
        case "hangs" | "hangs-with-child":
            time.sleep(600)
        case "floods":
            while True:
                sys.stdout.write("x" * 65536)
        case "chatters-forever":
            while True:
                sys.stderr.write("last words\n" * 1000)
        case "bytes":
            os.write(1, b"\xff\xfe\xfa\n")
        case _:
            print(LINES[how].replace("ID", str(request["id"])), flush=True)


if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        if request["op"] == "hello":
            print(json.dumps({"id": request["id"], **HELLO}), flush=True)
        else:
            misbehave(sys.argv[1], request)
