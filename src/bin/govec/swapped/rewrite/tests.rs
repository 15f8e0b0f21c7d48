//! The rewriter without a compiler: what it finds in a text, and what it writes.

use std::path::{Path, PathBuf};

use super::conversions::Conversion;
use super::edits::{Edit, Edited};
use super::problem::{Problem, Remedy};
use super::{Originals, Rewrite, Root};
use crate::project::CompileError;

struct OneFile<'a>(&'a str);

impl Originals for OneFile<'_> {
    fn read(&self, _: &Path) -> Option<String> {
        Some(self.0.into())
    }

    fn rust_files_under(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }
}

fn rewrite(source: &str) -> Rewrite {
    rewrite_at("/main.rs".into(), source)
}

fn rewrite_at(path: PathBuf, source: &str) -> Rewrite {
    let root = Root {
        path,
        package: 0,
        is_2015: false,
        library_name: None,
        original_paths: vec![("CARGO_MANIFEST_DIR".into(), "/original".into())],
    };
    let govec_dir = root.path.with_file_name("own");
    Rewrite::new(&OneFile(source), &[root], &[], &govec_dir)
}

fn text(mut rewrite: Rewrite) -> String {
    rewrite.edit();
    rewrite.edited.remove(0).text.replace("govec_swap", "go")
}

#[test]
fn only_stds_vector_is_swapped_under_any_name() {
    for (source, swapped) in [
        ("fn f() -> Vec<u8> { vec![] }", "fn f() -> go::Vec<u8> { go::vec![] }"),
        ("type T = ::std::vec::\nIntoIter<u8>;", "type T = go::IntoIter\n<u8>;"),
        (
            "use std::vec::Vec as L; type T = L<u8>;",
            "#[allow(unused_imports)] use std::vec::Vec as L; type T = go::Vec<u8>;",
        ),
        ("fn f() { a.b().to_vec(); }", "fn f() { go::to_go(a.b().to_vec()); }"),
    ] {
        assert_eq!(text(rewrite(source)), swapped);
    }
    for untouched in [
        "struct Vec<T>(T); type T = Vec<u8>;",
        "// Vec<u8>\nconst T: &str = stringify!(Vec<u8>);",
        "type T = other::Vec<u8>;",
    ] {
        assert_eq!(text(rewrite(untouched)), untouched);
    }
}

#[test]
fn an_error_in_edited_text_is_traced_to_the_original() {
    let edits = [Edit::replace(0..3, "longer"), Edit::wrap(4..7, "f(", ")")];
    let edited = Edited::new("one two end", &Vec::from_iter(&edits));
    assert_eq!(edited.text, "longer f(two) end");
    assert_eq!(
        [0..6, 9..12, 7..13, 14..17].map(|bytes| edited.original(bytes)),
        [0..3, 4..7, 4..7, 8..11]
    );
}

#[test]
fn a_conversion_reaches_the_vector_inside_other_types() {
    let between = |expected, found| {
        Conversion::between(expected, found)
            .map(|cure| cure.as_function().replace("govec_swap::", ""))
    };
    assert_eq!(
        between("&mut Vec<u8>", "&mut GoVec<u8, Runtime>").unwrap(),
        "|value| &mut *lend(value)"
    );
    assert_eq!(
        between("Option<Vec<_>>", "Option<GoVec<{integer}, ...>>").unwrap(),
        "|value| Option::map(value, |value| convert(value))"
    );
    assert_eq!(between("Vec<u8>", "Vec<i8>"), None);
}

#[test]
fn a_solution_outlasts_comments_and_layout() {
    let mut solved = rewrite("fn f(a: Vec<u8>) { g(a) }");
    let remedies =
        [Remedy::Edit(vec![(0, Edit::wrap(21..22, "h(", ")"))]), Remedy::Keep([0].into())];
    solved.problems = remedies.map(|remedy| Problem::settled("why".into(), remedy)).into();
    let mut later = rewrite("// new\nfn f(a: Vec<u8>) {\n    g(/* é */ a)\n}");
    later.adopt(solved.solution());
    assert_eq!(later.kept()[0].line, 2);
    assert_eq!(text(later), "// new\nfn f(a: Vec<u8>) {\n    g(/* é */ h(a))\n}");
}

