//! From a return address to its source lines.

use alloc::string::String;
use alloc::vec::Vec;
use std::collections::HashMap;
use std::path::PathBuf;

use addr2line::Loader;

use super::recording::Recording;

#[derive(Clone, PartialEq)]
pub(super) struct Symbol {
    pub(super) file: PathBuf,
    pub(super) line: u32,
    /// 0 if it is not known.
    pub(super) column: u32,
    /// Empty if it is not known.
    pub(super) function: String,
}

pub(super) struct Symbols<'a> {
    recording: &'a Recording,
    /// The debug information of each loaded file, by the file's load bias. `None` if it cannot be read.
    loaders: HashMap<u64, Option<Loader>>,
}

impl<'a> Symbols<'a> {
    pub(super) fn new(recording: &'a Recording) -> Self {
        Self { recording, loaders: HashMap::new() }
    }

    /// The calls that are inlined there, innermost first.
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
        // The call is the instruction before the one that it returns to.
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
