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

# The scripts are given to bash, since a checkout may lack the executable bit. With exec, a cancellation reaches them.
runs:
  using: composite
  steps:
    - name: Prepare
      id: prepare
      shell: bash
      run: exec bash "$GITHUB_ACTION_PATH/prepare.sh"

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
        EXTRA: ${{ steps.prepare.outputs.extra }}
        RESTORED: ${{ steps.restore.outputs.cache-hit }}
        SCRATCH: ${{ steps.prepare.outputs.scratch }}
        UV_PROJECT_ENVIRONMENT: ${{ steps.prepare.outputs.venv }}
      run: exec bash "$GITHUB_ACTION_PATH/install.sh"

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
      run: exec bash "$GITHUB_ACTION_PATH/pass.sh"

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
