//! The size of a Go type, and whether it holds pointers, from its source text.

use std::collections::HashMap;

use anyhow::{Context, Result, anyhow, bail, ensure};
use govec::policy::Word;
use govec::simulate::Element;
use govec::slice::{GoLayout, GoType};
use tree_sitter::{Node, Parser};

use crate::terminal::arguments::Count;

const MAX_BYTES: usize = 64 << 10;
const MAX_DEPTH: usize = 100;

/// `text` is a type expression, or a list of type declarations. The first declaration is then the
/// element's type, and may refer to the others.
pub fn element(text: &str, word: Word) -> Result<Element> {
    ensure!(text.len() <= MAX_BYTES, "the Go type is too long: the limit is {MAX_BYTES} bytes");
    let text = text.trim_start_matches('\u{feff}').trim();
    ensure!(!text.is_empty(), "the Go type is empty");
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_go::LANGUAGE.into())?;
    // The text is parsed in three ways, and the first without an error is used: as a type
    // expression, as whole declarations, and as a declaration that lacks the keyword `type`.
    let mut readings = ["type _ ", "", "type "].map(|lead| {
        let source = format!("{lead}{text}\n");
        (parser.parse(&source, None).expect("there is a language and no time limit"), source)
    });
    let is_clean = |root: Node<'_>| {
        !root.has_error() && parts(root).iter().all(|part| part.kind() == "type_declaration")
    };
    readings
        .sort_by_key(|(tree, _)| !is_clean(tree.root_node()) || parts(tree.root_node()).is_empty());
    let (root, source) = (readings[0].0.root_node(), &*readings[0].1);
    if !is_clean(root) {
        bail!("cannot read the Go type: {}", syntax_error(root, source));
    }

    let mut reader = Reader { source, word, declared: HashMap::new(), known: HashMap::new() };
    let specs: Vec<_> = parts(root).into_iter().flat_map(parts).collect();
    for &spec in &specs {
        reader.declared.insert(reader.text(field(spec, "name")?), field(spec, "type")?);
    }
    let first = specs.first().context("the Go type is empty")?;
    let layout = reader.layout(field(*first, "type")?, 0)?;
    Ok(Element {
        size: layout.size().try_into().context("the type is too large for this machine")?,
        has_pointers: layout.has_pointers(),
    })
}

/// A predeclared type, or one of the few from the standard library that are known.
fn predeclared(name: &str, word: Word) -> Option<GoLayout> {
    Some(match name {
        "bool" | "byte" | "int8" | "uint8" => u8::layout(word),
        "int16" | "uint16" => u16::layout(word),
        "int32" | "uint32" | "rune" | "float32" => u32::layout(word),
        "int64" | "uint64" | "float64" | "time.Duration" => u64::layout(word),
        "complex64" => <[f32; 2]>::layout(word),
        "complex128" => <[f64; 2]>::layout(word),
        "int" | "uint" | "uintptr" => usize::layout(word),
        "unsafe.Pointer" => GoLayout::pointers(1, word),
        "string" | "any" | "error" => GoLayout::pointers(2, word),
        "time.Time" => std::time::SystemTime::layout(word),
        _ => return None,
    })
}

/// A node's children, without punctuation and comments.
fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

fn field<'a>(node: Node<'a>, name: &str) -> Result<Node<'a>> {
    node.child_by_field_name(name)
        .with_context(|| format!("cannot read the Go type: a {name} is missing"))
}

fn syntax_error(root: Node<'_>, source: &str) -> String {
    let faulty = |node: &Node<'_>| {
        node.has_error()
            || node.parent() == Some(root) && node.is_named() && node.kind() != "type_declaration"
    };
    let mut node = root;
    while let Some(child) = node.children(&mut node.walk()).find(faulty) {
        node = child;
    }
    let line = node.start_position().row + 1;
    match source[node.byte_range()].trim_start_matches("type _ ").trim() {
        _ if node.is_missing() => format!("{:?} is missing on line {line}", node.kind()),
        text => format!(
            "a syntax error on line {line}, at {:?}",
            String::from_iter(text.chars().take(40))
        ),
    }
}

/// Keeps a deeply nested type from overflowing the stack.
fn check_depth(depth: usize) -> Result<()> {
    ensure!(
        depth <= MAX_DEPTH,
        "the Go type is nested too deeply: the limit is {MAX_DEPTH} levels"
    );
    Ok(())
}

struct Reader<'a> {
    source: &'a str,
    word: Word,
    declared: HashMap<&'a str, Node<'a>>,
    /// Each declared type that has been reached. It is `None` until its layout is done.
    known: HashMap<&'a str, Option<GoLayout>>,
}

