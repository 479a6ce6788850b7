//! Reads the instances of a still `MultiMesh`, so that they can block sky light.
//!
//! Godot signals no change to them, and reading them may wait for the GPU. So their bounds and their count are compared
//! instead, and they are read once those have settled.

use gdiris_scene::tessellation::QuantizedScale;
use gdiris_scene::{ExtractedScene, Geometry, InstanceKey};
use godot::classes::{MultiMesh, RenderingServer};
use godot::prelude::*;

use super::meshes::MeshTable;
use crate::rid::query_render_thread;

/// The number of frames between two comparisons.
const COMPARISON_INTERVAL: u64 = 16;
/// An edit may leave the bounds as they are, so a small multimesh that a script created is read again after this many
/// frames.
const VERIFICATION_INTERVAL: u64 = 128;
const MAX_VERIFIED_INSTANCE_COUNT: u32 = 4096;
/// More instances than this are ground cover, and take too long to read.
const MAX_INSTANCE_COUNT: u32 = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
struct Fingerprint {
    multimesh: Rid,
    bounds: Aabb,
    instance_count: u32,
    /// Negative if all instances are visible.
    visible_count: i32,
}

#[derive(Default)]
pub struct MultiMeshReader {
    fingerprint: Option<Fingerprint>,
    next_comparison_frame: u64,
    /// The frame in which the instances with this fingerprint were last read.
    read_frame: Option<u64>,
}

impl MultiMeshReader {
    /// Updates the `multimesh_transforms` of the instance `key`, which shows `multimesh`.
    pub fn poll(
        &mut self,
        key: InstanceKey,
        multimesh: &Gd<MultiMesh>,
        scene: &mut ExtractedScene,
        meshes: &mut MeshTable,
        frame: u64,
    ) {
        let Some(instance) = scene.instances.get(&key).filter(|_| frame >= self.next_comparison_frame) else {
            return;
        };
        let Geometry::MultiMesh { mesh, format, .. } = instance.geometry else { return };
        let scale = QuantizedScale::from_basis(instance.transform.matrix3);
        if format.instance_count > MAX_INSTANCE_COUNT
            || !scene.may_block_sky_light(instance)
            || scale.measure_diagonal(scene.meshes[&mesh].bounds) <= 1.0
        {
            *self = Self::default();
            return scene.set_multimesh_transforms(key, None);
        }

        let rid = multimesh.get_rid();
        let bounds = query_render_thread(move || Some(RenderingServer::singleton().multimesh_get_aabb(rid)));
        let fingerprint = Fingerprint {
            multimesh: rid,
            bounds: bounds.unwrap_or_default(),
            instance_count: format.instance_count,
            visible_count: multimesh.get_visible_instance_count(),
        };
        let previous = self.fingerprint.replace(fingerprint);
        let is_read_due = if previous == Some(fingerprint) {
            let is_verified =
                format.instance_count <= MAX_VERIFIED_INSTANCE_COUNT && multimesh.get_path().is_empty();
            !scene.multimesh_transforms.contains_key(&key)
                || self
                    .read_frame
                    .is_none_or(|read_frame| is_verified && frame >= read_frame + VERIFICATION_INTERVAL)
        } else {
            // The previous instances stay for one interval, so that a single edit does not let light in meanwhile.
            if self.read_frame.take().is_none() {
                scene.set_multimesh_transforms(key, None);
            }
            previous.is_none() && scene.changes.is_loading
        };
        if is_read_due {
            let read_buffer = move || Some(RenderingServer::singleton().multimesh_get_buffer(rid).to_vec());
            let Some(buffer) = meshes.read_within_budget(|| query_render_thread(read_buffer)) else { return };
            let visible_count = usize::try_from(fingerprint.visible_count).unwrap_or(usize::MAX);
            let transforms = format.decode_transforms(&buffer).take(visible_count).collect();
            scene.set_multimesh_transforms(key, Some(transforms));
            self.read_frame = Some(frame);
        }
        self.next_comparison_frame = frame + COMPARISON_INTERVAL;
    }
}