#[test]
fn text_that_a_macro_prints_stays_as_it_is() {
    let source = "macro_rules! inner { ($e:expr) => { stringify!($e) } }\nmacro_rules! show { ($e:expr) => { inner!($e) } }\n\
        fn f() { show!(vec![1], a.to_vec()); println!(\"{:?}\", vec![2]); }";
    let mut rewrite = rewrite(source);
    rewrite.withhold_quoted(&[]);
    assert_eq!(text(rewrite), source.replace("vec![2]", "go::vec![2]"));
}

#[test]
fn the_program_finds_the_original_package_and_the_compiler_the_copy() {
    let source = r#"const A: &str = std::env!("CARGO_MANIFEST_DIR"); include!(concat!(env!("CARGO_MANIFEST_DIR"), "/a"));"#;
    assert_eq!(
        text(rewrite(source)),
        source.replace(r#"std::env!("CARGO_MANIFEST_DIR")"#, r#""/original""#)
    );
}

#[test]
fn every_way_to_raw_parts_is_a_hazard_and_other_types_parts_are_not() {
    let hazards = |body: &str| {
        let rewrite = rewrite(&format!("fn f(v: Vec<u8>) {{\n{body} }}"));
        (rewrite.unsafe_code().len(), rewrite.raw_block_hazard(0).is_some())
    };
    for apart in [
        "into_parts",
        "into_raw_parts",
        "into_parts_with_allocator",
        "into_raw_parts_with_allocator",
    ] {
        assert_eq!(
            hazards(&format!("let p = v.{apart}();\nunsafe {{ dealloc(p.0, l) }}")),
            (1, true),
            "{apart}"
        );
    }
    for together in ["from_parts", "from_raw_parts", "from_parts_in", "from_raw_parts_in"] {
        assert_eq!(
            hazards(&format!("unsafe {{ Vec::{together}(p, 1, 1) }}")),
            (1, true),
            "{together}"
        );
    }
    assert_eq!(hazards("let (a, b) = r.into_parts(); Request::from_parts(a, b)"), (0, false));
}

/// Swaps 200 lines with one site each. The mock compiler fails, without saying where, as long as
/// any guilty line is swapped. Returns the kept lines, and how many rounds each of two runs took.
fn search(is_guilty: fn(usize) -> bool) -> (Vec<usize>, [usize; 2]) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("main.rs");
    let mut rewrite = rewrite_at(path.clone(), &"const _: Vec<u8> = X;\n".repeat(200));
    let rounds = [(); 2].map(|()| {
        let mut rounds = 0;
        let check = &mut || {
            rounds += 1;
            let text = std::fs::read_to_string(&path)?;
            let fails =
                text.lines().zip(1..).any(|(text, line)| is_guilty(line) && text.contains("govec"));
            let error = CompileError {
                diagnostic: serde_json::from_str(
                    r#"{"message": "no", "level": "error", "spans": [], "children": []}"#,
                )?,
                workspace: folder.path().into(),
                crate_root: path.clone(),
            };
            Ok(Vec::from_iter(fails.then_some(error)))
        };
        rewrite.run(check).unwrap();
        rounds
    });
    (rewrite.kept().iter().map(|remark| remark.line).collect(), rounds)
}

#[test]
fn a_few_guilty_sites_are_found_among_many() {
    assert_eq!(search(|line| line % 45 == 7).0, [7, 52, 97, 142, 187]);
}

#[test]
fn a_search_that_frees_nothing_ends_soon_and_is_not_repeated() {
    let (kept, [first, second]) = search(|_| true);
    assert!(kept.len() == 200 && first < 25 && second == 1, "{first} and {second} rounds");
}
