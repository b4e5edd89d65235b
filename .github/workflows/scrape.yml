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
    # ubuntu-slim ends a job after 15 minutes, which holds a budget of 600 s, the stop of a hung pass, and an upload.
    # A longer budget gets a runner that can hold it, unless the variable names one.
    runs-on: ${{ vars.NEWSPOOL_RUNNER || (inputs.time_budget_s || vars.JOB_TIME_BUDGET_S) <= 600 && 'ubuntu-slim' || 'ubuntu-24.04' }}
    permissions:
      contents: write # To push to the results branch.
      issues: write # For JOB_DIGEST_TO=issue.
    # Expressions cannot add, so with a long budget this is GitHub's limit, and the step's timeout does the work.
    timeout-minutes: ${{ (vars.NEWSPOOL_RUNNER == 'ubuntu-slim' || (inputs.time_budget_s || vars.JOB_TIME_BUDGET_S) <= 600) && 15 || 360 }}
    steps:
      - name: Start the clock, and fit the run to its runner
        id: plan
        env:
          # The same as runs-on, which no context repeats.
          LABEL: ${{ vars.NEWSPOOL_RUNNER || (inputs.time_budget_s || vars.JOB_TIME_BUDGET_S) <= 600 && 'ubuntu-slim' || 'ubuntu-24.04' }}
          CHOSEN: ${{ vars.NEWSPOOL_RUNNER }}
          BUDGET: ${{ inputs.time_budget_s || vars.JOB_TIME_BUDGET_S }}
        run: |
          echo "started_at=$(date +%s)" >> "$GITHUB_OUTPUT"

          case $RUNNER_ENVIRONMENT/${LABEL,,} in
            */ubuntu-slim) price=0.002 ;;
            self-hosted/*) price=0 ;;
            */*-arm) price=0.005 ;;
            *) price=0.006 ;;
          esac
          echo "usd_per_minute=$price" >> "$GITHUB_OUTPUT"

          seconds=$(awk -v s="${BUDGET//_/}" 'BEGIN { s += 0; printf "%.0f", (s > 0 ? s : 510) }')
          if [[ ${LABEL,,} == ubuntu-slim ]] && ((seconds > 600)); then
            echo "::warning::JOB_TIME_BUDGET_S does not fit the 15 minutes of ubuntu-slim, so this run has 600 s." \
              "Set at most 600, or set the variable NEWSPOOL_RUNNER to ubuntu-24.04."
            seconds=600
            echo "shortened_budget_s=$seconds" >> "$GITHUB_OUTPUT"
          elif ((seconds > 21180)); then
            echo "::error::JOB_TIME_BUDGET_S is too long for GitHub's limit of six hours a job. Set at most 21000."
            exit 2
          elif [[ -z $CHOSEN && $LABEL != ubuntu-slim ]]; then
            echo "::notice::This run is on $LABEL, at three times the price of ubuntu-slim, whose 15 minutes hold" \
              "a JOB_TIME_BUDGET_S of at most 600. Set that, or set the variable NEWSPOOL_RUNNER to $LABEL to stay."
          fi

          # The action stops a hung pass two minutes after its budget, and uploads what was not pushed.
          # This timeout comes at least two minutes after that, and is for an install or an upload that hangs.
          echo "timeout_minutes=$((seconds > 600 ? seconds / 60 + 6 : 14))" >> "$GITHUB_OUTPUT"

      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      - name: Collect the news
        id: news
        # Not `$/`, which actionlint cannot check. The source list needs the checkout anyway.
        uses: ./.github/actions/newspool # zizmor: ignore[self-repository]
        timeout-minutes: ${{ fromJSON(steps.plan.outputs.timeout_minutes) }}
        with:
          refetch: ${{ inputs.refetch }}
        # An input beats a variable. With neither, the value is empty, which means the default.
        env:
          JOB_ONLY: ${{ inputs.only || vars.JOB_ONLY }}
          JOB_WORKERS: ${{ inputs.workers || vars.JOB_WORKERS }}
          JOB_MAX_IN_FLIGHT: ${{ inputs.max_in_flight || vars.JOB_MAX_IN_FLIGHT }}
          JOB_TIME_BUDGET_S: ${{ steps.plan.outputs.shortened_budget_s || inputs.time_budget_s || vars.JOB_TIME_BUDGET_S }}
          JOB_DRY_RUN: ${{ inputs.dry_run || vars.JOB_DRY_RUN }}
          JOB_SOURCES: ${{ vars.JOB_SOURCES }}
          JOB_TOPICS: ${{ vars.JOB_TOPICS }}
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
          JOB_ARCHIVE: ${{ vars.JOB_ARCHIVE }}
          JOB_RELEASES_API: ${{ vars.JOB_RELEASES_API }}
          JOB_DIGEST_TO: ${{ secrets.JOB_DIGEST_TO || vars.JOB_DIGEST_TO }}
          JOB_DIGEST_AT: ${{ vars.JOB_DIGEST_AT }}
          TZ: ${{ vars.TZ }}
          JOB_CHECKPOINT_S: ${{ vars.JOB_CHECKPOINT_S }}
          JOB_STARTED_AT: ${{ steps.plan.outputs.started_at }}
          JOB_USD_PER_MINUTE: ${{ vars.JOB_USD_PER_MINUTE || steps.plan.outputs.usd_per_minute }}
          JOB_RUNS_PER_DAY: ${{ vars.JOB_RUNS_PER_DAY }}
          JOB_INCLUDED_USD: ${{ vars.JOB_INCLUDED_USD }}
          JOB_MONTHLY_USD: ${{ vars.JOB_MONTHLY_USD }}
          JOB_LOG_LEVEL: ${{ vars.JOB_LOG_LEVEL }}
          JOB_PROXY: ${{ secrets.JOB_PROXY }}
          JOB_GIT_TOKEN: ${{ secrets.JOB_GIT_TOKEN }}
          # Secrets for the source list. These three need no edit here. For any other SOURCE_ name, add a line.
          SOURCE_KEY_1: ${{ secrets.SOURCE_KEY_1 }}
          SOURCE_KEY_2: ${{ secrets.SOURCE_KEY_2 }}
          SOURCE_KEY_3: ${{ secrets.SOURCE_KEY_3 }}
