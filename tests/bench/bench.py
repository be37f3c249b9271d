"""Times pgchute against other ways of doing the same work, and prints Markdown.

pgchute is timed as a whole `run --once`, with its default safety, against a private PostgreSQL
that calls fsync. A ratio is the other's time over pgchute's: the median of the rounds."""

import argparse
import contextlib
import io
import os
import shutil
import socket
import sys
import time
from pathlib import Path

import cases
import cases_documents
import cases_wide
from contest import Options, Skipped
from harness import Postgres
from report import Result, markdown
from work import Failure

GROUPS = {"targets": cases.targets, "parallel": cases.parallel,
          "modes": cases.modes, "changes": cases.changes, "rejects": cases.rejects,
          "footprint": cases.footprint, "scaling": cases.scaling, "wide": cases_wide.wide,
          "wide-small": cases_wide.wide_small,
          "documents": cases_documents.documents}


def parse_arguments() -> argparse.Namespace:
    listing = "\n".join(f"  {group}: {' '.join(case.name for case in make(1))}"
                        for group, make in GROUPS.items())
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__,
                                     epilog=f"groups and their cases:\n{listing}",
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", default=["targets"], metavar="NAME",
                        help="cases, groups or 'all' (default: targets)")
    parser.add_argument("--runs", type=int, default=3, help="rounds of each case (default: 3)")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the rows or the files")
    parser.add_argument("--pgloader", action="store_true", help="also time pgloader")
    parser.add_argument("--synced", action="store_true",
                        help="put the files on disk before the clock starts; otherwise they are "
                             "freshly written, and only pgchute waits for them to get there")
    parser.add_argument("--against", type=lambda path: Path(path).resolve(), metavar="BINARY",
                        help="compare with another pgchute, such as an earlier release")
    arguments = parser.parse_args()
    known = {"all", *GROUPS, *(case.name for make in GROUPS.values() for case in make(1))}
    if unknown := set(arguments.names) - known:
        parser.error(f"no such case or group: {', '.join(sorted(unknown))}")
    if arguments.runs < 1 or arguments.scale < 0.001:
        parser.error("--runs must be at least 1, and --scale at least 0.001")
    if arguments.pgloader and not shutil.which("pgloader"):
        parser.error("--pgloader needs pgloader on the PATH")
    return arguments


def server(tcp: bool) -> Postgres:
    """Stock settings, but for room enough that no checkpoint falls into someone's turn."""
    settings: dict[str, str | int] = {"min_wal_size": "2GB", "max_wal_size": "8GB"}
    if tcp:
        with socket.create_server(("127.0.0.1", 0)) as free:
            settings.update(listen_addresses="127.0.0.1", port=free.getsockname()[1])
    return Postgres(durable=True, **settings)


def run_case(case: cases.Case, postgres: Postgres, options: Options) -> list[Result] | None:
    """Shows progress, and returns None if a contender failed."""
    start = time.monotonic()
    try:
        # The harness prints what pgchute says.
        with contextlib.redirect_stdout(io.StringIO()):
            results: list[Result] = list(case.run(postgres, options))
    except Failure as failure:
        print(f"{case.name} FAILED: {failure}", file=sys.stderr)
        return None
    except Skipped as reason:
        print(f"{case.name} is skipped: {reason}", file=sys.stderr)
        return []
    for result in results:
        shown = [f"{head} {cell}" for head, cell in result.cells().items()
                 if cell and head not in ("Case", "Work", "Compared with")]
        print(f"{case.name} [{time.monotonic() - start:.0f} s]:", ", ".join(shown), file=sys.stderr)
    return results


def main() -> int:
    arguments = parse_arguments()
    options = Options(arguments.runs, arguments.scale, arguments.pgloader, arguments.synced,
                      arguments.against)
    chosen = [case for group, make in GROUPS.items() for case in make(options.scale)
              if {"all", group, case.name} & set(arguments.names)]
    outcomes = []
    for tcp in sorted({case.tcp for case in chosen}):
        with server(tcp) as postgres:
            with contextlib.closing(postgres.connect()) as connection:
                version = connection.get_parameter_status("server_version").split()[0]
            outcomes += [run_case(case, postgres, options) for case in chosen if case.tcp == tcp]
    print(f"PostgreSQL {version}, {len(os.sched_getaffinity(0))} cores, medians of {options.runs} "
          f"rounds at scale {options.scale:g}, files "
          f"{'already on disk' if options.synced else 'freshly written'}.\n")
    print(markdown([result for results in outcomes for result in results or []]), end="")
    return 1 if None in outcomes else 0


if __name__ == "__main__":
    sys.exit(main())
