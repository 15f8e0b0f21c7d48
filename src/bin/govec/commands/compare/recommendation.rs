//! Which rule to use: the one whose gain over std's, beyond noise, most exceeds its price.

use govec::display::size;

use super::cost::{Cost, SMALL_PEAK, change};
use super::measured::{Table, Treatment};

/// Rules whose worth differs by less than this share are tied. It is less than any gain that
/// matters. The one with the simplest edit then wins, and after it the one with the fewest calls.
const TIE: f64 = 0.01;

/// One cost of one table.
#[derive(Clone, Copy)]
pub struct Ground {
    pub table: usize,
    pub cost: Cost,
    gain: f64,
}

/// A rule that gains enough to matter in some cost, and does not change the program's result.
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
            if own.treatment != Treatment::Timed || own.differs_from(&table.rows[0]) {
                return None;
            }
            grounds.extend(Cost::ALL.into_iter().filter_map(|cost| {
                Some(Ground { table: index, cost, gain: cost.gain(table, own)? })
            }));
        }
        grounds.sort_by(|left, right| left.gain.total_cmp(&right.gain));
        let price = *grounds.first()?;
        let gains = grounds.iter().filter(|ground| ground.gain >= ground.cost.least_gain());
        let candidates = gains.map(|&ground| Self { row, ground, price });
        // Of equals, `max_by_key` takes the last, which has the greatest gain.
        candidates.max_by_key(Self::is_worthwhile)
    }

    /// The gain less the price. A loss is a price only if it would matter as a gain.
    fn worth(&self) -> f64 {
        let matters = -self.price.gain >= self.price.cost.least_gain();
        self.ground.gain + if matters { self.price.gain } else { 0.0 }
    }

    fn is_worthwhile(&self) -> bool {
        self.worth() >= self.ground.cost.least_gain()
    }

    /// What the rule does in that cost, such as "lowers the time by 4.0% in parse/small".
    fn describe(&self, tables: &[Table], Ground { table, cost, .. }: Ground) -> String {
        let table = &tables[table];
        let place = table.part.id().map(|id| format!(" in {id}"));
        cost.describe(table, &table.rows[self.row]).unwrap_or_default() + &place.unwrap_or_default()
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
        let others = (1..rows.len()).filter(|&row| !rows[row].has_std_rule());
        let candidates = others.filter_map(|row| Candidate::new(tables, row));
        let (mut best, too_dear): (Vec<_>, Vec<_>) = candidates.partition(Candidate::is_worthwhile);
        let most = best.iter().map(Candidate::worth).fold(0.0, f64::max);
        best.retain(|candidate| candidate.worth() > most - TIE);
        best.sort_by_key(|candidate| {
            let row = &tables[candidate.ground.table].rows[candidate.row];
            (!row.changes_only_the_start(), row.load().map(|load| load.calls))
        });
        let Some((&winner, tied)) = best.split_first() else {
            let nearest =
                too_dear.iter().max_by(|one, other| one.worth().total_cmp(&other.worth()));
            let text = nearest.map_or_else(|| why_none(&tables[0]), |it| why_too_dear(tables, it));
            return Self { winner: None, policy: "rust".into(), text };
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
    let loads = table.rows[table.rust].load().zip(own.load());
    let what = if table.sight.heap { "the allocator calls" } else { "the growths" };
    let calls = loads.map(|(usual, own)| change(what, usual.calls as f64, own.calls as f64));
    let rest = Cost::ALL.into_iter().filter(|&cost| cost != ground.cost);
    let rest = Vec::from_iter(rest.filter_map(|cost| cost.describe(table, own)).chain(calls));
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
    let whole = ground.cost.whole(table, peak);
    if whole != peak {
        let percent = 100.0 * ground.gain;
        text += &format!(" The gain is weighed as {percent:.1}% of {}.", size(whole));
    }
    text
}

fn why_none(table: &Table) -> String {
    let is_measured = |cost: &Cost| match cost {
        Cost::Time => table.test().can_tell(),
        _ => !cost.samples(&table.rows[cost.usual_row(table)]).is_empty(),
    };
    let bars = Cost::ALL.into_iter().filter(is_measured).map(|cost| {
        let percent = (100.0 * cost.least_gain()).round();
        let floor = size((cost.least_gain() * SMALL_PEAK as f64) as u64);
        let floor =
            if cost == Cost::Peak { format!(" (and at least {floor})") } else { String::new() };
        format!("{percent}% of {}{floor}", cost.name(table))
    });
    let mut text = String::from("Keep std's rule.");
    let bars = Vec::from_iter(bars).join(", or ");
    if !bars.is_empty() {
        text += &format!(" Beyond noise, no rule here gains {bars}.");
    }
    if !is_measured(&Cost::Instructions) {
        text += " --instructions shows gains that are too small to time.";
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
