//! One page of a long list, and the links to the others.

use std::ops::Range;

use askama::Template;
use askama::filters::HtmlSafe;

use super::link::Link;

#[derive(Template)]
#[template(path = "pager.html")]
pub struct Pager {
    here: Link,
    /// Counts from 1.
    number: usize,
    last: usize,
    pub total: usize,
    pub range: Range<usize>,
}

impl HtmlSafe for Pager {}

impl Pager {
    /// The page that `here` names, or the nearest that exists.
    pub fn new(here: &Link, total: usize, size: usize) -> Self {
        let last = total.div_ceil(size).max(1);
        let number = number_in(here).min(last);
        Self {
            here: here.clone(),
            number,
            last,
            total,
            range: (number - 1) * size..total.min(number * size),
        }
    }

    /// How much of a list must be read to reach the end of the page that `here` names.
    pub fn items_needed(here: &Link, size: usize) -> usize {
        number_in(here).saturating_mul(size)
    }

    pub fn paginate<'a, T>(here: &Link, list: &'a [T], size: usize) -> (&'a [T], Self) {
        let pager = Self::new(here, list.len(), size);
        (&list[pager.range.clone()], pager)
    }

    pub fn is_first(&self) -> bool {
        self.number == 1
    }

    fn links(&self) -> [(&'static str, Option<Link>); 4] {
        let link = |number| (1..=self.last).contains(&number) && number != self.number;
        [
            ("First", 1),
            ("Previous", self.number - 1),
            ("Next", self.number + 1),
            ("Last", self.last),
        ]
        .map(|(name, number)| (name, link(number).then(|| self.here.with("page", number))))
    }
}

fn number_in(here: &Link) -> usize {
    let number = here.parameter("page").and_then(|page| page.parse::<u32>().ok());
    number.unwrap_or(1).max(1) as usize
}
