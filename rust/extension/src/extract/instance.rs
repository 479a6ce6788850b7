//! `IrisInstance`, which describes an instance that a game creates in the `RenderingServer`.

use godot::classes::{IGeometryInstance3D, Material};
use godot::prelude::*;

/// Makes a shader pack draw a mesh that exists only in the `RenderingServer`.
///
/// Add one for each such instance, with the instance's transform. It draws nothing itself. While a pack runs, the
/// pack draws [member mesh] at this node, and [member instance] is hidden from the pack's camera. Move, hide and free
/// the node with the instance.
#[derive(GodotClass)]
#[class(init, base = GeometryInstance3D)]
pub struct IrisInstance {
    base: Base<godot::classes::GeometryInstance3D>,
    /// Your own instance, which Godot draws when no pack runs. Set it once, before the node enters the tree.
    #[var]
    #[init(val = Rid::Invalid)]
    pub instance: Rid,
    /// A mesh of the `RenderingServer`.
    #[var]
    #[init(val = Rid::Invalid)]
    pub mesh: Rid,
    /// An array, with a [Material] for each of the mesh's surfaces.
    #[var]
    #[init(val = VarArray::new().to_variant())]
    materials: Variant,
}

#[godot_api]
impl IGeometryInstance3D for IrisInstance {
    fn get_aabb(&self) -> Aabb {
        Aabb::default()
    }
}

impl IrisInstance {
    /// The property is a `Variant` because an array type would reject either typed arrays or untyped ones.
    pub fn list_materials(&self) -> Vec<Option<Gd<Material>>> {
        let array = self.materials.try_to::<AnyArray>();
        array.iter().flat_map(AnyArray::iter_shared).map(|material| material.try_to().ok()).collect()
    }
}
