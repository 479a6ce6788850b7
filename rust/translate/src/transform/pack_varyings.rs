//! Links the stages. Packs the varyings that the fragment stage reads, of any type, into the fewest vectors,
//! and turns the pack's varying variables into globals.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{ShaderInterface, read_clip_position};
use crate::error::{Result, TranslateError};
use crate::ir::places::{AccessedPaths, collect_leaves};
use crate::ir::{
    Block, Expr, Interpolation, Layout, Module, Scalar, Stage, StageKind, Storage, ValueTypeExt, VariableId,
};

/// A vertex stage output (`value`), and the fragment stage input that receives it (`place`).
struct Link {
    value: Expr,
    place: Expr,
    interpolation: Interpolation,
}

/// Returns the number of vectors used.
pub fn pack_varyings<S: ShaderInterface>(module: &mut Module, interface: &S) -> Result<u32> {
    let (Some(vertex), Some(fragment)) =
        (module.find_last_vertex_stage(), module.find_stage(StageKind::Fragment))
    else {
        return Ok(0);
    };
    let (flat, smooth): (Vec<_>, Vec<_>) =
        collect_links(module, &vertex, &fragment).into_iter().partition(|link| {
            link.interpolation == Interpolation::Flat || link.place.value_type().scalar != Scalar::Float
        });
    let count_vectors = |links: &[Link]| {
        links.iter().map(|link| link.place.value_type().component_count()).sum::<usize>().div_ceil(4) as u32
    };
    let first_flat_slot = count_vectors(&smooth);
    let total_count = first_flat_slot + count_vectors(&flat);
    if total_count > S::MAX_VARYING_COUNT {
        let message =
            format!("the varyings need {total_count} vectors, but the limit is {}", S::MAX_VARYING_COUNT);
        return Err(TranslateError::unsupported(message));
    }

    let mut packing = Block::new();
    let mut unpacking = Block::new();
    for (links, first_slot, is_flat) in [(smooth, 0, false), (flat, first_flat_slot, true)] {
        let packed_scalar = if is_flat { Scalar::Uint } else { Scalar::Float };
        let mut packed = Vec::new();
        for Link { mut value, place, interpolation } in links {
            let unpacked = (packed.len()..packed.len() + place.value_type().component_count()).map(|index| {
                let vector = interface.declare_varying(
                    module,
                    first_slot + index as u32 / 4,
                    is_flat,
                    StageKind::Fragment,
                );
                vector.component(index as u8 % 4).reinterpret(place.value_type().scalar)
            });
            let mut unpacked = Expr::from_scalars(place.value_type(), unpacked);
            // Scaling by w cancels the perspective correction.
            if interpolation == Interpolation::NoPerspective
                && !is_flat
                && let Some(frag_coord) = interface.resolve_input(module, "gl_FragCoord")
            {
                value = value * read_clip_position(module).component(3);
                unpacked = unpacked * frag_coord.component(3);
            }
            packed.extend(value.to_scalars().into_iter().map(|scalar| scalar.reinterpret(packed_scalar)));
            unpacking.push(place.assign(unpacked).into());
        }
        for (slot, scalars) in (first_slot..).zip(packed.chunks(4)) {
            let vector = interface.declare_varying(module, slot, is_flat, StageKind::Vertex);
            let padded = scalars.iter().cloned().chain(std::iter::repeat(Expr::int(0)));
            let value = Expr::from_scalars(vector.value_type(), padded);
            packing.push(vector.assign(value).into());
        }
    }
    module[vertex.entry].body.extend(packing);
    module[fragment.entry].body.splice(..0, unpacking);
    for variable in
        module.variables.iter_mut().filter(|variable| matches!(variable.storage, Storage::Varying(_)))
    {
        variable.storage = Storage::Global;
    }
    Ok(total_count)
}

