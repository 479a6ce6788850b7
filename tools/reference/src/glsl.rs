//! Applies the minimal source changes that a pack's GLSL expects from Iris. Everything else reaches the driver's
//! compiler unmodified.

mod extensions;
mod names;
mod tokens;

use std::fmt;

use gdiris_pack::plan::{AlphaTest, CENTER_DEPTH_SAMPLER};
use gdiris_pack::{Format, Source};

use names::{
    ATTRIBUTES, BUILT_IN_ATTRIBUTES, BUILT_IN_DECLARATIONS, BUILT_INS, DEFAULT_ATTRIBUTE_VALUE,
    ENTITY_UNIFORMS, KEYWORDS, SPLIT_DISPATCH_BUILT_INS, VERTEX_INPUT_DECLARATIONS, WORK_GROUP_INDEX,
};
pub(crate) use names::{BASE_GROUP, PREFIX, TOTAL_GROUPS};
use tokens::{Token, Variable};

/// The minimum GLSL versions to try, in order. Older packs rely on the loader to raise their `#version`. NVIDIA reports
/// some of their calls as ambiguous in 450, while Mesa requires 450 for others.
pub(crate) const MIN_VERSIONS: [u32; 3] = [330, 450, 460];

pub(crate) const MAX_OUTPUTS: usize = 8;

/// The binding of the storage buffer that replaces shared memory. Packs use lower indices.
pub(crate) const SPILL_BINDING: u32 = 15;

/// The editable source of one stage. It formats as the text after the `#version` line, and preserves the line numbers
/// of `source`.
#[derive(Clone)]
pub(crate) struct Shader<'a> {
    pub source: &'a Source,
    tokens: Vec<Token<'a>>,
    prologue: String,
    epilogue: String,
}

impl<'a> Shader<'a> {
    pub fn new(source: &'a Source) -> Self {
        let mut shader = Self {
            source,
            tokens: tokens::tokenize(&source.text),
            prologue: BUILT_IN_DECLARATIONS.into(),
            epilogue: String::new(),
        };

        shader.rename_reserved_identifiers();
        shader.replace_all(BUILT_INS);
        shader.sample_center_depth();
        shader.declare_entity_uniforms();
        if source.extensions.iter().any(|name| name == "GL_AMD_shader_trinary_minmax") {
            shader.prologue += &extensions::format_trinary_functions();
        }
        shader
    }

