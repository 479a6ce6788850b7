//! Selects a mesh's level of detail as Godot does.

use crate::{Bounds, ExtractedView, Instance};

/// Returns the greatest geometric error, in the units of the instance's mesh, that is too small to see in `view`.
/// `world_bounds` are the instance's.
pub fn compute_error_tolerance(view: &ExtractedView, instance: &Instance, world_bounds: Bounds) -> f32 {
    let projection = view.camera.projection;
    let is_perspective = projection.w_axis.w == 0.0;
    let distance =
        if is_perspective { world_bounds.distance_to(view.transform.translation.into()) } else { 1.0 };
    let pixel_size = 2.0 * distance / projection.x_axis.x / view.camera.size[0] as f32;
    let basis = instance.transform.matrix3;
    let scale = basis.x_axis.length().max(basis.y_axis.length()).max(basis.z_axis.length());
    view.lod_threshold * pixel_size / (scale * instance.settings.lod_bias)
}

/// Returns the level to draw, where 0 is the full mesh. `errors` has the geometric error of each further level.
pub fn select_level(errors: impl Iterator<Item = f32>, tolerance: f32) -> usize {
    errors.take_while(|&error| error <= tolerance && tolerance > 0.0).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selects_coarsest_level_within_tolerance() {
        let levels = [0.0, 0.05, 0.2, 9.0].map(|tolerance| select_level([0.1, 0.4].into_iter(), tolerance));
        assert_eq!(levels, [0, 0, 1, 2]);
    }
}
