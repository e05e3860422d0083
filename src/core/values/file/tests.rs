//! Lines, surprises and refusals. `tests/e2e/files.rs` holds the values themselves against real
//! Helm.

use proptest::prelude::*;
use rstest::rstest;
use serde_json::json;

use super::*;

fn read(text: &str) -> Result<ValuesFile, FileError> {
    ValuesFile::read(text.as_bytes(), Documents::All)
}

#[rstest]
fn a_value_has_the_line_on_which_it_is_written(
    #[values("\n", "\r\n")] newline: &str,
    #[values("", "\u{feff}")] bom: &str,
) {
    let text =
        "# note\nbase: &base\n  port: 80\n\napi:\n  <<: *base\n  tag: a\n---\napi:\n  tag: b\n";
    let file = read(&(bom.to_owned() + &text.replace('\n', newline))).unwrap();
    assert_eq!(file.values["api"], json!({"port": 80, "tag": "b"}));
    assert_eq!(["api.port", "api.tag"].map(|path| file.lines[&path.parse().unwrap()]), [3, 10]);
}

#[test]
fn only_what_does_not_mean_what_it_says_is_a_surprise() {
    let text = "a: 1.10\nb: NO\nc: 0755\nd: '1.10'\ne: False\nf: 1.5\non: x\ng: [SE, no]\nf: 2\nh: 12345678901234567890\n";
    let lines: Vec<_> =
        read(text).unwrap().surprises.iter().map(|surprise| surprise.line).collect();
    assert_eq!(lines, [1, 2, 3, 7, 8, 9, 10]);
}

#[rstest]
#[case("a: 1\n---\n", 0)]
#[case("a: 1\n---\na: 2\n", 1)]
#[case("a: 1\n---\n[\n", 1)]
fn helm_3_reads_only_the_first_document(#[case] text: &str, #[case] surprises: usize) {
    let file = ValuesFile::read(text.as_bytes(), Documents::First).unwrap();
    assert_eq!((&file.values["a"], file.surprises.len()), (&json!(1), surprises));
}

#[rstest]
#[case("a: 1\npassword: @hunter2\n", "line 2")]
#[case("a: 1\npassword: *hunter2\n", "line 2")]
#[case("a: 1\npassword: !!int hunter2\n", "line 2")]
#[case("a: {{ hunter2 }}\n", "template")]
#[case("hunter2\n", "a map")]
#[case("a: &a [*a]\n", "itself")]
fn an_error_gives_the_cause_and_never_the_text(#[case] text: &str, #[case] cause: &str) {
    let error = read(text).err().unwrap().to_string();
    assert!(error.contains(cause) && !error.contains("hunter2") && !error.contains('@'), "{error}");
}

#[test]
fn aliases_cannot_expand_or_nest_without_end() {
    let chain = |links: usize, uses: usize| -> String {
        let link =
            |n: usize| format!("l{}: &l{0} [{}]\n", n + 1, vec![format!("*l{n}"); uses].join(","));
        "l0: &l0 x\n".to_owned() + &(0..links).map(link).collect::<String>()
    };
    assert!(read(&chain(12, 10)).err().unwrap().to_string().contains("16 MiB"));
    assert!(read(&chain(50_000, 1)).err().unwrap().to_string().contains("deeper"));
    assert!(
        read(&format!("a: {}", "[".repeat(200) + &"]".repeat(200)))
            .err()
            .unwrap()
            .to_string()
            .contains("deeper")
    );
}

#[rstest]
#[case::merges_of_nothing("  <<: []\n".repeat(1000))]
#[case::long_spelling_of_a_short_key(format!("  ? 1{}\n  : x\n", "_".repeat(32_000)))]
fn reading_a_key_again_for_an_alias_counts_against_the_limit(#[case] entries: String) {
    let text = format!("a: &a\n{entries}b: [{}]\n", ["*a"; 1000].join(","));
    assert!(read(&text).err().unwrap().to_string().contains("16 MiB"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn whatever_is_read_has_a_line_for_each_leaf(
        words in prop::collection::vec(prop::sample::select(&["a", ": ", "\n", "  ", "- ", "&x ", "*x", "<<", "---", "{", "}", "1", "|"][..]), 0..14),
    ) {
        if let Ok(file) = read(&words.concat()) {
            prop_assert!(crate::values::leaves(&file.values).iter().all(|(path, _)| file.lines.contains_key(path)));
        }
    }
}
