//! The little of the command line that criterion reads and does not tell.

use std::env;
use std::process::{self, Command};

/// criterion's flags that take the next word as their value.
const WITH_VALUE: &str = "-b -c -s --baseline --baseline-lenient --color --colour \
    --confidence-level --format --load-baseline --measurement-time --noise-threshold --nresamples \
    --output-format --plotting-backend --profile-time --sample-size --save-baseline \
    --significance-level --warm-up-time";

pub fn has(flag: &str) -> bool {
    env::args().any(|word| word == flag)
}

/// Whether this is `cargo bench`, and not a smoke test.
pub fn is_full_run() -> bool {
    has("--bench") && !has("--test") && !has("--list")
}

/// criterion's filter, for a table that is not timed.
pub fn selects(name: &str) -> bool {
    let words = Vec::from_iter(env::args());
    let is_filter = |pair: &&[String]| {
        !pair[1].starts_with('-') && !WITH_VALUE.split(' ').any(|flag| flag == pair[0])
    };
    words.windows(2).find(is_filter).is_none_or(|pair| {
        regex_lite::Regex::new(&pair[1]).expect("the filter is a regular expression").is_match(name)
    })
}

/// `--sample-size` takes any count, and criterion panics below ten. Such a call starts over with ten.
pub fn raise_small_sample_size() {
    let mut words = Vec::from_iter(env::args());
    let is_small = |count: &str| matches!(count.parse(), Ok(1..10u8));
    for index in 1..words.len() {
        words[index] = match words[index].strip_prefix("--sample-size=") {
            Some(count) if is_small(count) => "--sample-size=10".into(),
            _ if words[index - 1] == "--sample-size" && is_small(&words[index]) => "10".into(),
            _ => continue,
        };
        eprintln!("Taking 10 samples, the fewest that criterion allows.");
        let again = env::current_exe().and_then(|own| Command::new(own).args(&words[1..]).status());
        process::exit(again.expect("the benchmark can start itself").code().unwrap_or(1));
    }
}
