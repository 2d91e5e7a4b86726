#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image. It fails unless the solution earns full marks confined.
set -euo pipefail
umask 022
root="${AUTOGRADER_ROOT:-/autograder}"
source "$root/source/settings.sh"
python="$root/python/bin/python"

if ! python3 -m pip --version >/dev/null 2>&1 || [[ "$(/sbin/ldconfig -p)" != *libseccomp.so.2* ]]; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends python3-pip libseccomp2
fi

# Gradescope's own harness needs the system's Python, so ours goes beside it, where a kernel's user can read it.
# rattler is the conda project's installer.
tools="$(mktemp -d)"
trap 'rm -rf "$tools"' EXIT
python3 -m pip install --quiet --no-cache-dir --target "$tools" py-rattler==0.30.2
PYTHONPATH="$tools" python3 - "$python_version" "$root/python" "$tools/cache" <<'PYTHON'
import asyncio, os, pathlib, sys
import rattler

async def install(version, prefix, cache):
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], [f"python {version}.*", "pip"], virtual_packages=machine)
    await rattler.install(records, target_prefix=prefix, cache_dir=pathlib.Path(cache), show_progress=False)

asyncio.run(install(*sys.argv[1:]))
os._exit(0)  # so that rattler's threads cannot abort Python while it shuts down
PYTHON

"$python" -m pip install --quiet --no-cache-dir --requirement "$root/source/requirements.txt"
packages="$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')"
cp -R "$root/source/toolkit/autograder" "$packages/"
"$python" -m compileall -q "$packages/autograder"

chmod o+x "$root"
chmod -R a+rX "$packages/autograder"
find "$root" -mindepth 1 -maxdepth 1 ! -name python -exec chmod go-rwx {} +
"$python" -P -m autograder.gradescope.run prove "$root"
