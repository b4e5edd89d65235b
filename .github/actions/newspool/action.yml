name: newspool
description: >-
  Collect new articles from a list of news sources, commit them to the results branch, and report the cost.
  Every setting is a JOB_ variable in `env`, and every secret of the source list is a SOURCE_ variable there.
  Later steps of the job can call `newspool` with the same settings.

inputs:
  sources:
    description: The source list, as a path in the workspace. Without it, JOB_SOURCES or config/sources.toml.
    required: false
  refetch:
    description: Source ids, with commas between. Their stored articles are fetched again, in place of a pass.
    required: false
  collect:
    description: With false, there is no pass. The action only sets up the `newspool` command for later steps.
    required: false
    default: "true"

outputs:
  run_id:
    description: The id in the names of this run's files.
    value: ${{ steps.pass.outputs.run_id }}
  new_articles:
    description: How many articles were new.
    value: ${{ steps.pass.outputs.new_articles }}
  matched_articles:
    description: How many of the new articles match a topic.
    value: ${{ steps.pass.outputs.matched_articles }}
  revised_articles:
    description: How many stored articles got a later version.
    value: ${{ steps.pass.outputs.revised_articles }}
  articles_dir:
    description: The folder with this run's .jsonl files. Empty in a dry run.
    value: ${{ steps.pass.outputs.articles_dir }}
  healthy_sources:
    description: How many sources were read.
    value: ${{ steps.pass.outputs.healthy_sources }}
  unhealthy_sources:
    description: How many sources failed, timed out, were blocked or empty, or are backing off.
    value: ${{ steps.pass.outputs.unhealthy_sources }}
  billed_minutes:
    description: The run's time, rounded up to whole minutes.
    value: ${{ steps.pass.outputs.billed_minutes }}
  cost_usd:
    description: What those minutes cost.
    value: ${{ steps.pass.outputs.cost_usd }}
  unpushed:
    description: Whether the push failed, so that the results are in a workflow artifact instead.
    value: ${{ steps.pass.outputs.unpushed }}

runs:
  using: composite
  steps:
    - name: Prepare
      id: prepare
      shell: bash
      run: |
        started_at=${JOB_STARTED_AT:-$(date +%s)}
        project=$(cd "$GITHUB_ACTION_PATH/../../.." && pwd)
        scratch=$(mktemp -d "$RUNNER_TEMP/newspool-XXXXXX")
        # All that the environment depends on. It links to this Python, and to the project's code where that lies.
        # Not hashFiles, which sees only the workspace.
        digest=$({
          cat "$project"/{uv.lock,pyproject.toml} "$GITHUB_ACTION_PATH"/{action.yml,uv.txt}
          python3 -c 'import sys; print(sys.executable, sys.version)'
          echo "$project" "$RUNNER_TEMP"
        } | git hash-object --stdin)
        cat >> "$GITHUB_OUTPUT" <<END
        started_at=$started_at
        project=$project
        venv=$RUNNER_TEMP/newspool-venv
        cache_key=newspool-venv-$RUNNER_OS-$RUNNER_ARCH-$digest
        scratch=$scratch
        data_dir=${JOB_DATA_DIR:-$scratch/data}
        artifact=${scratch##*/}-unpushed
        END

    - name: Restore the environment
      id: restore
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.prepare.outputs.venv }}
        key: ${{ steps.prepare.outputs.cache_key }}

    - name: Install, unless it was restored
      id: install
      shell: bash
      working-directory: ${{ steps.prepare.outputs.project }}
      env:
        RESTORED: ${{ steps.restore.outputs.cache-hit }}
        SCRATCH: ${{ steps.prepare.outputs.scratch }}
        UV_PROJECT_ENVIRONMENT: ${{ steps.prepare.outputs.venv }}
      run: |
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
        "$SCRATCH/uv/bin/uv" sync --locked --no-default-groups --compile-bytecode

    # Now, and not at the job's end: a red run fills the cache too, and nothing that a pass writes gets into it.
    - name: Save the environment
      if: steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.prepare.outputs.venv }}
        key: ${{ steps.prepare.outputs.cache_key }}

    - name: Set up the command, and collect
      id: pass
      shell: bash
      # No JOB_ name is set here, where an empty value would hide the caller's.
      env:
        SCRATCH: ${{ steps.prepare.outputs.scratch }}
        VENV: ${{ steps.prepare.outputs.venv }}
        STARTED_AT: ${{ steps.prepare.outputs.started_at }}
        DATA_DIR: ${{ steps.prepare.outputs.data_dir }}
        SOURCES: ${{ inputs.sources }}
        REFETCH: ${{ inputs.refetch }}
        COLLECT: ${{ inputs.collect }}
        TOKEN: ${{ github.token }}
        PRIVATE: ${{ toJSON(github.event.repository.private) }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      # The folder that joins the PATH is the one that mktemp made above.
      run: | # zizmor: ignore[github-env]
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
            PRIVATE=false
          fi
          export GITHUB_EVENT_PATH=$SCRATCH/event.json
          echo "{\"repository\": {\"private\": $PRIVATE}}" > "$GITHUB_EVENT_PATH"
        fi

        unset TOKEN # The job keeps only JOB_GIT_TOKEN from the programs that it starts.

        # Before the pass, so that the command is there after a red one too. Not GITHUB_ENV, which would hand the token
        # to every later step. The file is hidden so that upload-artifact leaves it out.
        unset JOB_STARTED_AT # A later pass has its own clock.
        install -D -m 700 "$GITHUB_ACTION_PATH/command.sh" "$SCRATCH/bin/newspool"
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
        # Without exec, a cancellation would stop bash and never reach Python.
        exec timeout --foreground --verbose --kill-after=10 "$limit_s" \
          "$VENV/bin/newspool" ${REFETCH:+refetch "--source=$REFETCH"}

    - name: Keep what was not pushed
      # A pass that was killed has no outputs at all.
      if: >-
        always() && inputs.collect != 'false'
        && steps.install.outcome == 'success' && steps.pass.outputs.unpushed != 'false'
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: ${{ steps.prepare.outputs.artifact }}
        path: ${{ steps.prepare.outputs.data_dir }}
        if-no-files-found: ignore
        retention-days: 14
