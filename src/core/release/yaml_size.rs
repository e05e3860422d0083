//! How much memory YAML would take as trees, told without building them.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use serde_saphyr::granit_parser::{Event, Parser};

// Bytes of memory, for the two revisions that a review compares.
pub const MAP: usize = 1400;
const OTHER_NODE: usize = 150;

/// Parsing is slow, so a rough bound does for as long as it is below this.
const ROUGH_ENOUGH: usize = 48 << 20;
/// The reader of YAML gives up on aliases that expand to more for each byte of a document.
const MOST_PER_BYTE: usize = 8 * MAP;
/// Nor does it go deeper.
const DEEPEST: usize = 100;

/// For all the documents in `text`, and for the largest that one of their texts may hold.
pub fn tree_bytes(text: &str) -> usize {
    static ALIAS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[\s\[{,:]\*[^\s*]").expect("valid"));

    // An alias at most doubles its document, texts included.
    let with_aliases = |document: &str| {
        let aliases = ALIAS.find_iter(document).take(usize::BITS as usize).count();
        let copies = 2_usize.saturating_pow(aliases as u32);
        (rough_bytes(document) + 2 * document.len()).saturating_mul(copies)
    };
    let rough = match text.contains('&') && text.contains('*') {
        true => text.split("\n---").map(with_aliases).fold(0, usize::saturating_add),
        false => rough_bytes(text),
    };
    if rough <= ROUGH_ENOUGH {
        return rough;
    }
    let mut largest_text = 0;
    let own: usize = text.split("\n---").map(|it| document_bytes(it, &mut largest_text)).sum();
    own + largest_text
}

/// Without aliases, no node comes about without one of these marks.
fn rough_bytes(text: &str) -> usize {
    // memchr counts one byte many times quicker than it finds any of three.
    let count = |marks: [u8; 3]| -> usize {
        marks.iter().map(|&mark| memchr::memchr_iter(mark, text.as_bytes()).count()).sum()
    };
    count(*b":{?") * (MAP + OTHER_NODE) + count(*b",[-") * OTHER_NODE
}

fn document_bytes(document: &str, largest_text: &mut usize) -> usize {
    let mut parser = Parser::new_from_str(document);
    let mut anchored = HashMap::new();
    // The anchor of each list and map that is open, and the bytes before it.
    let mut open = Vec::new();
    let mut bytes = 0;
    let most = document.len() * MOST_PER_BYTE;
    while let Some(Ok((event, _))) = parser.next_event()
        && open.len() <= DEEPEST + 1
        && bytes < most
    {
        let anchor = event.anchor_id();
        match event {
            Event::Scalar { value, .. } => {
                bytes += OTHER_NODE;
                *largest_text = rough_bytes(&value).max(*largest_text);
                anchored.extend(anchor.map(|id| (id, OTHER_NODE + 2 * value.len())));
            }
            Event::MappingStart { .. } => {
                open.push((anchor, bytes));
                bytes += MAP;
            }
            Event::SequenceStart { .. } => {
                open.push((anchor, bytes));
                bytes += OTHER_NODE;
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                if let Some((Some(id), before)) = open.pop() {
                    anchored.insert(id, bytes - before);
                }
            }
            Event::Alias { anchor_id, .. } => bytes += anchored.get(&anchor_id).unwrap_or(&0),
            _ => {}
        }
    }
    bytes.min(most)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_alias_counts_as_what_it_stands_for() {
        let maps = "{a: 1}, ".repeat(100);
        let aliased = format!("a: &a [{maps}]\nb: [{}]", "*a, ".repeat(50));
        assert_eq!(tree_bytes(&aliased) / (100 * (MAP + 2 * OTHER_NODE)), 51);
    }
}
