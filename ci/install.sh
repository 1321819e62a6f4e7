#!/usr/bin/env bash
# Installs the last commit from a git URL and from its packages, and has each copy do its main job in
# an empty folder, as an unprivileged user.
set -euo pipefail
cd "$(dirname "$0")/.."
repository=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=$repository/target/install

cargo install --quiet --debug --locked --root "$scratch/from-git" --git "file://$repository" pinspike

git clone --quiet "$repository" "$scratch/clone"
rm -rf "$CARGO_TARGET_DIR/package"
(cd "$scratch/clone" && cargo package --quiet --workspace --no-verify)
mkdir "$scratch/packages"
patches=()
for package in "$CARGO_TARGET_DIR"/package/*.crate; do
  tar -xmzf "$package" -C "$scratch/packages"
  folder=$(basename "$package" .crate)
  if [ "${folder%-*}" = pinspike ]; then
    main=$folder
  else
    patches+=(--config "patch.crates-io.${folder%-*}.path='$scratch/packages/$folder'")
  fi
done
cargo install --quiet --debug --root "$scratch/from-packages" --path "$scratch/packages/$main" "${patches[@]}"

mkdir "$scratch/home"
as_user=()
[ "$(id -u)" != 0 ] || as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
for copy in from-git from-packages; do
  mkdir "$scratch/$copy/empty"
  [ "$(id -u)" != 0 ] || chown -R 65534:65534 "$scratch"
  (
    cd "$scratch/$copy/empty"
    "${as_user[@]}" env -u PINSPIKE_CACHE -u XDG_CACHE_HOME HOME="$scratch/home" ../bin/pinspike record codex@0.154.0 | tail -n 1
    diff <(grep '"value"' records/codex/releases/0.154.0.json) <(grep '"value"' "$repository/records/codex/releases/0.154.0.json")
  )
done
