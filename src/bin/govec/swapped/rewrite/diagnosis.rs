//! Reads a compiler error in the rewritten copy, and maps its spans back to the original text.

use std::ops::Range;
use std::path::Path;

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticSpan};
use path_clean::PathClean;

use super::conversions::Conversion;
use super::edits::Edit;
use super::problem::{FileSpan, Key};
use super::{Rewrite, guard_file};
use crate::project::{CompileError, expansions};

/// The errors for a value that is dropped or moved while it is still borrowed.
const DROPPED_WHILE_BORROWED: [&str; 4] = ["E0505", "E0597", "E0713", "E0716"];

/// What the rewriter needs to know about one compiler error.
pub struct Diagnosis {
    pub key: Key,
    /// The compiler's code, such as `E0308`, or a lint's name. It is empty if the error has
    /// neither.
    pub code: String,
    /// The one-line explanation for the report.
    pub reason: String,
    /// The error's primary place. If that is in a macro's body, each call that led there follows.
    pub places: Vec<FileSpan>,
    /// The places of the error's other labels and of its notes.
    pub related: Vec<FileSpan>,
    /// Each expression that has the wrong kind of vector, and the conversion that it needs.
    pub mismatches: Vec<(FileSpan, Conversion)>,
    /// The conversion between the two types that a note compares. Where to apply it is not known.
    pub conversion: Option<Conversion>,
    /// Whether a type that the message quotes is itself a vector, and not a reference or a wrapper.
    pub is_about_a_vector: bool,
    /// The insertions that the compiler suggests for a value that is dropped while borrowed, such
    /// as a semicolon that ends a temporary sooner.
    pub suggestions: Vec<Vec<(usize, Edit)>>,
    /// The words that the message quotes in backticks, which are mostly variables and types.
    pub quoted: Vec<String>,
}

/// The conversion for a message of the form "expected ... `A` ... found ... `B`".
fn conversion_in(text: &str) -> Option<Conversion> {
    let quoted = |after: &str| text.split_once(after)?.1.split('`').nth(1);
    Conversion::between(quoted("expected")?, quoted("found")?)
}

impl Rewrite {
    pub(super) fn file_at(&self, path: &Path) -> Option<usize> {
        self.by_path.get(&path.clean()).copied()
    }

    /// The span's file, and its bytes in that file's original text.
    fn locate(&self, error: &CompileError, span: &DiagnosticSpan) -> Option<(usize, Range<usize>)> {
        let file = self.file_at(&error.workspace.join(&span.file_name))?;
        Some((file, self.edited[file].original(span.byte_start as usize..span.byte_end as usize)))
    }

    fn place(&self, error: &CompileError, span: &DiagnosticSpan) -> Option<FileSpan> {
        let (file, bytes) = self.locate(error, span)?;
        Some(FileSpan { file, run: self.tokens(file).run_at(&bytes)? })
    }

    pub(super) fn diagnose(&self, error: &CompileError) -> Diagnosis {
        let Diagnostic { message, code, spans, children, .. } = &error.diagnostic;
        let code = code.as_ref().map_or(String::new(), |code| code.code.clone());
        let places = |span| expansions(span).filter_map(|span| self.place(error, span));
        let primary = spans.iter().find(|span| span.is_primary);
        let labels = || spans.iter().filter_map(|span| Some((span, span.label.as_deref()?)));
        let notes = || {
            children.iter().flat_map(|note| note.spans.iter().map(|span| (span, &*note.message)))
        };

        // A label may shorten its types; the note that goes with it has them in full.
        let conversion = children.iter().find_map(|note| conversion_in(&note.message));
        let mut mismatches = Vec::new();
        for (span, text) in labels().chain(notes()).filter(|(_, text)| text.starts_with("expected"))
        {
            let in_full = || conversion.clone().filter(|_| text.contains("found"));
            mismatches.extend(places(span).next().zip(conversion_in(text).or_else(in_full)));
        }

        let own: Vec<_> = primary.into_iter().flat_map(places).collect();
        let lint_root =
            self.file_at(&error.crate_root).filter(|_| code.starts_with(char::is_lowercase));
        let key = match (lint_root, own.first(), primary) {
            (Some(root), ..) => Key::Lint(root, code.clone()),
            (_, Some(_), _) => Key::At(own.clone()),
            (.., Some(span)) => {
                Key::Elsewhere(span.file_name.clone(), span.byte_start..span.byte_end)
            }
            _ => Key::Elsewhere(message.clone(), 0..0),
        };
        let others = spans.iter().chain(notes().map(|(span, _)| span));
        let texts = [&**message].into_iter().chain(labels().map(|(_, text)| text));
        let quoted = texts.flat_map(|text| text.split('`').skip(1).step_by(2));
        let is_about_a_vector = quoted.clone().any(|text| {
            let parts = text.rsplit("== ").next().and_then(|side| side.split_once('<'));
            parts.is_some_and(|(head, _)| head.ends_with("Vec") && !head.contains('&'))
        });
        // Outside the rewritten files, the error's own text is all that there is to go by.
        let shown = primary.filter(|_| own.is_empty()).into_iter().flat_map(|span| &span.text);
        let words = (quoted.chain(shown.map(|line| &*line.text)))
            .flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'));
        let insertion = |span: &DiagnosticSpan| {
            let (file, bytes) = self.locate(error, span)?;
            let text = span.suggested_replacement.as_ref()?.replace('\n', " ");
            (span.byte_start == span.byte_end).then(|| (file, Edit::insert(bytes.start, text)))
        };
        let is_about_temporaries = DROPPED_WHILE_BORROWED.contains(&&*code);
        let suggestions =
            (children.iter().filter(|note| is_about_temporaries && !note.spans.is_empty()))
                .filter_map(|note| note.spans.iter().map(insertion).collect());
        // For a call of a guard method, the compiler may complain about the number of arguments.
        // That would mean nothing to the user, so the reason explains the guard instead.
        let is_guarded =
            notes().any(|(span, _)| Path::new(&span.file_name).ends_with(guard_file::FILE));
        let called = own.first().map(|place| self.tokens(place.file).text(place.run.start));
        let reason = match called.filter(|&name| self.guards.contains_key(name)) {
            Some(name) if is_guarded => format!(
                "on a GoVec, `{name}` could be another crate's method for slices, instead of its method for Vec"
            ),
            _ => reason(&code, message, primary.and_then(|span| span.label.as_deref())),
        };
        Diagnosis {
            suggestions: suggestions.collect(),
            is_about_a_vector: is_about_a_vector && !is_guarded,
            key,
            reason,
            code,
            related: others.flat_map(places).filter(|place| !own.contains(place)).collect(),
            places: own,
            mismatches,
            conversion,
            quoted: words.filter(|word| !word.is_empty()).map(String::from).collect(),
        }
    }
}

impl Diagnosis {
    /// Whether the borrow checker raised the error, in which case no conversion can help.
    pub fn is_about_borrows(&self) -> bool {
        let others = ["E0382", "E0499", "E0502", "E0503", "E0506", "E0507", "E0515"];
        DROPPED_WHILE_BORROWED.contains(&&*self.code) || others.contains(&&*self.code)
    }
}

fn reason(code: &str, message: &str, label: Option<&str>) -> String {
    let message = message.lines().next().unwrap_or_default();
    match (code, label) {
        ("E0308", Some(label)) => format!("{message}: {label}"),
        _ if DROPPED_WHILE_BORROWED.contains(&code) => {
            format!("{message}: what a GoVec's elements borrow must outlive it")
        }
        _ => message.into(),
    }
}
