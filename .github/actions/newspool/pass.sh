#!/usr/bin/env bash
# Sets up the `newspool` command for later steps, and makes the pass. action.yml sets the variables.
set -eo pipefail

export JOB_SOURCES=${SOURCES:-$JOB_SOURCES}
export JOB_RESULTS_REMOTE=${JOB_RESULTS_REMOTE:-$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git}

# The workflow's token goes to no other host.
api=${JOB_RELEASES_API:-$GITHUB_API_URL/}
if [[ $JOB_RESULTS_REMOTE == "$GITHUB_SERVER_URL"/* && $api == "$GITHUB_API_URL"/* ]]; then
  export JOB_GIT_TOKEN=${JOB_GIT_TOKEN:-$TOKEN}
fi

# A schedule runs only on the default branch, whether or not its event names that branch.
if [[ $GITHUB_EVENT_NAME != schedule && $GITHUB_REF != "refs/heads/$DEFAULT_BRANCH" ]]; then
  echo "This is a dry run, since $GITHUB_REF is not the default branch."
  export JOB_DRY_RUN=true
fi

# The job learns from the event whether it would republish full text. In doubt, it must not.
if [[ $PRIVATE != true && $PRIVATE != false ]]; then
  if ! PRIVATE=$(GH_TOKEN=$TOKEN timeout 10 gh api "repos/$GITHUB_REPOSITORY" --jq .private); then
    echo "::warning::GitHub did not say whether this repository is private, so this run takes it to be public."
    # The mark keeps the repository's name out of the User-Agent.
    PRIVATE='false, "is_guessed": true'
  fi
  export GITHUB_EVENT_PATH=$SCRATCH/event.json
  echo "{\"repository\": {\"private\": $PRIVATE}}" > "$GITHUB_EVENT_PATH"
fi

unset TOKEN # The job keeps only JOB_GIT_TOKEN from the programs that it starts.

# Before the pass, so that the command is there after a red one too. Not GITHUB_ENV, which would hand the token
# to every later step. The file is hidden so that upload-artifact leaves it out.
unset JOB_STARTED_AT # A later pass has its own clock.
mkdir -p "$SCRATCH/bin"
install -m 700 "$GITHUB_ACTION_PATH/command.sh" "$SCRATCH/bin/newspool"
install -m 600 /dev/null "$SCRATCH/bin/.settings"
for name in "${!JOB_@}" GITHUB_EVENT_PATH VENV; do
  printf 'action[%s]=%q\n' "$name" "${!name}"
done > "$SCRATCH/bin/.settings"
echo "$SCRATCH/bin" >> "$GITHUB_PATH"

case ${COLLECT,,} in
  true | "") export JOB_STARTED_AT=$STARTED_AT JOB_DATA_DIR=$DATA_DIR ;;
  false) exit 0 ;;
  *) echo "::error::The input collect must be true or false." && exit 2 ;;
esac

# The pass ends itself within its budget. This limit is for one that hangs.
# A timeout-minutes on the action would cancel the upload below as well.
limit_s=$(awk -v s="${JOB_TIME_BUDGET_S//_/}" 'BEGIN { s += 0; print (s > 0 ? s : 510) + 120 }')
# A runner does not tell its label, so ubuntu-slim is known by its price.
if [[ $JOB_USD_PER_MINUTE == 0.002 ]] && ((${limit_s%.*} > 720)); then
  echo "::warning::JOB_TIME_BUDGET_S does not fit ubuntu-slim, which ends a job after 15 minutes and drops" \
    "what was not pushed. Set at most 600, or run on ubuntu-24.04 and remove JOB_USD_PER_MINUTE."
fi
[[ $REFETCH == *[![:space:]]* ]] || REFETCH= # Like a blank setting, a blank input is none.
# Without exec, a cancellation would stop bash and never reach Python.
exec timeout --foreground --verbose --kill-after=10 "$limit_s" \
  "$VENV/bin/newspool" ${REFETCH:+refetch "--source=$REFETCH"}
