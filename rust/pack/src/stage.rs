//! One preprocessed shader stage, with its interface and its directives.

mod declaration;
mod directives;
mod implicit_declarations;
mod interface;
mod top_level;
mod varyings;

pub(crate) use directives::RenderTargetList;
pub(crate) use implicit_declarations::{declare_chunk_fade, define_instance_id};
pub(crate) use interface::{Interface, OpaqueUniform};

use self::implicit_declarations::declare_gtexture;
use self::top_level::TopLevelItems;
use self::varyings::Varyings;
use crate::consts::ConstDirective;
use crate::diagnostic::Warnings;
use crate::files::File;
use crate::preprocess::{Preprocessed, Token, write_tokens};
use crate::{Result, Source};

pub(crate) struct Stage {
    pub source: Source,
    pub interface: Interface,
    pub varyings: Varyings,
    pub consts: Vec<ConstDirective>,
    pub targets: Option<RenderTargetList>,
    pub warnings: Warnings,
}

impl Stage {
    pub fn new(file: &File, mut preprocessed: Preprocessed) -> Result<Self> {
        declare_gtexture(&mut preprocessed.code);
        let top_level = TopLevelItems::new(&preprocessed)?;
        let interface = Interface::new(&top_level, &preprocessed)?;
        let varyings = Varyings::new(&top_level, &preprocessed);
        let mut text = String::new();
        let mut lines = Vec::new();
        for line in top_level.reachable_code().flat_map(|code| code.chunk_by(Token::is_on_same_line_as)) {
            write_tokens(line, &mut text);
            text.push('\n');
            lines.push((line[0].origin, line[0].line));
        }
        let consts = Self::collect_consts(&preprocessed);
        let targets = directives::find_render_targets(&preprocessed);
        preprocessed.extensions.sort();
        preprocessed.extensions.dedup();
        let Preprocessed { version, extensions, origins, warnings, .. } = preprocessed;
        let source = Source { file: file.path.clone(), text, version, extensions, origins, lines };
        Ok(Self { source, interface, varyings, consts, targets, warnings })
    }

    /// Returns the const directives. Those in code come last, so they override stale values in comments.
    pub fn collect_consts(preprocessed: &Preprocessed) -> Vec<ConstDirective> {
        let mut consts = directives::find_legacy_consts(preprocessed);
        consts.extend(directives::find_consts(&preprocessed.comment_tokens, preprocessed));
        consts.extend(directives::find_consts(&preprocessed.code, preprocessed));
        consts
    }
}
