//! A file's tokens as a flat list, and the little of Rust's grammar that the builders need.
//!
//! Tokens, unlike a syntax tree, look the same in every edition and inside macros.

use std::ops::Range;
use std::rc::Rc;

use proc_macro2::{LexError, Spacing, TokenStream, TokenTree};

/// A range of tokens, by their indices.
pub type Span = Range<usize>;

/// A position that survives edits to comments and spacing: a token's index, with `false` for the
/// token's start or `true` for its end. `None` stands for [`Tokens::code_start`].
pub type Anchor = Option<(usize, bool)>;

struct Token {
    bytes: Range<usize>,
    is_word: bool,
    /// For a bracket of any kind, the index of the matching bracket. For any other token, its own
    /// index.
    partner: usize,
    /// The index of the innermost opening bracket around the token.
    parent: Option<usize>,
}

pub struct Tokens {
    source: Rc<str>,
    list: Vec<Token>,
    /// Where a crate's own attributes may be put: before all code and outer doc comments.
    pub code_start: usize,
}

/// The keywords that can stand just before a path or an expression.
const KEYWORDS: &[&str] = &[
    "as", "break", "const", "dyn", "else", "for", "if", "impl", "in", "let", "match", "move",
    "mut", "return", "static", "use", "where", "while",
];

impl Tokens {
    pub fn new(source: Rc<str>) -> Result<Self, LexError> {
        // The compiler skips a byte-order mark and a `#!` line. They are replaced by spaces, so
        // that offsets stay the same.
        let body = source.trim_start_matches('\u{feff}');
        let is_script =
            body.strip_prefix("#!").is_some_and(|rest| !rest.trim_start().starts_with('['));
        let body = if is_script { body.find('\n').map_or("", |end| &body[end..]) } else { body };
        let stream = (" ".repeat(source.len() - body.len()) + body).parse()?;
        let mut tokens = Self { code_start: source.len(), source, list: Vec::new() };
        tokens.flatten(stream, None);
        proc_macro2::extra::invalidate_current_thread_spans();
        Ok(tokens)
    }

    /// Appends the stream's tokens. A lifetime, `::`, `->`, `=>` and `..` each become one token.
    fn flatten(&mut self, stream: TokenStream, parent: Option<usize>) {
        let mut is_joined = false;
        for tree in stream {
            let (bytes, index) = (tree.span().byte_range(), self.list.len());
            let text = &self.source[bytes.clone()];
            if !text.starts_with("//!") && !text.starts_with("/*!") {
                self.code_start = self.code_start.min(bytes.start);
            }
            // A doc comment arrives as the tokens of an attribute, each with the comment's span.
            if text.starts_with("//") || text.starts_with("/*") {
                continue;
            }
            let token = |bytes, partner| Token { bytes, is_word: false, partner, parent };
            let previous = if is_joined { self.text(index - 1) } else { "" };
            match (&tree, previous, text) {
                (TokenTree::Group(group), ..) => {
                    self.list.push(token(bytes.start..bytes.start + 1, index));
                    self.flatten(group.stream(), Some(index));
                    self.list[index].partner = self.list.len();
                    self.list.push(token(bytes.end - 1..bytes.end, index));
                }
                (TokenTree::Ident(_), "'", _)
                | (_, ":", ":")
                | (_, "-" | "=", ">")
                | (_, ".", ".") => {
                    self.list[index - 1].bytes.end = bytes.end;
                }
                (TokenTree::Ident(_), ..) => {
                    self.list.push(Token { is_word: true, ..token(bytes, index) })
                }
                _ => self.list.push(token(bytes, index)),
            }
            is_joined =
                matches!(tree, TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint);
        }
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn all(&self) -> Span {
        0..self.list.len()
    }

    /// The token's text, or an empty string if `index` is past the end.
    pub fn text(&self, index: usize) -> &str {
        self.list.get(index).map_or("", |token| &self.source[token.bytes.clone()])
    }

    /// The text of the token `distance` before `index`. Empty before the start.
    pub fn before(&self, index: usize, distance: usize) -> &str {
        self.text(index.wrapping_sub(distance))
    }

    /// Whether the token is an identifier or a keyword.
    pub fn is_word(&self, index: usize) -> bool {
        self.list.get(index).is_some_and(|token| token.is_word)
    }

    /// Whether the token is a word, and none of [`KEYWORDS`].
    pub fn is_name(&self, index: usize) -> bool {
        self.is_word(index) && !KEYWORDS.contains(&self.text(index))
    }

    /// The bracket that matches this one. Any other token is its own partner.
    pub fn partner(&self, index: usize) -> usize {
        self.list[index].partner
    }

    /// The innermost opening bracket around a token.
    pub fn parent(&self, index: usize) -> Option<usize> {
        self.list.get(index)?.parent
    }

    /// The opening brackets around a token, innermost first.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parent(index), |&open| self.parent(open))
    }

