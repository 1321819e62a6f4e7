# Records a range, one release a job. Each job writes its own file, so they merge by union.
name: history
on:
  workflow_dispatch:
    inputs:
      range:
        description: A range, such as codex@0.133.0..latest
        required: true
permissions:
  contents: read
env:
  RANGE: ${{ inputs.range }}
jobs:
  plan:
    runs-on: ubuntu-24.04
    outputs:
      releases: ${{ steps.list.outputs.releases }}
    steps:
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
      - run: cargo build --release --locked
      - id: list
        run: |
          releases=$(target/release/pinspike list "$RANGE" --published --format json | jq -c '.providers[0].published')
          echo "releases=$releases" >> "$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v4
        with:
          name: pinspike
          path: target/release/pinspike

  measure:
    needs: plan
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        release: ${{ fromJSON(needs.plan.outputs.releases) }}
    env:
      RELEASE: ${{ matrix.release }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: pinspike
      - name: Allow sealed rooms
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # A range of one, so that only what the release's file lacks is run.
      - run: chmod +x pinspike && ./pinspike record "${RANGE%%@*}@$RELEASE..$RELEASE" --require-sealed
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: release-${{ matrix.release }}
          path: records/*/releases/${{ matrix.release }}.json

  merge:
    needs: measure
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: pinspike
      - uses: actions/download-artifact@v4
        with:
          pattern: release-*
          merge-multiple: true
          path: records
      - name: Allow sealed rooms
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Fill any gap, and render compat.md
        run: chmod +x pinspike && ./pinspike record "$RANGE" --require-sealed
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: records
          path: records
