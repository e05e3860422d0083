//! What Helm and the API server quote when they refuse something. It may be any piece of a value.

use std::ops::Range;

use foldhash::HashSet;

use super::appearance::pattern;

const QUOTED_TEXT: &str = r#""(?:\\.|[^"\\])*"|`[^`]*`"#;
/// In JSON, or as Go prints it.
const OBJECT: &str = r"\{.*\}|map\[.*\]";

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    pattern!(r"[[:alnum:]]{{3,}}").find_iter(text).map(|word| word.as_str())
}

/// Where `message` quotes one of the `hidden` words, or a stretch of JSON that may cut one in two.
pub fn quoted_parts(message: &str, hidden: &HashSet<String>) -> Vec<Range<usize>> {
    if hidden.is_empty() {
        return Vec::new();
    }
    let quotes = pattern!("(?s){QUOTED_TEXT}|'[^']*'|{OBJECT}");
    let quoted = quotes.find_iter(message).flat_map(|quote| words(quote.as_str()));
    let place = |word: &str| {
        let start = word.as_ptr().addr() - message.as_ptr().addr();
        start..start + word.len()
    };
    let stretches = pattern!(r"(?s)\.\.\.\|.*\|\.\.\.").find_iter(message).map(|it| it.range());
    quoted.filter(|word| hidden.contains(*word)).map(place).chain(stretches).collect()
}

/// `message` on one line and without any value, for when it is not known which are sensitive.
pub fn without_values(message: &str) -> String {
    let values = pattern!(
        r"(?s)(value:? |got |!!\w+ )(?:{QUOTED_TEXT}|[^\s,{{]+)|{OBJECT}|error found in #.*"
    );
    values.replace_all(message.trim(), "$1…").replace('\n', " ")
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    #[rstest]
    #[case(r#""" is invalid: patch: Invalid value: "{\"stringData\":{\"a\":\"hunter2\"}}": cannot unmarshal"#, r#""" is invalid: patch: Invalid value: …: cannot unmarshal"#)]
    #[case(
        r#"spec.env[0]: Invalid value: core.EnvVar{Value:"hunter2"}: too long"#,
        "spec.env[0]: Invalid value: ……: too long"
    )]
    #[case(
        "ReadString: expects \", error found in #10 byte of ...|hunter2|...",
        "ReadString: expects \", …"
    )]
    #[case("cannot unmarshal !!str `hunter2` into int", "cannot unmarshal !!str … into int")]
    #[case("no Claim with the name \"data\" found", "no Claim with the name \"data\" found")]
    fn a_complaint_keeps_its_cause_and_loses_its_values(#[case] said: &str, #[case] shown: &str) {
        assert_eq!(super::without_values(said), shown);
    }
}
