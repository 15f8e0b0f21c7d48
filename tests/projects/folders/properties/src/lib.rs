/// Its fields have the names of the tests' parameters.
pub struct Queue<'a> {
    pub taken: std::vec::Drain<'a, u8>,
    pub input: Vec<u8>,
}

pub fn queue(from: &mut Vec<u8>) -> Queue<'_> {
    Queue { input: from.clone(), taken: from.drain(..) }
}
