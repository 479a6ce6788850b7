//! Checks the reported uniform offsets against naga's layout of the printed uniform block.

use gdiris_pack::Format;
use gdiris_translate::back::vulkan::{Stages, TranslatedProgram};
use naga::front::glsl::{Frontend, Options};

/// Asserts that naga computes the same layout, and returns the number of members. naga receives only the
/// block, because it cannot parse combined samplers.
pub fn assert_std140_layout(translated: &TranslatedProgram) -> usize {
    let (Stages::Raster { fragment: code, .. } | Stages::Compute { code, .. }) = &translated.stages;
    let Some(start) = code.code.find("layout(set = 0, binding = 0") else {
        assert_eq!((translated.uniform_block.size(), translated.uniform_block.members().len()), (0, 0));
        return 0;
    };
    let block = code.code[start..].split_inclusive("};").next().unwrap();
    // naga gives a bool one byte, while std140 stores it as a uint.
    let block = block.replace("\tbool ", "\tuint ").replace("\tbvec", "\tuvec");
    let source = format!("#version 450\n{block}\nvoid main() {{}}");
    let module = Frontend::default().parse(&Options::from(naga::ShaderStage::Fragment), &source).unwrap();
    let ty = module.global_variables.iter().next().unwrap().1.ty;
    let naga::TypeInner::Struct { members, span } = &module.types[ty].inner else {
        panic!("the global is not a struct")
    };
    let offsets: Vec<_> = translated.uniform_block.members().iter().map(|member| member.offset).collect();
    assert_eq!(offsets, members.iter().map(|member| member.offset).collect::<Vec<_>>(), "{block}");
    assert_eq!(translated.uniform_block.size(), span.next_multiple_of(16));
    offsets.len()
}

#[test]
fn lays_out_every_type_as_std140() {
    let types =
        ["float", "vec3", "int", "mat3", "vec2", "bool", "ivec3", "mat4", "uvec2", "bvec3", "vec4", "uint"];
    for count in 1..=types.len() {
        let declarations: String = types[..count].iter().map(|ty| format!("uniform {ty} a_{ty};")).collect();
        let terms: String = types[..count].iter().map(|ty| format!(" + float(a_{ty})")).collect();
        let fragment = format!(
            "{declarations} uniform float unused; void main() {{ gl_FragColor = vec4(0.0{terms}); }}"
        );
        assert_eq!(
            assert_std140_layout(&super::translate_to_vulkan(&fragment, &[Format::RGBA8]).unwrap()),
            count
        );
    }
}
