use std::io::Write;

/// Logs whether the binary beside this test is a counting build.
#[test]
fn starts_its_binary() {
    let binary = std::env::current_exe().unwrap().parent().unwrap().with_file_name("started");
    let mut command = std::process::Command::new(binary);
    let output = command.env("GOVEC_STATS", "1").env_remove("GOVEC_SWAP_EVENTS").output().unwrap();
    assert_eq!(output.stdout, shared::fill().len().to_string().as_bytes());
    let mut log = std::fs::File::options().append(true).create(true).open("../log").unwrap();
    write!(log, "{}", if output.stderr.is_empty() { "t" } else { "c" }).unwrap();
}
