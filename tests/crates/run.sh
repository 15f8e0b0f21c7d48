#!/usr/bin/env bash
# Swaps published crates and runs their unit tests, with the `govec` on the PATH. It prints a row for
# each crate, and fails if any crate got worse: it has fewer swapped sites than list.txt records for
# it, or a test fails that passes in the untouched crate.
#
#   tests/crates/run.sh                      every crate in list.txt
#   tests/crates/run.sh json similar@2.7.0   only these crates
set -euo pipefail
list=$(grep -v '^#' "$(dirname "$0")/list.txt")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CARGO_TARGET_DIR=$work/target CARGO_PROFILE_DEV_DEBUG=false
[ $# -gt 0 ] || set -- $(cut -d' ' -f1 <<<"$list")
status=0

# Prints the result of each unit test of the crate in a folder.
results() {
  (cd "$1" && cargo test --lib 2>/dev/null || true) | grep -E '^test .* \.\.\. (ok|FAILED)$' | sort
}

for wanted in "$@"; do
  # A name without a version stands for the last version that is listed.
  IFS='@ ' read -r crate version floor < <(grep -E "^$wanted(@| |$)" <<<"$list" | tail -1) ||
    { echo "$wanted is not in list.txt" >&2 && exit 1; }
  name=$crate-$version
  cargo new --quiet --vcs none --name fetcher "$work/$name"
  (cd "$work/$name" && cargo add --quiet "$crate@=$version" && cargo vendor --quiet --versioned-dirs ../published >/dev/null)
  cp -r "$work/published/$name" "$work/$name-untouched"

  govec swap --manifest-path "$work/$name-untouched" --out "$work/$name-swapped" >"$work/report" 2>"$work/progress" ||
    { cat "$work/progress" && exit 1; }
  # The report starts with "Swapped 17 of 21 sites".
  read -r _ swapped _ sites _ <"$work/report"
  results "$work/$name-swapped" >"$work/after"
  outcome="$(grep -c 'ok$' "$work/after") pass"
  if grep -q 'FAILED$' "$work/after"; then
    outcome+=", $(grep -c 'FAILED$' "$work/after") fail"
    if results "$work/$name-untouched" | cmp -s - "$work/after"; then outcome+=" with Vec too"; else status=1; fi
  fi
  echo "| $crate $version | $swapped of $sites | $outcome |"
  if [ -n "$floor" ] && ! [ "$swapped" -ge "$floor" ]; then
    echo "$crate $version got worse: list.txt records $floor swapped sites, and this run has $swapped" >&2
    status=1
  fi
done
exit $status