/// Matches inputs to outputs by location, or else by name. An unmatched input has no link, and so reads zero.
fn collect_links(module: &Module, vertex: &Stage, fragment: &Stage) -> Vec<Link> {
    let collect_varyings = |stage: &Stage| -> Vec<(VariableId, &Layout)> {
        let layout = |id: VariableId| {
            if let Storage::Varying(layout) = &module[id].storage { Some((id, layout)) } else { None }
        };
        stage.globals.iter().copied().filter_map(layout).collect()
    };
    let outputs = collect_varyings(vertex);
    let inputs = collect_varyings(fragment);
    let accessed_paths = AccessedPaths::from_function(
        module,
        fragment.entry,
        &inputs.iter().map(|(id, _)| *id).collect::<FxHashSet<_>>(),
    );
    let mut links = Vec::new();
    for (input, layout) in inputs {
        let mut accessed_leaves = collect_leaves(module, input, layout.interpolation);
        accessed_leaves.retain(|leaf| accessed_paths.contains_leaf(input, leaf));
        let by_location =
            outputs.iter().find(|(_, other)| layout.location.is_some() && other.location == layout.location);
        let matching_output = by_location
            .or_else(|| outputs.iter().find(|(output, _)| module[*output].name == module[input].name));
        let Some(&(output, _)) = matching_output.filter(|_| !accessed_leaves.is_empty()) else { continue };
        let output_places = collect_leaves(module, output, Interpolation::Smooth)
            .into_iter()
            .map(|leaf| (leaf.path, leaf.place));
        let mut output_places: FxHashMap<_, _> = output_places.collect();
        links.extend(accessed_leaves.into_iter().filter_map(|leaf| {
            let value = output_places.remove(&leaf.path)?.resize_to(leaf.place.value_type());
            Some(Link { value, place: leaf.place, interpolation: leaf.interpolation })
        }));
    }
    links
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{MockInterface, compute_color, lower_program};
    use crate::transform::zero_initialize_globals;

    fn link_and_run(vertex: &str, fragment: &str) -> Result<(u32, Vec<f64>)> {
        let mut module = lower_program(vertex, fragment).unwrap();
        let vector_count = pack_varyings(&mut module, &MockInterface)?;
        zero_initialize_globals(&mut module);
        Ok((vector_count, compute_color(&module)))
    }

    #[test]
    fn packs_varyings_of_every_type() {
        let linked = link_and_run(
            "struct Light { vec3 color; bool on; };
            out Block { mat2 rotation; flat int id; vec4 unread; } block;
            out Light light;
            void main() {
                block.rotation = mat2(1, 2, 3, 4);
                block.id = 12;
                light = Light(vec3(5, 6, 7), true);
                gl_TexCoord[3].y = 8.0;
            }",
            "struct Light { vec3 color; bool on; };
            in Block { mat2 rotation; flat int id; vec4 unread; };
            in Light light;
            void main() { gl_FragColor = vec4(rotation[1].x, id, light.on ? light.color.z : 0.0, gl_TexCoord[3].y); }",
        );
        assert_eq!(linked.unwrap(), (4, vec![3.0, 12.0, 7.0, 8.0]));
    }

    #[test]
    fn links_mismatched_declarations() {
        let linked = link_and_run(
            "layout(location = 1) out float sent; out vec3 longer;
            void main() { sent = 2.0; longer = vec3(3, 4, 5); }",
            "layout(location = 1) in float received; in vec2 longer; in float missing;
            void main() { gl_FragColor = vec4(received, longer, missing); }",
        );
        assert_eq!(linked.unwrap(), (1, vec![2.0, 3.0, 4.0, 0.0]));
    }

    #[test]
    fn scales_noperspective_varying_by_w() {
        let linked = link_and_run(
            "noperspective out float x; void main() { x = 3.0; gl_Position = vec4(8); }",
            "noperspective in float x; void main() { gl_FragColor = vec4(x); }",
        );
        assert_eq!(linked.unwrap().1, [3.0 * 8.0 * 0.25; 4]);
    }

    #[test]
    fn reports_too_many_varyings_as_unsupported() {
        let linked = link_and_run(
            "out vec4 v[5]; void main() {}",
            "in vec4 v[5]; void main() { int i = 0; gl_FragColor = v[i]; }",
        );
        assert!(linked.unwrap_err().into_diagnostic(&[]).is_unsupported);
    }
}
