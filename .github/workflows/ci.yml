name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: debian:12
      # Tests kill supervisors, so something must reap the orphans. Chromium needs the memory.
      options: --init --shm-size 1g
    env:
      LANG: C.UTF-8
    steps:
      # Without git, the checkout has no history for .ci/packages to clone.
      - name: Install what the actions need
        run: apt-get update -qq && apt-get install -y -qq --no-install-recommends git ca-certificates bzip2
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          # The upgrade tests build the last release from its commit.
          fetch-depth: 0
      # scripts/setup fetches the lint tools with it.
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      # The runner's user owns the checkout, and the job runs as root.
      - name: Let git read the checkout
        run: git config --global --add safe.directory '*'
      - run: .ci/run
