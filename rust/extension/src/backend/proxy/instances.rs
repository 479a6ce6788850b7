//! The server instances that draw one extracted instance.

use gdiris_scene::culling::DISPLACEMENT_MARGIN;
use gdiris_scene::sorting::compute_mesh_sort_offset;
use gdiris_scene::{Geometry, Instance, MaterialKey};
use glam::Affine3A;
use godot::classes::RenderingServer;
use godot::classes::rendering_server::{ShadowCastingSetting, VisibilityRangeFadeMode};
use godot::obj::EngineEnum;
use godot::prelude::*;

use super::meshes::ProxyMesh;
use super::multimesh::{allocate_multimesh, copy_multimesh, create_static_multimesh};
use crate::convert::{to_aabb, to_handle, to_rid, to_transform};
use crate::rid::{ServerRid, run_on_render_thread};

#[derive(Clone, Copy, PartialEq)]
pub enum ProxyPurpose {
    /// Draws with the pack's materials. Godot sorts blended instances by depth, and instances only those that end up
    /// adjacent, unless `sorts_by_mesh` is set.
    Pack { sorts_by_mesh: bool },
    /// Draws with the game's materials, and casts Godot's own shadows.
    Passthrough,
}

/// One server instance to create.
pub struct ProxyDescription {
    pub scenario: Rid,
    pub layers: u32,
    /// For each surface. `None` skips it.
    pub materials: Vec<Option<Rid>>,
    pub purpose: ProxyPurpose,
}

/// Returns the server instances that draw surfaces with the given materials.
pub type DescribeProxies<'a> = dyn FnMut(&[Option<MaterialKey>]) -> Vec<ProxyDescription> + 'a;

/// Fields drop in declaration order: instances before the multimeshes and the mesh that they draw.
pub struct RenderProxy {
    instances: Vec<ServerRid>,
    /// Those of `instances` that draw with the game's materials.
    passthrough_instances: Vec<Rid>,
    multimeshes: Vec<ServerRid>,
    _mesh: Option<ProxyMesh>,
    null_material: Rid,
    blend_shape_weights: Vec<f32>,
}

impl RenderProxy {
    /// `mesh` must be given if the instance's geometry has one. An invisible instance gets no server instances.
    pub fn new(
        instance: &Instance,
        mesh: Option<ProxyMesh>,
        null_material: Rid,
        describe: &mut DescribeProxies,
    ) -> Self {
        let mut proxy = Self {
            instances: Vec::new(),
            passthrough_instances: Vec::new(),
            multimeshes: Vec::new(),
            _mesh: None,
            null_material,
            blend_shape_weights: Vec::new(),
        };
        if instance.settings.is_visible {
            for surfaces in &instance.passes {
                proxy.add_pass(instance, mesh.as_ref(), surfaces, describe);
            }
        }
        proxy._mesh = mesh;
        proxy.set_transform(instance.transform);
        proxy.animate(instance);
        proxy
    }

    pub fn set_transform(&self, transform: Affine3A) {
        let mut server = RenderingServer::singleton();
        for instance in &self.instances {
            server.instance_set_transform(instance.0, to_transform(transform));
        }
    }

    /// Applies the blend shape weights, and copies what only the server has: a multimesh's instances, and instance
    /// shader parameters.
    pub fn animate(&mut self, instance: &Instance) {
        self.blend_shape_weights.resize(instance.blend_shape_weights.len(), 0.0);
        for (index, (applied, &weight)) in
            (0..).zip(self.blend_shape_weights.iter_mut().zip(&instance.blend_shape_weights))
        {
            if std::mem::replace(applied, weight) != weight {
                for proxy in &self.instances {
                    RenderingServer::singleton().instance_set_blend_shape_weight(proxy.0, index, weight);
                }
            }
        }
        if let Geometry::MultiMesh { multimesh, format, .. } = instance.geometry
            && !self.multimeshes.is_empty()
        {
            copy_multimesh(to_rid(multimesh), self.multimeshes.iter().map(|copy| copy.0).collect(), format);
        }
        let original = to_rid(instance.original);
        if !self.passthrough_instances.is_empty() && original.is_valid() {
            copy_shader_parameters(original, self.passthrough_instances.clone());
        }
    }

