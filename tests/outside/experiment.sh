#!/usr/bin/env bash
# Compares a policy file on a new crate outside the checkout, with both builders, as a user would.
# It needs `govec` on the PATH, and rust-src or RUST_SRC_PATH.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset CARGO_TARGET_DIR

cargo new --quiet --vcs none "$work/squares"
cd "$work/squares"
cargo add --quiet govec --path "$checkout"
cp "$checkout/examples/policies/jemalloc_classes.rs" src/mine.rs
cat >src/main.rs <<'RUST'
#[allow(dead_code)]
mod mine;

fn main() {
    let mut squares = Vec::new();
    (0..1000u64).for_each(|n| squares.push(n * n));
    std::process::exit(i32::from(squares[999] != 998_001));
}
RUST

# std doubles from 4 to 1024, and Go goes from 1 to 512, 848 and 1280. The file's capacities are
# 1 2 4 6 10 16 24 40 64 96 160 256 384 640 1024. Each but the last is copied, at 8 bytes an element.
expected='policy,go_copied_bytes,peak_bytes
original,,
rust,8160,8192
1.22,14968,10240
src/mine.rs,13624,8192'

for builder in --swap --whole-program; do
  govec compare "$builder" --policy rust,1.22,src/mine.rs --runs 1 --format csv >"$work/report.csv"
  cut -d, -f1,5,6 "$work/report.csv" | diff <(echo "$expected") -
  echo "$builder: the counts are as expected"
done
