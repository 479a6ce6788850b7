//! One drawable object: geometry, materials and a transform.

use std::sync::Arc;

use gdiris_pack::plan::GeometryStage;
use glam::{Affine3A, Mat4, Vec4};

use crate::tessellation::QuantizedScale;
use crate::{Bounds, MaterialKey, MeshKey, ResourceHandle};

#[derive(Clone, Debug, PartialEq)]
pub enum Geometry {
    Mesh {
        mesh: MeshKey,
        skeleton: Option<ResourceHandle>,
    },
    /// A `MultiMesh`, or CPU particles.
    MultiMesh {
        mesh: MeshKey,
        multimesh: ResourceHandle,
        format: MultiMeshFormat,
    },
    /// The cells of one GridMap region that show the same item.
    Cells {
        mesh: MeshKey,
        transforms: Arc<[Affine3A]>,
    },
    /// A mesh that has no `Mesh` resource, such as a sprite's. `revision` changes when its vertices do.
    Server {
        mesh: ResourceHandle,
        revision: u64,
    },
    /// GPU particles, whose transforms only the `RenderingServer` has.
    Particles {
        particles: ResourceHandle,
        amount: u32,
        /// One for each draw pass. The instance has one material for all of their surfaces.
        meshes: Vec<MeshKey>,
    },
}

impl Geometry {
    pub fn list_meshes(&self) -> &[MeshKey] {
        match self {
            Self::Mesh { mesh, .. } | Self::MultiMesh { mesh, .. } | Self::Cells { mesh, .. } => {
                std::slice::from_ref(mesh)
            }
            Self::Particles { meshes, .. } => meshes,
            Self::Server { .. } => &[],
        }
    }

    /// `None` for particles too.
    pub fn mesh(&self) -> Option<MeshKey> {
        match *self {
            Self::Mesh { mesh, .. } | Self::MultiMesh { mesh, .. } | Self::Cells { mesh, .. } => Some(mesh),
            Self::Server { .. } | Self::Particles { .. } => None,
        }
    }
}

/// The layout of a multimesh's instance buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MultiMeshFormat {
    pub instance_count: u32,
    pub has_2d_transforms: bool,
    pub has_colors: bool,
    pub has_custom_data: bool,
}

/// Returns the three rows of `transform`, as a multimesh stores them.
pub fn to_rows(transform: Affine3A) -> [Vec4; 3] {
    [0, 1, 2].map(|row| transform.matrix3.row(row).extend(transform.translation[row]))
}

impl MultiMeshFormat {
    /// Returns the transform of each instance in `buffer`, which has this layout.
    pub fn decode_transforms(self, buffer: &[f32]) -> impl Iterator<Item = Affine3A> {
        let stride = Self { instance_count: 1, ..self }.byte_size() as usize / size_of::<f32>();
        buffer.chunks_exact(stride).map(move |instance| {
            let read_row = |row: usize| Vec4::from_slice(&instance[4 * row..]);
            let last_row = if self.has_2d_transforms { Vec4::Z } else { read_row(2) };
            Affine3A::from_mat4(Mat4::from_cols(read_row(0), read_row(1), last_row, Vec4::W).transpose())
        })
    }

    /// Returns the format of a buffer of `count` 3D transforms and nothing else.
    pub fn from_transform_count(count: usize) -> Self {
        Self {
            instance_count: count as u32,
            has_2d_transforms: false,
            has_colors: false,
            has_custom_data: false,
        }
    }

    pub fn byte_size(self) -> u32 {
        let transform_row_count = if self.has_2d_transforms { 2 } else { 3 };
        let vector_count = transform_row_count + u32::from(self.has_colors) + u32::from(self.has_custom_data);
        self.instance_count * vector_count * size_of::<[f32; 4]>() as u32
    }
}

/// The variants are in the order of Godot's `ShadowCastingSetting`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ShadowCasting {
    Off,
    #[default]
    On,
    DoubleSided,
    ShadowsOnly,
}

impl ShadowCasting {
    pub fn is_drawn_in(self, stage: GeometryStage) -> bool {
        self != if stage.is_shadow() { Self::Off } else { Self::ShadowsOnly }
    }
}

