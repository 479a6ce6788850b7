//! Makes a depth texture read as (depth, depth, depth, 1), as in OpenGL's compatibility profile. Older packs
//! read its `z`.

use gdiris_pack::plan::Bindings;

use crate::ir::texture::{TextureAccess, TextureFunction};
use crate::ir::{Expr, Module, Op, vec};

pub fn replicate_depth_channel(module: &mut Module, bindings: &Bindings) {
    module.rewrite_expressions(|module, call| {
        let reads_depth = |call: &Expr| {
            let (Op::Builtin(name), Some(sampler)) = (&call.op, call.args.first()) else { return None };
            let binding = bindings
                .sampler(&module[sampler.as_variable().filter(|_| sampler.ty.as_opaque().is_some())?].name)?;
            Some(
                binding.is_depth
                    && matches!(
                        TextureFunction::from_name(name)?.access,
                        TextureAccess::Sample | TextureAccess::Fetch
                    ),
            )
        };
        if call.ty == vec(4).into() && reads_depth(&call) == Some(true) {
            call.swizzle([0; 3]).resize_to(vec(4))
        } else {
            call
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{compute_color, create_bindings, lower_fragment};

    /// Evaluates `sample` on a 4 by 4 texture, in which the red channel of texel (x, y) is x + 10 y.
    fn evaluate_sample(sample: &str) -> Vec<f64> {
        let mut module =
            lower_fragment(&format!("uniform sampler2D s; void main() {{ gl_FragColor = {sample}; }}"));
        replicate_depth_channel(&mut module, &create_bindings(true));
        compute_color(&module)
    }

    #[test]
    fn replicates_depth_in_samples_but_not_in_gathers() {
        assert_eq!(evaluate_sample("texture2D(s, vec2(0.375, 0.625))"), [21.0, 21.0, 21.0, 1.0]);
        assert_eq!(evaluate_sample("texelFetch(s, ivec2(3, 0), 0)"), [3.0, 3.0, 3.0, 1.0]);
        assert_eq!(evaluate_sample("textureGather(s, vec2(0.25))"), [10.0, 11.0, 1.0, 0.0]);
    }
}
