//! Reading what any number of `helm upgrade --dry-run=server -o json` printed.

use std::io::{self, BufRead, BufReader, Read};

use serde::de::IgnoredAny;

use super::limits::MOST_MEBIBYTES;
use super::{Record, Unreadable};
use crate::bom;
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
    #[error(
        "it holds no release: pass what `helm upgrade --dry-run=server -o json` prints. From helmfile, that takes the --helm-binary of the manual's page on pipelines"
    )]
    NoRelease,
    #[error("it is cut short, or not valid {0}, at line {1}")]
    Syntax(&'static str, u64),
    #[error(
        "line {0} says that Helm or helmfile failed, so a release may be missing: run that command by itself to see why"
    )]
    Failed(u64),
    #[error("{0}: pass what `helm upgrade --dry-run=server -o json` prints")]
    Unreadable(#[from] Unreadable),
    #[error("Helm has already written revision {0}: add --dry-run=server to the Helm command")]
    Applied(u32),
    #[error(
        "its Secrets are hidden, and would read as deleted: leave out --hide-secret. `check` masks what they hold"
    )]
    HiddenSecrets,
}

/// The dry runs in a stream, one at a time, and an error if there is none.
///
/// Each is JSON or YAML. Notices such as `Saving 1 charts` and helmfile's log may stand between them.
pub struct DryRuns {
    input: Box<dyn BufRead>,
    lines_read: u64,
    /// How many more bytes may come before the end of the next dry run.
    allowance: usize,
    /// What is wrong if the stream ends here.
    at_end: Option<DryRunError>,
}

impl Iterator for DryRuns {
    type Item = Result<Record, DryRunError>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.next_with_json()?.map(|(record, _)| record))
    }
}

impl DryRuns {
    pub fn new(input: impl Read + 'static) -> Self {
        let input = Box::new(BufReader::new(bom::decode(input)));
        Self { input, lines_read: 0, allowance: 0, at_end: Some(DryRunError::Empty) }
    }

    pub fn next_with_json(&mut self) -> Option<Result<(Record, String), DryRunError>> {
        let parse = |json: String| Ok((validate(Record::parse(json.as_bytes())?)?, json));
        Some(self.read_release().transpose()?.and_then(parse))
    }

    /// Gives it as JSON.
    fn read_release(&mut self) -> Result<Option<String>, DryRunError> {
        self.allowance = MOST_MEBIBYTES << 20;
        while let Some(line) = self.read_line()? {
            let skipped = self.lines_read - 1;
            let json = if line.trim_start().starts_with('{') {
                self.read_json(line, skipped)?
            // Helm's YAML has its keys in order, and only Helm 4 has the first.
            } else if line.starts_with("apply_method:") || line.trim_end() == "chart:" {
                self.read_yaml(line, skipped)?
            } else {
                self.skip_notice(&line)?;
                continue;
            };
            self.at_end = None;
            return Ok(Some(json));
        }
        self.at_end.take().map_or(Ok(None), Err)
    }

    fn skip_notice(&mut self, line: &str) -> Result<(), DryRunError> {
        if line.starts_with("NAME: ") {
            return Err(DryRunError::Table);
        }
        // helmfile goes on with the other releases, and ends with `in ./helmfile.yaml: …`.
        let is_helmfile_error = line.starts_with("in ") && line.contains(": ");
        if is_helmfile_error || line.trim_start().starts_with("Error: ") {
            return Err(DryRunError::Failed(self.lines_read));
        }
        if self.at_end.is_some() && !line.trim().is_empty() {
            self.at_end = Some(DryRunError::NoRelease);
        }
        Ok(())
    }

    /// Helm prints one line. After `jq`, the last line is a brace.
    fn read_json(&mut self, mut text: String, skipped: u64) -> Result<String, DryRunError> {
        loop {
            let Err(error) = serde_json::from_str::<IgnoredAny>(&text) else { return Ok(text) };
            if !error.is_eof() || !self.read_through(&mut text, "}")? {
                return Err(DryRunError::Syntax("JSON", skipped + error.line() as u64));
            }
        }
    }

    /// Gives it as JSON.
    fn read_yaml(&mut self, mut text: String, skipped: u64) -> Result<String, DryRunError> {
        self.read_through(&mut text, "version:")?;
        let budget =
            serde_saphyr::budget! { max_events: usize::MAX, max_total_scalar_bytes: usize::MAX };
        let options =
            serde_saphyr::options! { budget: budget, with_snippet: false, strict_booleans: true };
        let release = serde_saphyr::from_str_with_options::<Value>(&text, options);
        release.map(|release| release.to_string()).map_err(|error| {
            DryRunError::Syntax("YAML", skipped + error.location().map_or(1, |at| at.line()))
        })
    }

