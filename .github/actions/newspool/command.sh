#!/usr/bin/env bash
# The `newspool` of later steps. The action copies it into a folder on the PATH, beside a file of its own settings.

here=${BASH_SOURCE[0]%/*}
declare -A action
# shellcheck source=/dev/null
source "$here/.settings" || exit

changed() { [[ -n ${!1} && ${!1} != "${action[$1]}" ]]; }

# The token goes only where the action sent it, and another remote has releases of its own.
if changed JOB_RESULTS_REMOTE; then
  unset 'action[JOB_GIT_TOKEN]' 'action[JOB_RELEASES_API]'
elif changed JOB_RELEASES_API; then
  unset 'action[JOB_GIT_TOKEN]'
fi

for name in "${!action[@]}"; do
  if [[ $name == JOB_* && -z ${!name} ]]; then
    export "$name=${action[$name]}"
  fi
done
# No `env` undoes the guard against writing from another branch.
[[ ${action[JOB_DRY_RUN]} != true ]] || export JOB_DRY_RUN=true
# A folder of its own, so that a later pass touches neither the checkout nor the action's `articles_dir`.
export JOB_DATA_DIR=${JOB_DATA_DIR:-$here/../data-$$}
# The runner's own event may not say whether the repository is private.
export GITHUB_EVENT_PATH=${action[GITHUB_EVENT_PATH]}

exec "${action[VENV]}/bin/newspool" "$@"
