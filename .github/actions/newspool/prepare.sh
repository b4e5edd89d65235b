#!/usr/bin/env bash
# Chooses the action's folders and its cache key, as the step's outputs.
set -eo pipefail

started_at=${JOB_STARTED_AT:-$(date +%s)}
project=$(cd "$GITHUB_ACTION_PATH/../../.." && pwd)
scratch=$(mktemp -d "$RUNNER_TEMP/newspool-XXXXXX")
extra=
[[ $JOB_DIGEST_TO != *://* ]] || extra=send # An issue needs no Apprise.
# All that the environment depends on. It links to this Python, and to the project's code where that lies.
# Not hashFiles, which sees only the workspace.
digest=$({
  cat "$project"/{uv.lock,pyproject.toml} "$GITHUB_ACTION_PATH"/{action.yml,install.sh,uv.txt}
  python3 -c 'import sys; print(sys.executable, sys.version)'
  echo "$project" "$RUNNER_TEMP" "$extra"
} | git hash-object --stdin)
cat >> "$GITHUB_OUTPUT" <<END
started_at=$started_at
project=$project
extra=$extra
venv=$RUNNER_TEMP/newspool-venv
cache_key=newspool-venv-$RUNNER_OS-$RUNNER_ARCH-$digest
scratch=$scratch
data_dir=${JOB_DATA_DIR:-$scratch/data}
artifact=${scratch##*/}-unpushed
END
