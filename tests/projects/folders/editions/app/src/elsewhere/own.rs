pub struct Vec<T>(T);
impl<T> Vec<T> { fn new(one: T) -> Vec<T> { Vec(one) } }
mod inner { use super::*; pub fn seven() -> Vec<u8> { Vec::new(7) } }
pub fn mine() -> u8 { macro_rules! vec { () => { inner::seven().0 } } vec![] }
