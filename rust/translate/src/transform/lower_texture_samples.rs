//! Lowers the texture functions that a target lacks to basic 2D and 3D samples: comparison, offset,
//! projective, integer, 1D and rectangle samples.

use gdiris_pack::plan::SamplerState;
use rustc_hash::FxHashMap;

use crate::ir::texture::{ParameterRole, TextureAccess, TextureFunction};
use crate::ir::{
    Expr, FunctionBuilder, INT, Module, Op, Opaque, Scalar, ValueType, ValueTypeExt, VariableId, ivec, vec,
};

/// The sampler that replaces one of the pack's samplers in the generated code.
pub struct BackingSampler {
    /// A 2D or 3D sampler without depth comparison. A float sampler that replaces an integer one holds the
    /// integers' bits.
    pub sampler: Expr,
    pub state: SamplerState,
}

/// Rewrites each texture function whose sampler is a key of `backing_samplers`.
pub fn lower_texture_samples(module: &mut Module, backing_samplers: &FxHashMap<VariableId, BackingSampler>) {
    if backing_samplers.is_empty() {
        return;
    }
    module.rewrite_expressions(|module, mut call| {
        let (Op::Builtin(name), Some(first)) = (&call.op, call.args.first()) else { return call };
        let Some(backing) = first.as_variable().and_then(|id| backing_samplers.get(&id)) else { return call };
        let (Some(function), Some(declared_type), Some(backing_type)) =
            (TextureFunction::from_name(name), first.ty.as_opaque(), backing.sampler.ty.as_opaque())
        else {
            return call;
        };
        if function.is_basic() && declared_type == backing_type {
            call.args[0] = backing.sampler.clone();
            return call;
        }
        let mut roles: Vec<_> = function
            .parameters(declared_type, call.args.get(1).map(Expr::value_type))
            .into_iter()
            .map(|(role, _)| role)
            .collect();
        let mut arguments = call.args.split_off(1);
        roles.truncate(arguments.len());
        // The gather component must remain a constant, so it is not passed as a parameter.
        let component = arguments
            .pop_if(|_| roles.last() == Some(&ParameterRole::Component))
            .unwrap_or_else(|| Expr::int(0));
        let sampler_name = backing.sampler.as_variable().map_or("", |id| &module[id].name);
        let name = format!(
            "{name}{}_{}_{sampler_name}",
            component.as_scalar_literal().unwrap_or(0.0),
            declared_type.name()
        );
        module.call_helper(&name, call.ty, arguments, |body, operands| {
            let operands = roles.into_iter().zip(operands).collect();
            SampleBuilder { body, function, declared_type, backing_type, backing, operands, component }
                .build_result()
        })
    });
}

/// Builds the helper function that emulates one texture function.
struct SampleBuilder<'a, 'm> {
    body: &'a mut FunctionBuilder<'m>,
    function: TextureFunction,
    declared_type: Opaque,
    backing_type: Opaque,
    backing: &'a BackingSampler,
    operands: Vec<(ParameterRole, Expr)>,
    component: Expr,
}

impl SampleBuilder<'_, '_> {
    fn find_operand(&self, role: ParameterRole) -> Option<Expr> {
        self.operands.iter().find(|(candidate, _)| *candidate == role).map(|(_, operand)| operand.clone())
    }

    fn call_builtin(&self, name: &str, ty: ValueType, arguments: impl IntoIterator<Item = Expr>) -> Expr {
        Expr::builtin(name, ty, std::iter::once(self.backing.sampler.clone()).chain(arguments).collect())
    }

    fn read_texels(&self, name: &str, arguments: impl IntoIterator<Item = Expr>) -> Expr {
        self.call_builtin(name, ValueType::vector(self.backing_type.scalar, 4), arguments)
            .reinterpret(self.declared_type.scalar)
    }

    fn query_size(&self, level: Expr) -> Expr {
        self.call_builtin("textureSize", ivec(self.backing_type.dimension_count().unwrap_or(2)), [level])
    }

    /// Extends the scalar coordinate of a 1D texture to a vector with `y`. Returns a vector unchanged.
    fn extend_to_2d(vector: Expr, y: f64) -> Expr {
        let value_type = vector.value_type();
        if !value_type.is_scalar() {
            return vector;
        }
        Expr::construct(ValueType::vector(value_type.scalar, 2), vec![vector, Expr::splat(value_type, y)])
    }

