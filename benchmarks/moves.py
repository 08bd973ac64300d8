"""Show which verdicts differ between a git revision and the working tree, on any documents.

python -m benchmarks.moves REVISION PATH… [--all]
"""

import argparse
import json
import os
import subprocess
import sys
import tarfile
from collections import Counter
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
QUIET = {"given", "unchecked", "no step"}

Steps = dict[tuple[str, int, int, int], dict[str, str]]


def steps(source: Path, paths: list[Path], cache: str) -> Steps:
    """By place, as the checker in `source` judges them."""
    command = [sys.executable, "-m", "derive", "check", "--format", "json", *map(str, paths)]
    variables = os.environ | {"PYTHONPATH": str(source), "DERIVE_CACHE_DIR": cache}
    done = subprocess.run(command, cwd=source, env=variables, capture_output=True, text=True)
    if not done.stdout:
        sys.exit(done.stderr)
    return {
        (document["path"], step["cell"] or 0, step["line"], step["column"]): step
        for document in json.loads(done.stdout)["documents"]
        for step in document["steps"]
    }


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.moves", description=__doc__)
    parser.add_argument("revision")
    parser.add_argument("paths", nargs="+", type=lambda text: Path(text).resolve())
    parser.add_argument("--all", action="store_true", help="list moves among quiet verdicts too")
    options = parser.parse_args()
    archive = subprocess.check_output(["git", "archive", options.revision], cwd=ROOT)
    with TemporaryDirectory() as old, TemporaryDirectory() as cache:
        with tarfile.open(fileobj=BytesIO(archive)) as files:
            files.extractall(old, filter="data")
        before, after = (steps(source, options.paths, cache) for source in (Path(old), ROOT))
    moves, absent = Counter[tuple[str, str]](), {"verdict": "no step", "reason": ""}
    for place in sorted(before.keys() | after.keys()):
        was, now = before.get(place, absent), after.get(place, absent)
        if (move := (was["verdict"], now["verdict"]))[0] != move[1]:
            moves[move] += 1
            if options.all or not set(move) <= QUIET:
                path, cell, line, column = place
                where = f"{path}{f' cell {cell}' if cell else ''}:{line}:{column}"
                print(f"{where}: {move[0]} → {move[1]}: {now['reason']}")
    for (was, now), count in moves.most_common():
        print(f"{count:6}  {was} → {now}")
    print(f"{moves.total()} of {len(after)} steps moved")


if __name__ == "__main__":
    main()
