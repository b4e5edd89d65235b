name: News

on:
  schedule:
    # Seven times a day, in UTC. If you change how often, set JOB_RUNS_PER_DAY below.
    - cron: "23 1,5,8,11,15,18,21 * * *"
  # So the first push brings the first digest, and a mistake in an edit shows at once.
  push:
    paths: [config/**, .github/workflows/news.yml]
  workflow_dispatch:
    inputs:
      only:
        description: Only these source ids, with commas between
        type: string
      refetch:
        description: Fetch the stored articles of these source ids again, in place of a pass
        type: string

permissions: {}

concurrency:
  group: newspool
  cancel-in-progress: false

jobs:
  news:
    name: News
    runs-on: ubuntu-slim
    timeout-minutes: 15 # This runner's limit. It holds a JOB_TIME_BUDGET_S of up to 600.
    permissions:
      contents: write # To push to the results branch.
      issues: write # To open the digest as an issue.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: OWNER/newspool/.github/actions/newspool@COMMIT_SHA
        id: news
        with:
          refetch: ${{ inputs.refetch }}
        # Any other JOB_ setting goes here too. `newspool check --all` lists them.
        env:
          JOB_DIGEST_TO: issue # GitHub mails it to you.
          JOB_DIGEST_AT: "05:00" # The first pass after this time sends the day's digest.
          TZ: UTC # The zone of that time, such as Europe/Berlin.
          JOB_USD_PER_MINUTE: 0.002 # The price of ubuntu-slim.
          JOB_ONLY: ${{ inputs.only }}
