#!/usr/bin/env bash
# Runs the Windows build of Python under Wine, with the package's dependencies: tests/wine.sh -m pytest ...
# The first call installs it all in .venv-windows. It needs wine, micromamba, MinGW and `make .venv/bin/uv`.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
home=$root/.venv-windows
export WINEPREFIX=$home/wine WINEDEBUG=-all WINEDLLOVERRIDES="ucrtbase=n,b;mscoree=;mshtml="

if [ ! "$home/installed" -nt "$root/pyproject.toml" ]; then
    [ -d "$home/python" ] || CONDA_OVERRIDE_WIN=10 micromamba create --quiet --yes --prefix "$home/python" \
        --platform win-64 --channel conda-forge python=3.14 ucrt vc14_runtime
    # pyjpegls has no wheel, and highdicom needs it only to write JPEG-LS.
    "$root/.venv/bin/uv" pip install --quiet --target "$home/python/Lib/site-packages" \
        --python-platform windows --python-version 3.14 --only-binary :all: \
        --overrides <(echo 'pyjpegls; sys_platform == "none"') --requirements "$root/pyproject.toml" pytest hypothesis
    # Wine 8 lacks the library that Rust programs, such as pydantic's core, draw random numbers from.
    x86_64-w64-mingw32-gcc -shared -x c - -o "$home/python/bcryptprimitives.dll" <<'C'
#include <windows.h>
#include <ntsecapi.h>
BOOL ProcessPrng(BYTE *buffer, SIZE_T size) { return RtlGenRandom(buffer, size); }
C
    rm -f "$home/python/DLLs/_wmi.pyd"  # it crashes Wine 8, and `platform` does without it
    wine winecfg -v win10
    touch "$home/installed"
fi

# Python needs its standard streams to be pipes or a console, which a caller's may not be.
PYTHONPATH="Z:$root" WINEPATH="Z:$home/python/Library/bin" wine "$home/python/python.exe" "$@" </dev/null 2>&1 | cat
