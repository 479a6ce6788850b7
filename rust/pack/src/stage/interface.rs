//! The resources that a stage reads and writes.

use smol_str::SmolStr;

use super::declaration::Declaration;
use super::top_level::TopLevelItems;
use crate::names::parse_numeric_suffix;
use crate::plan::{CENTER_DEPTH_SAMPLER, Dimension, UniformDeclaration};
use crate::preprocess::{Preprocessed, Token, evaluate, tokens_to_string};
use crate::{Diagnostic, Format, Location, NumberClass, Result};

/// Lists only the resources that are reachable from `main`.
#[derive(Default)]
pub(crate) struct Interface {
    pub samplers: Vec<OpaqueUniform>,
    pub images: Vec<OpaqueUniform>,
    /// The uniforms that are neither samplers nor images.
    pub value_uniforms: Vec<UniformDeclaration>,
    /// For each storage block, the first of its names that is referenced, and the location of that name.
    pub storage_blocks: Vec<(SmolStr, Location)>,
    /// Bit n is set if the stage can write output n.
    pub outputs: u8,
    pub discards: bool,
    /// Whether a vertex stage provably covers the whole viewport. Many scale the quad to draw a tile.
    pub is_full_screen: bool,
    /// Whether `gdepth` is declared, even if unused, which changes the default format of `colortex1`.
    pub declares_gdepth: bool,
    /// Whether `watershadow` is declared, which makes `shadow` an alias of `shadowtex1`.
    pub declares_watershadow: bool,
}

/// A sampler or an image.
#[derive(Clone)]
pub(crate) struct OpaqueUniform {
    pub name: SmolStr,
    pub dimension: Dimension,
    /// `Int`, `Uint`, `Depth` for a shadow sampler, or else `Unorm`.
    pub class: NumberClass,
    /// The format qualifier of an image.
    pub format: Option<Format>,
    pub location: Location,
}

impl Interface {
    pub(super) fn new(top_level: &TopLevelItems, stage: &Preprocessed) -> Result<Self> {
        let mut interface = Self {
            discards: top_level.is_referenced("discard"),
            is_full_screen: is_full_screen_vertex_stage(top_level),
            ..Self::default()
        };
        for tokens in top_level.declarations() {
            let declaration = Declaration::new(tokens);
            if declaration.has_qualifier("uniform") {
                interface.add_uniforms(&declaration, top_level, stage)?;
            } else if declaration.has_qualifier("out") {
                interface.add_outputs(&declaration);
            } else if declaration.is_storage_block()
                && let Some(name) =
                    declaration.find_block_names().find(|name| top_level.is_referenced(&name.text))
            {
                interface.storage_blocks.push((name.text.clone(), stage.locate(name)));
            }
        }
        interface.outputs |= u8::from(top_level.is_referenced("gl_FragColor"));
        if top_level.is_referenced("gl_FragData") {
            let uses = top_level.reachable_code().flat_map(|code| code.windows(4));
            for window in uses.filter(|window| window[0].is("gl_FragData")) {
                let index = evaluate_index(&window[2..3]).filter(|_| window[3].is("]"));
                interface.outputs |= index.map_or(u8::MAX, |index| create_bit_mask(index, 1));
            }
        }
        Ok(interface)
    }

