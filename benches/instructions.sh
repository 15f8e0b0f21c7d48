#!/usr/bin/env bash
# Prints how many instructions one run of each cell takes, by valgrind.
#
#   benches/instructions.sh peers u64/Vec/16 u64/GoVec/16
set -euo pipefail
cd "$(dirname "$0")/.."
name=$1
bench=(cargo bench --quiet --bench "$name")
runner="target.'cfg(all())'.runner='valgrind --tool=cachegrind --cache-sim=no --child-silent-after-fork=yes --cachegrind-out-file=/dev/null'"
"${bench[@]}" --no-run

# Prints the instructions that $2 runs of cell $1 take. The variables make the benchmark a worker
# process with one request. A worker leaves `main` by unwinding, so its status is that of a panic.
count() {
  { GOVEC_BENCH_TASK="time $name/$1" GOVEC_BENCH_RUNS=$2 "${bench[@]}" --config "$runner" 2>&1 >/dev/null || true; } |
    awk '/I +refs/ { gsub(",", ""); print $NF }'
}

# The difference between 72 runs and 8 leaves out the cost of starting the process.
for cell in "${@:2}"; do
  echo "$cell $((($(count "$cell" 72) - $(count "$cell" 8)) / 64))"
done
