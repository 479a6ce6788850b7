//! Replaces vertex attributes, fixed-function state and the equivalent core profile uniforms with their
//! values.

use gdiris_pack::plan::{Bindings, CENTER_DEPTH_SAMPLER};
use rustc_hash::FxHashMap;

use super::ShaderInterface;
use crate::ir::{
    Expr, FLOAT, Layout, MAT4, Module, Opaque, Scalar, Storage, Type, ValueType, ivec, matrix, vec,
};

/// Alternative input names, mostly from the core profile, each with its compatibility profile name.
const ALIASES: [(&str, &str); 11] = [
    ("vaPosition", "gl_Vertex"),
    ("vaColor", "gl_Color"),
    ("vaNormal", "gl_Normal"),
    ("vaUV0", "gl_MultiTexCoord0"),
    ("vaUV2", "gl_MultiTexCoord1"),
    ("gl_MultiTexCoord2", "gl_MultiTexCoord1"),
    ("modelViewMatrix", "gl_ModelViewMatrix"),
    ("modelViewMatrixInverse", "gl_ModelViewMatrixInverse"),
    ("projectionMatrix", "gl_ProjectionMatrix"),
    ("projectionMatrixInverse", "gl_ProjectionMatrixInverse"),
    ("normalMatrix", "gl_NormalMatrix"),
];

pub fn lower_builtin_inputs(module: &mut Module, interface: &impl ShaderInterface, bindings: &Bindings) {
    let mut values = FxHashMap::default();
    for id in module.collect_used_variables(module.entry_points()) {
        let variable = module[id].clone();
        if !matches!(variable.storage, Storage::Input | Storage::Uniform(_)) {
            continue;
        }
        let name = ALIASES
            .iter()
            .find(|(alias, _)| *alias == variable.name)
            .map_or(&*variable.name, |(_, name)| name);
        let value = match name {
            "centerDepthSmooth" if bindings.sampler(CENTER_DEPTH_SAMPLER).is_some() => {
                Some(fetch_center_depth(module))
            }
            _ => resolve_value(module, interface, name, &variable.ty),
        };
        match (value, variable.ty.as_value()) {
            (Some(value), _) if value.ty == variable.ty => {
                values.insert(id, value);
            }
            (Some(value), Some(declared)) => {
                values.insert(id, value.resize_to(declared));
            }
            // In OpenGL, an attribute without data reads (0, 0, 0, 1).
            (None, Some(declared)) if variable.storage == Storage::Input => {
                values.insert(id, Expr::float(0.0).resize_to(declared));
            }
            _ if variable.storage == Storage::Input => module[id].storage = Storage::Global,
            _ => {}
        }
    }
    module.substitute_variables(&values);
}

/// Adds a uniform that the caller of the translator sets, whether or not the pack declares it, and returns a
/// read of it.
pub fn add_world_uniform(module: &mut Module, name: &str, ty: impl Into<Type>) -> Expr {
    let uniform = module.add_variable(name, ty, Storage::Uniform(Layout::default()));
    module.read_variable(uniform)
}

fn resolve_value(
    module: &mut Module,
    interface: &impl ShaderInterface,
    name: &str,
    ty: &Type,
) -> Option<Expr> {
    if let Some(value) = interface.resolve_input(module, name) {
        return Some(value);
    }
    if let Some(suffix) = name.strip_prefix("gl_TextureMatrix") {
        return Some(create_texture_matrices(suffix, ty));
    }
    if let Some(base_name) = name.strip_suffix("Transpose").filter(|_| name.starts_with("gl_")) {
        return Some(resolve_value(module, interface, base_name, ty)?.apply_builtin("transpose", []));
    }
    let mut input = |name| interface.resolve_input(module, name);
    Some(match name {
        "gl_ModelViewProjectionMatrix" => input("gl_ProjectionMatrix")? * input("gl_ModelViewMatrix")?,
        "gl_ModelViewProjectionMatrixInverse" => {
            input("gl_ModelViewMatrixInverse")? * input("gl_ProjectionMatrixInverse")?
        }
        // Model-view matrices are rigid, so the rotation is its own inverse transpose.
        "gl_NormalMatrix" => input("gl_ModelViewMatrix")?.resize_to(matrix(3, 3)),
        "textureMatrix" => Expr::identity(MAT4),
        "chunkOffset" => Expr::splat(vec(3), 0.0),
        "mc_chunkFade" | "gl_NormalScale" => Expr::float(1.0),
        "gl_SamplePosition" => Expr::splat(vec(2), 0.5),
        // The overlay texel of an entity that has no damage or flash tint.
        "vaUV1" => Expr::literal(ivec(2), [0.0, 10.0]),
        "gl_DepthRange" => Expr::construct(ty.clone(), [0.0, 1.0, 1.0].map(Expr::float).into()),
        "gl_Fog" => {
            let [density, start, end] =
                ["fogDensity", "fogStart", "fogEnd"].map(|name| add_world_uniform(module, name, FLOAT));
            let scale = Expr::float(1.0) / (end.clone() - start.clone());
            let color = add_world_uniform(module, "fogColor", vec(3)).resize_to(vec(4));
            Expr::construct(ty.clone(), vec![color, density, start, end, scale])
        }
        _ => return None,
    })
}

