# Deploys what is merged, one stage after another. In each of these GitHub environments, set the
# variable EKSMITH_DEPLOY_ROLE to the ARN of a role that trusts that environment.
# `eksmith permissions deploy --split` prints the managed policies to attach to it.
name: eksmith<= title => deploy

on:
  push:
    branches: [<= branch =>]
  workflow_dispatch:

permissions:
  contents: read
  id-token: write

<= defaults() =>

jobs:
<% for environment in environments %>
  deploy-<= environment.name =>:
<% if environment.after %>
    needs: [deploy-<= environment.after | join(", deploy-") =>]
<% endif %>
    if: github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    environment: "<= environment.name =>"
    # A deploy that is under way is never cut short.
    concurrency:
      group: eksmith<= suffix =>-deploy-<= environment.name =>
      cancel-in-progress: false
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

<= install() =>

<= assume(environment, "EKSMITH_DEPLOY_ROLE") =>

      - name: Deploy
        run: |
          eksmith deploy --locked --yes<= environment.flag =>

<% endfor %>
