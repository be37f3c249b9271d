"""Runs the examples against a throwaway PostgreSQL, and shows what they did."""

import argparse
import contextlib
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from examples import JOBS, Example
from harness import BINARY, Daemon, Postgres, wait_for

# What each example is sent, batch by batch, and how many files it has handled after each.
SCRIPT: dict[str, list[tuple[list[str], int]]] = {
    "1-reject-repeats": [(["files"], 2), (["files", "later"], 6)],
    "2-many-files": [(["files"], 3)],
    "3-unique-records": [(["files"], 4), (["later"], 5)],
    "4-dated-backups": [(["files"], 2)],
    "5-source-file": [(["files"], 3)],
    "6-filter-and-compute": [(["files"], 1)],
    "7-change-files": [(["files"], 1), (["later"], 2)],
    "8-client-snapshots": [(["files"], 2), (["later"], 3)],
    "9-workbooks": [(["files"], 1)],
    "10-hold-and-notify": [(["files"], 2), (["later"], 4)],
    "11-json-orders": [(["files"], 1)],
    "12-new-columns": [(["files"], 1), (["later"], 2)],
}


def show(postgres: Postgres, query: str) -> None:
    sys.stdout.flush()
    subprocess.run([postgres.bin / "psql", "-X", "-P", "pager=off", "-P", "footer=off",
                    "-d", postgres.conninfo(), "-c", query], check=True)


def delivered(example: Example) -> list[Path]:
    """The files that were sent, wherever they are now."""
    paths = [path.relative_to(example.folder) for path in example.folder.glob("*/**/*.*")]
    return sorted(path for path in paths if path.parts[0] not in ("files", "later")
                  and "work" not in path.parts)


def archived(example: Example) -> int:
    return sum(not path.name.endswith(".reason.txt") for path in delivered(example)
               if example.folder / path.parent != example.incoming)


def play(name: str, example: Example, postgres: Postgres) -> None:
    comment = example.config.read_text().split("\ndatabase")[0]
    print(f"\n== conf/examples/{name}\n{comment}\n")
    for batches, count in SCRIPT[name]:
        example.send(*batches)
        wait_for(lambda: archived(example) >= count, f"the files of {name}")
    show(postgres, f"TABLE {example.table} ORDER BY 1")
    print("\n".join(f" {path}" for path in delivered(example)))


def stay(examples: list[Example], daemons: list[Daemon], postgres: Postgres) -> None:
    print("Still running. Drop files in:")
    for example in examples:
        print(f"  {example.incoming}  (table {example.table})")
    exports = " ".join(f"{name}={value}" for name, value in examples[0].env.items())
    print(f"Look, from another terminal:\n  export {exports}\n  {postgres.bin}/psql\n"
          f"  {BINARY} history -c {examples[0].config}\nCtrl-C stops it and removes everything.\n")
    shown = [len(daemon.log()) for daemon in daemons]
    while True:
        for index, daemon in enumerate(daemons):
            log = daemon.log()
            print(log[shown[index]:], end="", flush=True)
            shown[index] = len(log)
        time.sleep(0.2)


def run(stack: contextlib.ExitStack, stays: bool) -> None:
    postgres = stack.enter_context(Postgres(durable=True))
    root = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="pgchute-")))
    examples, daemons = [], []
    for name in JOBS:
        example = Example(name, root / name.split("-")[0], postgres, "postgres")
        examples.append(example)
        daemons.append(Daemon(example.config, root / f"{name}.log", env=example.env))
        stack.callback(daemons[-1].stop)
        example.wait_until_watched()
        play(name, example, postgres)
    print("\n== The status table\n")
    show(postgres, "SELECT id, feed, file_name, status, rows_loaded, rows_duplicate, duplicate_of "
                   "FROM pgchute.file_load_status ORDER BY id")
    if stays:
        stay(examples, daemons, postgres)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev demo", description=__doc__)
    parser.add_argument("--stay", action="store_true", help="keep running until Ctrl-C")
    arguments = parser.parse_args()
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
        run(stack, arguments.stay)


if __name__ == "__main__":
    main()
