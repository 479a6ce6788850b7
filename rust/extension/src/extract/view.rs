//! Reads a `Camera3D` as the camera that a pack sees.

use gdiris_scene::analysis::WorldFrame;
use gdiris_scene::culling::CullingVolume;
use gdiris_scene::layers::EDITOR_LAYERS;
use gdiris_scene::{ExtractedView, compute_depth_mapping};
use gdiris_world::Camera;
use glam::{Mat3, Mat4};
use godot::classes::camera_3d::{KeepAspect, ProjectionType};
use godot::classes::{Camera3D, CanvasItem, SubViewport, Viewport};
use godot::prelude::*;

use crate::convert::{to_affine, to_mat4};

/// What the extraction of nodes depends on.
pub struct CameraState {
    pub transform: Transform3D,
    pub cull_mask: u32,
}

impl CameraState {
    pub fn from_node(camera: &Gd<Camera3D>) -> Self {
        Self { transform: camera.get_camera_transform(), cull_mask: camera.get_cull_mask() }
    }
}

impl Default for CameraState {
    fn default() -> Self {
        Self { transform: Transform3D::IDENTITY, cull_mask: EDITOR_LAYERS }
    }
}

/// The camera of a SubViewport that has the role `hand`.
pub struct HandView {
    pub camera: Gd<Camera3D>,
    pub state: CameraState,
    /// `false` while the viewport's container is hidden.
    pub is_shown: bool,
}

impl HandView {
    pub fn from_viewport(id: InstanceId) -> Option<Self> {
        let viewport = Gd::<SubViewport>::try_from_instance_id(id).ok()?;
        let camera = viewport.get_camera_3d()?;
        let container = viewport.get_parent().and_then(|parent| parent.try_cast::<CanvasItem>().ok());
        let is_shown = container.is_none_or(|container| container.is_visible_in_tree());
        Some(Self { state: CameraState::from_node(&camera), camera, is_shown })
    }
}

#[derive(Clone, Copy)]
pub struct ViewSettings {
    pub render_distance: f32,
    pub world_frame: WorldFrame,
    pub keeps_background: bool,
}

pub fn extract_view(node: &Gd<Camera3D>, viewport: &Gd<Viewport>, settings: ViewSettings) -> ExtractedView {
    let ViewSettings { render_distance, world_frame, keeps_background } = settings;
    let size = get_render_size(viewport);
    let near = node.get_near();
    let far = node.get_far();
    // Packs hard-code the ratio of the far plane to the render distance.
    let pack_far = (render_distance * Camera::FAR_PLANE_FACTOR).max(2.0 * near);
    let mut projection = compute_projection(node, size, pack_far);
    let mut transform = to_affine(node.get_camera_transform());
    let is_mirrored = transform.matrix3.determinant() < 0.0;
    if is_mirrored {
        transform.matrix3.x_axis *= -1.0;
        projection.z_axis.x *= -1.0;
    }
    let basis = Mat3::from(to_affine(node.clone().get_global_transform_interpolated()).matrix3);
    let camera = Camera {
        position: world_frame.to_pack_position(transform.translation.into()),
        rotation: Camera::extract_rotation(world_frame.rotation() * basis),
        projection,
        near,
        size,
    };
    ExtractedView {
        camera,
        transform,
        world_frame,
        keeps_background,
        is_mirrored,
        far,
        render_distance,
        lod_threshold: viewport.get_mesh_lod_threshold(),
        depth_mapping: compute_depth_mapping(
            near,
            far,
            pack_far,
            node.get_projection() == ProjectionType::ORTHOGONAL,
        ),
    }
}

pub fn compute_frustum(node: &Gd<Camera3D>) -> CullingVolume {
    let size = node.get_viewport().map_or([1; 2], |viewport| get_render_size(&viewport));
    let far = node.get_far();
    CullingVolume::from_frustum(
        compute_projection(node, size, far),
        &to_affine(node.get_camera_transform()),
        far,
    )
}

/// The projection of `node` with another far plane, in OpenGL's convention.
fn compute_projection(node: &Camera3D, size: [u32; 2], far: f32) -> Mat4 {
    let aspect = size[0] as f32 / size[1] as f32;
    let near = node.get_near();
    let keeps_width = node.get_keep_aspect_mode() == KeepAspect::WIDTH;
    match node.get_projection() {
        ProjectionType::ORTHOGONAL => {
            to_mat4(Projection::create_orthogonal_aspect(node.get_size(), aspect, near, far, keeps_width))
        }
        ProjectionType::FRUSTUM => to_mat4(Projection::create_frustum_aspect(
            node.get_size(),
            aspect,
            node.get_frustum_offset(),
            near,
            far,
            keeps_width,
        )),
        _ if keeps_width => to_mat4(Projection::create_perspective(node.get_fov(), aspect, near, far, true)),
        // The OpenGL reference uses the same function, so both get the same bits.
        _ => {
            Camera::perspective(node.get_fov().to_radians(), near, far / Camera::FAR_PLANE_FACTOR, size)
                .projection
        }
    }
}

/// The size of a viewport's 3D buffers.
pub fn get_render_size(viewport: &Gd<Viewport>) -> [u32; 2] {
    let size = match viewport.clone().try_cast::<SubViewport>() {
        Ok(viewport) => viewport.get_size().to_vector2(),
        Err(window) => (window.get_visible_rect().size * window.get_stretch_transform().scale()).round(),
    };
    (size * viewport.get_scaling_3d_scale()).to_array().map(|extent| (extent as u32).max(1))
}