    /// Returns the mip level in whose texels an offset is measured.
    fn compute_mip_level(&self) -> Expr {
        match self.find_operand(ParameterRole::Level) {
            Some(level) if level.value_type() == INT => level,
            Some(level) if self.backing.state.mipmaps && !self.declared_type.is_shadow => {
                let max_level = self.call_builtin("textureQueryLevels", INT, []) - Expr::int(1);
                (level + Expr::float(0.5))
                    .convert(Scalar::Int)
                    .apply_builtin("clamp", [Expr::int(0), max_level])
            }
            _ => Expr::int(0),
        }
    }

    fn build_result(mut self) -> Expr {
        let dimension_count = self.declared_type.dimension_count().unwrap_or(2);
        let Some(mut coordinates) = self.find_operand(ParameterRole::Coordinates) else {
            return match self.function.access {
                TextureAccess::Size => self.query_size(self.compute_mip_level()).swizzle(0..dimension_count),
                _ => self.call_builtin("textureQueryLevels", INT, []),
            };
        };
        let offset = self.find_operand(ParameterRole::Offset).map(|offset| Self::extend_to_2d(offset, 0.0));
        if self.function.access == TextureAccess::Fetch {
            let mut texel = Self::extend_to_2d(coordinates, 0.0);
            if let Some(offset) = offset {
                texel = texel + offset;
            }
            return self.read_texels("texelFetch", [texel, self.compute_mip_level()]);
        }
        if self.function.is_projective {
            let divisor = coordinates.component(coordinates.value_type().rows - 1);
            coordinates = self.body.bind_value("projected", coordinates / divisor);
        }
        let size = self.query_size(self.compute_mip_level()).convert(Scalar::Float);
        let size = self.body.bind_value("size", size);
        let mut position = self.normalize_coordinates(
            Self::extend_to_2d(coordinates.clone().swizzle(0..dimension_count), 0.5),
            &size,
        );
        if let Some(offset) = offset {
            position = position + offset.convert(Scalar::Float) / size.clone();
        }
        match self.function.access {
            TextureAccess::QueryLod => self.call_builtin("textureQueryLod", vec(2), [position]),
            TextureAccess::Gather => self.build_gather(position, &size),
            _ if self.declared_type.is_shadow => {
                self.build_comparison(position, coordinates.component(2), size)
            }
            _ if self.declared_type.scalar != self.backing_type.scalar => {
                self.build_nearest_fetch(position, size)
            }
            _ => self.build_sample(position, &size),
        }
    }

    fn normalize_coordinates(&self, position: Expr, size: &Expr) -> Expr {
        if self.declared_type.is_rectangle() { position / size.clone() } else { position }
    }

    fn build_sample(&self, position: Expr, size: &Expr) -> Expr {
        let gradient =
            |role| Some(self.normalize_coordinates(Self::extend_to_2d(self.find_operand(role)?, 0.0), size));
        match (
            self.find_operand(ParameterRole::Level),
            gradient(ParameterRole::GradientX).zip(gradient(ParameterRole::GradientY)),
        ) {
            (Some(level), _) => self.read_texels("textureLod", [position, level]),
            (_, Some((x, y))) => self.read_texels("textureGrad", [position, x, y]),
            _ => self.read_texels(
                "texture",
                std::iter::once(position).chain(self.find_operand(ParameterRole::Bias)),
            ),
        }
    }

    /// Uses `texelFetch`, because filtering may alter bit patterns that are not normal floats.
    fn build_nearest_fetch(&self, position: Expr, size: Expr) -> Expr {
        let position = if self.backing.state.repeat { position.apply_builtin("fract", []) } else { position };
        let bounds = [Expr::splat(size.value_type(), 0.0), size.clone() - Expr::float(1.0)];
        self.read_texels(
            "texelFetch",
            [(position * size).apply_builtin("clamp", bounds).convert(Scalar::Int), self.compute_mip_level()],
        )
    }

    fn build_gather(&self, position: Expr, size: &Expr) -> Expr {
        let gather_at = |position| self.read_texels("textureGather", [position, self.component.clone()]);
        let texels = match self.find_operand(ParameterRole::Offsets) {
            None => gather_at(position),
            Some(offsets) => {
                let offset_position = |index: u32| {
                    position.clone() + offsets.element(index).convert(Scalar::Float) / size.clone()
                };
                let corners = (0..4).map(|index| gather_at(offset_position(index)).component(3));
                Expr::from_scalars(ValueType::vector(self.declared_type.scalar, 4), corners)
            }
        };
        match self.find_operand(ParameterRole::Reference) {
            Some(reference) => Self::compare_depths(reference, texels),
            None => texels,
        }
    }

    /// Returns 1 for each of `depths` that is at least `reference`, and 0 for the others.
    fn compare_depths(reference: Expr, depths: Expr) -> Expr {
        Expr::builtin("step", depths.ty.clone(), vec![reference, depths])
    }

