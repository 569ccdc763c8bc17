name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    # As root on Debian, scripts/test installs the programs that the tests drive.
    container:
      image: golang:1.26-bookworm
      options: --init
    env:
      GOTOOLCHAIN: auto
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the tests of upgrades build the last release
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: apt-get update && apt-get install -y bzip2
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: scripts/test
      - run: LOCALTERM_PROBE=off scripts/test ./cmd/e2e/drive

  macos:
    runs-on: macos-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: scripts/build && bin/localterm doctor
      - if: ${{ !cancelled() }}
        run: scripts/test
        env:
          LOCALTERM_TEST_OLD_BASH: /bin/bash
