name: Scrape

on:
  schedule:
    # Seven times a day, in UTC. GitHub delays or drops more runs on the hour. Keep JOB_RUNS_PER_DAY in step.
    - cron: "23 1 * * *"
    - cron: "47 4 * * *"
    - cron: "13 8 * * *"
    - cron: "37 11 * * *"
    - cron: "7 15 * * *"
    - cron: "29 18 * * *"
    - cron: "53 21 * * *"
  workflow_dispatch:
    # None has a default, which would hide the repository variable.
    inputs:
      only:
        description: Only these source ids, with commas between
        type: string
      refetch:
        description: Fetch the stored articles of these source ids again, in place of a pass
        type: string
      workers:
        description: Sources open at once
        type: string
      max_in_flight:
        description: Requests in flight at once
        type: string
      time_budget_s:
        description: Seconds for the whole run
        type: string
      dry_run:
        description: Scrape and summarise, but store nothing
        type: boolean

permissions: {}

concurrency:
  group: newspool
  cancel-in-progress: false

jobs:
  scrape:
    name: Scrape
    runs-on: ubuntu-24.04
    permissions:
      contents: write # To push to the results branch.
    # Expressions cannot add, so with a budget of your own this is GitHub's limit, and the step's timeout does the work.
    timeout-minutes: ${{ (inputs.time_budget_s || vars.JOB_TIME_BUDGET_S) && 360 || 15 }}
    env:
      JOB_TIME_BUDGET_S: ${{ inputs.time_budget_s || vars.JOB_TIME_BUDGET_S }}
    steps:
      - name: Start the clock
        id: clock
        run: |
          echo "JOB_STARTED_AT=$(date +%s)" >> "$GITHUB_ENV"
          # The action stops a hung pass two minutes after its budget, and uploads what was not pushed.
          # This timeout comes three to four minutes after that, and is for an install or an upload that hangs.
          minutes=$(awk -v s="${JOB_TIME_BUDGET_S//_/}" 'BEGIN { s += 0; print int((s > 0 ? s : 510) / 60) + 6 }')
          if ((minutes > 358)); then
            echo "::error::JOB_TIME_BUDGET_S is too long for GitHub's limit of six hours a job. Set at most 21000."
            exit 2
          fi
          echo "timeout_minutes=$minutes" >> "$GITHUB_OUTPUT"

      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      - name: Collect the news
        # Not `$/`, which actionlint cannot check. The source list needs the checkout anyway.
        uses: ./.github/actions/newspool # zizmor: ignore[self-repository]
        timeout-minutes: ${{ fromJSON(steps.clock.outputs.timeout_minutes) }}
        with:
          refetch: ${{ inputs.refetch }}
        # An input beats a variable. With neither, the value is empty, which means the default.
        env:
          JOB_ONLY: ${{ inputs.only || vars.JOB_ONLY }}
          JOB_WORKERS: ${{ inputs.workers || vars.JOB_WORKERS }}
          JOB_MAX_IN_FLIGHT: ${{ inputs.max_in_flight || vars.JOB_MAX_IN_FLIGHT }}
          JOB_DRY_RUN: ${{ inputs.dry_run || vars.JOB_DRY_RUN }}
          JOB_SOURCES: ${{ vars.JOB_SOURCES }}
          JOB_HOST_DELAY_S: ${{ vars.JOB_HOST_DELAY_S }}
          JOB_REQUEST_TIMEOUT_S: ${{ vars.JOB_REQUEST_TIMEOUT_S }}
          JOB_SOURCE_TIMEOUT_S: ${{ vars.JOB_SOURCE_TIMEOUT_S }}
          JOB_RETRIES: ${{ vars.JOB_RETRIES }}
          JOB_MAX_ARTICLES: ${{ vars.JOB_MAX_ARTICLES }}
          JOB_MAX_AGE_DAYS: ${{ vars.JOB_MAX_AGE_DAYS }}
          JOB_FULL_TEXT: ${{ vars.JOB_FULL_TEXT }}
          JOB_TRACK_EDITS: ${{ vars.JOB_TRACK_EDITS }}
          JOB_MAX_FAILED_SHARE: ${{ vars.JOB_MAX_FAILED_SHARE }}
          JOB_ALERT_AFTER_HOURS: ${{ vars.JOB_ALERT_AFTER_HOURS }}
          JOB_WATCH: ${{ vars.JOB_WATCH }}
          JOB_USER_AGENT: ${{ vars.JOB_USER_AGENT }}
          JOB_ALLOW_PRIVATE_HOSTS: ${{ vars.JOB_ALLOW_PRIVATE_HOSTS }}
          JOB_RESULTS_REMOTE: ${{ vars.JOB_RESULTS_REMOTE }}
          JOB_RESULTS_BRANCH: ${{ vars.JOB_RESULTS_BRANCH }}
          JOB_CHECKPOINT_S: ${{ vars.JOB_CHECKPOINT_S }}
          JOB_USD_PER_MINUTE: ${{ vars.JOB_USD_PER_MINUTE }}
          JOB_RUNS_PER_DAY: ${{ vars.JOB_RUNS_PER_DAY }}
          JOB_INCLUDED_USD: ${{ vars.JOB_INCLUDED_USD }}
          JOB_LOG_LEVEL: ${{ vars.JOB_LOG_LEVEL }}
          JOB_PROXY: ${{ secrets.JOB_PROXY }}
          JOB_GIT_TOKEN: ${{ secrets.JOB_GIT_TOKEN }}
          # Secrets for the source list. These three need no edit here. For any other SOURCE_ name, add a line.
          SOURCE_KEY_1: ${{ secrets.SOURCE_KEY_1 }}
          SOURCE_KEY_2: ${{ secrets.SOURCE_KEY_2 }}
          SOURCE_KEY_3: ${{ secrets.SOURCE_KEY_3 }}
