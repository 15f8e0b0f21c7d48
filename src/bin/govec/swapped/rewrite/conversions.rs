//! The conversion that turns the type that the compiler found into the one that it expected.

use syn::{GenericArgument, PathArguments, Type};

/// The name of the support crate, through which swapped code reaches `GoVec`: `govec_swap::Vec`.
pub const SUPPORT: &str = "govec_swap";

/// Text to put before and after an expression.
#[derive(Clone, Debug, PartialEq)]
pub struct Conversion(pub String, pub String);

impl Conversion {
    /// A call of one of the support crate's functions.
    pub fn call(function: &str) -> Self {
        Self(format!("{SUPPORT}::{function}("), ")".into())
    }

    /// The conversion between two types, given as the compiler prints them.
    pub fn between(expected: &str, found: &str) -> Option<Self> {
        match (parse(expected)?, parse(found)?) {
            (Type::Reference(expected), Type::Reference(found)) => {
                let inner = by_value(&expected.elem, &found.elem)?;
                let (borrow, function) =
                    expected.mutability.map_or(("&*", "view"), |_| ("&mut *", "lend"));
                let Self(before, after) = Self::call(function);
                (inner == Self::call("convert")).then(|| Self(format!("{borrow}{before}"), after))
            }
            (expected, found) => by_value(&expected, &found),
        }
    }

    /// The conversion as the text of a closure.
    pub fn as_function(&self) -> String {
        format!("|value| {}value{}", self.0, self.1)
    }
}

/// Parses a type from an error message. The compiler prints `{integer}` or `...` for parts that it
/// does not know or leaves out, and those become `_`.
fn parse(printed: &str) -> Option<Type> {
    let mut parts = printed.split('{');
    let first = parts.next().unwrap_or_default().to_owned();
    let known = parts
        .fold(first, |known, part| known + "_" + part.split_once('}').map_or("", |(_, rest)| rest));
    syn::parse_str(&known.replace("...", "_")).ok()
}

/// A type's name, and its type arguments.
fn parts(of: &Type) -> Option<(String, Vec<&Type>)> {
    let Type::Path(path) = of else { return None };
    let last = path.path.segments.last()?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    let types = arguments.args.iter().filter_map(|argument| match argument {
        GenericArgument::Type(argument) => Some(argument),
        _ => None,
    });
    Some((last.ident.to_string(), types.collect()))
}

/// The conversion between two owned types. It is `None` unless they differ in a vector, either
/// directly or inside one of the containers that are matched here.
fn by_value(expected: &Type, found: &Type) -> Option<Conversion> {
    if let (Type::Tuple(expected), Type::Tuple(found)) = (expected, found) {
        let fields: Vec<_> =
            expected.elems.iter().zip(&found.elems).map(|(to, from)| by_value(to, from)).collect();
        let names: String = (0..fields.len()).map(|index| format!("field{index},")).collect();
        let values = fields.iter().enumerate().map(|(index, conversion)| match conversion {
            Some(Conversion(before, after)) => format!("{before}field{index}{after},"),
            None => format!("field{index},"),
        });
        let after = format!(" {{ ({names}) => ({}) }}", values.collect::<String>());
        return fields.iter().any(Option::is_some).then(|| Conversion("match ".into(), after));
    }
    let ((to, to_arguments), (from, from_arguments)) = (parts(expected)?, parts(found)?);
    let mapping = |index: usize, function: &str| {
        let inner = by_value(to_arguments.get(index)?, from_arguments.get(index)?)?;
        Some(Conversion(format!("{function}("), format!(", {})", inner.as_function())))
    };
    match (&*to, &*from) {
        ("Vec" | "GoVec", "Vec" | "GoVec") => mapping(0, &format!("{SUPPORT}::each"))
            .or_else(|| (to != from).then(|| Conversion::call("convert"))),
        ("IntoIter", "IntoIter") => Some(Conversion::call("convert_iter")),
        ("HashMap", "HashMap") | ("BTreeMap", "BTreeMap") => {
            mapping(1, &format!("{SUPPORT}::each_value"))
        }
        ("Option", "Option") => mapping(0, "Option::map"),
        ("Result", "Result") => {
            mapping(0, &format!("{SUPPORT}::ok")).or_else(|| mapping(1, &format!("{SUPPORT}::err")))
        }
        _ => None,
    }
}
