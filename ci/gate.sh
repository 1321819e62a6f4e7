#!/usr/bin/env bash
# The gate. It fails on a changed fact, a broken guarantee, a stale record, a failed test or a lint.
# Run ci/tools.sh once first. With arguments, it runs only those steps.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PWD/target/debug:$PWD/target/tools/conda/bin:$PWD/target/tools/python/bin:$PWD/ci/node_modules/.bin:$PATH

lint() {
  cargo fmt --all --check
  cargo clippy --workspace --all-targets --locked -- -D warnings
  (cd fuzz && cargo fmt --check && CARGO_TARGET_DIR=../target cargo clippy --all-targets -- -D warnings)
  RUSTDOCFLAGS='-D warnings' cargo doc --workspace --no-deps --locked --quiet

  local python
  mapfile -t python < <(git ls-files '*.py')
  ruff check --config ci/ruff.toml "${python[@]}"
  ruff format --config ci/ruff.toml --check "${python[@]}"
  mapfile -t python < <(git ls-files '*.py' ':!*/test_*.py')
  mypy --strict --cache-dir target/mypy "${python[@]}"

  tsc --project ci
  tsc --project ci/tsconfig.node.json
  biome ci --indent-style=space --line-width=120 harness/render/src/report/page/*.js ci/*.mjs \
    docs/example/typescript/*.ts
  shellcheck .ci/run ci/*.sh
  actionlint ci/workflows/*.yml harness/cli/src/commands/init-workflow.yml
}

# This includes every check on every pin, and whether the records are current.
tests() {
  cargo test --workspace
}

example() (
  cargo build --locked --quiet
  artifacts=$PWD/target/pinspike/example
  cd docs/example
  pinspike check codex --only usage.once --only usage.totals --artifacts "$artifacts" --adapter 'python3 -B meter.py'
  status=0
  pinspike check codex --only usage.totals --artifacts "$artifacts" --adapter 'python3 -B naive_meter.py' || status=$?
  [ "$status" = 1 ] || { echo "the naive meter was not caught" >&2; exit 1; }
  pinspike exec codex -- python3 -B -m unittest
)

# The example on the official agent SDKs. Each SDK's own copy of its CLI is an empty file here, which saves
# downloading it and shows that the room's release is what runs.
agents() (
  cargo build --locked --quiet
  cd docs/example/typescript
  npm ci --omit=optional --ignore-scripts --silent
  platform=linux-$(node --print process.arch)
  codex=node_modules/@openai/codex-$platform
  vendor=$codex/vendor/$(uname -m)-unknown-linux-musl
  claude=node_modules/@anthropic-ai/claude-agent-sdk-$platform
  mkdir -p "$vendor/bin" "$claude"
  echo '{}' | tee "$codex/package.json" "$claude/package.json" > "$vendor/codex-package.json"
  touch "$vendor/bin/codex" "$claude/claude"
  tsc
  for target in codex@0.133.0 codex claude-code@2.1.198 claude-code; do
    pinspike exec "$target" --require-sealed -- node --test "dist/${target%@*}.test.js"
  done
)

# The model's stand-in, with each service's official SDK as its client.
sdks() {
  cargo build --locked --quiet
  pinspike exec codex -- node --test ci/responses.test.mjs
  pinspike exec claude-code -- node --test ci/messages.test.mjs
}

browser() {
  cargo build --locked --quiet
  node --test ci/report.test.mjs
}

installs() {
  ci/install.sh
}

[ $# -gt 0 ] || set -- lint example agents sdks browser installs tests
for step; do
  echo "== $step"
  "$step"
done
