//! A recording whose call stacks have been traced to their source lines. Every part of the report is
//! made from this.

use alloc::string::String;
use alloc::vec::Vec;
use core::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::names;
use super::places::{self, Place};
use super::recording::Recording;
use super::sources::{Line, Source};
use crate::watch::recorder::Sums;
use crate::watch::recorder::callers::Caller;
use crate::watch::recorder::totals::Group;

pub(super) struct Traced<'a> {
    pub(super) sums: &'a Sums,
    /// The place of each call stack, by the stack's number.
    pub(super) places: Vec<Place>,
    /// The lines of each source file that has been read.
    texts: RefCell<HashMap<PathBuf, Vec<String>>>,
}

impl<'a> Traced<'a> {
    /// `locate` says who owns a source file, and returns `None` for a file to leave out.
    pub(super) fn new(recording: &'a Recording, locate: &dyn Fn(&Path) -> Option<Source>) -> Self {
        let places = places::find(recording, locate);
        Self { sums: &recording.sums, places, texts: RefCell::default() }
    }

    pub(super) fn place(&self, caller: &Caller) -> &Place {
        &self.places[caller.stack as usize]
    }

    /// The position among the callers of the one that first grew the group's vectors.
    pub(super) fn first_of(&self, group: &Group) -> usize {
        self.sums.callers.first_of(group.key.path) as usize
    }

    /// The caller that first grew the group's vectors.
    pub(super) fn maker(&self, group: &Group) -> &'a Caller {
        &self.sums.callers.list[self.first_of(group)]
    }

    /// The callers that grew the group's vectors, from the latest to the first.
    pub(super) fn callers(&self, group: &Group) -> impl Iterator<Item = &'a Caller> {
        let callers = &self.sums.callers;
        callers.along(group.key.path).map(|position| &callers.list[position])
    }

    /// The name of the caller's element type, as the user would write it. A patched std sends no
    /// name, so that is then read from the call stack.
    pub(super) fn element_name(&self, caller: &Caller) -> String {
        match &*caller.element_type {
            [] => self.place(caller).element_type.clone().unwrap_or("unknown".into()),
            name => names::as_written(&String::from_utf8_lossy(name)),
        }
    }

    /// The line's text without its indentation, or an empty string if it cannot be read.
    pub(super) fn text(&self, line: &Line) -> String {
        let mut texts = self.texts.borrow_mut();
        let lines = texts.entry(line.source.path.clone()).or_insert_with_key(|path| {
            let text = std::fs::read_to_string(path).unwrap_or_default();
            text.trim_start_matches('\u{feff}').lines().map(|line| line.trim().into()).collect()
        });
        lines.get((line.number as usize).wrapping_sub(1)).cloned().unwrap_or_default()
    }

    /// The line's file, number and text, as a row of the report has them.
    pub(super) fn quote(&self, line: &Line) -> (String, u32, String) {
        (line.source.shown.clone(), line.number, self.text(line))
    }
}
