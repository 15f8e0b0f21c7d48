#[allow(dead_code)]
mod hundreds;

fn fill<T: Copy>(element: T) -> usize {
    let mut all = Vec::new();
    (0..550).for_each(|_| all.push(element)); // grows
    all.capacity()
}

fn main() {
    let capacity = fill(0u64);
    match &*std::env::args().nth(1).unwrap_or_default() {
        "capacity" => print!("{capacity}"),
        "caught" => {
            std::panic::set_hook(Box::new(|_| {}));
            let _ = std::panic::catch_unwind(|| fill([0u8; 24]));
        }
        "exit" => {
            std::panic::set_hook(Box::new(|_| std::process::exit(0)));
            fill([0u8; 24]);
        }
        "thread" => drop(std::thread::spawn(|| fill([0u8; 24])).join()),
        "exact" => {
            let mut all = Vec::new();
            for number in 0..5000u32 {
                all.reserve_exact(1);
                all.push(number);
            }
        }
        _ => {}
    }
}
