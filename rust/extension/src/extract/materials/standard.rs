//! Reads a `BaseMaterial3D`. A property that emits no signal must also be listed in `property_watcher/getters.rs`.

use gdiris_scene::material::{
    Billboard, DistanceFadeMode, MaterialDescriptor, Opacity, PbrInputs, SurfaceMaps, TextureBinding,
    UvSource, VertexColor, VisibleFaces, WeightedTexture,
};
use glam::{Vec3, Vec4};
use godot::classes::BaseMaterial3D;
use godot::classes::base_material_3d::{
    self as base, BillboardMode, BlendMode, CullMode, DepthTest, EmissionOperator, Feature, Flags,
    ShadingMode, StencilMode, TextureChannel, TextureFilter, TextureParam, Transparency,
};

use super::textures::TextureCache;
use crate::convert::{to_rgba, to_vec3};

/// A pack cannot draw a material that has one of these flags.
const UNSUPPORTED_FLAGS: [(Flags, &str); 6] = [
    (Flags::DISABLE_DEPTH_TEST, "no_depth_test"),
    (Flags::FIXED_SIZE, "fixed_size"),
    (Flags::USE_POINT_SIZE, "use_point_size"),
    (Flags::ALBEDO_TEXTURE_MSDF, "albedo_texture_msdf"),
    (Flags::USE_SHADOW_TO_OPACITY, "shadow_to_opacity"),
    (Flags::PARTICLE_TRAILS_MODE, "use_particle_trails"),
];

/// The first property for which Godot has to draw `material`.
pub fn find_unsupported_property(material: &BaseMaterial3D) -> Option<&'static str> {
    if material.get_blend_mode() != BlendMode::MIX {
        Some("blend_mode")
    } else if material.get_depth_test() != DepthTest::DEFAULT {
        Some("depth_test")
    } else if material.get_stencil_mode() != StencilMode::DISABLED {
        Some("stencil_mode")
    } else {
        UNSUPPORTED_FLAGS.into_iter().find(|&(flag, _)| material.get_flag(flag)).map(|(_, name)| name)
    }
}

pub fn read_descriptor(
    material: &BaseMaterial3D,
    is_orm: bool,
    textures: &mut TextureCache,
) -> MaterialDescriptor {
    let inputs = read_pbr_inputs(material, is_orm, textures);
    let mut descriptor = MaterialDescriptor {
        faces: match material.get_cull_mode() {
            CullMode::FRONT => VisibleFaces::Back,
            CullMode::DISABLED => VisibleFaces::Both,
            _ => VisibleFaces::Front,
        },
        has_linear_filter: is_linear_filter(material.get_texture_filter()),
        repeats_textures: material.get_flag(Flags::USE_TEXTURE_REPEAT),
        tint: to_rgba(material.get_albedo()),
        is_unshaded: material.get_shading_mode() == ShadingMode::UNSHADED,
        uv_scale: to_vec3(material.get_uv1_scale()),
        uv_offset: to_vec3(material.get_uv1_offset()),
        billboard: to_billboard(material.get_billboard_mode()),
        render_priority: material.get_render_priority(),
        ..MaterialDescriptor::new(SurfaceMaps::Standard(inputs.into()))
    };
    read_transparency(material, &mut descriptor);
    read_vertex_features(material, &mut descriptor);
    descriptor
}

fn read_transparency(material: &BaseMaterial3D, descriptor: &mut MaterialDescriptor) {
    descriptor.opacity = match material.get_transparency() {
        Transparency::DISABLED if material.get_feature(Feature::REFRACTION) && descriptor.tint.w < 1.0 => {
            Opacity::Translucent
        }
        Transparency::DISABLED => Opacity::Solid,
        Transparency::ALPHA_SCISSOR => {
            descriptor.alpha_threshold = Some(material.get_alpha_scissor_threshold());
            Opacity::Cutout
        }
        Transparency::ALPHA_HASH => Opacity::Cutout,
        // The prepass draws the opaque texels, of which a material with a translucent color has none.
        Transparency::ALPHA_DEPTH_PRE_PASS if descriptor.tint.w >= 1.0 => Opacity::Cutout,
        _ => Opacity::Translucent,
    };
    descriptor.distance_fade_mode = match material.get_distance_fade() {
        base::DistanceFadeMode::PIXEL_ALPHA => DistanceFadeMode::PixelAlpha,
        base::DistanceFadeMode::PIXEL_DITHER => DistanceFadeMode::PixelDither,
        base::DistanceFadeMode::OBJECT_DITHER => DistanceFadeMode::ObjectDither,
        _ => DistanceFadeMode::Disabled,
    };
    if descriptor.distance_fade_mode != DistanceFadeMode::Disabled {
        descriptor.distance_fade_range =
            [material.get_distance_fade_min_distance(), material.get_distance_fade_max_distance()];
    }
    descriptor.proximity_fade_distance =
        material.is_proximity_fade_enabled().then(|| material.get_proximity_fade_distance());
}

