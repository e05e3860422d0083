//! Files that tests write from the rules: snapshots, and tables of the manual.

use std::path::{Path, PathBuf};
use std::{env, fs};

use similar::TextDiff;

/// A file of this repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

pub fn difference(old: &str, new: &str) -> String {
    TextDiff::from_lines(old, new).unified_diff().to_string()
}

/// Checks that `file` holds `text`, or writes it there if `WRITE_EXPECTED` is set.
#[track_caller]
pub fn assert_holds(file: &Path, text: &str) {
    let old = fs::read_to_string(file).unwrap_or_default();
    if env::var_os("WRITE_EXPECTED").is_some() {
        fs::write(file, text).unwrap();
    } else if old != text {
        panic!(
            "{}\n{} is out of date. `WRITE_EXPECTED=1 cargo test --lib expected` writes it.",
            difference(&old, text),
            file.display()
        );
    }
}
