# Reports what the newest releases change. It blocks nothing.
name: latest
on:
  schedule:
    - cron: "17 6 * * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  latest:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
      - run: cargo build --release --locked
      - name: Allow sealed rooms
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Check each provider's newest release
        run: |
          mapfile -t targets < <(target/release/pinspike list --format json | jq -r '.providers[].id + "@latest"')
          target/release/pinspike check "${targets[@]}" --require-sealed --format markdown >> "$GITHUB_STEP_SUMMARY" ||
            echo "::warning::A newer release differs from the records (exit status $?). See the summary."
      - uses: actions/upload-artifact@v4
        with:
          name: evidence
          path: target/pinspike
          include-hidden-files: true
          retention-days: 7
