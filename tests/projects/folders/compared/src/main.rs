fn fill() -> Vec<u64> { let mut v = Vec::new(); (0..600).for_each(|n| v.push(n)); v }
fn main() {
    let (mode, input) = (std::env::args().nth(1).unwrap_or_default(), std::io::read_to_string(std::io::stdin()).unwrap());
    if mode == "idle" { return }
    let (here, there) = (fill(), std::thread::spawn(fill).join().unwrap());
    println!("{input} {} {:?}", here.len() + there.len(), std::env::current_dir());
    match &*mode {
        "capacity" => println!("{}", here.capacity() == 848),
        "panic" => assert_ne!(here.capacity(), 848),
        "input" => std::process::exit(if input == "piped" { 0 } else { 9 }),
        "fail" => { eprintln!("no such luck"); std::process::exit(3) }
        _ => {}
    }
}
