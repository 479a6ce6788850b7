//! The order in which blended surfaces and shadow casters are drawn.

use glam::Vec3;

use crate::{Bounds, Instance, ResourceHandle};

/// A batch has at most this many draws whose order is kept.
const DRAW_SLOT_COUNT: i32 = 8;
/// Material priorities up to this magnitude stay distinct. Larger ones are merged in groups of the size below.
const MAX_EXACT_PRIORITY: i32 = 10;
const PRIORITY_GROUP_SIZE: i32 = 24;
/// Larger than the depth of any shadow caster.
const MESH_SORT_STEP: f32 = 1e4;

/// Combines a material's `render_priority` and the index of its draw in a batch into one priority from -128 to 127.
/// The material's priority is the more significant.
pub fn combine_priorities(render_priority: i32, draw_index: usize) -> i32 {
    let magnitude = render_priority.saturating_abs().min(128);
    let group_count =
        ((magnitude - MAX_EXACT_PRIORITY).max(0) + PRIORITY_GROUP_SIZE - 1) / PRIORITY_GROUP_SIZE;
    let rank = (magnitude.min(MAX_EXACT_PRIORITY) + group_count) * render_priority.signum();
    rank * DRAW_SLOT_COUNT + (draw_index as i32).min(DRAW_SLOT_COUNT - 1)
}

/// A depth offset that sorts all instances of `mesh` next to each other, so that they can be drawn instanced.
pub fn compute_mesh_sort_offset(mesh: ResourceHandle) -> f32 {
    f32::from(mesh.0 as u16) * MESH_SORT_STEP
}

/// The distance from the camera by which `instance` is sorted. `world_bounds` are the instance's.
pub fn compute_sort_distance(instance: &Instance, world_bounds: Bounds, camera_position: Vec3) -> f32 {
    let settings = instance.settings;
    let position = if settings.sorts_by_bounds_center {
        world_bounds.center()
    } else {
        instance.transform.translation.into()
    };
    position.distance(camera_position) - settings.sorting_offset
}

/// What decides when a surface is drawn within its stage.
#[derive(Clone, Copy, Debug, Default)]
pub struct DrawOrder {
    pub render_priority: i32,
    /// The position of the surface's draw in the frame.
    pub draw_index: usize,
    /// An index into [`Instance::passes`].
    pub pass_index: usize,
    /// From [`compute_sort_distance`].
    pub distance: f32,
    /// Equal for surfaces that have the same material, and for those that have the same vertices.
    pub material: u64,
    pub surface: u64,
}

impl DrawOrder {
    /// Surfaces with equal keys must keep their order.
    ///
    /// Blended surfaces go from back to front. The others go from front to back, in steps of distance within which
    /// those that can be instanced are adjacent.
    pub fn to_sort_key(self, has_priority: bool, is_blended: bool) -> (i32, usize, [i64; 2], [u64; 2]) {
        let priority = if has_priority { self.render_priority } else { 0 };
        if is_blended {
            return (priority, self.draw_index, [(f64::from(self.distance) * -65536.0) as i64, 0], [0; 2]);
        }
        let distance_step = (self.distance.max(1.0).log2() * 4.0) as i64;
        (priority, self.draw_index, [self.pass_index as i64, distance_step], [self.material, self.surface])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_priorities_ordered_and_in_range() {
        let priorities: Vec<_> = (-128..=127).map(|priority| combine_priorities(priority, 7)).collect();
        assert!(priorities.is_sorted());
        assert_eq!(priorities.last(), Some(&127));
        assert_eq!(combine_priorities(-128, 0), -120);
    }

    #[test]
    fn orders_by_material_priority_before_draw_index() {
        assert_eq!(combine_priorities(0, 3), 3);
        assert!(combine_priorities(1, 0) > combine_priorities(0, 7));
        assert!(combine_priorities(11, 0) > combine_priorities(10, 7));
    }
}
