//! Declarations that the loader adds to a stage.

use crate::preprocess::{Token, tokenize};

/// Declares `gtexture` if `code` uses it without a declaration. Packs depend on this, because Iris gives the surface
/// texture that name whichever alias they declare.
pub(super) fn declare_gtexture(code: &mut Vec<Token>) {
    let Some(first) = code.iter().position(|token| token.is("gtexture")) else { return };
    let is_argument = code[..first].last().is_some_and(|before| before.is("("));
    if is_argument {
        prepend_declaration(code, first, "uniform sampler2D gtexture;");
    }
}

/// Declares `mc_chunkFade` if `code` uses it without a declaration. Terrain has always finished fading in.
pub(crate) fn declare_chunk_fade(code: &mut Vec<Token>, draws_terrain: impl Fn() -> bool) {
    let Some(first) = code.iter().position(|token| token.is("mc_chunkFade")) else { return };
    if !code[..first].last().is_some_and(|before| before.is("float")) {
        let value = if draws_terrain() { "1.0" } else { "-1.0" };
        prepend_declaration(code, first, &format!("const float mc_chunkFade = {value};"));
    }
}

/// Makes the uniform `instanceId` a constant. The uniform is renamed instead of removed, because its declaration may
/// declare others.
pub(crate) fn define_instance_id(code: &mut Vec<Token>, instance_index: u32) {
    let mut is_uniform_declaration = false;
    let name_index = code.iter().position(|token| {
        is_uniform_declaration = token.is("uniform") || (is_uniform_declaration && !token.is(";"));
        is_uniform_declaration && token.is("instanceId")
    });
    if let Some(name_index) = name_index {
        code[name_index].text = "iris_instanceId".into();
        prepend_declaration(code, name_index, &format!("const int instanceId = {instance_index};"));
    }
}

/// Inserts `declaration` at the start of `code`, with the location of `code[location_index]`.
fn prepend_declaration(code: &mut Vec<Token>, location_index: usize, declaration: &str) {
    let Token { origin, line, .. } = code[location_index];
    code.splice(..0, tokenize(declaration).into_iter().map(|token| Token { origin, line, ..token }));
}
