//! The per-draw uniforms.

use gdiris_pack::plan::GeometryKind;
use gdiris_pack::{Value, ValueType};
use gdiris_world::SkyDraw;
use glam::camera::rh::proj::opengl;
use glam::{Mat4, UVec2, UVec4, Vec4, vec4};

#[derive(Clone, Copy)]
pub(crate) struct DrawState {
    pub model_view: Mat4,
    pub projection: Mat4,
    pub render_stage: i32,
    pub alpha_reference: f32,
    pub atlas_size: UVec2,
    pub blend_factors: UVec4,
    /// The transform, colour, texture coordinate transform and light of the mesh.
    pub mesh: SkyDraw,
}

impl Default for DrawState {
    /// The state of a full-screen pass.
    fn default() -> Self {
        Self {
            model_view: Mat4::IDENTITY,
            projection: opengl::orthographic(0.0, 1.0, 0.0, 1.0, -1.0, 1.0),
            render_stage: 0,
            alpha_reference: 0.0,
            atlas_size: UVec2::ZERO,
            blend_factors: UVec4::ZERO,
            mesh: SkyDraw {
                kind: GeometryKind::TerrainSolid,
                transform: Mat4::IDENTITY,
                color: Vec4::ONE,
                uv_transform: vec4(1.0, 1.0, 0.0, 0.0),
                light: [240.0; 2],
            },
        }
    }
}

pub(crate) type Formula = fn(&DrawState) -> Value;

/// The only uniform that changes between the chunks of one draw.
pub(crate) const MESH_MATRIX: &str = "meshMatrix";

/// Returns the function that computes the uniform `name`, or `None` if it is not a per-draw uniform.
pub(crate) fn find_formula(name: &str) -> Option<Formula> {
    Some(match name {
        "modelViewMatrix" => |state| encode_matrix(state.model_view),
        "modelViewMatrixInverse" => |state| encode_matrix(state.model_view.inverse()),
        "projectionMatrix" => |state| encode_matrix(state.projection),
        "projectionMatrixInverse" => |state| encode_matrix(state.projection.inverse()),
        "modelViewProjectionMatrix" => |state| encode_matrix(state.projection * state.model_view),
        // A model-view matrix is rigid, so its upper 3x3 block is the normal matrix.
        "normalMatrix" => |state| encode_matrix(state.model_view),
        "renderStage" => |state| encode_vector(Vec4::splat(state.render_stage as f32)),
        "alphaTestRef" => |state| encode_vector(Vec4::splat(state.alpha_reference)),
        "atlasSize" => |state| encode_vector(state.atlas_size.extend(0).extend(0).as_vec4()),
        "blendFunc" => |state| encode_vector(state.blend_factors.as_vec4()),
        MESH_MATRIX => |state| encode_matrix(state.mesh.transform),
        "meshNormalMatrix" => |state| encode_matrix(state.mesh.transform.inverse().transpose()),
        "meshColor" => |state| encode_vector(state.mesh.color),
        "meshTexCoord" => |state| encode_vector(state.mesh.uv_transform),
        "meshLight" => |state| encode_vector(vec4(state.mesh.light[0], state.mesh.light[1], 0.0, 0.0)),
        _ => return None,
    })
}

/// Converts `matrix` to a value. A uniform of a smaller type uses the leading rows and columns.
pub(crate) fn encode_matrix(matrix: Mat4) -> Value {
    Value { ty: ValueType::matrix(4), columns: matrix.as_dmat4().to_cols_array_2d() }
}

fn encode_vector(vector: Vec4) -> Value {
    encode_matrix(Mat4::from_cols(vector, Vec4::ZERO, Vec4::ZERO, Vec4::ZERO))
}
