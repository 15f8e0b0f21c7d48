#!/usr/bin/env bash
# Swaps published crates and runs their unit tests, with the `govec` on the PATH. It prints a row for
# each, and fails if a test fails that passes in the untouched crate, or under 95% of sites are swapped.
#
#   tests/crates/run.sh                      all of list.txt
#   tests/crates/run.sh json similar@2.7.0   those
set -euo pipefail
list=$(dirname "$0")/list.txt
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CARGO_TARGET_DIR=$work/target CARGO_PROFILE_DEV_DEBUG=false
[ $# -gt 0 ] || set -- $(cat "$list")
status=0 all_sites=0 all_swapped=0

# Prints the result of each unit test of the crate in a folder.
results() {
  (cd "$1" && cargo test --lib 2>/dev/null || true) | grep -E '^test .* \.\.\. (ok|FAILED)$' | sort
}

for wanted in "$@"; do
  IFS=@ read -r crate version < <(grep -E "^$wanted(@|$)" "$list" | tail -1)
  name=$crate-$version
  cargo new --quiet --vcs none --name fetcher "$work/$name"
  (cd "$work/$name" && cargo add --quiet "$crate@=$version" && cargo vendor --quiet --versioned-dirs ../published >/dev/null)
  cp -r "$work/published/$name" "$work/$name-untouched"

  govec swap --manifest-path "$work/$name-untouched" --out "$work/$name-swapped" >"$work/report" 2>"$work/progress" ||
    { cat "$work/progress" && exit 1; }
  read -r _ swapped _ sites _ <"$work/report"
  results "$work/$name-swapped" >"$work/after"
  outcome="$(grep -c 'ok$' "$work/after") pass"
  if grep -q 'FAILED$' "$work/after"; then
    outcome+=", $(grep -c 'FAILED$' "$work/after") fail"
    if results "$work/$name-untouched" | cmp -s - "$work/after"; then outcome+=" with Vec too"; else status=1; fi
  fi
  echo "| $crate $version | $swapped of $sites | $outcome |"
  ((all_sites += sites, all_swapped += swapped))
done
echo "| all | $all_swapped of $all_sites | |"
((100 * all_swapped >= 95 * all_sites)) || status=1
exit $status