fn read_vertex_features(material: &BaseMaterial3D, descriptor: &mut MaterialDescriptor) {
    if material.get_flag(Flags::ALBEDO_FROM_VERTEX_COLOR) {
        descriptor.vertex_color =
            if material.get_flag(Flags::SRGB_VERTEX_COLOR) { VertexColor::Srgb } else { VertexColor::Linear };
    }
    if material.get_flag(Flags::UV1_USE_TRIPLANAR) {
        let is_world = material.get_flag(Flags::UV1_USE_WORLD_TRIPLANAR);
        descriptor.uv_source = if is_world { UvSource::WorldTriplanar } else { UvSource::LocalTriplanar };
        descriptor.triplanar_sharpness = material.get_uv1_triplanar_blend_sharpness();
    }
    if descriptor.billboard != Billboard::Disabled {
        descriptor.billboard_keeps_scale = material.get_flag(Flags::BILLBOARD_KEEP_SCALE);
    }
    if descriptor.billboard == Billboard::Particles {
        let column_count = material.get_particles_anim_h_frames().max(1);
        let row_count = material.get_particles_anim_v_frames().max(1);
        descriptor.flipbook =
            Vec3::new(column_count as f32, row_count as f32, material.get_particles_anim_loop().into());
    }
    if material.is_grow_enabled() {
        descriptor.grow_amount = material.get_grow();
    }
    if material.get_flag(Flags::USE_Z_CLIP_SCALE) {
        descriptor.z_clip_scale = material.get_z_clip_scale();
    }
    descriptor.fov_override = material.get_flag(Flags::USE_FOV_OVERRIDE).then(|| material.get_fov_override());
}

fn read_pbr_inputs(material: &BaseMaterial3D, is_orm: bool, textures: &mut TextureCache) -> PbrInputs {
    let mut bind = |parameter| textures.bind(material.get_texture(parameter));
    let mut inputs =
        PbrInputs { specular: material.get_specular(), ..PbrInputs::from_albedo(bind(TextureParam::ALBEDO)) };
    if let Some(albedo) = inputs.albedo.as_mut().filter(|albedo| albedo.is_linear) {
        albedo.is_linear = !material.get_flag(Flags::ALBEDO_TEXTURE_FORCE_SRGB);
    }
    let has_occlusion =
        material.get_feature(Feature::AMBIENT_OCCLUSION) && !material.get_flag(Flags::AO_ON_UV2);
    if is_orm {
        let packed = bind(TextureParam::ORM);
        inputs.roughness = select_channel(packed, || TextureChannel::GREEN, 1.0);
        inputs.metallic = select_channel(packed, || TextureChannel::BLUE, 1.0);
        inputs.occlusion = select_channel(packed.filter(|_| has_occlusion), || TextureChannel::RED, 1.0);
    } else {
        let roughness = material.get_roughness();
        inputs.roughness = select_channel(
            bind(TextureParam::ROUGHNESS),
            || material.get_roughness_texture_channel(),
            roughness,
        );
        let metallic = material.get_metallic();
        inputs.metallic = select_channel(
            bind(TextureParam::METALLIC),
            || material.get_metallic_texture_channel(),
            metallic,
        );
        if has_occlusion {
            inputs.occlusion = select_channel(
                bind(TextureParam::AMBIENT_OCCLUSION),
                || material.get_ao_texture_channel(),
                1.0,
            );
        }
    }
    if material.get_feature(Feature::NORMAL_MAPPING) {
        inputs.normal = bind(TextureParam::NORMAL);
        inputs.normal_scale = inputs.normal.map_or(0.0, |_| material.get_normal_scale());
    }
    if material.get_feature(Feature::EMISSION) {
        let energy = material.get_emission_energy_multiplier();
        let color = to_rgba(material.get_emission()).truncate() * energy;
        let is_added = material.get_emission_operator() == EmissionOperator::ADD;
        if is_added {
            inputs.emission_color = color;
        }
        if let texture @ Some(_) =
            bind(TextureParam::EMISSION).filter(|_| !material.get_flag(Flags::EMISSION_ON_UV2))
        {
            inputs.emission = WeightedTexture {
                texture,
                weights: (if is_added { Vec3::splat(energy) } else { color }).extend(0.0),
            };
        }
    }
    inputs
}

fn select_channel(
    texture: Option<TextureBinding>,
    get_channel: impl FnOnce() -> TextureChannel,
    factor: f32,
) -> WeightedTexture {
    let mask = match texture.map(|_| get_channel()) {
        None | Some(TextureChannel::RED) => Vec4::X,
        Some(TextureChannel::GREEN) => Vec4::Y,
        Some(TextureChannel::BLUE) => Vec4::Z,
        Some(TextureChannel::ALPHA) => Vec4::W,
        Some(_) => Vec3::splat(1.0 / 3.0).extend(0.0),
    };
    WeightedTexture { texture, weights: mask * factor }
}

pub fn is_linear_filter(filter: TextureFilter) -> bool {
    !matches!(
        filter,
        TextureFilter::NEAREST
            | TextureFilter::NEAREST_WITH_MIPMAPS
            | TextureFilter::NEAREST_WITH_MIPMAPS_ANISOTROPIC
    )
}

pub fn to_billboard(mode: BillboardMode) -> Billboard {
    match mode {
        BillboardMode::ENABLED => Billboard::Enabled,
        BillboardMode::FIXED_Y => Billboard::FixedY,
        BillboardMode::PARTICLES => Billboard::Particles,
        _ => Billboard::Disabled,
    }
}
