//! Lists the surfaces that a pack does not draw, or draws without one of their features.

use std::rc::Rc;

use gdiris_scene::{ExtractedScene, MaterialKey};
use godot::classes::base_material_3d::{
    AlphaAntiAliasing, DepthDrawMode, DiffuseMode, Feature, Flags, SpecularMode, Transparency,
};
use godot::classes::geometry_instance_3d::VisibilityRangeFadeMode;
use godot::classes::{BaseMaterial3D, Decal, GeometryInstance3D, LightmapGi, VoxelGi};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::materials::MaterialEntry;
use super::node_kind::NodeKind;
use super::snapshot::NodeSnapshot;

/// A property's name, and whether it differs from its default value.
type PropertyState = (&'static str, bool);

/// The properties of `BaseMaterial3D` that do not reach a pack. A property that only configures one of these, such as
/// `rim_tint`, is covered by it.
fn read_ignored_material_properties(material: &BaseMaterial3D) -> [PropertyState; 19] {
    [
        ("alpha_antialiasing_mode", material.get_alpha_antialiasing() != AlphaAntiAliasing::OFF),
        ("anisotropy_enabled", material.get_feature(Feature::ANISOTROPY)),
        ("ao_on_uv2", material.get_flag(Flags::AO_ON_UV2)),
        ("backlight_enabled", material.get_feature(Feature::BACKLIGHT)),
        ("bent_normal_enabled", material.get_feature(Feature::BENT_NORMAL_MAPPING)),
        ("clearcoat_enabled", material.get_feature(Feature::CLEARCOAT)),
        ("depth_draw_mode", material.get_depth_draw_mode() != DepthDrawMode::OPAQUE_ONLY),
        ("detail_enabled", material.get_feature(Feature::DETAIL)),
        ("diffuse_mode", material.get_diffuse_mode() != DiffuseMode::BURLEY),
        ("disable_ambient_light", material.get_flag(Flags::DISABLE_AMBIENT_LIGHT)),
        ("disable_fog", material.get_flag(Flags::DISABLE_FOG)),
        ("disable_receive_shadows", material.get_flag(Flags::DONT_RECEIVE_SHADOWS)),
        ("disable_specular_occlusion", material.get_flag(Flags::DISABLE_SPECULAR_OCCLUSION)),
        ("emission_on_uv2", material.get_flag(Flags::EMISSION_ON_UV2)),
        ("heightmap_enabled", material.get_feature(Feature::HEIGHT_MAPPING)),
        ("refraction_enabled", material.get_feature(Feature::REFRACTION)),
        ("rim_enabled", material.get_feature(Feature::RIM)),
        ("specular_mode", material.get_specular_mode() != SpecularMode::SCHLICK_GGX),
        ("subsurf_scatter_enabled", material.get_feature(Feature::SUBSURFACE_SCATTERING)),
    ]
}

/// The same for a node that has a visibility range. `gi_mode` has no effect without the global illumination that is
/// reported itself.
fn read_ignored_node_properties(node: &GeometryInstance3D) -> [PropertyState; 3] {
    [
        ("visibility_range_begin_margin", node.get_visibility_range_begin_margin() != 0.0),
        ("visibility_range_end_margin", node.get_visibility_range_end_margin() != 0.0),
        (
            "visibility_range_fade_mode",
            node.get_visibility_range_fade_mode() != VisibilityRangeFadeMode::DISABLED,
        ),
    ]
}

#[derive(Clone, Serialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct UnsupportedSurface {
    /// The node's path.
    node: String,
    reason: String,
}

/// Collects the unsupported surfaces of one node after another.
pub struct SurfaceList<'a> {
    scene: &'a ExtractedScene,
    /// Each material is described once, however many nodes use it.
    material_reasons: FxHashMap<MaterialKey, Vec<String>>,
    surfaces: Vec<UnsupportedSurface>,
}

impl<'a> SurfaceList<'a> {
    pub fn new(scene: &'a ExtractedScene) -> Self {
        Self { scene, material_reasons: FxHashMap::default(), surfaces: Vec::new() }
    }

    pub fn add_node(
        &mut self,
        node: &Gd<Node3D>,
        kind: &NodeKind,
        snapshot: Option<&NodeSnapshot>,
        materials: &[Rc<MaterialEntry>],
    ) {
        let mut reasons = Vec::new();
        let has_visibility_range =
            snapshot.is_some_and(|snapshot| snapshot.settings.visibility_range != [0.0; 2]);
        if (snapshot.is_none() || has_visibility_range) && node.is_instance_valid() {
            let is_drawn_by_pack =
                materials.iter().any(|entry| self.scene.materials[&entry.key].kind.is_ok());
            if let Some(geometry) = kind.as_geometry_instance()
                && has_visibility_range
                && is_drawn_by_pack
            {
                reasons.extend(describe_ignored_properties(&read_ignored_node_properties(geometry)));
            } else if snapshot.is_none() {
                reasons.extend(describe_unextracted_node(node, kind));
            }
        }
        for entry in materials {
            let describe = || describe_material(entry, self.scene);
            reasons.extend_from_slice(self.material_reasons.entry(entry.key).or_insert_with(describe));
        }
        if !reasons.is_empty() && node.is_instance_valid() && node.is_inside_tree() {
            let path = node.get_path().to_string();
            self.surfaces
                .extend(reasons.into_iter().map(|reason| UnsupportedSurface { node: path.clone(), reason }));
        }
    }

    /// Returns the surfaces, sorted and without duplicates.
    pub fn finish(mut self) -> Vec<UnsupportedSurface> {
        self.surfaces.sort();
        self.surfaces.dedup();
        self.surfaces
    }
}

fn describe_unextracted_node(node: &Gd<Node3D>, kind: &NodeKind) -> Option<String> {
    match kind {
        NodeKind::Other(_) if node.clone().try_cast::<GeometryInstance3D>().is_ok() => {
            Some(format!("drawn by Godot: a pack cannot draw a {}", node.get_class()))
        }
        NodeKind::Other(_) if is_surface_effect(node) => {
            Some(format!("a {} does not affect what the pack draws", node.get_class()))
        }
        NodeKind::GpuParticles(particles) if particles.get_draw_pass_mesh(0).is_some() => {
            Some("drawn by Godot: its draw passes have different materials".into())
        }
        _ => None,
    }
}

fn describe_material(entry: &MaterialEntry, scene: &ExtractedScene) -> Vec<String> {
    match (scene.materials[&entry.key].kind, entry.as_standard()) {
        (Err(reason), _) => vec![format!("drawn by Godot: {reason}")],
        (Ok(_), Some(material)) => {
            let mut reasons = describe_ignored_properties(&read_ignored_material_properties(material));
            if material.get_transparency() == Transparency::ALPHA_HASH {
                reasons.push("drawn with an alpha test in place of the alpha hash".into());
            }
            reasons
        }
        (Ok(_), None) => Vec::new(),
    }
}

fn is_surface_effect(node: &Gd<Node3D>) -> bool {
    node.clone().try_cast::<Decal>().is_ok()
        || node.clone().try_cast::<LightmapGi>().is_ok()
        || node.clone().try_cast::<VoxelGi>().is_ok()
}

fn describe_ignored_properties(properties: &[PropertyState]) -> Vec<String> {
    properties
        .iter()
        .filter(|(_, is_set)| *is_set)
        .map(|(name, _)| format!("drawn without {name}, which has no counterpart in a pack"))
        .collect()
}
