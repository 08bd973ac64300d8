"""Run derive from a checkout: the same program as the `derive` command."""

from derive.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
