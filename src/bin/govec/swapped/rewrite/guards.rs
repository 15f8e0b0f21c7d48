//! Turns a call that would silently change its meaning into a compile error.
//!
//! Where a crate implements a trait for both `Vec<T>` and `[T]`, a call on a `GoVec` finds the
//! slice's method, and compiles. So in the copy's library, `GoVec` gets a *guard*: a method of the
//! same name with a bound that no type meets. The repair loop treats the resulting error like any
//! other, and keeps the site on std's `Vec`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use anyhow::Result;
use cargo_metadata::Artifact;

use super::Rewrite;
use super::aliases::aliases;
use super::foreign::{Impl, SelfType, SharedMethod, Survey, impls};
use super::guard_file::FILE;
use super::repair::Checker;

/// The element types with which `unclaimed_methods` tries each call. Some slice methods exist only
/// for bytes, and others, such as `concat`, only for elements that are arrays or text.
const PROBED_ELEMENTS: [&str; 2] = ["u8", "[u8; 1]"];

impl Rewrite {
    /// Surveys the crates of the untouched build for code that would compile after the swap and
    /// mean something else. Such calls get guards, and such types and impls are kept on std's
    /// `Vec`.
    pub fn guard_against<'a>(
        &mut self,
        built: impl Iterator<Item = &'a Artifact>,
        check: Checker<'_>,
    ) -> Result<()> {
        let survey = Survey::of(built)?;
        self.withhold_where(|file, token| survey.readers.objection(&file.tokens, token));
        self.withhold_quoted(&survey.quoting_macros);
        let methods = survey.shared_methods();
        let free = self.unclaimed_methods(&methods, &survey, check)?;
        let guard = |(name, shared): (&&str, &SharedMethod<'_>)| {
            let features =
                Option::from_iter(shared.features.iter().map(|feature| feature.map(String::from)));
            (name.to_string(), features.unwrap_or_default())
        };
        let guarded = methods.iter().filter(|(name, _)| free.contains(*name));
        self.set_guards(guarded.map(guard).collect());

        // If the project's own `impl` moved to `GoVec`, std's vectors would get the slice's method.
        let mut withheld = Vec::new();
        for (file, tokens) in self.files() {
            for found in impls(tokens) {
                let name = found.trait_name;
                if free.iter().any(|method| methods[method].traits.contains(name)) {
                    let reason = format!(
                        "if this impl of `{name}` moved to GoVec, std's Vec would get the impl for slices"
                    );
                    let sites = self.sites_of_type(file, &found).into_iter();
                    withheld.extend(sites.map(|site| (site, reason.clone())));
                }
            }
        }
        self.withheld.extend(withheld);
        Ok(())
    }

    /// The sites where the type of an `impl` may be written as a `Vec`: in its header, in the input
    /// of the macro that writes it, or in the definition of an alias.
    fn sites_of_type(&self, file: usize, found: &Impl<'_>) -> Vec<usize> {
        let (own, start) = (self.tokens(file), found.type_start);
        if found.self_type == SelfType::Vec {
            return self.sites_in(file, own.until(start, &["{", "where"])).collect();
        }
        let writer = own.defined_macro(start).filter(|_| found.self_type == SelfType::FromMacro);
        let mut sites = Vec::new();
        for (file, tokens) in self.files() {
            let calls =
                tokens.all().filter(|&at| writer.is_some() && tokens.macro_name(at) == writer);
            sites.extend(calls.flat_map(|open| self.sites_in(file, open..tokens.partner(open))));
            let named =
                aliases(tokens).filter(|alias| alias.is_vec && alias.name == own.text(start));
            sites.extend(named.flat_map(|alias| self.sites_in(file, alias.definition)));
        }
        sites
    }

    /// The shared methods that can be guarded: those that `GoVec` and slices lack without the other
    /// crates' traits. A guard for a method that they do have would reject correct calls too.
    ///
    /// To find out, this fills [`FILE`] with one line of calls for each method, and sees on which
    /// lines the compiler cannot find the method.
    fn unclaimed_methods<'a>(
        &mut self,
        methods: &BTreeMap<&'a str, SharedMethod<'_>>,
        survey: &Survey,
        check: Checker<'_>,
    ) -> Result<BTreeSet<&'a str>> {
        if methods.is_empty() {
            return Ok(BTreeSet::new());
        }
        self.guard_source.clear();
        for (name, shared) in methods {
            // Many crates declare a `Write` trait with the method names of std's. Unless the
            // project imports such a trait, its calls mean std's, so the probe imports std's.
            let is_used = |name: &&str| self.uses_foreign_trait(name, &survey.traits[*name].crates);
            let write = match shared.traits.iter().any(is_used) {
                true => "",
                false => "#[cfg(feature = \"std\")] use std::io::Write;",
            };
            let name = name.trim_start_matches("r#");
            let body = format!("use alloc::borrow::ToOwned; {write} vector.r#{name}();");
            let call = |element| {
                format!("const _: fn(crate::Vec<{element}>) = |mut vector| {{ {body} }};")
            };
            writeln!(self.guard_source, "{}", PROBED_ELEMENTS.map(call).join(" "))?;
        }
        self.save()?;
        // E0599 means that there is no such method. E0658 means that it is unstable, which counts
        // as missing because any trait's method is preferred to an unstable one.
        let errors = check()?;
        let unknown = errors.iter().map(|error| &error.diagnostic).filter(|error| {
            error.code.as_ref().is_some_and(|code| ["E0599", "E0658"].contains(&&*code.code))
        });
        let spans = unknown.flat_map(|error| &error.spans).filter(|span| {
            span.is_primary && std::path::Path::new(&span.file_name).ends_with(FILE)
        });
        let lines = Vec::from_iter(spans.map(|span| span.line_start));
        let is_free = |line: &usize| {
            lines.iter().filter(|failed| *failed == line).count() >= PROBED_ELEMENTS.len()
        };
        let free = methods.keys().zip(1..).filter(|(_, line)| is_free(line));
        Ok(free.map(|(name, _)| *name).collect())
    }

    /// Whether the project imports a trait of this name from outside std, or has a glob import from
    /// one of the `crates` that declare it.
    fn uses_foreign_trait(&self, name: &str, crates: &BTreeSet<String>) -> bool {
        let imports = self.modules.files.iter().flat_map(|file| &file.imports);
        let mut named = imports
            .flat_map(|import| &import.paths)
            .filter(|path| path.last().is_some_and(|last| last == name));
        let mut globs = self.modules.names.scopes.iter().flat_map(|scope| &scope.globs).flatten();
        named.any(|path| !path.iter().any(|part| part == "std" || part == "core"))
            || globs.any(|part| crates.contains(part))
    }
}
