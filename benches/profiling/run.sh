#!/usr/bin/env bash
# What `govec profile` costs and how right it is, with the `govec` on the PATH. It needs rust-src,
# valgrind, heaptrack, hyperfine, jq and GNU time.
#
#   benches/profiling/run.sh [counts] [times] [memory]
#
# WORK names a folder that keeps the builds for the next call.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
if [ -z "${WORK:-}" ]; then
  WORK=$(mktemp -d)
  trap 'rm -rf "$WORK"' EXIT
fi
cd "$WORK"
unset CARGO_TARGET_DIR

# Runs a command in each application's folder, with `program` and `arguments` set. Each reads `input`.
for_each_application() {
  local name version
  while read -r name version arguments <&3; do
    [ -d "$name" ] || fetch "$name" "$version"
    program=target/release/$name
    (cd "$name" && cargo build --quiet --release --locked 2>build.log && printf '| %s %s | ' "$name" "$version" && "$@")
  done 3<<END
csview 1.3.4 input
grex 1.4.6 --repetitions --file input
hexyl 0.17.0 input
pulldown-cmark 0.13.6 input
END
}

# Copies a crate's published source, with its own lock file, and writes an input for it.
fetch() {
  (cd "$(mktemp -d -p .)" && cargo info --quiet "$1@$2" >/dev/null)
  cp -r "$(ls -d "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"$1-$2" | head -1)" "$1"
  case $1 in
    csview) seq 200000 | awk '{ print $1 ",name" $1 * 7919 % 1000 ",some words," $1 % 23 "," $1 * 31 }' ;;
    hexyl) seq 1500000 ;;
    grex) seq 3000 | awk '{ print "item-" $1 * 7919 % 10007 }' ;;
    pulldown-cmark) for _ in $(seq 4000); do cat "$1/README.md"; done ;;
  esac >"$1/input"
}

profile() {
  echo "govec profile --whole-program --quiet --locked --format json -- $arguments"
}

# Prints our count of allocator calls and valgrind's, our peak and valgrind's, and the ratio of the
# timed build's instructions to the untouched program's.
counts() {
  local calls peak
  valgrind --tool=dhat --dhat-out-file=/dev/null --num-callers=1 --log-file=dhat.log "$program" $arguments >/dev/null
  calls=$(awk '/Total:/ { gsub(",", ""); print $(NF - 1) }' dhat.log)
  peak=$(awk '/At t-gmax:/ { gsub(",", ""); print $4 }' dhat.log)
  $(profile) | jq -j "\"\(.heap_calls) | $calls | \(.heap_peak_bytes) | $peak | \""
  govec compare --whole-program --quiet --locked --policy rust --runs 1 --instructions --format json -- $arguments |
    jq -r '"\(.rows[1].instructions / .rows[0].instructions) |"'
}

# Prints the median seconds of the untouched program, of heaptrack without and with its report, and of
# `govec profile`.
times() {
  local trace="heaptrack -o trace $program $arguments"
  hyperfine --style none --warmup 1 --runs 5 --export-json times.json "$program $arguments" \
    "$trace" "$trace && heaptrack_print trace.*" "$(profile)" 2>times.log
  jq -r '[.results[].median * 100 | round / 100] | join(" | ") + " |"' times.json
}

# Prints the seconds that `govec profile` takes on program.rs, and the peak KiB of its largest process.
memory() {
  mkdir -p blocks
  echo "package = { name = 'blocks', edition = '2024' }
bin = [{ name = 'blocks', path = 'program.rs' }]" >blocks/Cargo.toml
  cp --update "$here/program.rs" blocks
  cd blocks && cargo generate-lockfile --quiet
  arguments='1 0 1' && $(profile) >/dev/null
  for arguments in '1000 0 1' '10000000 0 1' '100000000 0 1' '10000000 0 32' '0 1000000 1' '0 10000000 1'; do
    env time --format "| $arguments | %e | %M |" $(profile) 2>&1 >/dev/null
  done
}

[ $# -gt 0 ] || set -- counts times memory
for part in "$@"; do
  echo "$part"
  if [ "$part" = memory ]; then (memory); else for_each_application "$part"; fi
done