    fn build_comparison(&mut self, position: Expr, reference: Expr, size: Expr) -> Expr {
        if !self.backing.state.linear {
            return Self::compare_depths(
                reference,
                self.read_texels("textureLod", [position, Expr::float(0.0)]).component(0),
            );
        }
        let texel = self.body.bind_value("texel", position * size.clone() - Expr::float(0.5));
        // Gathering at the shared corner of four texels makes the hardware select the texels that the weights
        // assume.
        let corner = (texel.clone().apply_builtin("floor", []) + Expr::float(1.0)) / size;
        let comparisons = Self::compare_depths(reference, self.read_texels("textureGather", [corner]));
        let comparisons = self.body.bind_value("lit", comparisons);
        let weights = self.body.bind_value("weights", texel.apply_builtin("fract", []));
        let rows = comparisons
            .clone()
            .swizzle([3, 0])
            .apply_builtin("mix", [comparisons.swizzle([2, 1]), weights.component(0)]);
        let rows = self.body.bind_value("rows", rows);
        rows.component(0).apply_builtin("mix", [rows.component(1), weights.component(1)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Storage, Type};
    use crate::testing::{compute_color, lower_fragment};
    use crate::transform::collect_used_opaques;

    /// Evaluates `function` on a 4 by 4 texture, in which the red channel of texel (x, y) is x + 10 y.
    fn evaluate_sample(sampler: &str, linear: bool, function: &str) -> Vec<f64> {
        let mut module = lower_fragment(&format!(
            "uniform {sampler} s; void main() {{ gl_FragColor = vec4({function}); }}"
        ));
        let backing_type = Type::Opaque(Opaque {
            is_image: false,
            scalar: Scalar::Float,
            dimensionality: "2D",
            is_shadow: false,
        });
        let state = SamplerState { linear, mipmaps: false, repeat: true };
        let declared_type = collect_used_opaques(&module)[0].0;
        let backing = BackingSampler {
            sampler: module.read_external("plain", backing_type, Storage::Predeclared),
            state,
        };
        lower_texture_samples(&mut module, &[(declared_type, backing)].into_iter().collect());
        compute_color(&module)
    }

    #[test]
    fn samples_expected_texel_with_every_function() {
        for (sampler, function, red) in [
            ("sampler2D", "textureOffset(s, vec2(0.375), ivec2(1, -1))", 2.0),
            ("sampler2D", "texture2DProjLod(s, vec4(1.25, 0.75, 9, 2), 0.0)", 12.0),
            ("sampler2D", "textureProjGradOffset(s, vec3(0.25, 0.25, 2), vec2(0), vec2(0), ivec2(3))", 33.0),
            ("sampler2D", "texelFetchOffset(s, ivec2(1), 0, ivec2(2, 0))", 13.0),
            ("sampler2DRect", "texture2DRect(s, vec2(3.5, 1.5))", 13.0),
            ("sampler1D", "texelFetch(s, 3, 0)", 3.0),
            ("sampler1D", "textureSize(s, 0)", 4.0),
            ("usampler2D", "uintBitsToFloat(texture(s, vec2(1.375, -0.125)))", 31.0),
        ] {
            assert_eq!(evaluate_sample(sampler, false, function)[0], red, "{function}");
        }
    }

    #[test]
    fn preserves_texel_order_of_gathers() {
        assert_eq!(
            evaluate_sample("sampler2D", false, "textureGatherOffset(s, vec2(0.25), ivec2(1))"),
            [21.0, 22.0, 12.0, 11.0]
        );
        let offsets =
            "textureGatherOffsets(s, vec2(0.25), ivec2[](ivec2(0), ivec2(3, 0), ivec2(0, 3), ivec2(2)))";
        assert_eq!(evaluate_sample("sampler2D", false, offsets), [0.0, 3.0, 30.0, 22.0]);
        assert_eq!(
            evaluate_sample("sampler2DShadow", false, "textureGather(s, vec2(0.25), 10.0)"),
            [1.0, 1.0, 0.0, 0.0]
        );
    }

    #[test]
    fn filters_depth_comparisons_bilinearly() {
        // The position is 1/4 of the way from column 1 to 2, and 3/4 from row 1 to 2. Only texel (2, 2) is at
        // least 22.
        let function = |linear, depth| {
            evaluate_sample("sampler2DShadow", linear, &format!("shadow2D(s, vec3(0.4375, 0.5625, {depth}))"))
        };
        assert_eq!(function(true, 22), [0.25 * 0.75; 4]);
        assert_eq!(function(true, 12), [1.0 - 0.75 * 0.25; 4]);
        assert_eq!([function(false, 21)[0], function(false, 22)[0]], [1.0, 0.0]);
    }
}
