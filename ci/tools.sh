#!/usr/bin/env bash
# Installs what ci/gate.sh needs beyond Rust, git, Node.js and Python: the linters, into
# target/tools, and Debian's Chromium and jq if they are missing.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=$PWD/target/tools

if ! command -v chromium > /dev/null || ! command -v jq > /dev/null; then
  apt-get update -qq
  apt-get install -y -qq chromium jq > /dev/null
fi
if [ ! -x "$tools/conda/bin/actionlint" ]; then
  conda=$(command -v micromamba || command -v conda)
  "$conda" create --yes --quiet --prefix "$tools/conda" --override-channels --channel conda-forge actionlint shellcheck
fi
python3 -m venv "$tools/python"
"$tools/python/bin/pip" install --quiet --disable-pip-version-check --requirement ci/requirements.txt
npm ci --prefix ci --ignore-scripts --silent
