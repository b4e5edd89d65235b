version: 2

# One pull request a month for each, since every one costs a CI run. A week's wait lets a bad release be withdrawn.
updates:
  - package-ecosystem: github-actions
    directories: [/, /.github/actions/newspool]
    schedule:
      interval: monthly
    cooldown:
      default-days: 7
    groups:
      actions:
        patterns: ["*"]

  - package-ecosystem: uv
    directory: /
    schedule:
      interval: monthly
    cooldown:
      default-days: 7
    groups:
      libraries:
        patterns: ["*"]