    /// Returns the patched stages of a raster program. `sources` are in execution order, from the vertex stage to the
    /// fragment stage.
    pub fn from_raster_stages(sources: &[&'a Source], alpha_test: Option<AlphaTest>) -> Vec<Self> {
        let mut shaders: Vec<_> = sources.iter().copied().map(Self::new).collect();
        if let [vertex, middle @ .., fragment] = &mut shaders[..] {
            vertex.replace_all(&[("attribute", "in"), ("varying", "out")]);
            fragment.replace_all(&[("varying", "in")]);
            vertex.lower_attributes();
            if let Some(second) = middle.first() {
                vertex.declare_missing_outputs(second, true);
            }
            middle.last_mut().unwrap_or(vertex).declare_missing_outputs(fragment, false);
            fragment.wrap_main(alpha_test);
        }
        shaders
    }

    /// Returns the name and the format qualifier of each image uniform that has one.
    pub fn collect_image_formats(&self) -> Vec<(String, Format)> {
        let uniforms = tokens::find_interface_variables(&self.tokens);
        let find_format = |variable: &Variable| {
            let declaration =
                self.tokens[..variable.declarator.start].rsplit(|token| token.text == ";").next()?;
            let qualifiers = declaration.rsplit(|token| token.text == "}").next()?;
            let format = qualifiers.iter().find_map(|token| Format::from_name(&token.text))?;
            Some((self.get_variable_name(variable).to_owned(), format))
        };
        uniforms.iter().filter(|variable| variable.ty.contains("image")).filter_map(find_format).collect()
    }

    /// Returns the stage without the features that only some drivers have: types narrower than 32 bits, and texel
    /// offsets that are not constant. Returns `None` if it can have neither.
    pub fn replace_vendor_features(&self) -> Option<Self> {
        let mut shader = self.clone();
        if self.has_narrow_types() {
            for token in &mut shader.tokens {
                let literal = extensions::widen_literal(&token.text).map(str::to_owned);
                if let Some(text) = literal.or_else(|| extensions::widen_type_name(&token.text)) {
                    token.text = text.into();
                }
            }
            shader.prologue += extensions::NARROW_PACKING_FUNCTIONS;
        }
        if self.find_sequence(&["textureOffset"]).is_some() {
            shader.replace_all(&[("textureOffset", "iris_textureOffset")]);
            shader.prologue += extensions::VARIABLE_OFFSET_FUNCTION;
        }
        if shader.prologue == self.prologue { None } else { Some(shader) }
    }

    fn has_narrow_types(&self) -> bool {
        self.tokens.iter().any(|token| extensions::widen_type_name(&token.text).is_some())
    }

    /// Makes the built-in work group variables describe a whole dispatch that runs in several parts.
    pub fn offset_work_groups(mut self) -> Self {
        self.prologue += &format!("uniform uvec3 {PREFIX}{BASE_GROUP}, {PREFIX}{TOTAL_GROUPS};\n");
        self.replace_all(SPLIT_DISPATCH_BUILT_INS);
        self
    }

    /// Returns the index of the first occurrence of the token `sequence`.
    fn find_sequence(&self, sequence: &[&str]) -> Option<usize> {
        self.tokens
            .windows(sequence.len())
            .position(|tokens| tokens.iter().map(|token| &token.text).eq(sequence))
    }

    fn has_declaration(&self, name: &str) -> bool {
        tokens::find_interface_variables(&self.tokens)
            .iter()
            .any(|variable| self.get_variable_name(variable) == name)
    }

    fn replace_all(&mut self, replacements: &[(&str, &'a str)]) {
        for token in &mut self.tokens {
            if let Some(&(_, replacement)) = replacements.iter().find(|(name, _)| token.text == *name) {
                token.text = replacement.into();
            }
        }
    }

    fn get_variable_name(&self, variable: &Variable) -> &str {
        &self.tokens[variable.declarator.start].text
    }

    /// Replaces the input or uniform `variable` with a global initialized to `value`. The original declaration is kept
    /// under an unused name.
    fn replace_with_global(&mut self, variable: &Variable, value: &str) {
        let ty = &variable.ty;
        let name = self.get_variable_name(variable).to_owned();
        self.prologue += &format!("{ty} {name} = {ty}({value});\n");
        self.tokens[variable.declarator.start].text = format!("{PREFIX}unused_{name}").into();
    }

    /// Prefixes identifiers that are keywords in a newer GLSL version, and any variable named `texture`, which would
    /// shadow `texture()`.
    fn rename_reserved_identifiers(&mut self) {
        let Source { version, extensions, .. } = self.source;
        let newer_keywords = KEYWORDS.iter().filter(|(since, extension, _)| {
            version < since && !extensions.iter().any(|enabled| enabled == extension)
        });
        let reserved_words: Vec<_> = newer_keywords.flat_map(|(.., words)| words.iter().copied()).collect();
        let mut is_called = false;
        for token in self.tokens.iter_mut().rev() {
            if reserved_words.contains(&&*token.text) || (token.text == "texture" && !is_called) {
                token.text = format!("{PREFIX}{}", token.text).into();
            }
            is_called = token.text == "(";
        }
    }

    fn sample_center_depth(&mut self) {
        let uniforms = tokens::find_interface_variables(&self.tokens);
        if let Some(uniform) =
            uniforms.iter().find(|uniform| self.get_variable_name(uniform) == "centerDepthSmooth")
        {
            self.prologue += &format!("uniform sampler2D {CENTER_DEPTH_SAMPLER};\n");
            self.replace_with_global(uniform, &format!("texelFetch({CENTER_DEPTH_SAMPLER}, ivec2(0), 0).r"));
        }
    }

    fn declare_entity_uniforms(&mut self) {
        for (ty, name) in ENTITY_UNIFORMS {
            if self.find_sequence(&[name]).is_some()
                && self.find_sequence(&[ty, name]).is_none()
                && !self.has_declaration(name)
            {
                self.prologue += &format!("uniform {ty} {name};\n");
            }
        }
    }

    /// Moves the first `shared vec3` array or `shared struct` into a storage buffer with one copy per work group. Mesa
    /// has less shared memory than the drivers that packs are developed on, and pads each `vec3` to 16 bytes.
    pub fn spill_shared_variable(mut self) -> Option<Self> {
        let find_token = |start: usize, text: &str| {
            Some(start + self.tokens[start..].iter().position(|token| token.text == text)?)
        };
        let block = format!("layout(std430, binding = {SPILL_BINDING}) coherent buffer iris_Spill {{");
        let (name_index, edits) = if let Some(start) = self.find_sequence(&["shared", "vec3"]) {
            (start + 2, vec![(start, block)])
        } else {
            let start = self.find_sequence(&["shared", "struct", "{"])?;
            let close = find_token(start, "}")?;
            let edits = [
                (start, String::new()),
                (start + 1, "struct iris_Shared".into()),
                (close, format!("}}; {block} iris_Shared ")),
            ];
            (close + 1, edits.into())
        };
        let end = find_token(name_index, ";")?;
        let name = self.tokens[name_index].text.to_string();
        for token in self.tokens[end..].iter_mut().filter(|token| token.text == name) {
            token.text = format!("{name}[{WORK_GROUP_INDEX}]").into();
        }
        for (index, text) in
            edits.into_iter().chain([(name_index, format!("{name}[]")), (end, "; };".into())])
        {
            self.tokens[index].text = text.into();
        }
        self.replace_all(&[("barrier", "memoryBarrierBuffer(), barrier")]);
        Some(self)
    }

    fn lower_attributes(&mut self) {
        self.prologue += VERTEX_INPUT_DECLARATIONS;
        let declared = tokens::find_interface_variables(&self.tokens)
            .into_iter()
            .filter(|input| input.has_qualifier("in"));
        for input in declared {
            let attribute = ATTRIBUTES.iter().find(|(name, _)| *name == self.get_variable_name(&input));
            self.replace_with_global(&input, attribute.map_or(DEFAULT_ATTRIBUTE_VALUE, |(_, value)| value));
        }
        self.replace_all(BUILT_IN_ATTRIBUTES);
    }

    /// Declares an output for each input of the `next` stage that this stage does not declare. Linking would fail
    /// otherwise. `is_arrayed` is whether each input of `next` is an array with one element for each vertex.
    fn declare_missing_outputs(&mut self, next: &Self, is_arrayed: bool) {
        let declared = tokens::find_interface_variables(&self.tokens);
        for input in
            tokens::find_interface_variables(&next.tokens).iter().filter(|input| input.has_qualifier("in"))
        {
            let name = next.get_variable_name(input);
            if !declared.iter().any(|variable| self.get_variable_name(variable) == name) {
                let flat = if input.has_qualifier("flat") { "flat " } else { "" };
                let dimensions: String =
                    next.tokens[input.declarator.clone()][1..].iter().map(|token| &*token.text).collect();
                let (ty, dimensions) = match dimensions.split_once(']') {
                    Some((_, inner_dimensions)) if is_arrayed => (input.ty.as_str(), inner_dimensions),
                    None if is_arrayed => (input.ty.split('[').next().unwrap_or_default(), ""),
                    _ => (input.ty.as_str(), dimensions.as_str()),
                };
                self.epilogue += &format!("{flat}out {ty} {name}{dimensions};\n");
            }
        }
    }

    /// Wraps `main`. The wrapper zeroes `gl_FragData` first, because packs leave listed outputs unwritten, and applies
    /// `alpha_test` to output 0 last.
    fn wrap_main(&mut self, alpha_test: Option<AlphaTest>) {
        let is_written =
            |index: usize| self.find_sequence(&["gl_FragData", "[", &index.to_string(), "]"]).is_some();
        let writes_first_output = is_written(0) || self.find_sequence(&["gl_FragData[0]"]).is_some();
        let output_count = (0..MAX_OUTPUTS).rposition(is_written).map_or(0, |last| last + 1);
        self.replace_all(&[("main", "iris_main")]);
        self.epilogue += "void main() {\n";
        self.epilogue.extend((0..output_count).map(|index| format!("gl_FragData[{index}] = vec4(0);\n")));
        self.epilogue += "iris_main();\n";
        if let Some(test) = alpha_test.filter(|_| writes_first_output) {
            self.epilogue += &format!("if (!({})) discard;\n", format_alpha_condition(test));
        }
        self.epilogue += "}\n";
    }
}

fn format_alpha_condition(test: AlphaTest) -> String {
    test.format_condition("gl_FragData[0].a", &format!("{:?}", test.reference))
}

impl fmt::Display for Shader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for name in &self.source.extensions {
            writeln!(f, "#extension {name} : enable")?;
        }
        if self.has_narrow_types() {
            for name in extensions::NARROW_TYPE_EXTENSIONS {
                writeln!(f, "#extension {name} : enable")?;
            }
        }
        writeln!(f, "{}\n#line 1", self.prologue)?;
        for token in &self.tokens {
            write!(f, "{}{}", token.whitespace, token.text)?;
        }
        write!(f, "\n{}", self.epilogue)
    }
}
