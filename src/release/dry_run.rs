//! Reading what `helm upgrade --dry-run=server -o json` printed.

use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::limits::MOST_MEBIBYTES;
use super::{Record, Unreadable};
use crate::values::Value;

/// What Helm puts in the place of a Secret.
const HIDDEN: &str = "\n# HIDDEN: The Secret output has been suppressed\n";

/// The parsers' own messages quote the input, so these give only the place.
#[derive(Debug, thiserror::Error)]
pub enum DryRunError {
    #[error(transparent)]
    Read(#[from] io::Error),
    #[error("it is empty, so Helm probably failed: see Helm's own message")]
    Empty,
    #[error("it is Helm's output for people: add `-o json` to the Helm command")]
    Table,
    #[error("it holds no release: pass what `helm upgrade --dry-run=server -o json` prints")]
    NoRelease,
    #[error("it is cut short, or not valid {0}, at line {1}")]
    Syntax(&'static str, u64),
    #[error("it holds more than one release: check each by itself")]
    Several,
    #[error("{0}: pass what `helm upgrade --dry-run=server -o json` prints")]
    Unreadable(#[from] Unreadable),
    #[error("Helm has already written revision {0}: add --dry-run=server to the Helm command")]
    Applied(u32),
    #[error(
        "its Secrets are hidden, and would read as deleted: leave out --hide-secret. `check` masks what they hold"
    )]
    HiddenSecrets,
}

/// Takes JSON or YAML, after any notices such as `Pulled: …` and `Saving 1 charts`.
pub fn read_dry_run(input: impl Read) -> Result<Record, DryRunError> {
    let (most, mut bytes) = (MOST_MEBIBYTES << 20, Vec::new());
    DecodeReaderBytesBuilder::new()
        .strip_bom(true)
        .build(input)
        .take(most as u64)
        .read_to_end(&mut bytes)?;
    if bytes.len() == most {
        return Err(Unreadable::Limit(MOST_MEBIBYTES, "MiB").into());
    }
    let record = parse(&String::from_utf8_lossy(&bytes))?;
    // Both become part of a request to the API server.
    let is_name = |name: &str| {
        name.starts_with(char::is_alphanumeric)
            && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '.'))
    };
    if let Some((_, field)) = [(&record.name, "name"), (&record.namespace, "namespace")]
        .iter()
        .find(|(name, _)| !is_name(name))
    {
        Err(Unreadable::Field(field).into())
    } else if !record.status.is_pending() {
        Err(DryRunError::Applied(record.revision))
    } else if record.manifest.text().contains(HIDDEN) {
        Err(DryRunError::HiddenSecrets)
    } else {
        Ok(record)
    }
}

fn parse(text: &str) -> Result<Record, DryRunError> {
    let mut rest = text;
    for (skipped, line) in (0..).zip(text.split_inclusive('\n')) {
        if line.trim_start().starts_with('{') {
            return parse_json(rest, skipped);
        // Helm's YAML has its keys in order, and only Helm 4 has the first.
        } else if line.starts_with("apply_method:") || line.trim_end() == "chart:" {
            return parse_yaml(rest, skipped);
        } else if line.starts_with("NAME: ") {
            return Err(DryRunError::Table);
        }
        rest = &rest[line.len()..];
    }
    Err(if text.trim().is_empty() { DryRunError::Empty } else { DryRunError::NoRelease })
}

fn parse_json(text: &str, skipped: u64) -> Result<Record, DryRunError> {
    let json = <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(text));
    let json =
        json.map_err(|error| DryRunError::Syntax("JSON", skipped + error.line() as u64))?.get();
    if text.trim_start()[json.len()..].lines().any(|line| line.trim_start().starts_with('{')) {
        return Err(DryRunError::Several);
    }
    Ok(Record::parse(json.as_bytes())?)
}

fn parse_yaml(text: &str, skipped: u64) -> Result<Record, DryRunError> {
    let budget =
        serde_saphyr::budget! { max_events: usize::MAX, max_total_scalar_bytes: usize::MAX };
    let options =
        serde_saphyr::options! { budget: budget, with_snippet: false, strict_booleans: true };
    let release: Value = serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        DryRunError::Syntax("YAML", skipped + error.location().map_or(1, |at| at.line()))
    })?;
    Ok(Record::parse(release.to_string().as_bytes())?)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;
    use crate::release::fixture::Fixture;

    fn pending() -> Fixture {
        Fixture::new(2)
            .with("/info/status", "pending-upgrade")
            .supplied(json!({"tag": "1.10", "motd": "hej\nvärlden\n"}))
    }

    #[rstest]
    fn a_dry_run_reads_the_same_however_it_was_saved(
        #[values(pending().json().to_string(), format!("{:#}", pending().json()), serde_saphyr::to_string(&pending().json()).unwrap())]
        release: String,
        #[values("", "\n\n", "Pulled: example.org/app:1.0.0\nSaving 1 charts\n")] notices: &str,
    ) {
        let text = format!("{notices}{release}\n");
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for saved in [text.as_bytes(), windows.as_bytes(), &utf16] {
            let (record, expected) = (read_dry_run(saved).unwrap(), pending().record());
            assert!(record.supplied == expected.supplied && record.renders_as(&expected));
        }
    }

    #[rstest]
    #[case(" \n".into(), "Helm probably failed")]
    #[case("Release \"app\" has been upgraded.\nNAME: app\n{}".into(), "add `-o json`")]
    #[case("---\n# Source: app/templates/a.yaml\nkind: A\n".into(), "holds no release")]
    #[case("Saving 1 charts\n{\"config\": {\"password\": \"hunter2".into(), "not valid JSON, at line 2")]
    #[case("chart:\n  password: \"hunter2".into(), "not valid YAML")]
    #[case("{\"password\": \"hunter2\"}".into(), "field `chart` is missing")]
    #[case(format!("{0}\n{0}\n", pending().json()), "more than one release")]
    #[case(Fixture::new(2).json().to_string(), "add --dry-run=server")]
    #[case(pending().with("/manifest", format!("---\n# Source: a{HIDDEN}")).json().to_string(), "leave out --hide-secret")]
    #[case(pending().with("/namespace", "../nodes").json().to_string(), "field `namespace`")]
    #[case(pending().with("/name", "a,owner").json().to_string(), "field `name`")]
    fn anything_else_is_an_error_that_quotes_no_value(
        #[case] input: String,
        #[case] expected: &str,
    ) {
        let error = read_dry_run(input.as_bytes()).err().unwrap().to_string();
        assert!(error.contains(expected) && !error.contains("hunter2"), "{error}");
    }

    #[test]
    fn endless_input_is_refused() {
        assert!(
            read_dry_run(io::repeat(b' ')).err().unwrap().to_string().contains("limit of 32 MiB")
        );
    }
}
