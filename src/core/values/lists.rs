//! Which entry of one list became which of another.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::{Value, same};

/// The fields by which the entries of a list are told apart, the likeliest first.
pub const ENTRY_NAMES: [&str; 3] = ["name", "key", "id"];

/// An entry's position in the earlier list and in the later one.
pub type Pair = (Option<usize>, Option<usize>);

/// The entries of `before` that `after` has no counterpart for.
pub fn missing_entries<'a>(before: &'a [Value], after: &'a [Value]) -> Vec<&'a Value> {
    let pairs = pair_entries(before, after).into_iter();
    pairs.filter_map(|(old, new)| Some(&before[old.filter(|_| new.is_none())?])).collect()
}

/// Pairs entries wherever they stand: by `name`, `key` or `id` where every entry has its own, else
/// equal entries first and the rest in order.
pub fn pair_entries(before: &[Value], after: &[Value]) -> Vec<Pair> {
    let field = naming_field(before, after);
    let partners = partners(before, after, field);
    let taken: BTreeSet<_> = partners.iter().flatten().copied().collect();
    let mut spare = (0..after.len()).filter(|new| !taken.contains(new));
    let mut pairs = Vec::new();
    for (old, new) in partners.into_iter().enumerate() {
        pairs.push((Some(old), if new.is_none() && field.is_none() { spare.next() } else { new }));
    }
    pairs.extend(spare.map(|new| (None, Some(new))));
    pairs
}

/// Whether both have the same entries, in whatever order.
pub(super) fn have_same_entries(before: &[Value], after: &[Value]) -> bool {
    before.len() == after.len()
        && pair_entries(before, after).into_iter().all(|pair| is_unchanged(pair, before, after))
}

/// Pairs entries so that both lists keep their order. An entry that moved has no partner, and
/// those that both lists begin or end with are left out.
pub(super) fn align(before: &[Value], after: &[Value]) -> Vec<Pair> {
    let field = naming_field(before, after);
    let is_same = |(old, new): &(&Value, &Value)| same(old, new);
    let start = before.iter().zip(after).take_while(is_same).count();
    let (before, after) = (&before[start..], &after[start..]);
    let end = before.iter().rev().zip(after.iter().rev()).take_while(is_same).count();
    let (before, after) = (&before[..before.len() - end], &after[..after.len() - end]);

    let mut pairs = around_anchors(before, after, field);
    if field.is_none() {
        // Two entries may be equal by chance, as the numbers in a list of arguments are.
        let by_position = side_by_side(0..before.len(), 0..after.len());
        let changes = |pairs: &[Pair]| {
            pairs.iter().filter(|pair| !is_unchanged(**pair, before, after)).count()
        };
        if changes(&by_position) <= changes(&pairs) {
            pairs = by_position;
        }
    }
    let in_whole_list = |position: Option<usize>| position.map(|position| position + start);
    pairs.into_iter().map(|(old, new)| (in_whole_list(old), in_whole_list(new))).collect()
}

fn is_unchanged((old, new): Pair, before: &[Value], after: &[Value]) -> bool {
    old.zip(new).is_some_and(|(old, new)| same(&before[old], &after[new]))
}

fn naming_field(before: &[Value], after: &[Value]) -> Option<&'static str> {
    let identifies = |field: &str, list: &[Value]| {
        let names: HashSet<_> = list.iter().filter_map(|entry| entry.get(field)).collect();
        names.len() == list.len()
    };
    ENTRY_NAMES.into_iter().find(|field| identifies(field, before) && identifies(field, after))
}

/// For each entry of `before`, the position in `after` of one with the same `field`, or without a
/// field, of an equal one.
fn partners(before: &[Value], after: &[Value], field: Option<&str>) -> Vec<Option<usize>> {
    let mut unpaired: HashMap<&Value, Vec<usize>> = HashMap::default();
    for (position, entry) in after.iter().enumerate().rev() {
        unpaired.entry(field.map_or(entry, |field| &entry[field])).or_default().push(position);
    }
    before
        .iter()
        .map(|entry| unpaired.get_mut(field.map_or(entry, |field| &entry[field]))?.pop())
        .collect()
}

/// Pairs the anchors. Between two of them, entries with names came or went, and others changed.
fn around_anchors(before: &[Value], after: &[Value], field: Option<&str>) -> Vec<Pair> {
    let between = |old: Range<usize>, new: Range<usize>| match field {
        Some(_) => [side_by_side(old, 0..0), side_by_side(0..0, new)].concat(),
        None => side_by_side(old, new),
    };
    let mut pairs = Vec::new();
    let (mut next_old, mut next_new) = (0, 0);
    for (old, new) in anchors(before, after, field) {
        pairs.extend(between(next_old..old, next_new..new));
        pairs.push((Some(old), Some(new)));
        (next_old, next_new) = (old + 1, new + 1);
    }
    pairs.extend(between(next_old..before.len(), next_new..after.len()));
    pairs
}

fn side_by_side(mut old: Range<usize>, mut new: Range<usize>) -> Vec<Pair> {
    (0..old.len().max(new.len())).map(|_| (old.next(), new.next())).collect()
}

/// The partners that count as staying in place: the heaviest increasing subsequence. An edited
/// entry weighs more, so that of two that swapped, it is the one that shows field by field.
fn anchors(before: &[Value], after: &[Value], field: Option<&str>) -> Vec<(usize, usize)> {
    // By the position in `after` at which a chain ends: its weight, which rises with that position.
    let mut chains: BTreeMap<usize, usize> = BTreeMap::new();
    // By position in `after`: the partner, and the position before it in its chain.
    let mut links = HashMap::default();
    for (old, new) in partners(before, after, field).into_iter().enumerate() {
        let Some(new) = new else { continue };
        let previous = chains.range(..new).next_back();
        let own_weight = if same(&before[old], &after[new]) { 2 } else { 3 };
        let weight = own_weight + previous.map_or(0, |(_, weight)| *weight);
        links.insert(new, (old, previous.map(|(end, _)| *end)));
        while let Some((&end, _)) = chains.range(new..).next().filter(|(_, its)| **its <= weight) {
            chains.remove(&end);
        }
        chains.insert(new, weight);
    }
    let last = chains.keys().next_back().copied();
    let chain = std::iter::successors(last, |new| links[new].1);
    let mut anchors: Vec<_> = chain.map(|new| (links[&new].0, new)).collect();
    anchors.reverse();
    anchors
}
