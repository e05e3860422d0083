//! Texts that nobody means: a tool's placeholder, or what is left of a text whose variable was
//! empty.

use std::sync::LazyLock;

use regex::{Regex, RegexSet};

use crate::audit::Revision;
use crate::audit::versions::names_version;
use crate::mask::names_credential;
use crate::text::stands_alone;
use crate::values::{Path, Value, scalars};

/// What a tool leaves where it has failed, or has not run.
const LEFT_BY_TOOLS: [&str; 5] = [
    // Templates and scripts, given nothing.
    r"<no value>|<nil>|%![a-z]\(|\[object Object\]|^(undefined|null|nil)$|(://|[.@=])undefined\b",
    // Ciphertext.
    r"^ENC\[|^\$ANSIBLE_VAULT;|^-----BEGIN (AGE ENCRYPTED FILE|PGP MESSAGE)",
    // References to a store of secrets.
    r"^(secret)?ref\+[a-z0-9]+://|<path:[^>]+>|^(op|sm|awssm|gcpsm)://|^\{\{resolve:|^vault:[^ ]+#",
    // Masks, ours among them.
    r"(?i)<masked:|^\*{3,}$|^[<\[(]?(redacted|masked|hidden|sensitive( value)?)[>\])]$|^redacted$",
    // Reminders.
    r"(?i)^<?((change|replace)[-_ ]?(me|this|it)|todo|fixme|placeholder)>?$|^<[a-z]+([-_ ][a-z]+)+>$",
];
/// Indexes into `LEFT_BY_TOOLS` of the patterns whose texts differ each time, and that some
/// releases do read.
const CIPHERTEXT: usize = 1;
const REFERENCE: usize = 2;
/// Words that a setting may have among its choices.
const CHOICES: [&str; 6] = ["null", "nil", "placeholder", "hidden", "masked", "todo"];
/// Those of nginx's own variables that stand in addresses.
const OF_NGINX: [&str; 6] = ["host", "scheme", "uri", "request_uri", "http_host", "remote_addr"];
/// Variables in the spellings of shells, templates and pipelines. The first group is the name.
const VARIABLE: &str = r"(?x)
      \$?\{\{ \s* ([^{}]*?) \s* \}\}
    | \$\{ ([A-Za-z_][\w.]*) [^}]* \}
    | \$\( ([A-Za-z_][\w.]*) \)
    | (?:^|[/:@.=-]) \$ ([A-Z][A-Z0-9_]{2,}) (?:$|[/:@.-])
    | \#\{ ([\w.]+) \}
    | ^ (?:__|%|@) ([A-Z][A-Z0-9_]+?) (?:__|%|@) $
    | ^ < ([A-Z][A-Z0-9_]+) > $";
/// Separators with nothing on one side, where a part of a name or an address belongs.
const GAP: &str =
    r"^[-./:@_]|[-.:@=_]$|://($|[-./:@])|[^:/]//|\.[-.:/]|[-:][.@]|-[-/:]|@[:/]|/:|^v$|^[^/:]+/$";

static TOOLS: LazyLock<RegexSet> = LazyLock::new(|| RegexSet::new(LEFT_BY_TOOLS).expect("tested"));
static VARIABLES: LazyLock<Regex> = LazyLock::new(|| Regex::new(VARIABLE).expect("tested"));
static GAPS: LazyLock<Regex> = LazyLock::new(|| Regex::new(GAP).expect("tested"));

