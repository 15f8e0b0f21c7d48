//! Reads what `cargo tree` prints.

/// The dependencies of the packages that one call of Cargo selects.
pub struct Tree {
    edges: Vec<Edge>,
}

/// Each package is written as Cargo does: its name, a space, its version and its source.
struct Edge {
    /// `None` leads to a selected package.
    from: Option<String>,
    to: String,
    is_for_tests: bool,
}

impl Tree {
    /// The flags that ask for the form that [`Self::parse`] reads.
    pub const FLAGS: [&str; 2] = ["--prefix=indent", "--charset=ascii"];

    pub fn parse(listed: &str) -> Self {
        // The packages above the current line, and whether each has got to its dev-dependencies.
        let (mut above, mut edges) = (Vec::<(&str, bool)>::new(), Vec::new());
        for line in listed.lines().filter(|line| !line.is_empty()) {
            let text = line.trim_start_matches(['|', '`', '-', ' ']);
            let depth = (line.len() - text.len()) / 4;
            if text.starts_with('[') {
                if let Some((_, is_for_tests)) = above.get_mut(depth) {
                    *is_for_tests = text == "[dev-dependencies]";
                }
                continue;
            }
            // This mark stands for dependencies that are listed elsewhere.
            let package = text.trim_end_matches(" (*)");
            above.truncate(depth);
            edges.push(Edge {
                from: above.last().map(|(parent, _)| (*parent).into()),
                to: package.into(),
                is_for_tests: above.last().is_some_and(|(_, is_for_tests)| *is_for_tests),
            });
            above.push((package, false));
        }
        Self { edges }
    }

    /// Whether the selected package `member` is or needs a package called `name`. Only the
    /// member's own dev-dependencies count.
    pub fn leads_from(&self, member: &str, name: &str) -> bool {
        let is_called = |package: &str, name| package.split(' ').next() == Some(name);
        let root =
            self.edges.iter().find(|edge| edge.from.is_none() && is_called(&edge.to, member));
        let (mut reached, mut next) = (Vec::from_iter(root.map(|edge| &edge.to)), 0);
        while let Some(&package) = reached.get(next) {
            for edge in self.edges.iter().filter(|edge| edge.from.as_ref() == Some(package)) {
                if (next == 0 || !edge.is_for_tests) && !reached.contains(&&edge.to) {
                    reached.push(&edge.to);
                }
            }
            next += 1;
        }
        reached.iter().any(|package| is_called(package, name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_needs_what_it_reaches_and_not_what_only_its_neighbours_do() {
        let tree = Tree::parse(
            "\
one v0.1.0 (/a b/one)
|-- shared v1.0.0
|   `-- deep v1.0.0
`-- alone v1.0.0
[dev-dependencies]
`-- two v0.1.0 (/a b/two)
    `-- shared v1.0.0 (*)
    [dev-dependencies]
    `-- tester v1.0.0

two v0.1.0 (/a b/two) (*)
",
        );
        let needs = |member| ["deep", "alone", "tester"].map(|name| tree.leads_from(member, name));
        assert_eq!([needs("one"), needs("two")], [[true, true, false], [true, false, true]]);
    }
}
