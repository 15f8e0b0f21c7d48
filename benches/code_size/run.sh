#!/usr/bin/env bash
# Prints the machine code that 60 element types add to a program, with Vec and with GoVec. It needs
# `size` from binutils. An argument names another checkout to measure.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cat >"$work/Cargo.toml" <<TOML
package = { name = "program", edition = "2024" }
bin = [{ name = "program", path = "$here/program.rs" }]
features = { vec = [] }
dependencies.govec = { path = "${1:-$here/../..}", optional = true }
TOML

text_bytes() {
  cargo build --quiet --manifest-path "$work/Cargo.toml" --target-dir "$work/target" --profile "$1" --features "$2"
  size -A "$work/target/${1/dev/debug}/program" | awk '$1 == ".text" { print $2 }'
}

for profile in release dev; do
  none=$(text_bytes $profile '') vec=$(text_bytes $profile vec) govec=$(text_bytes $profile govec)
  awk -v vec=$((vec - none)) -v govec=$((govec - none)) -v profile=$profile \
    'BEGIN { printf "%s: Vec %d bytes, GoVec %d bytes, ratio %.2f\n", profile, vec, govec, govec / vec }'
done
