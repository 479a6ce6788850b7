//! Splits large triangles into small ones.
//!
//! Packs distort the shadow map and compute light and fog only at vertices, because Minecraft's faces are one block wide.

mod cache;
mod instances;
mod split;

use glam::{Mat3A, Vec3};

pub use cache::{TessellatedMesh, Tessellation, TessellationCache, TessellationRequest};
pub use instances::InstanceTessellations;

use crate::Bounds;
use crate::mesh::{MeshData, SurfaceData};

/// In meters. The diagonal of a block's face is shorter.
const MAX_EDGE_LENGTH: f32 = 1.5;

/// The scale of an instance along each axis, as the exponent of the nearest power of two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct QuantizedScale([i8; 3]);

impl QuantizedScale {
    pub fn from_basis(basis: Mat3A) -> Self {
        let axes = [basis.x_axis, basis.y_axis, basis.z_axis];
        Self(axes.map(|axis| axis.length().log2().round().clamp(-40.0, 40.0) as i8))
    }

    /// The largest scale that is quantized to this one.
    pub fn to_upper_bound(self) -> Vec3 {
        Vec3::from_array(self.0.map(|exponent| (f32::from(exponent) + 0.5).exp2()))
    }

    /// The diagonal of `bounds` in multiples of the maximum edge length, or 0 if they are not finite. A mesh whose
    /// diagonal is at most 1 needs no tessellation.
    pub fn measure_diagonal(self, bounds: Bounds) -> f32 {
        if bounds.is_finite() { (bounds.size() * self.to_edge_units()).length() } else { 0.0 }
    }

    /// Whether `triangle_count` triangles are too few to cover the largest face of `bounds` with small ones.
    pub fn is_coarse(self, bounds: Bounds, triangle_count: usize) -> bool {
        let Vec3 { x, y, z } = bounds.size() * self.to_edge_units();
        (triangle_count as f32) < 2.0 * (x * y).max(y * z).max(z * x)
    }

    /// Whether tessellation would split an edge of `data`.
    pub fn has_long_edge(self, data: &MeshData) -> bool {
        let metric = split::EdgeLengthMetric { scale: self.to_edge_units(), camera_local_position: None };
        let mut surfaces = data.surfaces.iter().filter_map(SurfaceData::decode_geometry);
        surfaces.any(|mut surface| split::split_long_edges(&mut surface, metric, 0).is_none())
    }

    /// The scale at which edges may be `2^exponent` times as long.
    fn reduce_by(self, exponent: usize) -> Self {
        Self(self.0.map(|own| own.saturating_sub(exponent.min(100) as i8)))
    }

    /// The factors from mesh units to multiples of the maximum edge length.
    fn to_edge_units(self) -> Vec3 {
        Vec3::from_array(self.0.map(|exponent| f32::from(exponent).exp2() / MAX_EDGE_LENGTH))
    }
}