    /// The tokens from `index` to the end of the enclosing group. A nested group appears only as
    /// its opening bracket.
    pub fn siblings(&self, index: usize) -> impl Iterator<Item = usize> {
        let is_inside =
            |&index: &usize| self.list.get(index).is_some_and(|token| token.partner >= index);
        std::iter::successors(Some(index).filter(is_inside), move |&index| {
            Some(self.partner(index) + 1).filter(is_inside)
        })
    }

    pub fn bytes(&self, run: &Span) -> Range<usize> {
        self.list[run.start].bytes.start..self.list[run.end - 1].bytes.end
    }

    /// The tokens that overlap `bytes`, or the next token if none does. `None` past the last token.
    pub fn run_at(&self, bytes: &Range<usize>) -> Option<Span> {
        let start = self.list.partition_point(|token| token.bytes.end <= bytes.start);
        let end = self.list.partition_point(|token| token.bytes.start < bytes.end);
        (start < self.list.len()).then(|| start..end.max(start + 1))
    }

    /// The anchor for a byte offset. [`Self::offset`] converts it back.
    pub fn anchor(&self, offset: usize) -> Anchor {
        let index = self.list.partition_point(|token| token.bytes.start < offset);
        if offset == self.code_start {
            None
        } else if index == 0 || self.list.get(index).is_some_and(|next| next.bytes.start == offset)
        {
            Some((index, false))
        } else {
            Some((index - 1, true))
        }
    }

    pub fn offset(&self, anchor: Anchor) -> usize {
        let token = anchor.and_then(|(index, is_end)| Some((&self.list.get(index)?.bytes, is_end)));
        token
            .map_or(self.code_start, |(bytes, is_end)| if is_end { bytes.end } else { bytes.start })
    }

    pub fn line(&self, index: usize) -> usize {
        1 + self.source[..self.list[index].bytes.start].matches('\n').count()
    }

    pub fn contains(&self, run: Span, word: &str) -> bool {
        run.into_iter().any(|index| self.text(index) == word)
    }

    /// Whether the group that opens here is an attribute's brackets.
    pub fn is_attribute(&self, open: usize) -> bool {
        self.text(open) == "["
            && matches!((self.before(open, 2), self.before(open, 1)), (_, "#") | ("#", "!"))
    }

    /// The opening bracket of the innermost attribute around the token.
    pub fn attribute_around(&self, index: usize) -> Option<usize> {
        self.ancestors(index).find(|&open| self.is_attribute(open))
    }

    /// The names of the macros whose input holds the token, innermost first.
    pub fn macros_around(&self, index: usize) -> impl Iterator<Item = &str> {
        self.ancestors(index).filter_map(|open| self.macro_name(open))
    }

    /// The name of the macro whose input opens here.
    pub fn macro_name(&self, open: usize) -> Option<&str> {
        (self.before(open, 1) == "!" && self.is_name(open.wrapping_sub(2)))
            .then(|| self.before(open, 2))
    }

    /// The name of the `macro_rules!` in whose definition the token stands.
    pub fn defined_macro(&self, index: usize) -> Option<&str> {
        let is_rules =
            |&open: &usize| self.before(open, 3) == "macro_rules" && self.before(open, 2) == "!";
        self.ancestors(index).find(is_rules).map(|open| self.before(open, 1))
    }

    /// Whether a statement or item ends with this token.
    fn ends_statement(&self, index: usize) -> bool {
        let continues = |next| {
            !self.is_word(next) && self.text(next) != "#"
                || matches!(self.text(next), "else" | "as")
        };
        self.text(index) == ";" || self.text(index) == "}" && !continues(index + 1)
    }

    /// The tokens from the start of the statement or item up to `index`, within the same group.
    pub fn lead_up(&self, index: usize) -> Span {
        let mut start = index;
        while start > 0 && self.partner(start - 1) < start && !self.ends_statement(start - 1) {
            start = self.partner(start - 1);
        }
        start..index
    }

    /// The statement or item that holds the token.
    pub fn statement(&self, index: usize) -> Span {
        let in_braces = self.ancestors(index).take_while(|&open| self.text(open) != "{").last();
        let index = in_braces.unwrap_or(index.min(self.partner(index)));
        let mut end = index + 1;
        for sibling in self.siblings(index) {
            end = self.partner(sibling) + 1;
            if self.ends_statement(end - 1) {
                break;
            }
        }
        self.lead_up(index).start..end
    }

