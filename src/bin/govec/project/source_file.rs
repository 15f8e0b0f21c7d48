//! A source file of another crate, to be patched. Places are found by tokens, so formatting never
//! matters.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

use super::tokens::{Span, Tokens};

/// One file's tokens, and the code to insert into the file. Code is only ever inserted, and without
/// line breaks, so its line numbers do not change.
pub struct SourceFile {
    name: &'static str,
    /// The file's name in messages, with its crate's.
    pub title: String,
    pub tokens: Tokens,
    /// The code to insert, with the byte offset at which it goes.
    insertions: Vec<(usize, String)>,
}

/// A function with a body in a [`SourceFile`].
pub struct Function {
    pub name: String,
    /// The tokens of each parameter, including `self`.
    parameters: Vec<Span>,
    /// The tokens of the function's body, with the braces.
    pub body: Span,
}

impl SourceFile {
    pub fn read(crate_name: &str, folder: &Path, name: &'static str) -> Result<Self> {
        let text = fs::read_to_string(folder.join(name))
            .with_context(|| format!("{crate_name} has no {name}"))?;
        let title = format!("{crate_name}'s {name}");
        let tokens = Tokens::new(text.into()).map_err(|_| anyhow!("{title} is not Rust"))?;
        Ok(Self { name, title, tokens, insertions: Vec::new() })
    }

    /// The index of the first token of each match of `pattern`, which is tokens separated by
    /// spaces.
    fn matches(&self, pattern: &str) -> impl Iterator<Item = usize> {
        self.tokens.all().filter(move |&start| {
            pattern.split(' ').zip(start..).all(|(word, index)| self.tokens.text(index) == word)
        })
    }

    /// The index of the first token of `pattern`. Fails unless the pattern occurs exactly once.
    fn find(&self, pattern: &str) -> Result<usize> {
        match Vec::from_iter(self.matches(pattern))[..] {
            [only] => Ok(only),
            ref all => bail!("`{pattern}` occurs {} times in {}, not once", all.len(), self.title),
        }
    }

    /// The tokens of each call of the function `name`, with its arguments.
    pub fn calls(&self, name: &str) -> Vec<Span> {
        let pattern = format!("{name} (");
        let calls = self.matches(&pattern).filter(|&index| self.tokens.before(index, 1) != "fn");
        calls.map(|index| index..self.tokens.partner(index + 1) + 1).collect()
    }

    /// The tokens of each call of a method on a variable or field called `name`, with the receiver.
    pub fn calls_on(&self, name: &str) -> Vec<Span> {
        self.matches(&format!("{name} ."))
            .filter_map(|at| self.tokens.method_call(at + 2))
            .collect()
    }

    /// Finds the function of this name. Fails unless the file has exactly one.
    pub fn function(&self, name: &str) -> Result<Function> {
        self.function_at(self.find(&format!("fn {name}"))?)
            .with_context(|| format!("`fn {name}` has no body in {}", self.title))
    }

    /// The first function of this name after `pattern`, which is usually part of an `impl` header.
    pub fn function_after(&self, pattern: &str, name: &str) -> Result<Function> {
        let start = self.find(pattern)?;
        let keyword = self.matches(&format!("fn {name}")).find(|&index| index > start);
        keyword
            .and_then(|keyword| self.function_at(keyword))
            .with_context(|| format!("no `fn {name}` follows `{pattern}` in {}", self.title))
    }

    /// Every function that has a body.
    pub fn functions(&self) -> Vec<Function> {
        self.matches("fn").filter_map(|keyword| self.function_at(keyword)).collect()
    }

    /// The public methods of the type that can change it: those that take `self` or `&mut self`.
    pub fn changing_methods(&self, type_name: &str) -> Vec<Function> {
        let tokens = &self.tokens;
        let is_public_method = |&keyword: &usize| {
            let header = tokens.parent(keyword).map(|open| tokens.lead_up(open));
            let has = |word| header.as_ref().is_some_and(|header| tokens.has_keyword(header, word));
            let is_public = |index| tokens.text(index) == "pub" && tokens.text(index + 1) != "(";
            has("impl") && has(type_name) && tokens.lead_up(keyword).any(is_public)
        };
        let changes_self = |method: &Function| {
            method.parameters.first().is_some_and(|receiver| {
                tokens.text(receiver.end - 1) == "self"
                    && (receiver.len() == 1 || tokens.text(receiver.end - 2) == "mut")
            })
        };
        let methods = self.matches("fn").filter(is_public_method);
        methods.filter_map(|keyword| self.function_at(keyword)).filter(changes_self).collect()
    }

    /// The function whose `fn` is the token at `keyword`. `None` if no name or no body follows.
    fn function_at(&self, keyword: usize) -> Option<Function> {
        let tokens = &self.tokens;
        let parentheses = tokens.until(keyword + 1, &["("]).end;
        let open = tokens.until(parentheses, &["{"]).end;
        (tokens.is_word(keyword + 1) && tokens.text(open) == "{").then(|| Function {
            name: tokens.text(keyword + 1).into(),
            parameters: tokens.arguments(parentheses),
            body: open..tokens.partner(open) + 1,
        })
    }

    /// `code` with `$0`, `$1` and so on replaced by the names of the function's parameters.
    pub fn with_parameters(&self, function: &Function, code: &str) -> String {
        function.parameters.iter().enumerate().fold(code.into(), |code, (position, parameter)| {
            let name = self.tokens.text(self.tokens.until(parameter.start, &[":", ","]).end - 1);
            code.replace(&format!("${position}"), name)
        })
    }

    /// Inserts `code` at the start of the function's body, after [replacing `$0` and so
    /// on](Self::with_parameters).
    pub fn start_with(&mut self, function: &Function, code: &str) {
        self.insert_after(function.body.start, &self.with_parameters(function, code));
    }

    /// Puts the function's statements between `head` and `tail`. `head` may name the parameters.
    pub fn wrap_body(&mut self, function: &Function, head: &str, tail: &str) {
        self.start_with(function, head);
        self.insert_after(function.body.end - 2, tail);
    }

    /// Makes `expression` the argument of the function or macro `name`.
    pub fn wrap(&mut self, expression: Span, name: &str) {
        let bytes = self.tokens.bytes(&expression);
        self.insertions.extend([(bytes.start, format!("{name}(")), (bytes.end, ")".into())]);
    }

    pub fn insert_after(&mut self, token: usize, code: &str) {
        self.insertions.push((self.tokens.bytes(&(token..token + 1)).end, code.into()));
    }

    /// Adds an item at the end of the file.
    pub fn append(&mut self, item: &str) {
        self.insert_after(self.tokens.all().end.saturating_sub(1), item);
    }

    /// The file's name, and its text with all insertions. `G::` in them is expanded to the path of the module
    /// that the patch adds.
    pub fn patched(mut self) -> (PathBuf, Vec<u8>) {
        let mut text = self.tokens.source().to_owned();
        self.insertions.sort_by_key(|&(offset, _)| offset);
        for (offset, code) in self.insertions.iter().rev() {
            text.insert_str(*offset, &code.replace('\n', " ").replace("G::", "crate::govec::"));
        }
        (self.name.into(), text.into())
    }
}
