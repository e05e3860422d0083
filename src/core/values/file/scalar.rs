//! What Helm makes of a scalar.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use regex::regex;

use crate::values::Value;

/// A scalar as go-yaml resolves it. Integers and floats become the same in a value, but not in a
/// key.
pub enum Scalar {
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(String),
}

impl Scalar {
    /// `tag` is the name after `!!`.
    pub fn tagged(text: &str, tag: &str) -> Result<Self, &'static str> {
        match (tag, Self::plain(text)) {
            ("null", scalar @ Self::Null)
            | ("bool", scalar @ Self::Bool(_))
            | ("int", scalar @ Self::Integer(_))
            | ("float", scalar @ (Self::Integer(_) | Self::Float(_))) => Ok(scalar),
            ("null" | "bool" | "int" | "float", _) => {
                Err("the value is not of the type that its tag names")
            }
            ("binary", _) => match BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")) {
                Ok(bytes) => Ok(Self::Text(String::from_utf8_lossy(&bytes).into())),
                Err(_) => Err("a !!binary value is not base64"),
            },
            _ => Ok(Self::Text(text.into())),
        }
    }

    /// Without quotes or a tag. A date stays text, and so does `1:30`.
    pub fn plain(text: &str) -> Self {
        match text {
            "" | "~" | "null" | "Null" | "NULL" => Self::Null,
            "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
                Self::Bool(true)
            }
            "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False"
            | "FALSE" => Self::Bool(false),
            ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Self::Float(f64::INFINITY),
            "-.inf" | "-.Inf" | "-.INF" => Self::Float(f64::NEG_INFINITY),
            ".nan" | ".NaN" | ".NAN" => Self::Float(f64::NAN),
            _ => number(text).unwrap_or_else(|| Self::Text(text.into())),
        }
    }

    /// Every number goes through a float64 on its way into a release.
    pub fn value(self) -> Result<Value, &'static str> {
        let number = match self {
            Self::Null => return Ok(Value::Null),
            Self::Bool(switch) => return Ok(switch.into()),
            Self::Text(text) => return Ok(text.into()),
            Self::Integer(integer) => integer as f64,
            Self::Float(float) => float,
        };
        number
            .to_string()
            .parse()
            .map(Value::Number)
            .map_err(|_| "Helm takes no .inf or .nan: quote it")
    }

    /// As Kubernetes reads it, where an integer of 64 bits stays whole.
    pub fn exact_value(self) -> Result<Value, &'static str> {
        match self {
            Self::Integer(integer) if let Some(number) = serde_json::Number::from_i128(integer) => {
                Ok(number.into())
            }
            _ => self.value(),
        }
    }

    pub fn key(self) -> Result<String, &'static str> {
        match self {
            Self::Null => Err("Helm takes no null as a key: quote it"),
            Self::Bool(switch) => Ok(switch.to_string()),
            Self::Integer(integer) => Ok(integer.to_string()),
            Self::Float(float) => Ok(float_key(float as f32)),
            Self::Text(text) => Ok(text),
        }
    }

    /// What becomes of the plain `text`, if whoever wrote it would not recognise it in that.
    pub fn surprise(text: &str) -> Option<Value> {
        let is_faithful = |value: &Value| match value {
            Value::Bool(switch) => text.eq_ignore_ascii_case(&switch.to_string()),
            _ => value.as_f64().is_none_or(|number| number.to_string() == text),
        };
        Self::plain(text).value().ok().filter(|value| !is_faithful(value))
    }
}

fn number(text: &str) -> Option<Scalar> {
    let float_pattern = regex!(r"^[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?$");
    if !text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c))
        || text.starts_with("._")
    {
        return None;
    }
    let bare = text.replace('_', "");
    let float = || {
        bare.parse().ok().filter(|float: &f64| float.is_finite() && float_pattern.is_match(&bare))
    };
    integer(&bare).map(Scalar::Integer).or_else(|| float().map(Scalar::Float))
}

/// As in Go's source code, where a leading zero means octal.
fn integer(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text).to_ascii_lowercase();
    let mut prefixed = [("0x", 16), ("0b", 2), ("0o", 8), ("0", 8), ("", 10)].into_iter();
    let (digits, radix) = prefixed.find_map(|(prefix, radix)| {
        unsigned
            .strip_prefix(prefix)
            .filter(|digits| !digits.is_empty())
            .map(|digits| (digits, radix))
    })?;
    let size =
        i128::from(u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?);
    Some(if text.starts_with('-') { -size } else { size })
        .filter(|integer| *integer >= i64::MIN.into())
}

/// As Go's `%g` prints it.
fn float_key(float: f32) -> String {
    let scientific = format!("{float:e}");
    match scientific
        .split_once('e')
        .and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?)))
    {
        Some((digits, power)) if !(-4..6).contains(&power) => format!("{digits}e{power:+03}"),
        Some(_) => float.to_string(),
        None => scientific.to_lowercase().replace("inf", ".inf").replace("nan", ".nan"),
    }
}