/// The properties of a `GeometryInstance3D` that control culling and sorting.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DrawSettings {
    /// Whether the node is visible in the tree, on one of the camera's layers, and not hidden by a visibility parent.
    pub is_visible: bool,
    pub shadow_casting: ShadowCasting,
    /// The camera distances at which drawing begins and ends. 0 disables either limit.
    pub visibility_range: [f32; 2],
    pub cull_margin: f32,
    /// Replaces the geometry's bounds unless it is empty.
    pub custom_bounds: Bounds,
    pub lod_bias: f32,
    pub sorting_offset: f32,
    pub sorts_by_bounds_center: bool,
}

impl DrawSettings {
    /// Whether the visibility range includes `camera_distance`.
    pub fn is_in_range(&self, camera_distance: f32) -> bool {
        let [begin, end] = self.visibility_range;
        camera_distance >= begin && (end <= 0.0 || camera_distance <= end)
    }
}

impl Default for DrawSettings {
    fn default() -> Self {
        Self {
            is_visible: true,
            shadow_casting: ShadowCasting::On,
            visibility_range: [0.0; 2],
            cull_margin: 0.0,
            custom_bounds: Bounds::default(),
            lod_bias: 1.0,
            sorting_offset: 0.0,
            sorts_by_bounds_center: true,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    pub geometry: Geometry,
    pub transform: Affine3A,
    /// Of all of the geometry, before `transform`.
    pub bounds: Bounds,
    /// For each time that the geometry is drawn, the material of each surface. The first pass has the base materials.
    /// The others come from `next_pass` and `material_overlay`, and have `None` for a surface that they skip.
    pub passes: Vec<Vec<Option<MaterialKey>>>,
    pub settings: DrawSettings,
    pub blend_shape_weights: Vec<f32>,
    /// The `RenderingServer` instance that Godot draws for the node, which holds its instance shader parameters.
    pub original: ResourceHandle,
}

impl Instance {
    pub fn new(geometry: Geometry, transform: Affine3A, passes: Vec<Vec<Option<MaterialKey>>>) -> Self {
        Self {
            geometry,
            transform,
            bounds: Bounds::default(),
            passes,
            settings: DrawSettings::default(),
            blend_shape_weights: Vec::new(),
            original: ResourceHandle::default(),
        }
    }

    /// `None` if they are not finite.
    pub fn compute_world_bounds(&self) -> Option<Bounds> {
        Some(self.bounds.apply_transform(&self.transform)).filter(|bounds| bounds.is_finite())
    }

    /// The scale at which the mesh is drawn.
    pub fn quantize_scale(&self) -> QuantizedScale {
        match &self.geometry {
            Geometry::Cells { transforms, .. } => {
                QuantizedScale::from_basis(self.transform.matrix3 * transforms[0].matrix3)
            }
            Geometry::Mesh { .. } | Geometry::MultiMesh { .. } => {
                QuantizedScale::from_basis(self.transform.matrix3)
            }
            Geometry::Server { .. } | Geometry::Particles { .. } => QuantizedScale::default(),
        }
    }

    pub fn materials(&self) -> impl Iterator<Item = MaterialKey> {
        self.passes.iter().flatten().flatten().copied()
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn decodes_multimesh_transforms_of_either_layout() {
        let format = MultiMeshFormat {
            instance_count: 2,
            has_2d_transforms: false,
            has_colors: true,
            has_custom_data: false,
        };
        let buffer: Vec<f32> = (0..32_u8).map(f32::from).collect();
        let transforms: Vec<_> = format.decode_transforms(&buffer).collect();
        assert_eq!(transforms.len(), 2);
        assert_eq!(transforms[1].transform_point3(Vec3::X), Vec3::new(16.0 + 19.0, 20.0 + 23.0, 24.0 + 27.0));
        let format = MultiMeshFormat { has_2d_transforms: true, ..format };
        let transform = format.decode_transforms(&buffer).nth(1).unwrap();
        assert_eq!(
            transform.transform_point3(Vec3::new(0.0, 1.0, 0.0)),
            Vec3::new(13.0 + 15.0, 17.0 + 19.0, 0.0)
        );
    }
}