    /// The statements and items that hold the token, innermost first.
    pub fn statements(&self, index: usize) -> impl Iterator<Item = Span> {
        let braces = self.ancestors(index).filter(|&open| self.text(open) == "{");
        [index].into_iter().chain(braces).map(|index| self.statement(index))
    }

    /// Whether the run has this keyword outside any group.
    pub fn has_keyword(&self, run: &Span, keyword: &str) -> bool {
        self.siblings(run.start)
            .take_while(|&index| index < run.end)
            .any(|index| self.text(index) == keyword)
    }

    /// The function that holds the token, with its signature.
    pub fn function(&self, index: usize) -> Option<Span> {
        self.statements(index)
            .find(|run| self.has_keyword(run, "fn") && !self.has_keyword(run, "let"))
    }

    /// Whether the token is in a function's list of parameters.
    pub fn is_in_parameters(&self, index: usize) -> bool {
        self.ancestors(index)
            .any(|open| self.text(open) == "(" && self.has_keyword(&self.lead_up(open), "fn"))
    }

    /// The tokens from `start` up to the first of `ends` that is outside all groups and angle
    /// brackets. A `;` or the end of the enclosing group ends them too.
    pub fn until(&self, start: usize, ends: &[&str]) -> Span {
        let (mut depth, mut end) = (0usize, start);
        for index in self.siblings(start) {
            match self.text(index) {
                text if text == ";" || depth == 0 && ends.contains(&text) => break,
                "<" => depth += 1,
                ">" => depth = depth.saturating_sub(1),
                _ => {}
            }
            end = self.partner(index) + 1;
        }
        start..end
    }

    /// The arguments in the group that opens here.
    pub fn arguments(&self, open: usize) -> Vec<Span> {
        let mut arguments = Vec::new();
        let mut start = open + 1;
        while start < self.partner(open) {
            let argument = self.until(start, &[","]);
            start = argument.end + 1;
            arguments.extend(Some(argument).filter(|argument| !argument.is_empty()));
        }
        arguments
    }

    /// The opening parenthesis of the call, if the token at `name` names a function or method that
    /// is called.
    pub fn call(&self, name: usize) -> Option<usize> {
        let open =
            if self.text(name + 1) == "::" { self.until(name + 2, &["("]).end } else { name + 1 };
        (self.text(open) == "(").then_some(open)
    }

    /// Where the path that ends with the word at `last` starts, a leading `::` or `$` included.
    pub fn path_start(&self, last: usize) -> usize {
        let mut start = last;
        while self.before(start, 1) == "::" {
            if !self.is_name(start.wrapping_sub(2)) {
                return start - 1;
            }
            start -= 2;
        }
        start - usize::from(self.before(start, 1) == "$")
    }

    /// The call of the method named here, from its receiver to its closing parenthesis.
    pub fn method_call(&self, method: usize) -> Option<Span> {
        Some(self.receiver(method)?.start..self.partner(self.call(method)?) + 1)
    }

    /// The receiver of the method named here: a chain of paths, calls, fields, indices and `?`.
    pub fn receiver(&self, method: usize) -> Option<Span> {
        let dot = method.checked_sub(1).filter(|&dot| self.text(dot) == ".")?;
        let mut start = dot;
        loop {
            start = start.checked_sub(1)?;
            let previous = start.wrapping_sub(1);
            match self.text(start) {
                "?" => {}
                "}" => return None,
                ")" | "]" => {
                    start = self.partner(start);
                    if self.macro_name(start).is_some() {
                        start -= 1;
                    } else if let Some(turbofish) = self.turbofish_before(start) {
                        start = turbofish;
                    } else if !self.is_name(start.wrapping_sub(1))
                        && !matches!(self.before(start, 1), ")" | "]" | "?")
                    {
                        return Some(start..dot);
                    }
                }
                _ if self.text(previous) == "." => start = previous,
                _ if self.text(previous) == "::" && self.before(previous, 1) == ">" => {
                    start = self.turbofish_before(previous)?;
                }
                _ => return Some(self.path_start(start)..dot),
            }
        }
    }

    /// The `::` of a `::<...>` that ends just before `index`.
    fn turbofish_before(&self, index: usize) -> Option<usize> {
        let mut depth = 0;
        for index in self.lead_up(index).rev() {
            depth += i32::from(self.text(index) == ">") - i32::from(self.text(index) == "<");
            if depth <= 0 {
                return (self.text(index) == "<" && self.before(index, 1) == "::")
                    .then(|| index - 1);
            }
        }
        None
    }
}
