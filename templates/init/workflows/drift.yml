# Fails each night on which a cluster differs from what was deployed. Set each EKSMITH_READ_ROLE_
# variable of the repository to the ARN of a role that trusts the default branch, and only reads.
# `eksmith permissions lock drift --split` prints the managed policies to attach to it.
name: eksmith<= title => drift

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read
  id-token: write

<= defaults() =>

jobs:
<% for environment in environments %>
  drift-<= environment.name =>:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

<= install() =>

<= assume(environment, environment.read_role) =>

      - name: Look for drift
        run: |
          eksmith drift --output markdown<= environment.flag => | tee -a "$GITHUB_STEP_SUMMARY"

<% endfor %>
