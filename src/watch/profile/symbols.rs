//! Looks up the source lines of a return address in the program's debug information.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use addr2line::{Loader, Location};

use crate::watch::events::Event;

/// The source position of one call, and the function that contains the call.
#[derive(Clone, PartialEq)]
pub(super) struct Symbol {
    pub(super) file: PathBuf,
    pub(super) line: u32,
    /// The function's demangled name, or an empty string if it is unknown.
    pub(super) function: String,
}

/// Whether the executable has the debug information that leads from an address to a line.
pub fn has_line_tables(program: &Path) -> bool {
    Loader::new(program).is_ok_and(|loader| loader.get_section_range(b".debug_line").is_some())
}

/// What the program has said about its own code, which is needed to find the source lines of a
/// return address.
#[derive(Default)]
pub(crate) struct Code {
    /// The path of each executable and shared library, keyed by its load bias: the amount by which
    /// its addresses are shifted in memory.
    modules: BTreeMap<u64, PathBuf>,
    /// The source lines of each address, on systems where the program looks them up itself.
    lines: BTreeMap<u64, Vec<Symbol>>,
}

impl Code {
    /// Stores what a `Module` or `Line` event says, and ignores every other event.
    #[inline]
    pub(crate) fn learn(&mut self, event: Event<'_>) {
        let to_path = |bytes| PathBuf::from(&*String::from_utf8_lossy(bytes));
        match event {
            Event::Module { bias, path } => drop(self.modules.insert(bias, to_path(path))),
            Event::Line { address, line, names } => {
                let names = String::from_utf8_lossy(names);
                let (function, file) = names.split_once('\n').unwrap_or_default();
                let new =
                    Symbol { file: file.into(), line: line as u32, function: function.into() };
                let lines = self.lines.entry(address).or_default();
                // Each thread looks an address up for itself, so the same line can arrive several
                // times.
                if !lines.contains(&new) {
                    lines.push(new);
                }
            }
            _ => {}
        }
    }

    /// Returns the calls at a return address, innermost first. There are several if functions were
    /// inlined, and none if the address has no debug information.
    pub(super) fn symbols_at(&self, address: u64, loaders: &mut Loaders) -> Option<Vec<Symbol>> {
        if let Some(lines) = self.lines.get(&address) {
            return Some(lines.clone());
        }
        let (bias, path) = self.modules.range(..address).next_back()?;
        let loader = loaders.entry(*bias).or_insert_with(|| Loader::new(path).ok()).as_ref()?;
        // A return address points just past its call, so the byte before it is looked up.
        let (mut frames, mut symbols) = (loader.find_frames(address - bias - 1).ok()?, Vec::new());
        while let Ok(Some(frame)) = frames.next() {
            let Some(Location { file: Some(file), line, .. }) = frame.location else { continue };
            let function = frame.function.as_ref().and_then(|name| name.demangle().ok());
            let function = function.unwrap_or_default().into();
            symbols.push(Symbol { file: file.into(), line: line.unwrap_or(0), function });
        }
        Some(symbols)
    }
}

/// The debug information of each executable and shared library that has been opened, keyed by its
/// load bias. The value is `None` if the file cannot be read.
type Loaders = HashMap<u64, Option<Loader>>;