impl<'a> Reader<'a> {
    fn text(&self, node: Node<'a>) -> &'a str {
        &self.source[node.byte_range()]
    }

    /// The type behind a pointer, slice, map, channel or function does not affect the layout, so it
    /// need not be declared.
    fn layout(&mut self, node: Node<'a>, depth: usize) -> Result<GoLayout> {
        check_depth(depth)?;
        match node.kind() {
            "pointer_type" | "map_type" | "channel_type" | "function_type" => {
                Ok(GoLayout::pointers(1, self.word))
            }
            "interface_type" => Ok(GoLayout::pointers(2, self.word)),
            "slice_type" => Ok(GoLayout::pointers(3, self.word)),
            "parenthesized_type" => self.layout(parts(node)[0], depth + 1),
            "array_type" => {
                let length = field(node, "length")?;
                let len = self.constant(length, depth)?.try_into();
                let len: u64 = len.map_err(|_| {
                    anyhow!("the array length {} is negative or too large", self.text(length))
                })?;
                let fits = len <= self.word.int_max() as u64;
                ensure!(fits, "the array length {len} does not fit Go's int");
                let element = self.layout(field(node, "element")?, depth + 1)?;
                self.checked(element.array(len))
            }
            "struct_type" => {
                let mut fields = Vec::new();
                for declaration in parts(node).into_iter().flat_map(parts) {
                    let names = declaration
                        .children_by_field_name("name", &mut declaration.walk())
                        .filter(Node::is_named)
                        .count();
                    let layout = match declaration.child(0) {
                        Some(star) if star.kind() == "*" => GoLayout::pointers(1, self.word),
                        _ => self.layout(field(declaration, "type")?, depth + 1)?,
                    };
                    fields.extend(std::iter::repeat_n(layout, names.max(1)));
                }
                self.checked(GoLayout::structure(&fields))
            }
            _ => self.named(self.text(node), depth),
        }
    }

    fn checked(&self, layout: GoLayout) -> Result<GoLayout> {
        let bits = if self.word == Word::Bits32 { 31 } else { 50 };
        ensure!(layout.size() < 1 << bits, "the type is too large: Go's limit is 2^{bits} bytes");
        Ok(layout)
    }

    fn named(&mut self, name: &'a str, depth: usize) -> Result<GoLayout> {
        let Some(&definition) = self.declared.get(name) else {
            return predeclared(&name.replace(char::is_whitespace, ""), self.word).with_context(|| {
                format!("unknown Go type {name:?}: write out its definition, or add `type Name ...` on a line after the type")
            });
        };
        if let Some(known) = self.known.get(name) {
            return known.with_context(|| format!("the Go type {name:?} contains itself"));
        }
        self.known.insert(name, None);
        let layout = self.layout(definition, depth + 1)?;
        self.known.insert(name, Some(layout));
        Ok(layout)
    }

    /// Evaluates the constant expression that gives an array's length.
    fn constant(&self, node: Node<'a>, depth: usize) -> Result<i128> {
        check_depth(depth)?;
        let (text, operand) =
            (self.text(node), |name| self.constant(field(node, name)?, depth + 1));
        let value =
            match (node.kind(), field(node, "operator").map_or("", |operator| operator.kind())) {
                ("int_literal", _) => {
                    let digits = text.to_lowercase().replace('_', "");
                    let bases = [("0x", 16), ("0o", 8), ("0b", 2), ("0", 8), ("", 10)];
                    let (digits, base) = bases
                        .into_iter()
                        .find_map(|(lead, base)| Some((digits.strip_prefix(lead)?, base)))
                        .unwrap_or_default();
                    if digits.is_empty() {
                        Some(0)
                    } else {
                        i128::from_str_radix(digits, base).ok()
                    }
                }
                ("float_literal", _) => text.parse::<Count>().ok().map(|count| count.0 as i128),
                ("parenthesized_expression", _) => Some(self.constant(parts(node)[0], depth + 1)?),
                ("unary_expression", "+") => Some(operand("operand")?),
                ("unary_expression", "-") => operand("operand")?.checked_neg(),
                ("binary_expression", operator) => {
                    let (left, right) = (operand("left")?, operand("right")?);
                    let power = || 2i128.checked_pow(right.try_into().ok()?);
                    match operator {
                        "+" => left.checked_add(right),
                        "-" => left.checked_sub(right),
                        "*" => left.checked_mul(right),
                        "/" => left.checked_div(right),
                        "%" => left.checked_rem(right),
                        "<<" => power().and_then(|power| left.checked_mul(power)),
                        ">>" => power().map(|power| left.div_euclid(power)),
                        "&" => Some(left & right),
                        "|" => Some(left | right),
                        "^" => Some(left ^ right),
                        "&^" => Some(left & !right),
                        _ => None,
                    }
                }
                _ => bail!("unknown array length {text:?}: write it as a number"),
            };
        value.with_context(|| {
            format!("the array length {text:?} is too large, or is not a whole number")
        })
    }
}
