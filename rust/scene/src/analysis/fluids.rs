//! Finds out whether the camera is in water, lava or powder snow, by casting a ray upward.

use gdiris_world::Medium;
use glam::{Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::material::{ExtractedMaterial, Opacity};
use crate::mesh::SurfaceArrays;
use crate::metadata::find_block_medium;
use crate::{Bounds, ExtractedScene, Geometry, Instance, InstanceKey};

/// A triangle in world space, with the medium behind it. That is `Air` for a solid block.
struct BoundaryTriangle {
    corners: [Vec3; 3],
    medium: Medium,
}

struct FluidInstance {
    bounds: Bounds,
    is_labeled_water: bool,
    /// Decoded when the camera first is below the instance.
    triangles: Option<Vec<BoundaryTriangle>>,
}

#[derive(Default)]
pub struct FluidIndex {
    instances: FxHashMap<InstanceKey, FluidInstance>,
    /// By a voxel mesh's block index.
    block_media: Vec<Medium>,
}

impl FluidIndex {
    pub fn set_block_names(&mut self, names: &[String]) {
        self.block_media = names.iter().map(|name| find_block_medium(name)).collect();
        for instance in self.instances.values_mut() {
            instance.triangles = None;
        }
    }

    pub fn apply_changes(&mut self, scene: &ExtractedScene) {
        let changes = &scene.changes;
        for key in changes.instances.iter().chain(&changes.moved_instances).chain(&changes.read_instances) {
            match scene.instances.get(key).and_then(|instance| create_fluid_instance(instance, scene)) {
                Some(instance) => self.instances.insert(*key, instance),
                None => self.instances.remove(key),
            };
        }
    }

    /// The height of the largest surface that is labeled as water, unless it is only a pond.
    pub fn find_sea_level(&self) -> Option<f32> {
        const MIN_SEA_AREA: f32 = 2500.0;
        let get_area = |bounds: &Bounds| bounds.size().xz().element_product();
        let seas = self
            .instances
            .values()
            .filter(|instance| instance.is_labeled_water)
            .map(|instance| instance.bounds);
        let largest = seas.max_by(|left, right| get_area(left).total_cmp(&get_area(right)))?;
        if get_area(&largest) >= MIN_SEA_AREA { Some(largest.max.y) } else { None }
    }

    /// The camera is in a fluid if the nearest boundary above it is the top of that fluid.
    pub fn find_medium(&mut self, scene: &ExtractedScene, position: Vec3) -> Medium {
        let mut nearest = (f32::INFINITY, Medium::Air);
        for (key, fluid) in &mut self.instances {
            let Bounds { min, max } = fluid.bounds;
            if position.cmpgt(max).any() || position.xz().cmplt(min.xz()).any() {
                fluid.triangles = None;
                continue;
            }
            let triangles = fluid.triangles.get_or_insert_with(|| {
                list_boundaries(&scene.instances[key], fluid.bounds, scene, &self.block_media)
            });
            for triangle in triangles {
                // The underside of a solid block can be inside a fluid, and so says nothing.
                if let Some((height, is_top)) = intersect_vertical_ray(triangle.corners, position)
                    && (is_top || triangle.medium != Medium::Air)
                    && height < nearest.0
                {
                    nearest = (height, if is_top { triangle.medium } else { Medium::Air });
                }
            }
        }
        nearest.1
    }
}

fn get_labeled_medium(material: &ExtractedMaterial) -> Medium {
    find_block_medium(material.metadata.block.as_deref().unwrap_or_default())
}

fn create_fluid_instance(instance: &Instance, scene: &ExtractedScene) -> Option<FluidInstance> {
    let materials = || instance.materials().map(|key| &scene.materials[&key]);
    let may_be_fluid = |material: &ExtractedMaterial| {
        get_labeled_medium(material) != Medium::Air
            || (material.is_voxel() && material.descriptor.opacity == Opacity::Translucent)
    };
    let bounds = (instance.settings.is_visible && materials().any(may_be_fluid))
        .then(|| instance.compute_world_bounds())??;
    Some(FluidInstance {
        bounds,
        is_labeled_water: materials().any(|material| material.metadata.is_water()),
        triangles: None,
    })
}

fn list_boundaries(
    instance: &Instance,
    bounds: Bounds,
    scene: &ExtractedScene,
    block_media: &[Medium],
) -> Vec<BoundaryTriangle> {
    let materials = instance.passes[0].iter().flatten().map(|key| &scene.materials[key]);
    let (data, transforms) = match &instance.geometry {
        Geometry::Mesh { mesh, .. } => (scene.meshes[mesh].data.as_ref(), vec![instance.transform]),
        Geometry::Cells { mesh, transforms } => (
            scene.meshes[mesh].data.as_ref(),
            transforms.iter().map(|cell| instance.transform * *cell).collect(),
        ),
        Geometry::MultiMesh { .. } | Geometry::Server { .. } | Geometry::Particles { .. } => {
            (None, Vec::new())
        }
    };
    let Some(data) = data else {
        // The top of the bounds stands in for the surface of an animated mesh. One triangle covers it.
        let corner = bounds.min.with_y(bounds.max.y);
        let corners =
            [corner, corner + Vec3::X * bounds.size().x * 2.0, corner + Vec3::Z * bounds.size().z * 2.0];
        let media = materials.map(get_labeled_medium).filter(|&medium| medium != Medium::Air);
        return media.take(1).map(|medium| BoundaryTriangle { corners, medium }).collect();
    };
    let mut boundaries = Vec::new();
    for (surface, material) in data.surfaces.iter().zip(materials) {
        let labeled_medium = get_labeled_medium(material);
        let is_boundary = labeled_medium != Medium::Air || material.is_voxel();
        let Some(SurfaceArrays { positions, triangles, .. }) =
            is_boundary.then(|| surface.decode_geometry()).flatten()
        else {
            continue;
        };
        let block_indices = material.is_voxel().then(|| surface.decode_block_indices()).flatten();
        for triangle in triangles {
            let block_medium =
                block_indices.as_ref().and_then(|indices| block_media.get(indices[triangle[0] as usize]));
            let medium = block_medium.copied().unwrap_or(labeled_medium);
            if medium == Medium::Air && material.descriptor.opacity != Opacity::Solid {
                continue;
            }
            for transform in &transforms {
                let corners = triangle.map(|index| transform.transform_point3(positions[index as usize]));
                boundaries.push(BoundaryTriangle { corners, medium });
            }
        }
    }
    boundaries
}

/// The height at which a ray straight up from `origin` hits a triangle, and whether the triangle faces up.
fn intersect_vertical_ray(corners: [Vec3; 3], origin: Vec3) -> Option<(f32, bool)> {
    let [first, second, third] = corners.map(|corner| corner.xz() - origin.xz());
    let areas = Vec3::new(second.perp_dot(third), third.perp_dot(first), first.perp_dot(second));
    let total_area = areas.element_sum();
    let weights = areas / total_area;
    let height = weights.dot(Vec3::from_array(corners.map(|corner| corner.y)));
    // Godot's front faces are clockwise, which seen from above has a positive area in x and z.
    if weights.cmpge(Vec3::ZERO).all() && height > origin.y { Some((height, total_area > 0.0)) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hits_triangle_only_from_directly_below() {
        let facing_up = [Vec3::new(0.0, 2.0, 0.0), Vec3::new(4.0, 6.0, 0.0), Vec3::new(0.0, 2.0, 4.0)];
        let facing_down = [facing_up[0], facing_up[2], facing_up[1]];
        assert_eq!(intersect_vertical_ray(facing_up, Vec3::new(1.0, 0.0, 1.0)), Some((3.0, true)));
        assert_eq!(intersect_vertical_ray(facing_down, Vec3::new(1.0, 0.0, 1.0)), Some((3.0, false)));
        assert_eq!(intersect_vertical_ray(facing_up, Vec3::new(1.0, 4.0, 1.0)), None);
        assert_eq!(intersect_vertical_ray(facing_up, Vec3::new(3.0, 0.0, 3.0)), None);
    }
}
