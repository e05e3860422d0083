//! How a number looks in a manifest.

use std::collections::HashSet;

use aho_corasick::AhoCorasick;

use crate::release::Record;

/// Those of `numbers` that are part of a string in a resource. As a YAML scalar of its own, a
/// number reaches the cluster with its value, however it is spelled.
pub fn rendered_as_text<'a>(record: &'a Record, numbers: &HashSet<String>) -> HashSet<&'a str> {
    let Some(needles) = (!numbers.is_empty()).then(|| AhoCorasick::new(numbers).ok()).flatten()
    else {
        return HashSet::new();
    };
    let documents = record.manifests().flat_map(|manifest| manifest.document_texts());
    let lines = documents.filter(|document| needles.is_match(document)).flat_map(lines_with_text);
    let words = lines
        .filter(|line| needles.is_match(line))
        .flat_map(|line| line.split(|c: char| !is_in_number(c)));
    // A unit may follow, as in `1.5e+06ms`.
    words
        .map(|word| word.trim_end_matches(|c: char| !c.is_ascii_digit()))
        .filter(|word| numbers.contains(*word))
        .collect()
}

fn is_in_number(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '.' | '+')
}

/// Leaves out comments and the lines whose value is a bare number. Parsing megabytes of YAML would
/// take too long.
fn lines_with_text(document: &str) -> impl Iterator<Item = &str> {
    // The indentation of the key whose block scalar is being read.
    let mut block = None;
    document.lines().filter(move |line| {
        let content = line.trim_start();
        if content.is_empty()
            || block.is_some_and(|indentation| line.len() - content.len() > indentation)
        {
            return true;
        }
        let item = content.trim_start_matches(['-', ' ']);
        let (value, holder) =
            item.split_once(": ").map_or((item, content), |(_, value)| (value, item));
        let value = value.split(" #").next().unwrap_or(value).trim();
        block = value.starts_with(['|', '>']).then_some(line.len() - holder.len());
        !content.starts_with('#') && value.parse::<f64>().is_err()
    })
}
