name: CI

on:
  push:
    branches: [main, master]
  pull_request:

permissions:
  contents: read

jobs:
  emulator:
    # The bundle needs a glibc at least as new as this one's.
    runs-on: ubuntu-22.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install stable --profile minimal --component rust-src
      - run: cargo test --workspace
        env:
          WARPSMITH_DEVICE: emulator
      - name: Install the cargo-warpsmith that goes with the library
        run: |
          library=$(cargo metadata --format-version 1 | jq -r 'first(.packages[] | select(.name == "warpsmith")).manifest_path')
          cargo install --locked --debug --no-default-features --target-dir target/tools --path "${library%/*}/../cli"
      - run: cargo warpsmith bundle target/bundle
      - uses: actions/upload-artifact@v4
        with:
          name: bundle
          path: target/bundle

  gpu:
    # A fork's code must never reach a self-hosted machine. A pull request can edit this line, so
    # also have the repository require approval for all workflows from outside contributors.
    if: github.event_name == 'push' || github.event.pull_request.head.repo.full_name == github.repository
    needs: emulator
    # It needs NVIDIA's driver, and compute-sanitizer on the PATH, but no Rust.
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 60
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: bundle
          path: ${{ runner.temp }}/bundle
      - name: Test, and fail if there is no GPU
        run: bash "$RUNNER_TEMP/bundle/test" --junit "$RUNNER_TEMP/tests.xml"
      - name: Test under compute-sanitizer
        run: bash "$RUNNER_TEMP/bundle/test" --sanitize --junit "$RUNNER_TEMP/sanitizer.xml"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: junit
          path: ${{ runner.temp }}/*.xml
