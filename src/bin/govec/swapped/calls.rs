//! Reads which functions a crate calls, from the LLVM IR that the compiler writes for it.
//!
//! By then every macro is expanded, every method is resolved and every generic function has its
//! types. A symbol's name tells all that, as in `<alloc::vec::Vec<u8> as bytes::BufMut>::writer`.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cargo_metadata::Artifact;
use path_clean::PathClean;

use crate::project::stand_in::remove_remapping;

/// These make rustc write one file of IR for each crate, even under `cargo check`. No call is
/// inlined in it, each has its line, and symbols name their types.
const FLAGS: [&str; 7] = [
    "--emit=llvm-ir",
    "-Copt-level=0",
    "-Clto=off",
    "-Ccodegen-units=1",
    "-Cno-prepopulate-passes",
    "-Cdebuginfo=line-tables-only",
    "-Csymbol-mangling-version=v0",
];

/// A file, and a line in it that is counted from 1.
pub type IrLine = (PathBuf, usize);

/// A call of a function whose name mentions a vector, or a pointer to such a function.
#[derive(Debug, PartialEq)]
pub struct IrCall {
    pub function: String,
    /// It is `None` for a pointer in a constant, such as a trait object's table of methods.
    pub line: Option<IrLine>,
}

/// The user's `rustflags` with [`FLAGS`], and without any that would disguise a file's path.
pub fn with_flags(rustflags: &[String]) -> Vec<&str> {
    let mut flags = Vec::from_iter(rustflags.iter().map(String::as_str));
    remove_remapping(&mut flags);
    flags.extend(FLAGS);
    flags
}

/// The calls of a crate that was compiled [`with_flags`].
pub fn of(artifact: &Artifact) -> Result<Vec<IrCall>> {
    // The IR has the name of the crate's other outputs, without a library's prefix. It stays in
    // `deps` if Cargo moves those up.
    let beside = artifact.filenames.iter().filter_map(|output| {
        let (folder, stem) = (output.parent()?, output.file_stem()?);
        let names = [stem, stem.strip_prefix("lib").unwrap_or(stem)];
        Some(names.map(|name| ["", "deps"].map(|sub| folder.join(sub).join(format!("{name}.ll")))))
    });
    let ir = beside.flatten().flatten().find_map(|path| fs::read(path).ok());
    let ir = ir.with_context(|| format!("rustc wrote no LLVM IR for {}", artifact.target.name))?;
    Ok(parse(&String::from_utf8_lossy(&ir)))
}

fn parse(ir: &str) -> Vec<IrCall> {
    let nodes = ir.lines().filter(|text| text.starts_with('!'));
    let nodes = HashMap::from_iter(nodes.filter_map(|text| text.split_once(" = ")));
    let mut calls = Vec::new();
    for (text, next) in ir.lines().zip(ir.lines().skip(1).chain([""])) {
        // Instructions are indented, and constants start with their names.
        if !text.starts_with([' ', '@']) {
            continue;
        }
        // An `invoke` goes on in a second line.
        let end = if next.trim_start().starts_with("to label") { next } else { text };
        let symbols = text.match_indices("@_R").map(|(at, _)| word(&text[at + 1..]));
        calls.extend(symbols.filter(|symbol| symbol.contains("vec")).map(|symbol| IrCall {
            function: addr2line::demangle_auto(symbol.into(), None).into(),
            line: line_of(end, &nodes),
        }));
    }
    calls
}

/// The name, number or `!reference` that `text` starts with.
fn word(text: &str) -> &str {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '!').next().unwrap_or(text)
}

/// Follows an instruction's debug information through the `nodes` of metadata.
fn line_of(instruction: &str, nodes: &HashMap<&str, &str>) -> Option<IrLine> {
    let follow = |text: &str, key: &str| nodes.get(word(text.rsplit_once(key)?.1)).copied();
    let location = follow(instruction, "!dbg ")?;
    let file = follow(follow(location, "scope: ")?, ", file: ")?;
    let string = |key: &str| Some(unescaped(file.split_once(key)?.1.split('"').next()?));
    let path = Path::new(&string("directory: \"")?).join(string("filename: \"")?);
    Some((path.clean(), word(location.split_once("line: ")?.1).parse().ok()?))
}

/// LLVM writes a backslash as `\\`, and any unusual byte as `\` and two hexadecimal digits.
fn unescaped(mut text: &str) -> String {
    let mut bytes = Vec::new();
    while let Some((plain, rest)) = text.split_once('\\') {
        let byte = rest.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.extend(plain.bytes().chain([byte.unwrap_or(b'\\')]));
        text = rest.get(if byte.is_some() { 2 } else { 1 }..).unwrap_or_default();
    }
    String::from_utf8_lossy(&bytes).into_owned() + text
}
