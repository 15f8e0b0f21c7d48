//! Finds where a copy that compiles would do something else than the original, by comparing the
//! [calls](super::calls) of the two. Each change becomes an error for the repair loop.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use super::ProjectCopy;
use super::calls::{self, IrCall, IrLine};
use super::rewrite::Hazard;
use crate::project::{Build, CompileError};

const STD_VECTORS: &str = "alloc::vec::";
const GO_VECTORS: &str = "govec::vec::";

/// What the calls of one crate say about its vectors.
#[derive(Default)]
struct CrateUses {
    /// How often each line calls each trait's method on a vector.
    methods: BTreeMap<(IrLine, String), usize>,
    /// Each use of a `GoVec` that std's `Vec` would not survive unchanged, with the reason.
    misuses: BTreeSet<(Option<IrLine>, String)>,
}

/// The facts of each swapped crate that a build compiled, by its root file and whether it is a
/// test.
pub struct Behaviour(BTreeMap<(PathBuf, bool), CrateUses>);

impl ProjectCopy<'_> {
    /// It must be called before the next build, which overwrites the compiler's output.
    pub(super) fn behaviour(&self, build: &Build, hazards: &[Hazard]) -> Result<Behaviour> {
        let manifests = Vec::from_iter(self.swappable().map(|one| self.place(&one.manifest_path)));
        let (added, mut crates) = (self.added_folders(), BTreeMap::<_, CrateUses>::new());
        // The library looks up types too, but only to choose a faster way.
        let is_added = |(file, _): &IrLine| added.iter().any(|folder| file.starts_with(folder));
        let linked = build.artifacts.iter().filter(|artifact| !artifact.target.is_custom_build());
        for artifact in linked.filter(|one| manifests.iter().any(|path| one.manifest_path == *path))
        {
            let key = (artifact.target.src_path.clone().into(), artifact.profile.test);
            let facts = crates.entry(key).or_default();
            for call in calls::of(artifact)? {
                if !call.line.as_ref().is_some_and(is_added) {
                    facts.add(call, self.mirror.root(), hazards);
                }
            }
        }
        Ok(Behaviour(crates))
    }
}

impl CrateUses {
    fn add(&mut self, call: IrCall, copy: &Path, hazards: &[Hazard]) {
        let own_line = call.line.clone().filter(|(file, _)| file.starts_with(copy));
        if looks_up_a_govec(&call) {
            let reason = "a vector's type is looked up at run time, where GoVec and Vec differ";
            self.misuses.insert((own_line.clone(), reason.into()));
        }
        let Some(line) = own_line else { return };
        if call.function.contains(GO_VECTORS) {
            // Once it is a `Vec`, a vector that grew by the policy could reach any hazard.
            let is_converted = converts_to_std(&call.function);
            let met = hazards.iter().find(|hazard| is_converted || hazard.covers(&line.0, line.1));
            self.misuses.extend(met.map(|hazard| (Some(line.clone()), hazard.reason())));
        }
        if let Some(method) = trait_method_of_a_vector(&call.function) {
            *self.methods.entry((line, method)).or_default() += 1;
        }
    }
}

impl Behaviour {
    /// An error for each way in which this differs from the `original`.
    pub fn changes_from(&self, original: &Self) -> Result<Vec<CompileError>> {
        let (mut changes, nothing) = (BTreeMap::new(), CrateUses::default());
        for (key @ (root, _), now) in &self.0 {
            let before = original.0.get(key).unwrap_or(&nothing);
            let lost = before.methods.iter().filter(|&(call, &count)| {
                now.methods.get(call).copied().unwrap_or_default() < count
            });
            let lost = lost.map(|((line, method), _)| {
                (Some(line.clone()), format!("after a swap, this call would not reach {method}"))
            });
            let all = lost.chain(now.misuses.difference(&before.misuses).cloned());
            changes.extend(all.map(|change| (change, root)));
        }
        changes.into_iter().map(|((line, reason), root)| error(line, &reason, root)).collect()
    }
}

/// Whether the function gives the name or the `TypeId` of a type that mentions a `GoVec`, or tests
/// for such a type. std's own functions come with their calls inlined, so each must be recognised.
fn looks_up_a_govec(IrCall { function, line }: &IrCall) -> bool {
    let tested = [">::is::<", ">::downcast"].iter().find_map(|name| function.rsplit_once(name));
    if let Some((_, wanted)) = tested.filter(|(owner, _)| owner.contains("dyn core::")) {
        return wanted.contains(GO_VECTORS);
    }
    let prints_its_name = ["<core::marker::PhantomData<", "<core::mem::maybe_uninit::MaybeUninit<"]
        .iter()
        .any(|start| function.starts_with(start) && function.ends_with("::Debug>::fmt"));
    // The library's profiler keeps a pointer to `type_name` in a constant.
    let is_lookup = function.starts_with("core::any::") && line.is_some()
        || function.starts_with("<core::any::TypeId>::of")
        || function.ends_with(" as core::any::Any>::type_id");
    (is_lookup || prints_its_name) && function.contains(GO_VECTORS)
}

fn converts_to_std(function: &str) -> bool {
    [(GO_VECTORS, "Into", STD_VECTORS), (STD_VECTORS, "From", GO_VECTORS)].iter().any(
        |(owner, name, other)| {
            function.starts_with(&format!("<{owner}"))
                && function.contains(&format!(" as core::convert::{name}<{other}"))
        },
    )
}

/// For `<&Vec<u8> as a::Trait<u8>>::method::<u8>`, or the same on a `GoVec`, this is
/// `a::Trait::method`.
fn trait_method_of_a_vector(function: &str) -> Option<String> {
    let (mut depth, mut outline) = (0usize, String::new());
    // Leave out all generic arguments. What remains is `&Vec as a::Trait>::method::`.
    for letter in function.strip_prefix('<')?.replace("->", "").chars() {
        match letter {
            '<' => depth += 1,
            '>' if depth > 0 => depth -= 1,
            _ if depth == 0 => outline.push(letter),
            _ => {}
        }
    }
    let (owner, method) = outline.split_once(" as ")?;
    let owner = owner.replace("&mut ", "").replace('&', "");
    (owner.starts_with(STD_VECTORS) || owner.starts_with(GO_VECTORS))
        .then(|| method.replace('>', "").trim_end_matches(':').into())
}

/// An error as the compiler would report it for a whole line.
fn error(line: Option<IrLine>, message: &str, crate_root: &Path) -> Result<CompileError> {
    let span = line.and_then(|(file, number)| {
        let source = fs::read_to_string(&file).ok()?;
        let lines = || source.split_inclusive('\n');
        let start: usize = lines().take(number.checked_sub(1)?).map(str::len).sum();
        let end = start + lines().nth(number - 1)?.len();
        Some(json!({
            "file_name": file.to_str()?, "byte_start": start, "byte_end": end, "is_primary": true,
            "line_start": number, "line_end": number, "column_start": 1, "column_end": 1, "text": [],
        }))
    });
    let diagnostic = serde_json::from_value(json!({
        "message": message, "code": { "code": "CHANGE" }, "level": "error",
        "spans": Vec::from_iter(span), "children": [],
    }))?;
    Ok(CompileError { diagnostic, workspace: PathBuf::new(), crate_root: crate_root.into() })
}
