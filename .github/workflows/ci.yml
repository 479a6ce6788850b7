name: CI

on:
  push:
  pull_request:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.100"

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    # On Debian, tools/test installs Godot, a software Vulkan driver and the linters.
    container: rust:1.100-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt --no-self-update
      - run: tools/test

  # Renders with the oldest and the newest supported Godot.
  render:
    strategy:
      fail-fast: false
      matrix:
        godot: ["4.5", "4.7"]
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: ./.github/actions/install-godot
        with:
          version: ${{ matrix.godot }}
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: sudo apt-get update && sudo apt-get install --yes mesa-vulkan-drivers libgl1-mesa-dri libegl1 xvfb
      - run: tools/fixtures
      - run: tools/trials
      - run: tools/trials editor-preview

  windows:
    runs-on: windows-2025
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: cargo xtask build
      - name: Check that the C runtime is linked statically
        run: if grep --quiet --ignore-case 'vcruntime140\.dll' godot-project/addons/gdiris/bin/gdiris_godot.dll; then exit 1; fi
      - uses: actions/upload-artifact@v7
        with:
          name: library-windows
          path: godot-project/addons/gdiris/bin/gdiris_godot.dll
          if-no-files-found: error

  macos:
    runs-on: macos-26
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: rustup target add aarch64-apple-darwin x86_64-apple-darwin
      # The xtask builds only for the host. The default members give the library the same features as it does.
      - run: cargo build --release --locked --lib --target aarch64-apple-darwin --target x86_64-apple-darwin
      - run: lipo -create -output libgdiris_godot.dylib target/*-apple-darwin/release/libgdiris_godot.dylib
      - uses: actions/upload-artifact@v7
        with:
          name: library-macos
          path: libgdiris_godot.dylib
          if-no-files-found: error

  # Builds the Linux library for glibc 2.28, and archives all three.
  package:
    needs: [test, render, windows, macos]
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - uses: actions/download-artifact@v8
        with:
          pattern: library-*
          merge-multiple: true
          path: godot-project/addons/gdiris/bin
      - run: tools/package
      - uses: actions/upload-artifact@v7
        with:
          name: candidate
          path: target/gdiris.zip
          if-no-files-found: error
          retention-days: 1

  # Installs the archive in an empty project on each system. These runners have no GPU, so nothing is rendered.
  load:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, windows-2025, macos-26]
        godot: ["4.5", "4.7"]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v6
      - uses: ./.github/actions/install-godot
        with:
          version: ${{ matrix.godot }}
      - uses: actions/download-artifact@v8
        with:
          name: candidate
      - run: |
          unzip -q gdiris.zip -d game
          mkdir game/.godot
          echo res://addons/gdiris/gdiris.gdextension >game/.godot/extension_list.cfg
          echo config_version=5 >game/project.godot
          cp godot-project/fixtures/check_library.gd game
          "$GODOT" --headless --path game --script res://check_library.gd

  # The artifact `gdiris` exists only if every job has passed.
  publish:
    needs: load
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: candidate
      - uses: actions/upload-artifact@v7
        with:
          name: gdiris
          path: gdiris.zip
          if-no-files-found: error