/// Returns the `gl_TextureMatrix` array. `suffix` selects the inverses, the transposes or both.
fn create_texture_matrices(suffix: &str, ty: &Type) -> Expr {
    // Maps light levels 0 to 240 to the centers of the lightmap's texels.
    let lightmap = glam::DMat4::from_translation(glam::DVec3::splat(1.0 / 32.0))
        * glam::DMat4::from_scale(glam::DVec3::splat(1.0 / 256.0));
    let lightmap = if suffix.starts_with("Inverse") { lightmap.inverse() } else { lightmap };
    let lightmap = if suffix.ends_with("Transpose") { lightmap.transpose() } else { lightmap };
    let create_matrix = |unit| {
        if unit == 1 || unit == 2 {
            Expr::literal(MAT4, lightmap.to_cols_array())
        } else {
            Expr::identity(MAT4)
        }
    };
    Expr::construct(ty.clone(), (0..8).map(create_matrix).collect())
}

fn fetch_center_depth(module: &mut Module) -> Expr {
    let opaque = Opaque { is_image: false, scalar: Scalar::Float, dimensionality: "2D", is_shadow: false };
    let sampler = add_world_uniform(module, CENTER_DEPTH_SAMPLER, Type::Opaque(opaque));
    let origin = Expr::splat(ValueType::vector(Scalar::Int, 2), 0.0);
    Expr::builtin("texelFetch", vec(4), vec![sampler, origin, Expr::int(0)]).component(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{EMPTY_VERTEX_SHADER, MockInterface, compute_color, lower_program};
    use crate::transform::{collect_used_uniforms, pack_varyings};

    fn lower_inputs(vertex: &str, fragment: &str) -> Module {
        let mut module = lower_program(vertex, fragment).unwrap();
        pack_varyings(&mut module, &MockInterface).unwrap();
        lower_builtin_inputs(&mut module, &MockInterface, &Bindings::default());
        module
    }

    fn evaluate_in_vertex_stage(declarations: &str, value: &str) -> Vec<f64> {
        let vertex = format!("{declarations} void main() {{ gl_FrontColor = {value}; }}");
        compute_color(&lower_inputs(&vertex, "void main() { gl_FragColor = gl_Color; }"))
    }

    #[test]
    fn computes_same_position_in_both_profiles() {
        let declarations =
            "in vec3 vaPosition; uniform vec3 chunkOffset; uniform mat4 modelViewMatrix, projectionMatrix;";
        let expected = [6.0, 12.0, 18.0, 6.0];
        assert_eq!(
            evaluate_in_vertex_stage(
                declarations,
                "projectionMatrix * modelViewMatrix * vec4(vaPosition + chunkOffset, 1)"
            ),
            expected
        );
        assert_eq!(evaluate_in_vertex_stage("", "gl_ModelViewProjectionMatrix * gl_Vertex"), expected);
        assert_eq!(evaluate_in_vertex_stage("", "ftransform()"), expected);
    }

    #[test]
    fn maps_light_levels_to_texel_centers() {
        assert_eq!(
            evaluate_in_vertex_stage("", "gl_TextureMatrix[1] * gl_MultiTexCoord1")[..2],
            [0.03125, 0.96875]
        );
        assert_eq!(
            evaluate_in_vertex_stage("in ivec2 vaUV2;", "gl_TextureMatrix[0] * vec4(vaUV2, 0, 1)"),
            [0.0, 240.0, 0.0, 1.0]
        );
    }

    #[test]
    fn reads_default_for_unknown_attribute() {
        assert_eq!(evaluate_in_vertex_stage("attribute vec4 at_other;", "at_other"), [0.0, 0.0, 0.0, 1.0]);
    }

    #[test]
    fn reads_fog_state_from_uniforms() {
        let module =
            lower_inputs(EMPTY_VERTEX_SHADER, "void main() { gl_FragColor = gl_Fog.color * gl_Fog.scale; }");
        let names: Vec<_> =
            collect_used_uniforms(&module).into_iter().map(|(uniform, _)| uniform.name).collect();
        assert_eq!(names, ["fogColor", "fogEnd", "fogStart"]);
    }
}
