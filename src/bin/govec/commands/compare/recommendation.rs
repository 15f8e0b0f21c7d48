//! Which rule to use: the one whose gain over std's, beyond noise, most exceeds its price.

use govec::display::size;
use govec::policy::Named;

use super::measured::{Measured, Role, Table};
use crate::experiment::noise::{MIN_SHARE, Verdict};

/// A change of a smaller peak counts as a share of this size, since few bytes matter to nobody.
pub const SMALL_PEAK: u64 = 10 << 20;
/// Rules whose worth differs by less than this are tied.
const TIE: f64 = 0.01;
/// A rule that saves this share of the allocator calls is worth a count of its instructions.
const MANY_CALLS: f64 = 0.1;

/// What a recommendation can rest on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Figure {
    Time,
    Instructions,
    Peak,
}

impl Figure {
    const ALL: [Self; 3] = [Self::Time, Self::Instructions, Self::Peak];

    /// The least share that matters, as a gain or as a price.
    pub fn least_gain(self) -> f64 {
        match self {
            Self::Time => MIN_SHARE,
            Self::Instructions => 0.02,
            Self::Peak => 0.05,
        }
    }

    /// The share that `row` gains on std's rule, or loses if it is negative. Of repeated counts, the
    /// least favourable pair is taken. `None` if the figure was not measured.
    pub fn gain(self, table: &Table, row: &Measured) -> Option<f64> {
        let (original, usual) = (&table.rows[0], table.usual(self));
        if self == Self::Time {
            let times = row.times(&table.part)?;
            let verdict =
                |other: &Measured| Some(table.test().verdict(&times, &other.times(&table.part)?));
            // On a busy machine, a row may only have waited less for a processor.
            let cpu =
                |row: &Measured| Some(row.figures(|run| Some(run.reading.cpu_seconds))?.median());
            let works_less = table.part.id().is_some() || cpu(row) < cpu(usual);
            let is_clear = match verdict(usual)? {
                Verdict::Faster => works_less && verdict(original)? == Verdict::Faster,
                other => other == Verdict::Slower,
            };
            let share = 1.0 - times.median() / usual.times(&table.part)?.median();
            return Some(if is_clear { share } else { 0.0 });
        }
        let (own, usual) = (*row.samples(self).iter().max()?, *usual.samples(self).iter().min()?);
        let share = (usual as f64 - own as f64) / self.whole(table, usual) as f64;
        // A gain that only undoes a cost of the experiment's build is not there to be shipped.
        let beats_original = original.samples(self).iter().all(|&count| own < count);
        Some(if beats_original { share } else { share.min(0.0) })
    }

    /// What a change from the count `usual` is a share of.
    fn whole(self, table: &Table, usual: u64) -> u64 {
        match self {
            Self::Peak if table.sees_heap() => usual.max(SMALL_PEAK),
            // The rest of the heap was not seen, so the resident memory stands for the whole.
            Self::Peak => usual.max(SMALL_PEAK).max(table.rows[0].resident_bytes().unwrap_or(0)),
            _ => usual,
        }
    }

    fn name(self, table: &Table) -> &'static str {
        match self {
            Self::Time => "the time",
            Self::Instructions => "the instructions",
            Self::Peak if table.sees_heap() => "the heap's peak",
            Self::Peak => "the swapped vectors' peak",
        }
    }

    /// How `row` differs from std's rule, such as "lowers the time by 4.0%".
    fn describe(self, table: &Table, row: &Measured) -> Option<String> {
        let (name, usual) = (self.name(table), table.usual(self));
        if self == Self::Time {
            return Some(match self.gain(table, row)? {
                _ if !table.test().can_tell() => "has too few runs to show a change in time".into(),
                0.0 => "makes no clear difference in time".into(),
                share => change(name, 1.0, 1.0 - share),
            });
        }
        let (own, usual) = (*row.samples(self).iter().max()?, *usual.samples(self).iter().min()?);
        let sizes = (self == Self::Peak && own != usual)
            .then(|| format!(" ({} to {})", size(usual), size(own)));
        Some(change(name, usual as f64, own as f64) + &sizes.unwrap_or_default())
    }
}

fn change(name: &str, from: f64, to: f64) -> String {
    match 100.0 * (to - from) / from.max(1.0) {
        percent if percent <= -0.05 => format!("lowers {name} by {:.1}%", -percent),
        percent if percent >= 0.05 => format!("raises {name} by {percent:.1}%"),
        _ => format!("does not change {name}"),
    }
}

/// One figure of one table.
#[derive(Clone, Copy)]
pub struct Ground {
    pub table: usize,
    pub figure: Figure,
    gain: f64,
}

/// A rule that gains enough to matter in some figure.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub row: usize,
    /// Where it gains most.
    pub ground: Ground,
    /// Where it gains least, or loses most.
    price: Ground,
}

impl Candidate {
    fn new(tables: &[Table], row: usize) -> Option<Self> {
        let mut grounds = Vec::new();
        for (index, table) in tables.iter().enumerate() {
            let own = &table.rows[row];
            if own.role != Role::Timed || own.differs_from(&table.rows[0]) {
                return None;
            }
            grounds.extend(Figure::ALL.into_iter().filter_map(|figure| {
                Some(Ground { table: index, figure, gain: figure.gain(table, own)? })
            }));
        }
        grounds.sort_by(|left, right| left.gain.total_cmp(&right.gain));
        let price = *grounds.first()?;
        let gains = grounds.iter().filter(|ground| ground.gain >= ground.figure.least_gain());
        let candidates = gains.map(|&ground| Self { row, ground, price });
        // Of equals, `max_by_key` takes the last, which has the greatest gain.
        candidates.max_by_key(Self::is_worthwhile)
    }

