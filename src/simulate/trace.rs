//! Every growth on the way to a length, and what they cost.

use super::{Element, Error, Rule, Slice, Step};

impl Rule {
    /// Each growth on the way to `len` elements, pushed one at a time from empty. The time it takes
    /// depends on the number of growths, not on `len`.
    ///
    /// # Errors
    /// If the element is zero-sized, or `len` of them do not fit the address space or, under Go's
    /// rules, half of its `int`.
    ///
    /// ```
    /// use govec::simulate::{Element, Rule};
    ///
    /// let trace = "rust".parse::<Rule>()?.trace(Element { size: 8, has_pointers: false }, 10)?;
    /// assert!(trace.clone().map(|step| step.new_capacity).eq([4, 8, 16]));
    /// assert_eq!(trace.summary().copied_bytes, (4 + 8) * 8);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn trace(self, element: Element, len: usize) -> Result<Trace, Error> {
        Appends::new(element, len).trace(self)
    }
}

/// A loop that appends to one slice until it has a given length.
///
/// ```
/// use govec::simulate::{Appends, Element};
///
/// let int64 = Element { size: 8, has_pointers: false };
/// let trace = Appends::new(int64, 30).from_capacity(5).in_batches_of(3).trace("1.22".parse()?)?;
/// assert!(trace.map(|step| step.new_capacity).eq([10, 20, 40]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Appends {
    slice: Slice,
    final_len: usize,
    first_capacity: usize,
    batch: usize,
}

impl Appends {
    /// One element at a time, from nil to `len`.
    pub fn new(slice: impl Into<Slice>, len: usize) -> Self {
        Self { slice: slice.into(), final_len: len, first_capacity: 0, batch: 1 }
    }

    /// Starts from `make([]T, 0, capacity)`.
    pub fn from_capacity(self, capacity: usize) -> Self {
        Self { first_capacity: capacity, ..self }
    }

    /// Appends `count` elements at a time. The last append takes what is left.
    pub fn in_batches_of(self, count: usize) -> Self {
        Self { batch: count, ..self }
    }

    /// The growths that this loop causes under `rule`.
    ///
    /// # Errors
    /// As for [`Rule::trace`], or if the batch is empty or the first capacity too large.
    pub fn trace(self, rule: Rule) -> Result<Trace, Error> {
        self.slice.check_count(self.final_len.max(self.first_capacity) as u128)?;
        let most = self.slice.word.int_max() / 2 + 1;
        if self.slice.element.size == 0 {
            Err(Error::ZeroSized)
        } else if self.batch == 0 {
            Err(Error::EmptyBatch)
        } else if rule.era().is_some() && self.final_len > most {
            Err(Error::TooLongForGo { most })
        } else {
            Ok(Trace { rule, appends: self, capacity: self.first_capacity, has_grown: false })
        }
    }

    /// The length after the last append that fits `capacity`.
    fn last_len_within(self, capacity: usize) -> usize {
        if self.final_len <= capacity { self.final_len } else { capacity - capacity % self.batch }
    }

    /// Looks at the appends that take the length from `from` as far as `capacity` allows. Returns how
    /// many there are, and the sum of the spare slots after each.
    fn spare_slots(self, from: usize, capacity: usize) -> (usize, f64) {
        let to = self.last_len_within(capacity);
        // Each whole batch lowers the spare slots by the same amount, so their sum is an arithmetic
        // series. A last, shorter batch is added separately.
        let whole = (to - from) / self.batch;
        let least = capacity - from - whole * self.batch;
        let sum = whole as f64 * (least as f64 + (whole as f64 - 1.0) * self.batch as f64 / 2.0);
        if from + whole * self.batch == to {
            (whole, sum)
        } else {
            (whole + 1, sum + (capacity - to) as f64)
        }
    }
}

/// The iterator of [`Rule::trace`] and [`Appends::trace`]. It prints as a table.
#[derive(Clone, Debug)]
pub struct Trace {
    rule: Rule,
    appends: Appends,
    capacity: usize,
    has_grown: bool,
}

impl Iterator for Trace {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
        let Appends { slice, final_len, batch, .. } = self.appends;
        if self.capacity >= final_len {
            return None;
        }
        let len = self.appends.last_len_within(self.capacity);
        let required = len + batch.min(final_len - len);
        let step = self.rule.grow(slice, len, self.capacity, required);
        (self.capacity, self.has_grown) = (step.new_capacity, true);
        Some(step)
    }
}

/// What a [`Trace`] costs, if every growth copies, as in Go.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The number of growths. The first allocation is one, unless it comes from
    /// [`Appends::from_capacity`].
    pub growths: usize,
    /// The capacity at the end.
    pub final_capacity: usize,
    /// The bytes copied by all growths.
    pub copied_bytes: u128,
    /// The most spare bytes after any append.
    pub worst_spare_bytes: u128,
    /// The spare bytes after an append, averaged over all appends.
    pub mean_spare_bytes: f64,
    /// The spare share of the capacity after an append, from 0 to 1, averaged over all appends.
    pub mean_spare_share: f64,
    /// The most bytes held at once: an old block and the one it is being copied to.
    pub peak_bytes: u128,
    /// The bytes of all blocks together, including the block from [`Appends::from_capacity`].
    pub allocated_bytes: u128,
    /// The spare bytes at the end.
    pub final_spare_bytes: u128,
}

impl Trace {
    pub(super) fn slice(&self) -> Slice {
        self.appends.slice
    }

    /// Adds up the growths that are still to come.
    pub fn summary(self) -> Summary {
        let (appends, slice) = (self.appends, self.appends.slice);
        let mut sum = Summary { final_capacity: self.capacity, ..Summary::default() };
        let mut count = 0;
        let mut add_block = |sum: &mut Summary, len: usize, capacity: usize| {
            let (appends_here, spare) = appends.spare_slots(len, capacity);
            if appends_here != 0 {
                let first_len = len + appends.batch.min(appends.final_len - len);
                sum.worst_spare_bytes =
                    sum.worst_spare_bytes.max(slice.bytes(capacity - first_len));
                sum.mean_spare_bytes += spare * slice.element.size as f64;
                sum.mean_spare_share += spare / capacity as f64;
            }
            sum.allocated_bytes += slice.bytes(capacity);
            count += appends_here;
        };
        if !self.has_grown {
            add_block(&mut sum, 0, self.capacity);
            sum.peak_bytes = sum.allocated_bytes;
        }
        for Step { len, capacity, new_capacity, .. } in self {
            add_block(&mut sum, len, new_capacity);
            sum.growths += 1;
            sum.final_capacity = new_capacity;
            sum.copied_bytes += slice.bytes(len);
            sum.peak_bytes = slice.bytes(capacity) + slice.bytes(new_capacity);
        }
        sum.mean_spare_bytes /= count.max(1) as f64;
        sum.mean_spare_share /= count.max(1) as f64;
        sum.final_spare_bytes = slice.bytes(sum.final_capacity - appends.final_len);
        sum
    }
}