    fn add_uniforms(
        &mut self,
        declaration: &Declaration,
        top_level: &TopLevelItems,
        stage: &Preprocessed,
    ) -> Result<()> {
        let Some((ty, names)) = declaration.parse_variables() else { return Ok(()) };
        for name in names {
            self.declares_gdepth |= name.is("gdepth");
            self.declares_watershadow |= name.text.eq_ignore_ascii_case("watershadow");
            if !top_level.is_referenced(&name.text) {
                continue;
            }
            let (binding_name, type_name) = match name.text.as_str() {
                "centerDepthSmooth" => (CENTER_DEPTH_SAMPLER, "sampler2D"),
                other => (other, ty.text.as_str()),
            };
            let (list, (prefix, type_suffix)) =
                match (type_name.split_once("sampler"), type_name.split_once("image")) {
                    (Some(parts @ ("" | "i" | "u", _)), _) => (&mut self.samplers, parts),
                    (_, Some(parts @ ("" | "i" | "u", _))) => (&mut self.images, parts),
                    _ => {
                        if declaration.find_block_name().is_none() {
                            let [name_text, type_name] = [name, ty].map(|token| token.text.clone());
                            let location = stage.locate(name);
                            self.value_uniforms.push(UniformDeclaration {
                                name: name_text,
                                type_name,
                                location,
                            });
                        }
                        continue;
                    }
                };
            let location = stage.locate(name);
            let dimension = match type_suffix.trim_end_matches("Shadow") {
                "1D" => Dimension::D1,
                "2D" | "2DRect" => Dimension::D2,
                "3D" => Dimension::D3,
                _ => {
                    let message = format!(
                        "{binding_name} has the unsupported type {type_name}: textures must be 1D, 2D or 3D"
                    );
                    return Err(Diagnostic::unsupported(message).at(location));
                }
            };
            let class = match prefix {
                "i" => NumberClass::Int,
                "u" => NumberClass::Uint,
                _ if type_suffix.ends_with("Shadow") => NumberClass::Depth,
                _ => NumberClass::Unorm,
            };
            let format = declaration.tokens.iter().find_map(|token| Format::from_name(&token.text));
            list.push(OpaqueUniform { name: binding_name.into(), dimension, class, format, location });
        }
        Ok(())
    }

    fn add_outputs(&mut self, declaration: &Declaration) {
        let Some((_, names)) = declaration.parse_variables() else { return };
        let tokens = declaration.tokens;
        let evaluate_until = |start: usize, terminators: &[&str]| {
            evaluate_index(
                tokens
                    .get(start..)?
                    .split(|token| terminators.iter().any(|terminator| token.is(terminator)))
                    .next()?,
            )
        };
        let find_token = |text| tokens.iter().position(|token| token.is(text));
        let location = find_token("location").map(|index| evaluate_until(index + 2, &[",", ")"]));
        let length = find_token("[").map_or(Some(1), |index| evaluate_until(index + 1, &["]"]));
        for name in names {
            let implicit_location =
                parse_numeric_suffix(&name.text, "outColor").map_or(self.outputs.trailing_ones(), u32::from);
            let span = location.unwrap_or(Some(implicit_location)).zip(length);
            self.outputs |= span.map_or(u8::MAX, |(first, length)| create_bit_mask(first, length));
        }
    }
}

/// The `gl_Position` expressions that are known to cover the viewport, with spaces removed.
const FULL_SCREEN_POSITIONS: [&str; 5] = [
    "ftransform()",
    "gl_ModelViewProjectionMatrix*gl_Vertex",
    "gl_ProjectionMatrix*gl_ModelViewMatrix*gl_Vertex",
    "vec4(gl_Vertex.xy*2.0-1.0,0.0,1.0)",
    "vec4(gl_Vertex.xy*2.0-1.0,0,1)",
];

fn is_full_screen_vertex_stage(top_level: &TopLevelItems) -> bool {
    let statements = top_level.reachable_code().flat_map(|code| code.split(|token| token.is(";")));
    let mut uses = statements.filter_map(|statement| {
        statement.get(statement.iter().position(|token| token.is("gl_Position"))? + 1..)
    });
    let is_standard_position = |rest: &[Token]| {
        tokens_to_string(rest)
            .replace(' ', "")
            .strip_prefix('=')
            .is_some_and(|value| FULL_SCREEN_POSITIONS.contains(&value))
    };
    uses.next().is_some_and(is_standard_position) && uses.next().is_none()
}

fn evaluate_index(tokens: &[Token]) -> Option<u32> {
    evaluate(tokens, &|_| None).map(|value| value as u32)
}

fn create_bit_mask(first: u32, count: u32) -> u8 {
    (((1u32 << count.min(8)) - 1) << first.min(8)) as u8
}
