//! Reads a `GridMap`, which signals no edit and whose own instances are not accessible.

use std::collections::BTreeMap;
use std::sync::Arc;

use gdiris_scene::ShadowCasting;
use gdiris_scene::grid::{Cell, GridPartition, PatchKey};
use glam::Affine3A;
use godot::classes::{GridMap, Mesh, MeshLibrary};
use godot::prelude::*;
use rustc_hash::FxHashSet;

use super::snapshot::to_shadow_casting;
use crate::connection::ChangeFlag;
use crate::convert::{to_affine, to_vec3};

/// The cells of one region that show one mesh.
pub struct Patch {
    pub mesh: Gd<Mesh>,
    pub shadow_casting: ShadowCasting,
    pub transforms: Arc<[Affine3A]>,
}

/// The properties that apply to all cells.
#[derive(PartialEq)]
struct GridLayout {
    library: Option<Gd<MeshLibrary>>,
    first_cell_center: Vector3,
    cell_size: Vector3,
    cell_scale: f32,
}

impl GridLayout {
    fn from_node(node: &GridMap) -> Self {
        Self {
            library: node.get_mesh_library(),
            first_cell_center: node.map_to_local(Vector3i::ZERO),
            cell_size: node.get_cell_size(),
            cell_scale: node.get_cell_scale(),
        }
    }
}

pub struct GridMapReader {
    layout: GridLayout,
    library_change: Option<ChangeFlag>,
    items: FxHashSet<i32>,
    /// The cells as the node serializes them, which is by far the fastest way to read them.
    packed_cells: PackedInt32Array,
}

impl GridMapReader {
    /// Starts with no cells.
    pub fn new(node: &GridMap) -> Self {
        let layout = GridLayout::from_node(node);
        Self {
            library_change: layout.library.clone().map(|library| ChangeFlag::new(library.upcast())),
            items: layout.library.iter().flat_map(|library| library.get_item_list().to_vec()).collect(),
            layout,
            packed_cells: PackedInt32Array::new(),
        }
    }

    /// Whether the library and the spacing are unchanged. If not, a new reader is needed.
    pub fn is_current(&self, node: &GridMap) -> bool {
        self.layout == GridLayout::from_node(node)
            && !self.library_change.as_ref().is_some_and(ChangeFlag::is_set)
    }

    /// The patches that have changed since the last call, with `None` for one that is now empty.
    pub fn read_changed_patches(&mut self, node: &GridMap) -> BTreeMap<PatchKey, Option<Patch>> {
        let data = node.get("data").try_to::<VarDictionary>().unwrap_or_default();
        let packed_cells = data.get_or_nil("cells").try_to::<PackedInt32Array>().unwrap_or_default();
        if packed_cells.as_slice() == self.packed_cells.as_slice() {
            return BTreeMap::new();
        }
        let partition = GridPartition::from_cell_size(to_vec3(self.layout.cell_size));
        let changed = partition.find_changed_patches(
            self.packed_cells.as_slice().as_chunks().0,
            packed_cells.as_slice().as_chunks().0,
        );
        self.packed_cells = packed_cells;
        changed
            .into_iter()
            .map(|(key, cells)| (key, self.build_patch(node, key.item.into(), &cells)))
            .collect()
    }

    fn build_patch(&self, node: &GridMap, item: i32, cells: &[Cell]) -> Option<Patch> {
        let library =
            self.layout.library.as_ref().filter(|_| !cells.is_empty() && self.items.contains(&item))?;
        let item_transform = library.get_item_mesh_transform(item);
        let compute_transform = |cell: &Cell| {
            let basis =
                node.get_basis_with_orthogonal_index(cell.orientation.into()) * self.layout.cell_scale;
            let origin = Vector3::from_array(cell.position.as_vec3().to_array()) * self.layout.cell_size
                + self.layout.first_cell_center;
            to_affine(Transform3D::new(basis, origin) * item_transform)
        };
        Some(Patch {
            mesh: library.get_item_mesh(item)?,
            shadow_casting: to_shadow_casting(library.get_item_mesh_cast_shadow(item)),
            transforms: cells.iter().map(compute_transform).collect(),
        })
    }
}
