//! Arguments that the commands share.

use std::num::IntErrorKind;
use std::str::FromStr;

use govec::simulate::Element;

/// The element type.
#[derive(clap::Args, Clone, Copy, Debug)]
pub struct ElementArguments {
    /// The size of one element in bytes
    #[arg(long, value_name = "BYTES", default_value = "8", allow_negative_numbers = true)]
    size: Count,
    /// The element holds a pointer, as a string, slice, map or interface does
    #[arg(long)]
    pointers: bool,
}

impl From<ElementArguments> for Element {
    fn from(arguments: ElementArguments) -> Self {
        Self { size: arguments.size.0, has_pointers: arguments.pointers }
    }
}

pub fn describe(element: Element) -> String {
    format!(
        "{}-byte elements {} pointers",
        element.size,
        if element.has_pointers { "with" } else { "without" }
    )
}

/// A whole number, written as `1000000`, `1_000_000`, `1,000,000` or `1e6`.
#[derive(Clone, Copy, Debug)]
pub struct Count(pub usize);

impl FromStr for Count {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        // "1,5" is no thousands separator, and must not be read as 15.
        let is_grouped = text.split(',').skip(1).all(|group| group.len() == 3);
        let mut digits = text.replace(if is_grouped { &['_', ','][..] } else { &['_'] }, "");
        if let (true, Ok(number)) = (digits.contains(['e', 'E']), digits.parse::<f64>()) {
            // A float prints as the shortest decimal that reads back, so 1.1e18 keeps its digits.
            digits = number.min(f64::MAX).to_string();
        }
        digits.parse().map(Self).map_err(|error| match error.kind() {
            IntErrorKind::PosOverflow => {
                format!("the number overflows: the largest is {}", usize::MAX)
            }
            _ => {
                "expected a whole number that is not negative, such as 512, 1_000_000 or 1e6".into()
            }
        })
    }
}
