# Builds and tests each platform on a runner of its own, and publishes the npm packages for a tag.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.platform }}
    strategy:
      fail-fast: false
      matrix:
        # The Linux runners are the oldest, since their glibc is the least that users must have.
        include:
          - { platform: linux-x64-gnu, runner: ubuntu-22.04 }
          - { platform: linux-arm64-gnu, runner: ubuntu-22.04-arm }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: darwin-x64, runner: macos-15-intel }
          # Neither an addon nor a GPU's driver can be loaded with a static musl.
          - platform: linux-x64-musl
            runner: ubuntu-22.04
            container: rust:1.95-alpine
            flags: -Ctarget-feature=-crt-static
          # Users then need no Visual C++ runtime.
          - platform: win32-x64-msvc
            runner: windows-2022
            flags: -Ctarget-feature=+crt-static
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 120
    env:
      RUSTFLAGS: ${{ matrix.flags }}
      CARGO_INCREMENTAL: 0
      CARGO_PROFILE_RELEASE_STRIP: symbols
    steps:
      - name: Install Alpine's tools
        if: matrix.container
        shell: sh
        run: apk add bash build-base git nodejs npm
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        if: ${{ !matrix.container }}
        with:
          node-version: 22
      - name: Install Rust
        if: ${{ !matrix.container }}
        run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - name: Run the cases and the workloads, serially and on CPU lanes, in both tiers
        run: |
          for filter in {serial,cpu,compiled}/{cases,workloads}/; do
            cargo test --release --workspace --locked --test scripts -- "$filter"
          done
      - name: Build the browser's engine, for the copy of lateral-js that is published
        if: matrix.platform == 'linux-x64-gnu'
        run: rustup target add wasm32-unknown-unknown && node web/build.mjs
      - name: Build the addon and the command
        working-directory: node
        run: npm ci --no-audit --no-fund && npm run build
      - name: Test the npm package
        working-directory: node
        run: npm test
      - name: Pack, and use the tarballs in an empty folder
        run: node node/test/installed.js tarballs
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: tarballs
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    environment: npm
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/download-artifact@v4
      - name: Publish the platforms' packages, and then the one that depends on them
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          version=${GITHUB_REF_NAME#v}
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          for platform in *; do
            npm publish "./$platform/lateral-js-$platform-$version.tgz"
          done
          npm publish "./linux-x64-gnu/lateral-js-$version.tgz"