    /// The gain less the price.
    fn worth(&self) -> f64 {
        let matters = -self.price.gain >= self.price.figure.least_gain();
        self.ground.gain + if matters { self.price.gain } else { 0.0 }
    }

    fn is_worthwhile(&self) -> bool {
        self.worth() >= self.ground.figure.least_gain()
    }

    /// What the rule does in that figure, such as "lowers the time by 4.0% in parse/small".
    fn describe(&self, tables: &[Table], Ground { table, figure, .. }: Ground) -> String {
        let table = &tables[table];
        let place = table.part.id().map(|id| format!(" in {id}"));
        figure.describe(table, &table.rows[self.row]).unwrap_or_default()
            + &place.unwrap_or_default()
    }
}

pub struct Recommendation {
    /// `None` if std's rule is to be kept.
    pub winner: Option<Candidate>,
    /// The name of the winner's row, or `rust`.
    pub policy: String,
    pub text: String,
}

impl Recommendation {
    pub fn new(tables: &[Table]) -> Self {
        let rows = &tables[0].rows;
        let is_other_rule = |row: &usize| rows[*row].policy.named() != Some(Named::RUST);
        let others = (1..rows.len()).filter(is_other_rule);
        let candidates = others.filter_map(|row| Candidate::new(tables, row));
        let (mut best, too_dear): (Vec<_>, Vec<_>) = candidates.partition(Candidate::is_worthwhile);
        let most = best.iter().map(Candidate::worth).fold(0.0, f64::max);
        best.retain(|candidate| candidate.worth() > most - TIE);
        best.sort_by_key(|candidate| {
            let row = &tables[candidate.ground.table].rows[candidate.row];
            let rule = row.policy.named().map(Named::without_first_capacity);
            (rule != Some(Named::RUST), row.load().map(|load| load.calls))
        });
        let Some((&winner, tied)) = best.split_first() else {
            return Self { winner: None, policy: "rust".into(), text: why_none(tables, &too_dear) };
        };
        let mut text = why(tables, winner);
        if !tied.is_empty() {
            let names = Vec::from_iter(tied.iter().map(|other| &*rows[other.row].name));
            text += &format!(" The gain is the same with {}.", names.join(" or "));
        }
        Self { winner: Some(winner), policy: rows[winner.row].name.clone(), text }
    }
}

fn why(tables: &[Table], winner: Candidate) -> String {
    let Candidate { row, ground, price } = winner;
    let table = &tables[ground.table];
    let own = &table.rows[row];
    let calls = own
        .load()
        .zip(table.rows[table.rust].load())
        .map(|(own, usual)| change("the allocator calls", usual.calls as f64, own.calls as f64));
    let rest = Figure::ALL.into_iter().filter(|&figure| figure != ground.figure);
    let rest = Vec::from_iter(rest.filter_map(|figure| figure.describe(table, own)).chain(calls));
    let gain = winner.describe(tables, ground);
    let mut text = format!("Use {}. Against rust, it {gain}. It {}.", own.name, listed(&rest));
    if price.table != ground.table && price.gain < 0.0 {
        text += &format!(" It {}.", winner.describe(tables, price));
    }
    text
}

fn why_too_dear(tables: &[Table], best: &Candidate) -> String {
    let Candidate { row, ground, price } = *best;
    let [gain, loss] = [ground, price].map(|ground| best.describe(tables, ground));
    let table = &tables[ground.table];
    let mut text = format!("Keep std's rule. {} {gain}, but {loss}.", table.rows[row].name);
    let peak = table.rows[table.rust].load().unwrap_or_default().peak_bytes;
    let whole = ground.figure.whole(table, peak);
    if whole != peak {
        let percent = 100.0 * ground.gain;
        text += &format!(" The gain is weighed as {percent:.1}% of {}.", size(whole));
    }
    if price.figure != Figure::Peak && table.sees_heap() {
        text +=
            " That price is with std's Vec. A GoVec often grows for less, which --swap measures.";
    }
    text
}

fn why_none(tables: &[Table], too_dear: &[Candidate]) -> String {
    if let Some(best) = too_dear.iter().max_by(|left, right| left.worth().total_cmp(&right.worth()))
    {
        return why_too_dear(tables, best);
    }
    let table = &tables[0];
    let is_measured = |figure: &Figure| match figure {
        Figure::Time => table.test().can_tell(),
        _ => !table.usual(*figure).samples(*figure).is_empty(),
    };
    let bars = Figure::ALL.into_iter().filter(is_measured).map(|figure| {
        let percent = (100.0 * figure.least_gain()).round();
        let floor = size((figure.least_gain() * SMALL_PEAK as f64) as u64);
        let floor = if figure == Figure::Peak { format!(" and {floor}") } else { String::new() };
        format!("{percent}%{floor} of {}", figure.name(table))
    });
    let mut text = String::from("Keep std's rule.");
    let bars = Vec::from_iter(bars).join(", or ");
    if !bars.is_empty() {
        text += &format!(" Beyond noise, no rule here gains {bars}.");
    }
    let saves_calls = |table: &Table| {
        let calls = |row: &Measured| Some(row.load()?.calls as f64);
        let fewest = table.timed().filter_map(|row| calls(&table.rows[row])).reduce(f64::min);
        let pair = fewest.zip(calls(&table.rows[table.rust]));
        pair.is_some_and(|(fewest, usual)| fewest < (1.0 - MANY_CALLS) * usual)
    };
    if !is_measured(&Figure::Instructions) && tables.iter().any(saves_calls) {
        text += " One saves allocator calls, and --instructions shows what that is worth.";
    }
    text
}

/// Joins the `items` as in "a, b and c".
fn listed(items: &[String]) -> String {
    match items {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}
