//! One page of a long list, and the links to the others.

use std::ops::Range;

use askama::Template;
use askama::filters::HtmlSafe;

use super::link::Link;
use crate::logbook::JournalPage;

#[derive(Template)]
#[template(path = "pager.html")]
pub struct Pager {
    pub total: usize,
    pub range: Range<usize>,
    /// Each has no link where there is no such page.
    links: Vec<(&'static str, Option<Link>)>,
}

impl HtmlSafe for Pager {}

impl Pager {
    /// The page that `here` names, or the nearest that exists.
    pub fn new(here: &Link, total: usize, size: usize) -> Self {
        let last = total.div_ceil(size).max(1);
        let number = here.typed("page").parse().unwrap_or(1).clamp(1, last);
        let link = |other: usize| {
            ((1..=last).contains(&other) && other != number).then(|| here.with("page", other))
        };
        let pages = [("First", 1), ("Previous", number - 1), ("Next", number + 1), ("Last", last)];
        let links = pages.map(|(name, number)| (name, link(number))).into();
        Self { total, range: (number - 1) * size..total.min(number * size), links }
    }

    /// The journal grows at its start, so its pages go by cursors, which stay in place.
    pub fn of_journal(here: &Link, page: &JournalPage) -> Self {
        let JournalPage { range, total, previous, next, .. } = page;
        let back = |cursor| here.filled("page").map(|_| here.with("page", cursor));
        let links = vec![
            ("First", back("")),
            ("Previous", back(previous.as_deref().unwrap_or_default())),
            ("Next", next.as_ref().map(|cursor| here.with("page", cursor))),
        ];
        Self { total: *total, range: range.clone(), links }
    }

    pub fn paginate<'a, T>(here: &Link, list: &'a [T], size: usize) -> (&'a [T], Self) {
        let pager = Self::new(here, list.len(), size);
        (&list[pager.range.clone()], pager)
    }

    pub fn is_first(&self) -> bool {
        self.range.start == 0
    }

    fn has_other_pages(&self) -> bool {
        self.links.iter().any(|(_, link)| link.is_some())
    }
}
