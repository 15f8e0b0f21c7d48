//! Looks up the source lines of a return address in the program's debug information.

use alloc::string::String;
use alloc::vec::Vec;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use addr2line::Loader;

use super::recording::Recording;

/// The source position of one call, and the function that contains the call.
#[derive(Clone, PartialEq)]
pub(super) struct Symbol {
    pub(super) file: PathBuf,
    pub(super) line: u32,
    /// The column, counted from 1, or 0 if it is unknown.
    pub(super) column: u32,
    /// The function's demangled name, or an empty string if it is unknown.
    pub(super) function: String,
}

/// Whether the executable has the debug information that leads from an address to a line.
pub fn has_line_tables(program: &Path) -> bool {
    Loader::new(program).is_ok_and(|loader| loader.get_section_range(b".debug_line").is_some())
}

/// Resolves the return addresses of one recording.
pub(super) struct Symbols<'a> {
    recording: &'a Recording,
    /// The debug information of each executable and shared library, keyed by its load bias. The
    /// value is `None` if the file cannot be read.
    loaders: HashMap<u64, Option<Loader>>,
}

impl<'a> Symbols<'a> {
    pub(super) fn new(recording: &'a Recording) -> Self {
        Self { recording, loaders: HashMap::new() }
    }

    /// Returns the calls at a return address, innermost first. There are several if functions were
    /// inlined, and none if the address has no debug information.
    pub(super) fn at(&mut self, address: u64) -> Vec<Symbol> {
        match self.recording.code.lines.get(&address) {
            Some(lines) => lines.clone(),
            None => self.look_up(address).unwrap_or_default(),
        }
    }

    fn look_up(&mut self, address: u64) -> Option<Vec<Symbol>> {
        let (bias, path) = self.recording.code.modules.range(..address).next_back()?;
        let loader =
            self.loaders.entry(*bias).or_insert_with(|| Loader::new(path).ok()).as_ref()?;
        // A return address points just past its call, so the byte before it is looked up.
        let (mut frames, mut symbols) = (loader.find_frames(address - bias - 1).ok()?, Vec::new());
        while let Ok(Some(frame)) = frames.next() {
            let function = frame.function.as_ref().and_then(|name| name.demangle().ok());
            symbols.extend(frame.location.as_ref().and_then(|location| {
                Some(Symbol {
                    file: location.file?.into(),
                    line: location.line.unwrap_or(0),
                    column: location.column.unwrap_or(0),
                    function: function.unwrap_or_default().into(),
                })
            }));
        }
        Some(symbols)
    }
}
