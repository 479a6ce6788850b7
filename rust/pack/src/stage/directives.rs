//! Extracts a stage's const directives and its render target list.

use crate::Location;
use crate::consts::{ConstDirective, is_const_directive};
use crate::preprocess::{Preprocessed, Token, tokens_to_string};

/// A `DRAWBUFFERS` or `RENDERTARGETS` comment.
pub(crate) struct RenderTargetList {
    /// The buffer index of each output, or `None` for a discarded output.
    pub indices: Vec<Option<u32>>,
    pub location: Location,
}

/// The labels of legacy comments such as `/* SHADOWRES:1024 */`, with the equivalent const directives.
const LEGACY_DIRECTIVES: [(&str, &str); 6] = [
    ("SHADOWRES", "shadowMapResolution"),
    ("SHADOWFOV", "shadowMapFov"),
    ("SHADOWHPL", "shadowDistance"),
    ("WETNESSHL", "wetnessHalflife"),
    ("DRYNESSHL", "drynessHalflife"),
    ("GAUX4FORMAT", "gaux4Format"),
];

pub(super) fn find_consts<'a>(
    tokens: &'a [Token],
    stage: &'a Preprocessed,
) -> impl Iterator<Item = ConstDirective> + 'a {
    tokens.split(|token| token.is(";")).filter_map(|statement| {
        match &statement[statement.iter().rposition(|token| token.is("const"))?..] {
            [_, _, name, equals, value @ ..] if equals.is("=") && is_const_directive(&name.text) => {
                Some(ConstDirective {
                    name: name.text.clone(),
                    value: value.to_vec(),
                    location: stage.locate(name),
                })
            }
            _ => None,
        }
    })
}

/// Returns each `LABEL: value` pair in the comments. A value ends at the line end or at the next label.
fn find_labeled_values(stage: &Preprocessed) -> impl Iterator<Item = (&Token, &[Token])> {
    let is_label = |token: &Token| {
        token.is("DRAWBUFFERS")
            || token.is("RENDERTARGETS")
            || LEGACY_DIRECTIVES.iter().any(|(label, _)| token.is(label))
    };
    let segments = stage.comment_tokens.chunk_by(move |a, b| a.is_on_same_line_as(b) && !is_label(b));
    segments.filter_map(move |segment| match segment {
        [label, colon, value @ ..] if is_label(label) && colon.is(":") => Some((label, value)),
        _ => None,
    })
}

pub(super) fn find_legacy_consts(stage: &Preprocessed) -> Vec<ConstDirective> {
    let to_directive = |(label, value): (&Token, &[Token])| {
        let &(_, name) = LEGACY_DIRECTIVES.iter().find(|(legacy, _)| label.is(legacy))?;
        Some(ConstDirective { name: name.into(), value: value.to_vec(), location: stage.locate(label) })
    };
    find_labeled_values(stage).filter_map(to_directive).collect()
}

/// Returns the last active `DRAWBUFFERS` or `RENDERTARGETS` list.
pub(super) fn find_render_targets(stage: &Preprocessed) -> Option<RenderTargetList> {
    let parse_list = |(label, value): (&Token, &[Token])| {
        let indices: Vec<_> = match label.text.as_str() {
            "DRAWBUFFERS" => {
                let text = tokens_to_string(value);
                let digits = text.chars().filter(|&c| c != ' ' && c != ',');
                digits.take_while(|&c| c.is_ascii_digit() || c == 'N').map(|c| c.to_digit(10)).collect()
            }
            "RENDERTARGETS" => {
                let numbers = value.iter().filter(|token| !token.is(","));
                numbers.map_while(|token| token.text.parse().ok()).map(Some).collect()
            }
            _ => return None,
        };
        (!indices.is_empty()).then(|| RenderTargetList { indices, location: stage.locate(label) })
    };
    find_labeled_values(stage).filter_map(parse_list).last()
}
