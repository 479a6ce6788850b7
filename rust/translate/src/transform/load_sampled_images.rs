//! Reads a 3D texture through its image in a program that also has it as an image.
//!
//! Godot cannot bind one texture as both, and the alternative is to sample a copy that is made in each frame. That
//! copy is cheap for a 2D texture, so those are left alone.

use gdiris_pack::plan::{Bindings, SamplerSource, SamplerState};
use rustc_hash::FxHashMap;

use super::collect_used_opaques;
use crate::ir::{Expr, Module, Op, Opaque, Scalar, VariableId, ivec, vec};

/// The texture functions that have an equivalent on an image without mipmaps.
const SUPPORTED_FUNCTIONS: [&str; 4] = ["texelFetch", "textureSize", "texture", "textureLod"];

pub fn load_sampled_images(module: &mut Module, bindings: &Bindings) {
    let mut images = find_aliasing_images(module, bindings);
    for function in
        module.entry_points().into_iter().flat_map(|entry| module.collect_reachable_functions(entry))
    {
        module.visit_function(function, |call| {
            if !matches!(&call.op, Op::Builtin(name) if SUPPORTED_FUNCTIONS.contains(&name.as_str())) {
                for sampler in call.args.iter().filter_map(Expr::as_variable) {
                    images.remove(&sampler);
                }
            }
        });
    }
    if images.is_empty() {
        return;
    }
    module.rewrite_expressions(|module, call| {
        let sampler = call.args.first().and_then(Expr::as_variable);
        let (Op::Builtin(name), Some(&(image, state))) = (&call.op, sampler.and_then(|id| images.get(&id)))
        else {
            return call;
        };
        let is_size = name == "textureSize";
        let helper_name = format!("load_{}_{name}", image.0);
        let image = module.read_variable(image);
        let size = Expr::builtin("imageSize", ivec(3), vec![image.clone()]);
        let load =
            |position: Expr| Expr::builtin("imageLoad", call.ty.clone(), vec![image.clone(), position]);
        let load_clamped = |position: Expr| {
            load(position.apply_builtin("clamp", [Expr::splat(ivec(3), 0.0), size.clone() - Expr::int(1)]))
        };
        // The helper takes the level too, which keeps its side effects.
        module.call_helper(&helper_name, call.ty.clone(), call.args[1..].to_vec(), |body, operands| {
            if is_size {
                return size.clone();
            }
            if operands[0].value_type().scalar == Scalar::Int {
                return load(operands[0].clone());
            }
            let position = operands[0].clone() * size.clone().convert(Scalar::Float);
            if !state.linear {
                return load_clamped(position.apply_builtin("floor", []).convert(Scalar::Int));
            }
            let position = body.bind_value("position", position - Expr::float(0.5));
            let first =
                body.bind_value("first", position.clone().apply_builtin("floor", []).convert(Scalar::Int));
            let weights = body.bind_value("weights", position.apply_builtin("fract", []));
            let offset =
                |corner: u32| Expr::literal(ivec(3), [0, 1, 2].map(|axis| f64::from(corner >> axis & 1)));
            let mut texels: Vec<_> =
                (0..8).map(|corner| load_clamped(first.clone() + offset(corner))).collect();
            for axis in 0..3 {
                let mix =
                    |pair: &[Expr]| Expr::builtin("mix", vec(4), [pair, &[weights.component(axis)]].concat());
                texels = texels.chunks(2).map(mix).collect();
            }
            texels.swap_remove(0)
        })
    });
}

/// Maps each used 3D sampler to a used image of the same texture and scalar type, and to the sampler's state.
fn find_aliasing_images(
    module: &Module,
    bindings: &Bindings,
) -> FxHashMap<VariableId, (VariableId, SamplerState)> {
    let opaques = collect_used_opaques(module);
    let find_image = |&(id, sampler): &(VariableId, Opaque)| {
        let binding = bindings.sampler(&module[id].name).filter(|_| !sampler.is_image)?;
        let is_supported = sampler.dimensionality == "3D" && !binding.state.mipmaps && !binding.state.repeat;
        let (image, _) = opaques.iter().find(|&&(image, ty)| {
            ty == Opaque { is_image: true, ..sampler }
                && bindings
                    .image(&module[image].name)
                    .is_some_and(|image| binding.source == SamplerSource::Texture(image.texture))
        })?;
        if is_supported { Some((id, (*image, binding.state))) } else { None }
    };
    opaques.iter().filter_map(find_image).collect()
}

#[cfg(test)]
mod tests {
    use gdiris_pack::plan::{ImageBinding, TextureId};

    use super::*;
    use crate::testing::{create_bindings, lower_fragment};

    /// Returns whether the sampler remains in a program that writes its texture and evaluates `read`.
    fn keeps_sampler(read: &str) -> bool {
        let mut module = lower_fragment(&format!(
            "uniform sampler3D s; uniform image3D volume; void main() {{ imageStore(volume, ivec3(0), {read}); }}"
        ));
        let mut bindings = create_bindings(false);
        bindings.samplers[0].state = SamplerState { linear: true, mipmaps: false, repeat: false };
        bindings.images.push(ImageBinding {
            name: "volume".into(),
            texture: TextureId(0),
            view_format: None,
        });
        load_sampled_images(&mut module, &bindings);
        crate::valid::validate_module(&module).unwrap();
        collect_used_opaques(&module).iter().any(|(_, opaque)| !opaque.is_image)
    }

    #[test]
    fn replaces_sampler_only_if_every_use_has_equivalent() {
        assert!(!keeps_sampler("texelFetch(s, textureSize(s, 0) - 1, 0) + texture(s, vec3(0.3))"));
        assert!(keeps_sampler("texelFetch(s, ivec3(1), 0) + textureOffset(s, vec3(0.3), ivec3(1))"));
    }
}
