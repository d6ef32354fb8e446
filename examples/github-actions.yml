# Copy this to .github/workflows/callisto.yml, and set the two lines that are marked. docs/setup.md has the rest.
name: Callisto

on:
  # To comment on forks' pull requests too, make this pull_request_target. No step runs their code.
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: callisto-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  impact:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      # This is Callisto's source, not your project's: it fetches the pull request itself.
      - uses: actions/checkout@v5
        with:
          repository: YOUR_ORG/callisto # Set this to your copy. A private one also needs `token`.
          ref: COMMIT_HASH # Set this to the commit to run.
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - run: npm ci
      - run: node dist/cli/main.js impact --post --fail-on breaking
        env:
          GITHUB_TOKEN: ${{ github.token }}
