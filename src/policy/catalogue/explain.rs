//! The steps by which a named policy of Go's reaches its answer.

use super::named::{Kind, Named, Start};
use crate::policy::{Branch, Era, Explanation, Growth, bytes_buffer, stack};

impl Named {
    /// [`next_capacity`](Self::next_capacity) with its intermediate results, or `None` if the policy
    /// is not one of Go's.
    ///
    /// ```
    /// use govec::policy::{Branch, Growth, Named};
    ///
    /// let steps = "1.25-stack".parse::<Named>()?.explain(Growth::new(0, 0, 1, 8)).unwrap();
    /// assert_eq!((steps.branch, steps.new_capacity), (Branch::StackBuffer, 4));
    /// # Ok::<(), govec::policy::ParsePolicyError>(())
    /// ```
    pub fn explain(self, growth: Growth) -> Option<Explanation> {
        let growth = self.knobs.restate(growth);
        let growth = growth.with_pointers(growth.has_pointers || self.has_pointers());
        let mut steps = match self.kind {
            Kind::Go { release, start, .. } => match (start, stack::on_stack(growth)) {
                (Start::Stack, Some(slots)) => Explanation {
                    branch: Branch::StackBuffer,
                    target: slots,
                    block: None,
                    new_capacity: slots,
                    floor: None,
                },
                (Start::Late, _) if stack::escapes_late(growth).is_some() => {
                    release.era().explain_from(Branch::StackClass, growth.required, growth)
                }
                _ => release.era().explain(growth),
            },
            _ if self.without_knobs() == Self::BYTES_BUFFER => {
                let branch = if growth.fits() { Branch::Fits } else { Branch::BytesBuffer };
                Era::Go1_22.explain_from(branch, bytes_buffer::target(growth), growth)
            }
            _ => return None,
        };
        let raised = self.knobs.raise(steps.new_capacity, growth);
        steps.floor = (raised != steps.new_capacity).then_some(raised);
        steps.new_capacity = raised;
        Some(steps)
    }

    /// The same policy for a slice that starts elsewhere. `None` if this is not a Go release, or is
    /// one from before slices could start there.
    pub fn starting(self, start: Start) -> Option<Self> {
        match self.kind {
            Kind::Go { release, has_pointers, .. } if release >= start.suffix_and_release().1 => {
                Some(Self { kind: Kind::Go { release, start, has_pointers }, ..self })
            }
            _ => None,
        }
    }

    /// Whether the name has `-pointers`.
    pub fn has_pointers(self) -> bool {
        matches!(self.kind, Kind::Go { has_pointers: true, .. })
    }
}
