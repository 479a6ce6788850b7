name: Install Godot
description: Downloads an official build of Godot, and sets GODOT to its executable

inputs:
  version:
    description: A stable version, such as 4.5
    required: true

runs:
  using: composite
  steps:
    - shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        TAG: ${{ inputs.version }}-stable
      run: |
        case $RUNNER_OS in
          Linux) archive=linux.x86_64.zip executable=Godot_v${TAG}_linux.x86_64 ;;
          Windows) archive=win64.exe.zip executable=Godot_v${TAG}_win64_console.exe ;;
          macOS) archive=macos.universal.zip executable=Godot.app/Contents/MacOS/Godot ;;
        esac
        cd "$RUNNER_TEMP"
        gh release download "$TAG" --repo godotengine/godot --pattern "Godot_v${TAG}_$archive" --output godot.zip
        unzip -q godot.zip
        echo "GODOT=$RUNNER_TEMP/$executable" >>"$GITHUB_ENV"
