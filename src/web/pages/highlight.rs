//! A text with parts marked: the words that changed, or what was searched for.

use std::ops::Range;
use std::time::{Duration, Instant};

use askama::Template;
use askama::filters::HtmlSafe;
use regex::{Regex, regex};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

/// After this, the marks are still right but no longer the fewest.
const PATIENCE: Duration = Duration::from_millis(20);
/// What changed in a shorter text is plain to see.
const SHORTEST_COMPARED: usize = 24;

#[derive(Clone, Debug, Default, PartialEq, Template)]
#[template(
    ext = "html",
    source = "{% for (plain, marked) in self.pieces() -%}
        {{ plain }}{% if !marked.is_empty() %}<mark>{{ marked }}</mark>{% endif %}
    {%- endfor %}"
)]
pub struct Highlighted {
    pub text: String,
    /// In order, and apart.
    marks: Vec<Range<usize>>,
}

impl HtmlSafe for Highlighted {}

impl From<String> for Highlighted {
    fn from(text: String) -> Self {
        Self { text, marks: Vec::new() }
    }
}

impl Highlighted {
    /// In place of any other marks.
    pub fn mark_hits(&mut self, search: &Regex) {
        self.marks = search.find_iter(&self.text).map(|hit| hit.range()).collect();
    }

    /// Marks the words that each lacks of the other, unless that is most of both.
    pub fn mark_changes(before: &mut Self, after: &mut Self) {
        let word_pattern = regex!(r"(?s)\w+|.");
        let texts = [&before.text, &after.text];
        if texts.iter().all(|text| text.len() < SHORTEST_COMPARED) {
            return;
        }
        let words =
            texts.map(|text| Vec::from_iter(word_pattern.find_iter(text).map(|it| it.as_str())));
        let deadline = Some(Instant::now() + PATIENCE);
        let steps = capture_diff_slices_deadline(Algorithm::Myers, &words[0], &words[1], deadline);
        let (mut marks, mut ends, mut same) = ([Vec::new(), Vec::new()], [0, 0], 0);
        for (tag, old, new) in steps.iter().map(similar::DiffOp::as_tag_tuple) {
            for (side, range) in [old, new].into_iter().enumerate() {
                let length: usize = words[side][range].iter().map(|word| word.len()).sum();
                match tag {
                    DiffTag::Equal => same += length,
                    _ => marks[side].push(ends[side]..ends[side] + length),
                }
                ends[side] += length;
            }
        }
        if same * 4 >= ends[0] + ends[1] {
            [before.marks, after.marks] = marks;
        }
    }

    /// Each stretch without a mark, and the marked one that follows it.
    fn pieces(&self) -> impl Iterator<Item = (&str, &str)> {
        let (mut done, end) = (0, self.text.len());
        self.marks.iter().cloned().chain(std::iter::once(end..end)).map(move |mark| {
            let plain = &self.text[std::mem::replace(&mut done, mark.end)..mark.start];
            (plain, &self.text[mark])
        })
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("--pool=<8> --näme=orders --retry", "--pool=<16> --näme=orders --retry")]
    #[case("https://pay.example.org/v1/orders", "https://pay.example.org/v1/orders</å>")]
    #[case("nothing here is like the other", "0123456789012345678901234567890")]
    #[case("1.4.0", "1.4.1")]
    fn the_words_that_changed_are_marked(#[case] before: &str, #[case] after: &str) {
        let [mut old, mut new] =
            [before, after].map(|text| Highlighted::from(text.replace(['<', '>'], "")));
        Highlighted::mark_changes(&mut old, &mut new);
        let shown =
            |text: Highlighted| text.to_string().replace("/mark>", ">").replace("<mark>", "<");
        assert_eq!([old, new].map(|text| shown(text).replace("<>", ">")), [before, after]);
    }
}
