pub struct Taken<'a> {
    pub items: std::vec::Drain<'a, u8>,
}

impl<'a> Taken<'a> {
    /// It shares only its name with the call that the program's error is at.
    pub fn new(items: std::vec::Drain<'a, u8>) -> Self {
        Self { items }
    }
}

pub struct Store {
    pub entries: Vec<u8>,
}

impl Store {
    pub fn take(&mut self) -> Taken<'_> {
        Taken::new(self.entries.drain(..))
    }
}
