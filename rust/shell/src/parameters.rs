//! Maps an extracted material to the uniforms of the shell.

use gdiris_pack::plan::{Comparison, Draw, IdMaps};
use gdiris_pack::{FramePlan, Value};
use gdiris_scene::ResourceHandle;
use gdiris_scene::material::{
    DistanceFadeMode, ExtractedMaterial, MaterialDescriptor, Opacity, PbrInputs, SurfaceMaps, TextureBinding,
    VisibleFaces,
};
use gdiris_world::{SkyDraw, atlas, get_block_traits};
use glam::{Vec3, Vec4};

/// `MC_HAND_DEPTH`.
const HAND_DEPTH: f32 = 0.125;
/// The normals at the silhouette of a closed, smooth mesh point slightly away from the camera, and must not be flipped.
const MIN_BACK_FACE_COSINE: f32 = 0.3;

/// Packs tune their water to Minecraft's gray texture, and take white for foam.
const WATER_GRAY: f32 = 0.65;
const MAX_BLOCK_LIGHT: f32 = 240.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Parameter {
    Value(Value),
    /// A texture of the `RenderingServer`. An absent texture is white.
    Texture(Option<ResourceHandle>),
}

/// Parameters by their names in the shell. One that is not listed has the default of its declaration.
pub type ParameterList = Vec<(&'static str, Parameter)>;

/// The textures that a backend provides.
pub struct SharedTextures {
    /// The albedo, normal and specular maps of a voxel material's atlas, or else the default ones.
    pub maps: [ResourceHandle; 3],
    pub block_table: ResourceHandle,
    pub light_grid: ResourceHandle,
    pub sky_light: ResourceHandle,
}

fn to_value(components: impl Into<Value>) -> Parameter {
    Parameter::Value(components.into())
}

/// Returns the parameters of `material` that are the same in all of its draws.
pub fn list_material_parameters(
    material: &ExtractedMaterial,
    textures: &SharedTextures,
    plan: &FramePlan,
) -> ParameterList {
    let mut parameters = list_surface_parameters(material, plan);
    if let Some(inputs) = material.descriptor.pbr_inputs() {
        let block = get_block_attributes(material.metadata.block.as_deref().unwrap_or_default(), &plan.ids);
        parameters.extend(list_color_parameters(material, inputs));
        parameters.extend(list_pbr_parameters(&material.descriptor, inputs));
        parameters.extend(list_vertex_parameters(material));
        parameters.extend(list_light_parameters(&material.descriptor, inputs, block, textures));
    } else {
        parameters.extend(list_map_parameters(&material.descriptor, textures));
    }
    parameters
}

/// Returns the parameters that animate a part of the sky.
pub fn list_sky_parameters(draw: &SkyDraw) -> ParameterList {
    vec![
        ("iris_tint", to_value(draw.color.to_array())),
        ("iris_uv_transform", to_value(draw.uv_transform.to_array())),
        ("iris_surface_light", to_value(draw.light)),
    ]
}

/// The `mc_Entity.xy` and the emission of the block `name`. The empty name is no block.
pub fn get_block_attributes(name: &str, ids: &IdMaps) -> [f32; 3] {
    let id = if name.is_empty() { -1 } else { ids.block_id(name) };
    let traits = get_block_traits(name);
    [id as f32, if traits.fluid { 1.0 } else { -1.0 }, traits.emission.into()]
}

/// What the surface is in Minecraft's terms.
fn list_surface_parameters(material: &ExtractedMaterial, plan: &FramePlan) -> ParameterList {
    let entity_id = material.metadata.entity.as_ref().map_or(0, |name| plan.ids.entity_id(name));
    let mut parameters = vec![("iris_entity_id", to_value([entity_id]))];
    if material.is_terrain() {
        let settings = &plan.settings;
        let shading =
            [settings.old_lighting.into(), settings.ambient_occlusion_level, settings.separate_ao.into()];
        let size = match &material.descriptor.maps {
            SurfaceMaps::Tiles(tiles) => Some(tiles.0.size),
            SurfaceMaps::Standard(inputs) => inputs.albedo.map(|albedo| albedo.size.to_array()),
            SurfaceMaps::Sky(_) => None,
        };
        let size = size.unwrap_or_default().map(|extent| extent.max(1) as i32);
        parameters.extend([("iris_shading", to_value(shading)), ("iris_atlas_size", to_value(size))]);
    }
    parameters
}

/// The stored maps of a voxel or sky material.
fn list_map_parameters(descriptor: &MaterialDescriptor, textures: &SharedTextures) -> ParameterList {
    let mut maps = textures.maps;
    let mut parameters = vec![("iris_tint", to_value(descriptor.tint.to_array()))];
    if let SurfaceMaps::Sky(Some(texture)) = descriptor.maps {
        maps[0] = texture;
    }
    if let SurfaceMaps::Tiles(tiles) = &descriptor.maps {
        let layout = [tiles.0.column_count as f32, tiles.0.row_count as f32, atlas::INSET];
        parameters.extend([
            ("iris_atlas", to_value(layout)),
            ("iris_blocks", Parameter::Texture(Some(textures.block_table))),
        ]);
    }
    parameters.extend(
        ["iris_albedo", "iris_normals", "iris_specular"]
            .into_iter()
            .zip(maps.map(|map| Parameter::Texture(Some(map)))),
    );
    parameters
}

/// Splits the albedo color between `gl_Color` and the samples of `gtexture`.
fn list_color_parameters(material: &ExtractedMaterial, inputs: &PbrInputs) -> ParameterList {
    let is_solid = material.descriptor.opacity == Opacity::Solid;
    let color = if is_solid { material.descriptor.tint.with_w(1.0) } else { material.descriptor.tint };
    let (vertex_color, sample_factor) = if inputs.emission.texture.is_some() {
        (Vec4::ONE, color)
    } else {
        let gray = if material.metadata.is_water() && inputs.albedo.is_none() { WATER_GRAY } else { 1.0 };
        let emissive_color = color.truncate().max(inputs.emission_color.min(Vec3::ONE));
        // Many packs read the alpha of terrain's vertex color as ambient occlusion.
        let (vertex_alpha, sample_alpha) =
            if material.is_terrain() { (1.0, color.w) } else { (color.w, 1.0) };
        (emissive_color.extend(vertex_alpha), Vec3::splat(gray).extend(sample_alpha))
    };
    vec![
        ("iris_tint", to_value(vertex_color.to_array())),
        ("iris_albedo_factor", to_value(sample_factor.to_array())),
        ("iris_min_alpha", to_value([f32::from(is_solid)])),
    ]
}

/// The inputs of `material.gdshaderinc`.
fn list_pbr_parameters(descriptor: &MaterialDescriptor, inputs: &PbrInputs) -> ParameterList {
    let to_texture =
        |binding: Option<TextureBinding>| Parameter::Texture(binding.map(|binding| binding.handle));
    let is_linear =
        |binding: Option<TextureBinding>| i32::from(binding.is_some_and(|binding| binding.is_linear));
    let emission = inputs.emission;
    let flags = [is_linear(inputs.albedo), is_linear(emission.texture), emission.texture.is_some().into()];
    // Godot's reflectance at a specular of 0.5 is the usual 4%.
    let factors =
        [inputs.normal_scale, 0.16 * inputs.specular * inputs.specular, descriptor.is_unshaded.into()];
    let [fade_start, fade_end] = descriptor.distance_fade_range;
    let fades_by_origin = descriptor.distance_fade_mode == DistanceFadeMode::ObjectDither;
    vec![
        ("iris_albedo", to_texture(inputs.albedo)),
        ("iris_normals", to_texture(inputs.normal)),
        ("iris_occlusion", to_texture(inputs.occlusion.texture)),
        ("iris_specular", to_texture(inputs.roughness.texture)),
        ("iris_metallic", to_texture(inputs.metallic.texture)),
        ("iris_emission", to_texture(emission.texture)),
        ("iris_texture_flags", to_value(flags)),
        ("iris_occlusion_weights", to_value(inputs.occlusion.weights.to_array())),
        ("iris_roughness_weights", to_value(inputs.roughness.weights.to_array())),
        ("iris_metallic_weights", to_value(inputs.metallic.weights.to_array())),
        ("iris_emission_factor", to_value(emission.weights.truncate().to_array())),
        ("iris_emission_color", to_value(inputs.emission_color.to_array())),
        ("iris_surface_factors", to_value(factors)),
        ("iris_distance_fade", to_value([fade_start, fade_end, fades_by_origin.into()])),
        ("iris_proximity_fade_distance", to_value([descriptor.proximity_fade_distance.unwrap_or(0.0)])),
    ]
}

/// `block` holds the block's ID, fluid flag and emission level.
fn list_light_parameters(
    descriptor: &MaterialDescriptor,
    inputs: &PbrInputs,
    block: [f32; 3],
    textures: &SharedTextures,
) -> ParameterList {
    let emission = if descriptor.is_unshaded { 1.0 } else { inputs.emission_color.max_element().min(1.0) };
    vec![
        ("iris_surface_block", to_value(block)),
        ("iris_min_block_light", to_value([f32::max(emission * MAX_BLOCK_LIGHT, block[2] * 16.0)])),
        ("iris_light_grid", Parameter::Texture(Some(textures.light_grid))),
        ("iris_sky_light_volume", Parameter::Texture(Some(textures.sky_light))),
    ]
}

/// The inputs of `mesh.gdshaderinc`.
fn list_vertex_parameters(material: &ExtractedMaterial) -> ParameterList {
    let descriptor = &material.descriptor;
    let MaterialDescriptor { uv_scale, uv_offset, .. } = descriptor;
    let flip_cosine = match descriptor.faces {
        VisibleFaces::Front => 2.0,
        VisibleFaces::Back => -2.0,
        VisibleFaces::Both => MIN_BACK_FACE_COSINE,
    };
    let focal_length =
        descriptor.fov_override.map_or(0.0, |degrees| (degrees.to_radians() / 2.0).tan().recip());
    let projection =
        [focal_length, descriptor.z_clip_scale, if material.is_hand() { HAND_DEPTH } else { 1.0 }];
    vec![
        ("iris_uv_transform", to_value([uv_scale.x, uv_scale.y, uv_offset.x, uv_offset.y])),
        ("iris_uv_source", to_value([descriptor.uv_source as i32])),
        ("iris_triplanar", to_value([uv_scale.z, uv_offset.z, descriptor.triplanar_sharpness])),
        ("iris_vertex_color", to_value([descriptor.vertex_color as i32])),
        ("iris_billboard", to_value([descriptor.billboard as i32, descriptor.billboard_keeps_scale.into()])),
        ("iris_flipbook", to_value(descriptor.flipbook.to_array())),
        ("iris_grow_amount", to_value([descriptor.grow_amount])),
        ("iris_flip_cosine", to_value([flip_cosine])),
        ("iris_projection_override", to_value(projection)),
    ]
}

/// Returns the parameters that depend on the draw as well as on the material.
pub fn list_draw_parameters(draw: &Draw, descriptor: &MaterialDescriptor) -> ParameterList {
    let alpha_reference = draw.alpha_test.map_or(0.0, |test| match test.comparison {
        Comparison::Greater => descriptor.alpha_threshold.unwrap_or(test.reference),
        _ => test.reference,
    });
    let blend_factors = draw.outputs.first().and_then(|output| output.blend).map_or([0; 4], |blend| {
        [blend.source, blend.destination, blend.source_alpha, blend.destination_alpha]
            .map(|factor| factor as i32)
    });
    vec![
        ("iris_render_stage", to_value([draw.render_stage])),
        ("iris_alpha_reference", to_value([alpha_reference])),
        ("iris_blend_func", to_value(blend_factors)),
    ]
}
