#!/usr/bin/env bash
# Installs newspool into UV_PROJECT_ENVIRONMENT, unless the cache has supplied it.
set -eo pipefail

# Where python3 is too old, the environment links to a Python that uv fetched, which is not in the cache.
if [[ $RESTORED == true && -x $UV_PROJECT_ENVIRONMENT/bin/python ]]; then
  exit 0
fi
rm -rf "$UV_PROJECT_ENVIRONMENT" # A restore that broke off leaves half of one.
# Not setup-uv, which skips its check for a uv that is newer than itself.
# With --target, pip also works where the system manages Python.
python3 -m pip install --quiet --disable-pip-version-check --target "$SCRATCH/uv" \
  --require-hashes --only-binary :all: --requirement "$GITHUB_ACTION_PATH/uv.txt"
# The bytecode goes into the cache, so that no later run compiles a library.
"$SCRATCH/uv/bin/uv" sync --locked --no-default-groups --compile-bytecode ${EXTRA:+"--extra=$EXTRA"}
