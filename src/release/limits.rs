//! Bounds on a record, checked before anything is built from it.

use super::Unreadable;

/// Unpacked size. Kubernetes caps the packed record at 1 MiB, which real charts unpack to about 10.
pub const MOST_MEBIBYTES: usize = 32;
pub const MOST_RESOURCES: usize = 20_000;
const MOST_NESTING: usize = 100;
const MOST_VALUES: usize = 100_000;
/// A long key is repeated in the path of every value below it.
const MOST_PATH_MEBIBYTES: usize = 16;

/// How large a record is, unpacked.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    pub bytes: u32,
    pub values: u32,
}

/// Refuses JSON that would take far more memory as a tree, or as paths, than as text.
pub fn check_shape(json: &[u8]) -> Result<Size, Unreadable> {
    let mut path_lengths = Vec::new();
    let (mut values, mut path_bytes, mut key_length) = (0, 0, 0);
    let mut at = 0;
    while let Some(byte) = json.get(at) {
        let parent = path_lengths.last().copied().unwrap_or(0);
        match byte {
            b'"' => {
                let end = end_of_string(json, at + 1);
                key_length = end - at;
                at = end;
            }
            b':' => path_bytes += parent + key_length,
            b',' => values += 1,
            b'{' | b'[' => {
                values += 1;
                path_lengths.push(parent + std::mem::take(&mut key_length));
            }
            b'}' | b']' => {
                path_lengths.pop();
                key_length = 0;
            }
            _ => {}
        }
        if path_lengths.len() > MOST_NESTING {
            return Err(Unreadable::Limit(MOST_NESTING, "levels of nesting"));
        }
        at += 1;
    }
    if values > MOST_VALUES {
        return Err(Unreadable::Limit(MOST_VALUES, "values"));
    }
    if path_bytes > MOST_PATH_MEBIBYTES << 20 {
        return Err(Unreadable::Limit(MOST_PATH_MEBIBYTES, "MiB of paths"));
    }
    Ok(Size { bytes: json.len() as u32, values: values as u32 })
}

fn end_of_string(json: &[u8], start: usize) -> usize {
    let escaped = |quote: usize| {
        json[start..quote].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
    };
    let mut quotes = memchr::memchr_iter(b'"', &json[start..]).map(|offset| start + offset);
    quotes.find(|&quote| !escaped(quote)).unwrap_or(json.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_inside_strings_are_not_nesting() {
        let json = format!(r#"{{"a":"\\","b":"\"{}"}}"#, "[".repeat(1000));
        assert_eq!(check_shape(json.as_bytes()).map(|size| size.values), Ok(2));
    }

    #[test]
    fn each_limit_refuses() {
        let limit = |json: String| match check_shape(json.as_bytes()) {
            Err(Unreadable::Limit(_, of)) => of,
            other => panic!("{other:?}"),
        };
        assert_eq!(limit("[".repeat(100_000)), "levels of nesting");
        assert_eq!(limit(format!("[{}0]", "0,".repeat(MOST_VALUES))), "values");
        assert_eq!(
            limit(format!(r#"{{"{}":{{{}"z":0}}}}"#, "k".repeat(20_000), r#""a":0,"#.repeat(1000))),
            "MiB of paths"
        );
    }
}
