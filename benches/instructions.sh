#!/usr/bin/env bash
# Prints how many instructions one run of each cell takes, by valgrind.
#
#   benches/instructions.sh peers u64x16/Vec u64x16/GoVec
set -euo pipefail
cd "$(dirname "$0")/.."
name=$1
bench=(cargo bench --quiet --bench "$name")
runner="target.'cfg(all())'.runner='valgrind --tool=cachegrind --cache-sim=no --child-silent-after-fork=yes --cachegrind-out-file=/dev/null'"
"${bench[@]}" --no-run

# Prints the instructions that $2 runs of cell $1 take. A worker process reads the number of runs from
# its input.
count() {
  GOVEC_BENCH_TASK="time $name/$1" "${bench[@]}" --config "$runner" <<<"$2" 2>&1 >/dev/null |
    awk '/I +refs/ { gsub(",", ""); print $NF }'
}

# The difference between 72 runs and 8 leaves out the cost of starting the process.
for cell in "${@:2}"; do
  echo "$cell $((($(count "$cell" 72) - $(count "$cell" 8)) / 64))"
done
