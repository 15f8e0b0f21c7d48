#!/usr/bin/env bash
# Prints how many instructions one run of each cell takes, by valgrind.
#
#   benches/instructions.sh peers u64x16/Vec u64x16/GoVec
set -euo pipefail
cd "$(dirname "$0")/.."
bench=(cargo bench --quiet --bench "$1")
runner="target.'cfg(all())'.runner='valgrind --tool=cachegrind --cache-sim=no --cachegrind-out-file=/dev/null'"
"${bench[@]}" --no-run

# A cell's process reads its number of runs as a little-endian word. Here that is under 256, in octal.
count() {
  printf '%b\0\0\0\0\0\0\0' "\\0$2" |
    GOVEC_TESTKIT_ROLE=$1 "${bench[@]}" --config "$runner" 2>&1 >/dev/null |
    awk '/I +refs/ { gsub(",", ""); print $NF }'
}

for cell in "${@:2}"; do
  echo "$cell $((($(count "$cell" 110) - $(count "$cell" 10)) / 64))"
done
