//! Parses a line of shader source that may declare an option.

use super::{OptionKind, PackOption};
use crate::consts::can_be_option;
use crate::preprocess::scan_identifier;

pub(super) struct Declaration<'a> {
    pub name: &'a str,
    pub kind: OptionKind,
    pub default: &'a str,
    /// The GLSL type of a const; empty for a macro.
    ty: &'a str,
    comment: &'a str,
}

impl<'a> Declaration<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let line = line.trim_start();
        if let Some(rest) = line.strip_prefix("const") {
            return Self::parse_const(rest);
        }
        let is_commented_out = line.starts_with("//");
        let rest = line
            .trim_start_matches('/')
            .trim_start()
            .strip_prefix('#')?
            .trim_start()
            .strip_prefix("define")?;
        let (code, comment) = rest.split_once("//").unwrap_or((rest, ""));
        let mut words = code.split_whitespace();
        let name = words.next().filter(|&name| scan_identifier(name) == name)?;
        let (kind, default) = match (words.next(), words.next()) {
            (None, _) => (OptionKind::Switch, if is_commented_out { "false" } else { "true" }),
            (Some(value), None) if !is_commented_out && split_list(comment).is_some() => {
                (OptionKind::Value, value)
            }
            _ => return None,
        };
        Some(Self { name, kind, default, ty: "", comment })
    }

    fn parse_const(rest: &'a str) -> Option<Self> {
        let (head, rest) = rest.split_once('=')?;
        let (ty, name) = head.trim().split_once(char::is_whitespace)?;
        let name = name.trim();
        let (default, after) = rest.split_once(';')?;
        let default = default.trim();
        let (between, comment) = after.split_once("//").unwrap_or((after, ""));
        let is_literal =
            matches!(default, "true" | "false") || default.trim_end_matches('f').parse::<f32>().is_ok();
        if !is_literal || !between.trim().is_empty() || !can_be_option(name) {
            return None;
        }
        Some(Self { name, kind: OptionKind::Const, default, ty, comment })
    }

    pub fn to_option(&self) -> PackOption {
        let mut option = PackOption {
            name: self.name.into(),
            kind: self.kind,
            default: self.default.into(),
            values: Vec::new(),
            comment: self.comment.trim().into(),
            is_slider: false,
        };
        if option.is_boolean() {
            option.values = vec!["false".into(), "true".into()];
        } else if let Some([before, list, after]) = split_list(self.comment) {
            // Some authors put commas between the values.
            let values = list
                .split_whitespace()
                .map(|value| value.trim_end_matches(','))
                .filter(|value| !value.is_empty());
            option.values =
                values.take(crate::limits::MAX_OPTION_VALUE_COUNT + 1).map(String::from).collect();
            option.comment = format!("{} {}", before.trim(), after.trim()).trim().into();
        }
        if option.find_allowed_value(self.default).is_none() {
            option.values.push(self.default.into());
        } else if let Some(equal_value) =
            option.values.iter_mut().find(|value| super::is_same_value(value, self.default))
        {
            *equal_value = self.default.into();
        }
        option
    }

    /// Returns the source line that declares the option with `value`.
    pub fn format_with_value(&self, value: &str) -> String {
        let Self { name, ty, comment, .. } = self;
        let code = match self.kind {
            OptionKind::Switch if value == "true" => format!("#define {name}"),
            OptionKind::Switch => String::new(),
            OptionKind::Value => format!("#define {name} {value}"),
            OptionKind::Const => format!("const {ty} {name} = {value};"),
        };
        // Keep the comment, because it may contain the `*/` that closes a block comment.
        format!("{code} //{comment}")
    }
}

/// Splits `comment` into the text before, inside and after the square brackets.
fn split_list(comment: &str) -> Option<[&str; 3]> {
    let (before, rest) = comment.split_once('[')?;
    let (list, after) = rest.split_once(']')?;
    Some([before, list, after])
}
