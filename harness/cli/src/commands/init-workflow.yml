name: pinspike
on: [push, pull_request]
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: ~/.cache/pinspike
          key: pinspike-${{ hashFiles('PINS_GLOB') }}
      # Set the repository variable PINSPIKE_GIT to the URL that you install pinspike from.
      - run: cargo install --locked --git "${{ vars.PINSPIKE_GIT }}" pinspike
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: |
          CHECK_COMMAND
