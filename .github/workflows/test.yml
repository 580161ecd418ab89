name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  CGO_ENABLED: "0"
  TAMARACK_REQUIRE: go spec

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-24.04, mode: guarded}
          - {os: ubuntu-24.04-arm, mode: guarded}
          - {os: macos-15, mode: checked}
          - {os: macos-15-intel, mode: checked}
          - {os: windows-2025, mode: checked}
          - {os: windows-11-arm, mode: checked}
    runs-on: ${{ matrix.os }}
    env:
      TAMARACK_MODE: ${{ matrix.mode }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Fetch the official suite
        run: |
          .ci/fetch-spec "$RUNNER_TEMP/spec"
          echo "TAMARACK_SPEC=$RUNNER_TEMP/spec" >>"$GITHUB_ENV"
      - run: go test -timeout 20m ./...
      - run: go test -C wazero ./...

  next-go:
    runs-on: ubuntu-24.04
    env:
      TAMARACK_MODE: guarded
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Fetch the official suite
        run: |
          .ci/fetch-spec "$RUNNER_TEMP/spec"
          echo "TAMARACK_SPEC=$RUNNER_TEMP/spec" >>"$GITHUB_ENV"
      - run: GOTOOLCHAIN=$(cat .ci/next-go) go test -timeout 20m ./...
      - run: GOTOOLCHAIN=$(cat .ci/next-go) go test -C wazero ./...

  drop-in:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # wazero/go.mod requires an earlier commit
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: The API, and the one line from a git URL
        run: go test -C bench ./dropin/...
      - name: Allow the network namespace of .ci/offline
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: go run -C bench ./dropin test -quick

  race:
    runs-on: ubuntu-24.04
    env:
      TAMARACK_REQUIRE: go
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: .ci/slices race

  interpreter-only:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Fetch the official suite
        run: |
          .ci/fetch-spec "$RUNNER_TEMP/spec"
          echo "TAMARACK_SPEC=$RUNNER_TEMP/spec" >>"$GITHUB_ENV"
      - run: sudo apt-get update && sudo apt-get install -y qemu-user
      - name: 32 bits
        run: .ci/slice 386 . && .ci/slice 386 ./wazero && .ci/slice 386 ./internal/tool/wast TestOwnScripts/interpreter/plain TestOfficialSuite/interpreter/plain
      - name: Big-endian
        run: .ci/slice s390x ./internal/tool/wast TestOwnScripts/interpreter/plain TestOfficialSuite/interpreter/plain
      - name: No AVX2
        run: .ci/slice old-x86 ./internal/tool/wast TestOwnScripts/interpreter/plain TestOfficialSuite/interpreter/plain

  platforms:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: .ci/platforms
