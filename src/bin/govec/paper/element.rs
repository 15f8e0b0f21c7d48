//! The flags that describe a slice's element, for `explain`, `trace` and `plot`.

use std::fmt;
use std::io::{self, Write};

use anyhow::Result;
use govec::display::counted;
use govec::policy::{Named, Word};
use govec::simulate::{Element, Slice};

use super::go_type;
use crate::terminal::arguments::Count;

/// The element type.
#[derive(clap::Args, Clone, Debug)]
pub struct ElementArguments {
    /// The size of one element in bytes [default: 8, or 1 to explain bytes.Buffer]
    #[arg(long, value_name = "BYTES", allow_hyphen_values = true)]
    size: Option<Count>,
    /// The element holds a pointer, as a string, slice, map or interface does
    #[arg(long)]
    pointers: bool,
    /// The element as a Go type, such as 'struct{ ID int64; Name string }', in place of --size and
    /// --pointers
    #[arg(long = "type", value_name = "GO TYPE", conflicts_with_all = ["size", "pointers"])]
    go_type: Option<String>,
    /// The Go target, as GOARCH names it, or 32 or 64 [default: this machine's]
    #[arg(long, visible_alias = "goarch", value_name = "GOARCH", value_parser = word_of)]
    arch: Option<Word>,
}

fn word_of(arch: &str) -> Result<Word, String> {
    const NARROW: [&str; 5] = ["32", "386", "arm", "mips", "mipsle"];
    const WIDE: [&str; 10] = [
        "64", "amd64", "arm64", "loong64", "mips64", "mips64le", "ppc64", "ppc64le", "riscv64",
        "s390x",
    ];
    match arch.trim().to_lowercase().as_str() {
        arch if NARROW.contains(&arch) => Ok(Word::Bits32),
        arch if WIDE.contains(&arch) => Ok(Word::Bits64),
        _ => Err(format!("the known targets are {}, {}", NARROW.join(", "), WIDE.join(", "))),
    }
}

/// The element that the flags describe, with the word size of the Go target. It displays as a
/// phrase, such as "8-byte elements without pointers".
pub struct GoElement {
    pub element: Element,
    pub word: Word,
    is_from_go_type: bool,
}

impl ElementArguments {
    pub fn resolve(&self, default_size: usize) -> Result<GoElement> {
        let word = self.arch.unwrap_or(Word::NATIVE);
        let element = match &self.go_type {
            Some(text) => go_type::element(text, word)?,
            None => Element {
                size: self.size.map_or(default_size, |size| size.0),
                has_pointers: self.pointers,
            },
        };
        if element.has_pointers && (element.size == 0 || !element.size.is_multiple_of(word.bytes()))
        {
            let (size, word) = (counted(element.size, "byte"), word.bytes());
            let _ = writeln!(
                io::stderr(),
                "warning: no Go type of {size} holds a pointer: such a type's size is a multiple of {word}, and not 0"
            );
        }
        Ok(GoElement { element, word, is_from_go_type: self.go_type.is_some() })
    }
}

impl GoElement {
    pub fn slice(&self) -> Slice {
        self.element.on(self.word)
    }

    /// The name of the Rust policy type that gives any `GoVec` the capacities that `policy` gives
    /// a slice of this element.
    pub fn policy_type(&self, policy: Named) -> String {
        let wrap = |is_needed, adapter, inner| {
            if is_needed { format!("{adapter}<{inner}>") } else { inner }
        };
        let sized = format!("ElementSize<{}, {}>", self.element.size, policy.rust_type());
        wrap(
            self.word == Word::Bits32,
            "Arch32",
            wrap(self.element.has_pointers && !policy.has_pointers(), "WithPointers", sized),
        )
    }

    /// If `--type` was given, two lines that show the equivalent flags and policy type. Otherwise
    /// nothing.
    pub fn derivation(&self, policy: Named) -> String {
        let Element { size, has_pointers } = self.element;
        let flag = if has_pointers { " --pointers" } else { "" };
        let lines =
            format!("type       --size {size}{flag}\npolicy     {}\n", self.policy_type(policy));
        if self.is_from_go_type { lines } else { String::new() }
    }
}

impl fmt::Display for GoElement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Element { size, has_pointers } = self.element;
        let with = if has_pointers { "with" } else { "without" };
        write!(f, "{size}-byte elements {with} pointers")?;
        if self.word == Word::NATIVE {
            Ok(())
        } else {
            write!(f, " on a {}-bit target", 8 * self.word.bytes())
        }
    }
}