/// Why `after` is nonsense in the place of `before`, if it is. The answer quotes neither.
pub fn describe(
    path: &Path,
    [before, after]: [&Value; 2],
    [baseline, now]: [&Revision; 2],
) -> Option<&'static str> {
    let after = after.as_str()?;
    let before = match before {
        Value::String(text) if !text.is_empty() => text.clone(),
        Value::Number(_) | Value::Bool(_) => before.to_string(),
        _ => return None,
    };
    // A release that already ran with such texts has something that reads them.
    let is_usual = |is_alike: &dyn Fn(&str) -> bool| {
        let values = baseline.overrides.iter().filter_map(|path| baseline.computed(path));
        is_alike(&before) || values.flat_map(scalars).filter_map(Value::as_str).any(is_alike)
    };
    let is_command = path.keys().any(|key| ["command", "args"].contains(&key));
    if let Some(tool) = TOOLS.matches(after).iter().next() {
        let is_new = !is_usual(&|text| match tool {
            CIPHERTEXT | REFERENCE => TOOLS.matches(text).matched(tool),
            _ => text == after && !text.starts_with('<'),
        });
        let is_a_choice = CHOICES.contains(&after)
            && before.chars().all(char::is_alphabetic)
            && !(names_credential(path) || names_version(path));
        // The Bank-Vaults webhook resolves these references in the pod.
        let is_looked_up =
            after.starts_with("vault:") && now.record.manifest.text().contains("vault.security.");
        let holds_a_reference = tool == REFERENCE && ends_in(path, &["ref", "path"]);
        (is_new && !is_looked_up && !is_a_choice && !holds_a_reference)
            .then_some("a tool's placeholder, mask or ciphertext")
    } else if let Some((variable, name)) = lone_variable(after) {
        let opening = |variable: &str| variable.replace(char::is_alphanumeric, "");
        let is_alike = |text: &str| {
            lone_variable(text).is_some_and(|(other, _)| opening(other) == opening(variable))
        };
        // Programs have templates of their own, for titles and the like.
        let is_a_programs =
            before.contains(' ') || name.starts_with('.') || OF_NGINX.contains(&name);
        let is_by_chance = names_credential(path) && variable != after && !variable.contains('{');
        let is_of_a_pipeline = variable.starts_with("${{")
            || !name.contains(char::is_lowercase)
            || [".Values", ".Env", ".Release"].iter().any(|start| name.starts_with(start));
        let comes_with_its_source = || {
            let added = now.overrides.difference(&baseline.overrides);
            let mut keys = added.filter(|other| !path.starts_with(other)).flat_map(Path::keys);
            keys.any(|key| key.to_lowercase().contains("envfrom"))
        };
        let is_meant = is_command
            || is_by_chance
            || (is_a_programs && !is_of_a_pipeline)
            || VARIABLES.is_match(&before)
            || comes_with_its_source()
            || is_usual(&is_alike);
        (!is_meant && is_left_unfilled(variable, name, now))
            .then_some("a variable that nothing has filled in")
    } else {
        let is_a_part = ends_in(path, &["prefix", "suffix", "cookiedomain"])
            || (after.ends_with('/') && ends_in(path, &["path", "dir"]));
        (!is_a_part && has_lost_a_part(&before, after)).then_some("a text with a part missing")
    }
}

/// How many of its texts look like a placeholder.
pub fn placeholders(value: &Value) -> usize {
    let texts = scalars(value).filter_map(Value::as_str);
    texts.filter(|text| TOOLS.is_match(text) || lone_variable(text).is_some()).count()
}

/// Whether the key's name ends in one of these, as `itemPath` and `remoteRef` do.
fn ends_in(path: &Path, endings: &[&str]) -> bool {
    let name = path.keys().next_back().unwrap_or_default().to_lowercase();
    endings.iter().any(|ending| name.ends_with(ending))
}

/// The first variable and its name, unless there are several words around it, as in a script.
fn lone_variable(text: &str) -> Option<(&str, &str)> {
    let found = VARIABLES.captures(text)?;
    let name = found.iter().skip(1).flatten().next()?;
    let is_one_word = !VARIABLES.replace_all(text, "").trim().contains(char::is_whitespace);
    is_one_word.then(|| (found.get_match().as_str(), name.as_str()))
}

/// Whether the variable is in the rendered resources, so that `tpl` did not fill it in, and they do
/// not define it, as for a container's environment.
fn is_left_unfilled(variable: &str, name: &str, now: &Revision) -> bool {
    let rendered = || [now.record.manifest.text()].into_iter().chain(now.record.secret_contents());
    let defines = |text: &str| {
        text.match_indices(name).any(|(start, _)| {
            let end = start + name.len();
            let is_named = text[..start].trim_end_matches(['"', '\'']).ends_with("name: ");
            let is_key = text[..start].ends_with([' ', '\n']) && text[end..].starts_with(':');
            // What is set to the variable itself does not define it.
            let mut definition = text[end..].lines().take(if is_named { 2 } else { 1 });
            (is_named || is_key)
                && stands_alone(text, &(start..end))
                && !definition.any(|line| line.contains(variable))
        })
    };
    // Kubernetes fills these in, also from sources that the resources only name.
    let is_for_kubernetes = |line: &str| line.contains("value:") && line.contains(variable);
    rendered().any(|text| text.contains(variable))
        && !rendered().any(defines)
        && !(variable.starts_with("$(")
            && now.record.manifest.text().lines().any(is_for_kubernetes))
}

/// Whether `after` is `before` with something cut out, which has left a gap.
fn has_lost_a_part(before: &str, after: &str) -> bool {
    let mut rest = before.chars();
    let is_cut_from_it = after.ends_with("://") || after.chars().all(|c| rest.any(|it| it == c));
    // An address to listen on may leave out the host.
    let listens_anywhere = before
        .strip_suffix(after)
        .is_some_and(|host| ["0.0.0.0", "127.0.0.1", "localhost", "[::]"].contains(&host));
    // A path may become an absolute one.
    let first_part = before.split('/').next().unwrap_or_default();
    let is_another_path =
        after.starts_with('/') && !first_part.is_empty() && !first_part.contains(['.', ':']);
    is_cut_from_it
        && !is_another_path
        && !before.contains(char::is_whitespace)
        && !listens_anywhere
        && GAPS.find_iter(after).count() > GAPS.find_iter(before).count()
}
