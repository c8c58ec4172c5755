#!/usr/bin/env bash
# Runs the Windows build of Python under Wine, with the package's dependencies: tests/wine.sh -m pytest ...
# The first call installs it all in .venv-windows. It needs wine, micromamba and `make .venv/bin/uv`.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
home=$root/.venv-windows
export WINEPREFIX=$home/wine WINEDEBUG=-all WINEDLLOVERRIDES="ucrtbase=n,b;mscoree=;mshtml="

if [ ! "$home/installed" -nt "$root/pyproject.toml" ]; then
    [ -d "$home/python" ] || CONDA_OVERRIDE_WIN=10 micromamba create --quiet --yes --prefix "$home/python" \
        --platform win-64 --channel conda-forge python=3.11 ucrt vc14_runtime
    # Wine 8 cannot load what recent Rust builds, which later pydantic and hypothesis bring.
    "$root/.venv/bin/uv" pip install --quiet --target "$home/python/Lib/site-packages" \
        --python-platform windows --python-version 3.11 --only-binary :all: \
        --requirements "$root/pyproject.toml" pydantic==2.7.1 typer==0.16.0 pytest "hypothesis<6.130"
    wine winecfg -v win10
    touch "$home/installed"
fi

# Python needs its standard streams to be pipes or a console, which a caller's may not be.
PYTHONPATH="Z:$root" WINEPATH="Z:$home/python/Library/bin" wine "$home/python/python.exe" "$@" </dev/null 2>&1 | cat