    /// Adds lines to `text`, through the first that begins with `last`. False if there were none.
    fn read_through(&mut self, text: &mut String, last: &str) -> Result<bool, DryRunError> {
        let length = text.len();
        while let Some(line) = self.read_line()? {
            *text += &line;
            if line.starts_with(last) {
                break;
            }
        }
        Ok(text.len() > length)
    }

    fn read_line(&mut self) -> Result<Option<String>, DryRunError> {
        let mut line = Vec::new();
        self.input.by_ref().take(self.allowance as u64).read_until(b'\n', &mut line)?;
        self.allowance -= line.len();
        if self.allowance == 0 {
            return Err(Unreadable::Limit(MOST_MEBIBYTES, "MiB").into());
        }
        self.lines_read += 1;
        // Each of several files that were joined may begin with a byte order mark.
        let text = || String::from_utf8_lossy(bom::strip(&line)).into_owned();
        Ok((!line.is_empty()).then(text))
    }
}

fn validate(record: Record) -> Result<Record, DryRunError> {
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

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;
    use crate::release::fixture::Fixture;

    fn read(input: impl AsRef<[u8]>) -> Result<Vec<Record>, DryRunError> {
        DryRuns::new(io::Cursor::new(input.as_ref().to_vec())).collect()
    }

    fn pending() -> Fixture {
        Fixture::new(2)
            .with("/info/status", "pending-upgrade")
            .supplied(json!({"tag": "1.10", "motd": "hej\nvärlden\n"}))
    }

    #[rstest]
    fn dry_runs_read_the_same_however_they_were_saved(
        #[values(pending().json().to_string(), format!("{:#}", pending().json()), serde_saphyr::to_string(&pending().json()).unwrap())]
        release: String,
        #[values("", "\n\n", "Pulled: example.org/app:1.0.0\nSaving 1 charts\n")] notices: &str,
        #[values(1, 3)] how_many: usize,
    ) {
        let text = format!("{notices}{release}\n").repeat(how_many) + notices;
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for saved in [text.as_bytes(), windows.as_bytes(), &utf16] {
            let (records, expected) = (read(saved).unwrap(), pending().record());
            assert_eq!(records.len(), how_many);
            for record in records {
                assert!(record.supplied == expected.supplied && record.renders_as(&expected));
            }
        }
    }

    #[rstest]
    #[case(" \n".into(), "Helm probably failed")]
    #[case("Release \"app\" has been upgraded.\nNAME: app\n{}".into(), "add `-o json`")]
    #[case("---\n# Source: app/templates/a.yaml\nkind: A\n".into(), "holds no release")]
    #[case("Saving 1 charts\n{\"config\": {\"password\": \"hunter2".into(), "not valid JSON, at line 2")]
    #[case("chart:\n  password: \"hunter2".into(), "not valid YAML")]
    #[case("{\"password\": \"hunter2\"}".into(), "field `chart` is missing")]
    #[case(format!("{}\n{{\"name\": ", pending().json()), "not valid JSON, at line 2")]
    #[case(format!("{}\nError: UPGRADE FAILED: hunter2\n", pending().json()), "line 2 says that Helm")]
    #[case(format!("{}\nin ./b.yaml: hunter2\n", pending().json()), "line 2 says that Helm")]
    #[case(Fixture::new(2).json().to_string(), "add --dry-run=server")]
    #[case(pending().with("/manifest", format!("---\n# Source: a{HIDDEN}")).json().to_string(), "leave out --hide-secret")]
    #[case(pending().with("/namespace", "../nodes").json().to_string(), "field `namespace`")]
    #[case(pending().with("/name", "a,owner").json().to_string(), "field `name`")]
    fn anything_else_is_an_error_that_quotes_no_value(
        #[case] input: String,
        #[case] expected: &str,
    ) {
        let error = read(input).err().unwrap().to_string();
        assert!(error.contains(expected) && !error.contains("hunter2"), "{error}");
    }

    #[test]
    fn endless_input_is_refused() {
        let error = DryRuns::new(io::repeat(b' ')).next().unwrap().err().unwrap();
        assert!(error.to_string().contains("limit of 16 MiB"));
    }
}
