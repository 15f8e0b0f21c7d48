//! Three threads send messages to a fourth, so the peak depends on the order in which they run.
//! The variable `CASE` has the size of a message, the channel's bound, and what else to do.

use std::hint::black_box;
use std::sync::mpsc::sync_channel;
use std::thread;

fn main() {
    let case = std::env::var("CASE").unwrap();
    let words = Vec::from_iter(case.split(' '));
    let [size, bound] = [0, 1].map(|index| words[index].parse::<usize>().unwrap());
    let (sender, receiver) = sync_channel(bound);
    thread::scope(|scope| {
        for sender in [sender.clone(), sender.clone(), sender] {
            scope.spawn(move || (0..300).for_each(|_| sender.send(vec![1u8; size]).unwrap())); // sends
        }
        for message in receiver {
            black_box(message.iter().map(|&byte| u32::from(black_box(byte))).sum::<u32>());
        }
    });
    match words[2] {
        "boxes" => (0..4000).for_each(|number| drop(black_box(Box::new(number)))), // boxes
        "fails" => std::process::exit(1),
        // `park` may return at once, after the channel has woken this thread.
        "hangs" => loop { thread::park() },
        _ => {}
    }
}
