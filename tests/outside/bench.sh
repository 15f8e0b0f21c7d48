#!/usr/bin/env bash
# Runs examples/benchmark.rs as the benchmark of a new crate outside the checkout, with criterion's flags.
set -Eeuo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "failed at line $LINENO, after this output:" && cat "$scratch/out"' ERR
export CRITERION_HOME=$scratch/criterion

cargo new --quiet --lib --vcs none "$scratch/user"
cd "$scratch/user"
cargo add --quiet --dev govec --path "$root" --features bench
cargo add --quiet --dev criterion@0.8 smallvec@1
printf '\n[[bench]]\nname = "buckets"\nharness = false\n' >>Cargo.toml
mkdir benches
cp "$root/examples/benchmark.rs" benches/buckets.rs
cp -r "$root/examples/policies" benches

# No check here rests on a time, so the quicker build will do.
bench() { cargo bench --quiet --profile dev --bench buckets -- "$@" >"$scratch/out" 2>&1; }
shows() { grep -qE -- "$1" "$scratch/out"; }
lacks() { ! shows "$1"; }
short=(--sample-size 10 --warm-up-time 0.05 --measurement-time 0.2 --nresamples 1001)
speed='\| +[0-9.]+ \| +[0-9.]+ to [0-9.]+ \|'

cargo tree --edges all --invert govec >"$scratch/out"
lacks 'govec feature "stats"'

bench --list
shows '^buckets/JemallocClasses: benchmark'
lacks 'Go would copy'

# std doubles each of 100 buckets from 4 to 1024, and the text from 8 to 4096. The list takes one block.
bench --test
shows '^\| Vec +\| +- \| +- \| +911 \|'

bench "${short[@]}" --save-baseline before
shows "^\| smallvec +$speed"
shows "^\| Go1_16 to Go1_17 +$speed"
test -s "$CRITERION_HOME/buckets/report/index.html"
grep -q '"subject": "smallvec"' "$CRITERION_HOME/buckets/govec.json"

bench "${short[@]}" --baseline before JemallocClasses
shows 'change:'
shows '^\| Vec +\| +1.00 \|'
lacks smallvec

bench --quick --measurement-time 0.2 GoVec
shows "^\| GoVec +$speed"

bench "${short[@]}" --output-format bencher --discard-baseline --exact buckets/GoVec
shows '^test buckets/GoVec ... bench:'

# The figures lie beside criterion's own, also when it has to ask Cargo for the target folder.
(
  export CARGO_BUILD_TARGET_DIR=${CARGO_TARGET_DIR:-$scratch/user/target}
  unset CRITERION_HOME CARGO_TARGET_DIR
  rm -rf "$CARGO_BUILD_TARGET_DIR/criterion/buckets"
  bench "${short[@]}" --noplot GoVec
  ls "$CARGO_BUILD_TARGET_DIR"/criterion/buckets/{GoVec,govec.json} >"$scratch/out"
)

# Where a panic aborts, a worker cannot unwind. It returns from `main`, and so drops its guards too.
mkdir examples
cat >examples/aborting.rs <<'END'
struct Guard(String);

impl Drop for Guard {
    fn drop(&mut self) {
        std::fs::remove_dir(&self.0).unwrap();
    }
}

fn main() {
    let guard = Guard(format!("guarded-{}", std::process::id()));
    std::fs::create_dir(&guard.0).unwrap();
    let criterion = &mut criterion::Criterion::default().configure_from_args();
    govec::bench::Comparison::of_jobs("w", || ()).job("job", |(), timer| timer.iter(|| ())).run(criterion);
}
END
cargo run --quiet --config 'profile.dev.panic="abort"' --example aborting >"$scratch/out" 2>&1
shows '^\| job '
test -z "$(find . -maxdepth 1 -name 'guarded-*')"

# What a workload prints does no harm, and its panic is shown.
sed -i 's/black_box(&text\[..\]);/print!("noise"); black_box(std::env::var("FAIL").ok().map(|why| panic!("{why}")));/' benches/buckets.rs
bench --test JemallocClasses
lacks noise
if FAIL='too large' RUST_BACKTRACE=1 bench --test JemallocClasses; then false; fi
shows 'time buckets/Vec failed'
shows 'too large'
echo "benchmarking works from outside"
