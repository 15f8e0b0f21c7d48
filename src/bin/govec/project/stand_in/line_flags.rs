//! The changes to rustc's command line with which a return address leads to the right source line.

use std::ffi::{OsStr, OsString};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::project::Settings;

/// LLVM's option that turns passes off.
const DISABLE_PASSES: &str = "opt-disable";

/// LLVM's options for a build whose lines are needed, with their values.
const LLVM_OPTIONS: [(&str, &str); 6] = [
    // Merging equal calls or functions, or turning a last call into a jump, would charge a block to
    // the wrong line.
    ("simplifycfg-hoist-common", "false"),
    ("simplifycfg-sink-common", "false"),
    ("enable-tail-merge", "false"),
    (DISABLE_PASSES, "tailcallelim,mergefunc"),
    // A block can be removed only if its drop is inlined where a panic unwinds. LLVM's limit for that
    // is 45, and reporting a vector's end costs about 70 more.
    ("inline-cold-callsite-threshold", "115"),
    // Unoptimised code would otherwise lose the calls that report lengths, which claim to do nothing.
    ("fast-isel", "false"),
];

/// The linker's options that remove debug information, or merge equal functions.
const LOSING_LINKER_OPTIONS: [&str; 8] = [
    "-s",
    "-S",
    "--strip-all",
    "-strip-all",
    "--strip-debug",
    "-strip-debug",
    "--icf=all",
    "--icf=safe",
];

/// Debug information and frame pointers. v0 symbol names include the element type of std's generic
/// functions.
const LINE_FLAGS: [&str; 5] = [
    "-Cdebuginfo=1",
    "-Cstrip=none",
    "-Csplit-debuginfo=off",
    "-Cforce-frame-pointers=yes",
    "-Csymbol-mangling-version=v0",
];

/// The flags that keep every call's frame and source line, for one toolchain.
#[derive(Clone, Hash, Serialize, Deserialize)]
pub struct LineFlags {
    added: Vec<String>,
    /// Whether the build is optimised only at level 1, since this LLVM cannot be told not to merge
    /// functions at a higher one.
    pub lowers_level: bool,
}

impl LineFlags {
    pub fn of(settings: &Settings) -> Result<Self> {
        // LLVM's options are not stable, and it refuses an unknown one. So only those that it lists
        // are passed.
        let help = settings.ask_rustc("-Cllvm-args=--help-list-hidden")?;
        let is_known =
            |name| [' ', '='].iter().any(|end| help.contains(&format!(" --{name}{end}")));
        let options = LLVM_OPTIONS.into_iter().filter(|(name, _)| is_known(*name));
        let options = options.map(|(name, value)| format!("-Cllvm-args=--{name}={value}"));
        let is_usable = |flag: &&str| cfg!(target_os = "linux") || !flag.contains("split");
        let flags = LINE_FLAGS.into_iter().filter(is_usable).map(String::from).chain(options);
        Ok(Self { added: flags.collect(), lowers_level: !is_known(DISABLE_PASSES) })
    }

    /// Edits `words`, which are rustc's path and arguments.
    pub(super) fn apply(&self, mut words: Vec<OsString>) -> Vec<OsString> {
        let starts =
            |word: &OsString, start: &str| word.as_encoded_bytes().starts_with(start.as_bytes());
        remove_remapping(&mut words);
        words = without_losing_linker_options(words);
        words.extend(self.added.iter().map(OsString::from));
        // The level is changed here and not in Cargo's profile, so that build scripts still see
        // the project's own. govec's own lines are never reported.
        let has = |start| words.iter().any(|word| starts(word, start));
        let is_ours = words.windows(2).any(|pair| pair[0] == "--crate-name" && pair[1] == "govec");
        if self.lowers_level && !is_ours && (has("opt-level=") || has("-Copt-level=")) {
            words.push("-Copt-level=1".into());
        }
        words
    }
}

/// Takes out rustc's flags that would disguise a file's path in the debug information.
pub fn remove_remapping(words: &mut Vec<impl AsRef<OsStr>>) {
    const REMAP: &[u8] = b"--remap-path-prefix";
    while let Some(at) =
        words.iter().position(|word| word.as_ref().as_encoded_bytes().starts_with(REMAP))
    {
        let count = if words[at].as_ref().len() == REMAP.len() { 2 } else { 1 };
        words.drain(at..words.len().min(at + count));
    }
}

/// Takes the [`LOSING_LINKER_OPTIONS`] out of rustc's `link-arg` and `link-args`, whether they stand
/// alone or in a `-Wl,` list. The linker has no option that cancels them.
fn without_losing_linker_options(words: Vec<OsString>) -> Vec<OsString> {
    let is_kept = |option: &&str| !LOSING_LINKER_OPTIONS.contains(option);
    let argument = |text: &str| {
        let kept = Vec::from_iter(text.split(',').filter(is_kept)).join(",");
        Some(kept).filter(|kept| !["", "-Wl"].contains(&&**kept))
    };
    let mut edited: Vec<OsString> = Vec::new();
    for word in words {
        let option = word.to_str().and_then(|word| {
            let option = word.trim_start_matches("--codegen=").trim_start_matches("-C");
            Some((option.split_once('=')?, option.len() == word.len()))
        });
        let (arguments, is_second_word) = match option {
            Some((("link-arg" | "link_arg", one), is_second)) => (vec![one], is_second),
            Some((("link-args" | "link_args", all), is_second)) => {
                (all.split_whitespace().collect(), is_second)
            }
            _ => {
                edited.push(word);
                continue;
            }
        };
        edited.truncate(edited.len().saturating_sub(is_second_word.into()));
        for kept in arguments.into_iter().map(argument) {
            match kept {
                Some(kept) => edited.push(format!("-Clink-arg={kept}").into()),
                None => drop(edited.pop_if(|last| last == "-Clink-arg=-Xlinker")),
            }
        }
    }
    edited
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_stripping_option_goes_and_the_rest_stays() {
        for (given, left) in [
            ("-Clink-arg=-s|-g", "-g"),
            ("-C|link-arg=-Wl,-s|-C|lto", "-C|lto"),
            (
                "--codegen|link-args=-Wl,--strip-all,-z,now -S -lm",
                "-Clink-arg=-Wl,-z,now|-Clink-arg=-lm",
            ),
            ("-Clink-arg=-Xlinker|-Clink-arg=--icf=all", ""),
            ("-C|link-arg=-Wl,-rpath,/my libs|-s", "-Clink-arg=-Wl,-rpath,/my libs|-s"),
        ] {
            let words = without_losing_linker_options(given.split('|').map(Into::into).collect());
            assert_eq!(words.join("|".as_ref()), left);
        }
    }
}
