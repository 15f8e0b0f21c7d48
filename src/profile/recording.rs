//! The recorder's dump, read back.

use alloc::string::String;
use alloc::vec::Vec;
use std::collections::HashMap;
use std::path::PathBuf;

use crate::policy::{Cause, Named};
use crate::recorder::sums::{AtPeak, Fate, Growths, Lives};

/// One call stack that grows vectors of one element type.
pub(super) struct Caller {
    /// Return addresses, innermost first.
    pub(super) stack: Vec<u64>,
    /// Empty if only the stack can tell.
    pub(super) element_type: String,
    pub(super) element_size: u64,
    pub(super) cause: Cause,
    pub(super) growths: Growths,
}

pub(super) struct Group {
    /// Those that grew the vectors, the first first.
    pub(super) callers: Vec<usize>,
    pub(super) fate: Fate,
    pub(super) lives: Lives,
    pub(super) at_peak: AtPeak,
}

#[derive(Default)]
pub(super) struct Recording {
    pub(super) peak_bytes: u64,
    pub(super) has_missed_events: bool,
    pub(super) is_coarse: bool,
    pub(super) callers: Vec<Caller>,
    pub(super) groups: Vec<Group>,
    /// Live capacity and live length.
    pub(super) levels: Vec<[u64; 2]>,
    /// Each loaded file, after the amount by which its addresses are shifted.
    pub(super) modules: Vec<(u64, PathBuf)>,
    /// The lines of addresses that the process has looked up itself.
    pub(super) lines: HashMap<u64, Vec<(PathBuf, u32)>>,
}

impl Recording {
    /// `None` if it is cut short.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (mut all, mut paths) = (Self::default(), Vec::<Vec<usize>>::new());
        for line in text.lines() {
            let (head, text) = line.split_once('\t')?;
            let mut words = head.split(' ');
            let word = words.next()?;
            let numbers = &mut words.map_while(|number| number.parse::<u64>().ok());
            match word {
                "totals" => {
                    all.peak_bytes = numbers.next()?;
                    all.has_missed_events = numbers.next()? != 0;
                    all.is_coarse = numbers.next()? != 0;
                }
                "caller" => all.callers.push(Caller {
                    cause: match [numbers.next()?, numbers.next()?] {
                        [0, _] => Cause::Exact,
                        [_, bits] => Cause::Policy(Named::from_bits(bits as u32)),
                    },
                    element_size: numbers.next()?.max(1),
                    growths: Growths::read(numbers)?,
                    stack: numbers.collect(),
                    element_type: text.into(),
                }),
                "path" => {
                    let caller = numbers.next()? as usize;
                    let parent = numbers.next().and_then(|parent| paths.get(parent as usize));
                    paths.push(parent.into_iter().flatten().copied().chain([caller]).collect());
                }
                "group" => all.groups.push(Group {
                    callers: paths.get(numbers.next()? as usize)?.clone(),
                    fate: *[Fate::Dropped, Fate::Unfinished, Fate::HandedOver, Fate::UnlikeStd]
                        .get(numbers.next()? as usize)?,
                    lives: Lives::read(numbers)?,
                    at_peak: AtPeak::read(numbers)?,
                }),
                "levels" => all
                    .levels
                    .extend(core::iter::from_fn(|| Some([numbers.next()?, numbers.next()?]))),
                "module" => all.modules.push((numbers.next()?, text.into())),
                "line" => {
                    let lines = all.lines.entry(numbers.next()?).or_default();
                    lines.push((text.into(), numbers.next()? as u32));
                }
                "end" => {
                    all.modules.first_mut().into_iter().for_each(|program| program.1 = text.into());
                    return Some(all);
                }
                _ => return None,
            }
        }
        None
    }
}
