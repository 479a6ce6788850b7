//! The materials and meshes that one node uses.

use std::rc::Rc;

use gdiris_pack::Diagnostic;
use gdiris_scene::material::NodeContext;
use gdiris_scene::tessellation::QuantizedScale;
use gdiris_scene::{ExtractedScene, MaterialKey, MeshKey};
use godot::classes::{Material, Mesh};
use godot::prelude::*;
use smallvec::SmallVec;

use super::materials::{MaterialEntry, MaterialSource, MaterialTable};
use super::meshes::{MeshEntry, MeshTable, ReadPurpose};

/// Keeps the entries in the extracted scene for as long as it lives.
#[derive(Default)]
pub struct UsedResources {
    materials: SmallVec<Rc<MaterialEntry>, 1>,
    meshes: SmallVec<Rc<MeshEntry>, 1>,
}

impl UsedResources {
    pub fn materials(&self) -> &[Rc<MaterialEntry>] {
        &self.materials
    }

    /// Polls the materials. Returns `false` if a material or a mesh needs a new key.
    pub fn poll(
        &self,
        materials: &mut MaterialTable,
        meshes: &MeshTable,
        scene: &mut ExtractedScene,
    ) -> Result<bool, Diagnostic> {
        let mut is_current = self.meshes.iter().all(|mesh| meshes.poll(mesh));
        for material in &self.materials {
            is_current &= materials.poll(material, scene)?;
        }
        Ok(is_current)
    }

    /// Adds the materials of a node's surfaces, and returns them as [`gdiris_scene::Instance::passes`].
    pub fn add_materials(
        &mut self,
        sources: &[MaterialSource],
        overlay: Option<Gd<Material>>,
        context: &NodeContext,
        table: &mut MaterialTable,
        scene: &mut ExtractedScene,
    ) -> Result<Vec<Vec<Option<MaterialKey>>>, Diagnostic> {
        let base_pass: Vec<_> = sources.iter().cloned().map(Some).collect();
        let overlay_pass =
            vec![overlay.map(|overlay| MaterialSource::Material(Some(overlay))); sources.len()];
        let mut passes = Vec::new();
        for mut pass in [base_pass, overlay_pass] {
            while pass.iter().any(Option::is_some) {
                let mut keys = vec![None; pass.len()];
                for (key, slot) in keys.iter_mut().zip(&mut pass) {
                    let Some(source) = slot.take() else { continue };
                    let entry = table.get(source, context, scene)?;
                    *key = Some(entry.key);
                    *slot = entry.next_pass.clone().map(|material| MaterialSource::Material(Some(material)));
                    add_unique(&mut self.materials, entry);
                }
                passes.push(keys);
            }
        }
        Ok(passes)
    }

    /// Adds a mesh that is drawn with `passes` at `scale`, and requests its vertex data if that is needed.
    pub fn add_mesh(
        &mut self,
        mesh: &Gd<Mesh>,
        scale: QuantizedScale,
        passes: &[Vec<Option<MaterialKey>>],
        table: &mut MeshTable,
        scene: &mut ExtractedScene,
    ) -> MeshKey {
        let entry = table.get(mesh, scene);
        let materials = passes.iter().flatten().flatten().map(|key| &scene.materials[key]);
        for material in materials.filter(|material| material.needs_mesh_data()) {
            let purpose = match material.kind {
                Ok(_) if material.is_voxel() => ReadPurpose::VoxelAnalysis,
                Ok(_) => ReadPurpose::Tessellation,
                Err(_) => ReadPurpose::Analysis,
            };
            table.request_data(&entry, scale, purpose);
        }
        let key = entry.key;
        add_unique(&mut self.meshes, entry);
        key
    }
}

fn add_unique<T>(entries: &mut SmallVec<Rc<T>, 1>, entry: Rc<T>) {
    if !entries.iter().any(|other| Rc::ptr_eq(other, &entry)) {
        entries.push(entry);
    }
}
