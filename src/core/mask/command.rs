//! Passwords on a command line, where one letter or a pipe is all that names them.

use super::appearance::{is_setting_or_place, pattern};
use super::extent::{End, value_at};
use super::names::{Certainty, Hint, Name};
use super::shapes::Found;
use super::taint::with_parts;

const CLIENT: &str = "(?i-u:sql|maria|mongo|redis|valkey|ldap|login|pass|user|auth)";
const LOGIN: Name = Name { hint: Hint::Login, ..Name::ORDINARY };

/// Whether a command names a user, a host or a client that logs in. In any other, `-p` is more
/// likely that of `mkdir`.
pub fn logs_in(command: &str) -> bool {
    pattern!(r"(?:^|\s)-(?:[uUDhH]|[fsSLkv]+u )|{CLIENT}").is_match(command)
}

/// What `argument` says about the one that follows it in a list.
pub fn name_of_next(argument: &str) -> Option<Name> {
    match argument {
        "-p" | "-P" | "-a" | "-w" | "AUTH" | "requirepass" | "masterauth" => {
            Some(Name { hint: Hint::Credential, ..Name::ORDINARY })
        }
        "-u" | "-U" => Some(LOGIN),
        _ if argument.starts_with('-') && !argument.contains(['=', ' ']) => {
            Some(Name::of(argument))
        }
        _ => None,
    }
}

/// `-pSECRET` or `-uadmin:SECRET`, as against a long flag with one dash such as `-port=80`.
pub fn has_password_attached(argument: &str) -> bool {
    pattern!(r"^-(?:p.{{4}}|u\S*:\S)").is_match(argument)
        && !pattern!(r"^-[a-z.-]+=").is_match(argument)
}

pub fn find(text: &str) -> Vec<Found> {
    let mut found = Vec::new();
    let commands = pattern!(r"(?s).+?(?:[^\\\r]\r?\n| && |$)").find_iter(text);
    for command in commands.filter(|it| it.as_str().contains(['-', '|']) && logs_in(it.as_str())) {
        let text = &text[..command.end()];
        let lead =
            pattern!(r#"[\s"'](?:-[fsSLkv]*([uU]) ?|-[pP][ =]?|-[aw] )|\b(echo|printf)(?: -n)? "#);
        let is_piped = command.as_str().contains("| ");
        let mut from = command.start();
        while let Some(lead) = lead.captures_at(text, from) {
            from = lead.get_match().end();
            if text[from..].starts_with('-') {
                from -= 1;
                continue;
            }
            let range = value_at(text, from, End::Word);
            let value = &text[range.clone()];
            let is_password = match (lead.get(1), lead.get(2)) {
                (Some(_user), _) => LOGIN.judge(value).is_some(),
                (_, Some(_)) if !is_piped => false,
                _ => !is_setting_or_place(value),
            };
            from = range.end;
            if is_password {
                found.extend(with_parts(text, range, Certainty::Suspected));
            }
        }
    }
    found
}
