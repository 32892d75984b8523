name: Action

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  finds-the-example:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./
        with:
          paths: examples/queue
          fail-on: never
          sarif-file: probity.sarif
      - run: jq -e 'any(.runs[0].results[]; .ruleId == "probe-ignores-error")' probity.sarif