    fn add_pass(
        &mut self,
        instance: &Instance,
        mesh: Option<&ProxyMesh>,
        surfaces: &[Option<MaterialKey>],
        describe: &mut DescribeProxies,
    ) {
        match (&instance.geometry, mesh) {
            (&Geometry::Server { mesh: base, .. } | &Geometry::Particles { particles: base, .. }, _) => {
                self.add_instances(instance, to_rid(base), describe(surfaces));
            }
            (Geometry::Mesh { .. }, Some(mesh)) => {
                self.add_instances(instance, mesh.rid(), describe(surfaces));
            }
            (Geometry::MultiMesh { format, .. }, _) if format.instance_count == 0 => {}
            (&Geometry::MultiMesh { multimesh, format, .. }, Some(mesh)) => {
                if mesh.tessellation.is_none() && surfaces.iter().all(|material| *material == surfaces[0]) {
                    self.add_instances(instance, to_rid(multimesh), describe(&surfaces[..1]));
                } else {
                    self.add_multimeshes(instance, mesh, surfaces, describe, |surface| {
                        allocate_multimesh(surface, format)
                    });
                }
            }
            (Geometry::Cells { transforms, .. }, Some(mesh)) => {
                self.add_multimeshes(instance, mesh, surfaces, describe, |surface| {
                    create_static_multimesh(surface, transforms)
                });
            }
            (_, None) => {}
        }
    }

    fn add_multimeshes(
        &mut self,
        instance: &Instance,
        mesh: &ProxyMesh,
        surfaces: &[Option<MaterialKey>],
        describe: &mut DescribeProxies,
        create_multimesh: impl Fn(Rid) -> ServerRid,
    ) {
        for (surface, material) in mesh.list_surface_meshes().into_iter().zip(surfaces) {
            let descriptions = describe(&[*material]);
            if !descriptions.is_empty() {
                let multimesh = create_multimesh(surface);
                self.add_instances(instance, multimesh.0, descriptions);
                self.multimeshes.push(multimesh);
            }
        }
    }

    fn add_instances(&mut self, instance: &Instance, base: Rid, descriptions: Vec<ProxyDescription>) {
        let mut server = RenderingServer::singleton();
        for description in descriptions {
            let proxy = create_instance(base, description.scenario, description.layers);
            self.configure_instance(proxy.0, instance, &description.materials);
            match description.purpose {
                ProxyPurpose::Pack { sorts_by_mesh: false } => {}
                ProxyPurpose::Pack { sorts_by_mesh: true } => {
                    server.instance_set_pivot_data(proxy.0, compute_mesh_sort_offset(to_handle(base)), true);
                }
                ProxyPurpose::Passthrough => {
                    let setting = ShadowCastingSetting::from_ord(instance.settings.shadow_casting as i32);
                    server.instance_geometry_set_cast_shadows_setting(proxy.0, setting);
                    self.passthrough_instances.push(proxy.0);
                }
            }
            self.instances.push(proxy);
        }
    }

    fn configure_instance(&self, proxy: Rid, instance: &Instance, materials: &[Option<Rid>]) {
        let mut server = RenderingServer::singleton();
        let has_one_material = materials.len() == 1;
        for (index, material) in (0..).zip(materials) {
            let material = material.unwrap_or(self.null_material);
            if has_one_material {
                server.instance_geometry_set_material_override(proxy, material);
            } else {
                server.instance_set_surface_override_material(proxy, index, material);
            }
        }
        if let Geometry::Mesh { skeleton: Some(skeleton), .. } = instance.geometry {
            server.instance_attach_skeleton(proxy, to_rid(skeleton));
        }
        let settings = instance.settings;
        let [begin, end] = settings.visibility_range;
        server.instance_set_custom_aabb(proxy, to_aabb(settings.custom_bounds));
        server.instance_set_extra_visibility_margin(proxy, settings.cull_margin + DISPLACEMENT_MARGIN);
        server.instance_geometry_set_lod_bias(proxy, settings.lod_bias);
        server.instance_geometry_set_visibility_range(
            proxy,
            begin,
            end,
            0.0,
            0.0,
            VisibilityRangeFadeMode::DISABLED,
        );
        server.instance_set_pivot_data(proxy, settings.sorting_offset, settings.sorts_by_bounds_center);
    }
}

/// An instance that casts none of Godot's own shadows.
pub fn create_instance(base: Rid, scenario: Rid, layers: u32) -> ServerRid {
    let mut server = RenderingServer::singleton();
    let instance = ServerRid(server.instance_create2(base, scenario));
    server.instance_set_layer_mask(instance.0, layers);
    server.instance_geometry_set_cast_shadows_setting(instance.0, ShadowCastingSetting::OFF);
    instance
}

/// Listing an instance's parameters from any thread but the render thread crashes Godot.
fn copy_shader_parameters(source: Rid, destinations: Vec<Rid>) {
    run_on_render_thread(move || {
        let mut server = RenderingServer::singleton();
        for parameter in server.instance_geometry_get_shader_parameter_list(source).iter_shared() {
            let name = StringName::from(&parameter.get_or_nil("name").to_string());
            let value = server.instance_geometry_get_shader_parameter(source, &name);
            for &destination in &destinations {
                server.instance_geometry_set_shader_parameter(destination, &name, &value);
            }
        }
    });
}
