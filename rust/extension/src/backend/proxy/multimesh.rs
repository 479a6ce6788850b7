//! The backend's own multimeshes. An instance of a multimesh has only one material, so each surface needs its own.

use gdiris_scene::{MultiMeshFormat, to_rows};
use glam::Affine3A;
use godot::classes::RenderingServer;
use godot::classes::rendering_server::MultimeshTransformFormat;
use godot::prelude::*;

use crate::rid::{ServerRid, get_device, run_on_render_thread};

pub fn allocate_multimesh(mesh: Rid, format: MultiMeshFormat) -> ServerRid {
    let mut server = RenderingServer::singleton();
    let multimesh = ServerRid(server.multimesh_create());
    let transform_format = if format.has_2d_transforms {
        MultimeshTransformFormat::TRANSFORM_2D
    } else {
        MultimeshTransformFormat::TRANSFORM_3D
    };
    server
        .multimesh_allocate_data_ex(multimesh.0, format.instance_count.cast_signed(), transform_format)
        .color_format(format.has_colors)
        .custom_data_format(format.has_custom_data)
        .done();
    server.multimesh_set_mesh(multimesh.0, mesh);
    multimesh
}

pub fn create_static_multimesh(mesh: Rid, transforms: &[Affine3A]) -> ServerRid {
    let format = MultiMeshFormat::from_transform_count(transforms.len());
    let rows = transforms.iter().copied().flat_map(to_rows);
    let multimesh = allocate_multimesh(mesh, format);
    RenderingServer::singleton()
        .multimesh_set_buffer(multimesh.0, &rows.flat_map(|row| row.to_array()).collect());
    multimesh
}

/// Copies the instances on the GPU. Nothing signals a change to a multimesh, and comparing would cost more.
pub fn copy_multimesh(source: Rid, destinations: Vec<Rid>, format: MultiMeshFormat) {
    run_on_render_thread(move || {
        let mut server = RenderingServer::singleton();
        // Querying the bounds also makes the server upload pending changes.
        let bounds = server.multimesh_get_aabb(source);
        let buffer = server.multimesh_get_buffer_rd_rid(source);
        let visible_count = server.multimesh_get_visible_instances(source);
        for destination in destinations {
            get_device().buffer_copy(
                buffer,
                server.multimesh_get_buffer_rd_rid(destination),
                0,
                0,
                format.byte_size(),
            );
            server.multimesh_set_visible_instances(destination, visible_count);
            if server.multimesh_get_custom_aabb(destination) != bounds {
                server.multimesh_set_custom_aabb(destination, bounds);
            }
        }
    });
}
