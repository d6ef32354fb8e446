# The GitHub App's manifest. `callisto setup github` registers it, and `callisto doctor` compares the App with it.
name: Callisto
description: Says what a dbt pull request will break and whom it reaches, by column.
public: false

# The host in all three stands for your server's.
url: https://callisto.example.com
callback_urls:
  - https://callisto.example.com/auth/github/callback
hook_attributes:
  url: https://callisto.example.com/api/github/webhooks

default_events:
  - check_run
  - check_suite
  - issue_comment
  - merge_group
  - pull_request
  - pull_request_review_comment
  - push

default_permissions:
  checks: write # the check run
  contents: read # fetching the base branch and the pull request
  issues: read # hearing a question in a pull request's conversation
  merge_queues: read # checking a merge queue's commits
  metadata: read # required of every App
  pull_requests: write # the comment, suggested changes and answers
