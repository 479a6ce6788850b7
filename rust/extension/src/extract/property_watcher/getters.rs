//! The getters that are watched for each class. They cover everything that extraction reads and Godot does not signal.

use std::sync::LazyLock;

use godot::classes::base_material_3d::{Feature, Flags};
use godot::classes::light_3d::Param;
use godot::classes::sprite_base_3d::DrawFlags;
use godot::classes::{BaseMaterial3D, Light3D, MeshInstance3D, Sprite3D, VisualInstance3D};
use godot::obj::EngineEnum;
use godot::prelude::*;

use super::{Getter, GetterTable, PropertyWatcher, ValueType};

/// A method's hash and its result.
type Signature = (u32, ValueType);

const BOOL: Signature = (36_873_697, ValueType::SCALAR);
const INT: Signature = (3_905_245_786, ValueType::SCALAR);
const FLOAT: Signature = (1_740_695_150, ValueType::SCALAR);
const RID: Signature = (2_944_877_500, ValueType::SCALAR);
const COLOR: Signature = (3_444_240_500, ValueType::Plain(size_of::<Color>()));
const VECTOR3: Signature = (3_360_562_783, ValueType::Plain(size_of::<Vector3>()));
const AABB: Signature = (1_068_685_055, ValueType::Plain(size_of::<Aabb>()));
const TRANSFORM: Signature = (4_183_770_049, ValueType::Plain(size_of::<Transform3D>()));
const NODE_PATH: Signature = (4_075_236_667, ValueType::NodePath);
const MATERIAL: Signature = (5_934_680, ValueType::Reference);
const TEXTURE_FILTER: Signature = (3_289_213_076, ValueType::SCALAR);
const TEXTURE_CHANNEL: Signature = (568_133_867, ValueType::SCALAR);

const NODE_PREFETCH_SIZE: usize = 1536;
const MATERIAL_PREFETCH_SIZE: usize = 1280;

impl GetterTable {
    fn new() -> Self {
        Self {
            getters: Vec::new(),
            indexed_getter: None,
            word_count: 0,
            transform_word_count: 0,
            prefetch_size: 0,
        }
    }

    fn push(&mut self, getter: Getter) {
        self.word_count += getter.word_count;
        self.getters.push(getter);
    }

    fn add(mut self, class: &str, (hash, value_type): Signature, methods: &[&str]) -> Self {
        for method in methods {
            self.push(Getter::new(class, method, hash, value_type));
        }
        self
    }

    /// Adds a method that has a scalar result, once for each of `arguments`.
    fn add_for_each(mut self, class: &str, hash: u32, method: &str, arguments: &[impl EngineEnum]) -> Self {
        let getter = Getter::new(class, method, hash, ValueType::SCALAR);
        for argument in arguments {
            self.push(Getter { argument: argument.ord().into(), ..getter });
        }
        self
    }
}

fn list_node_getters() -> GetterTable {
    GetterTable {
        transform_word_count: TRANSFORM.1.word_count(),
        prefetch_size: NODE_PREFETCH_SIZE,
        ..GetterTable::new()
    }
    .add("Node3D", TRANSFORM, &["get_global_transform_interpolated"])
    .add("Node3D", BOOL, &["is_visible_in_tree"])
    .add("Node3D", NODE_PATH, &["get_visibility_parent"])
}

fn list_visual_instance_getters() -> GetterTable {
    list_node_getters().add("VisualInstance3D", INT, &["get_layer_mask"])
}

fn list_light_getters() -> GetterTable {
    list_visual_instance_getters()
        .add("Light3D", BOOL, &["is_negative", "is_editor_only"])
        .add("Light3D", COLOR, &["get_color"])
        .add_for_each(
            "Light3D",
            1_844_084_987,
            "get_param",
            &[Param::ENERGY, Param::RANGE, Param::SPOT_ANGLE, Param::SPOT_ATTENUATION],
        )
}

fn list_geometry_getters() -> GetterTable {
    let class = "GeometryInstance3D";
    list_visual_instance_getters()
        .add("VisualInstance3D", FLOAT, &["get_sorting_offset"])
        .add("VisualInstance3D", BOOL, &["is_sorting_use_aabb_center"])
        .add(class, (3_383_019_359, ValueType::SCALAR), &["get_cast_shadows_setting"])
        .add(class, FLOAT, &["get_visibility_range_begin", "get_visibility_range_end"])
        .add(class, FLOAT, &["get_extra_cull_margin", "get_lod_bias", "get_transparency"])
        .add(class, AABB, &["get_custom_aabb"])
        .add(class, MATERIAL, &["get_material_overlay"])
}

/// Assigning `mesh` emits `property_list_changed`.
fn list_mesh_instance_getters() -> GetterTable {
    let class = "MeshInstance3D";
    let table = list_geometry_getters()
        .add(class, (2_060_603_409, ValueType::Reference), &["get_skin_reference"])
        .add(class, INT, &["get_surface_override_material_count"]);
    let indexed_getter = Some(Getter::new(class, "get_active_material", 2_897_466_400, ValueType::Reference));
    GetterTable { indexed_getter, ..table }
}

fn list_sprite_getters() -> GetterTable {
    let class = "SpriteBase3D";
    let flags = [
        DrawFlags::TRANSPARENT,
        DrawFlags::SHADED,
        DrawFlags::DOUBLE_SIDED,
        DrawFlags::DISABLE_DEPTH_TEST,
        DrawFlags::FIXED_SIZE,
    ];
    list_geometry_getters()
        .add("VisualInstance3D", RID, &["get_base"])
        .add("GeometryInstance3D", MATERIAL, &["get_material_override"])
        .add("Sprite3D", (3_635_182_373, ValueType::Reference), &["get_texture"])
        .add("VisualInstance3D", AABB, &["get_aabb"])
        .add("Sprite3D", BOOL, &["is_region_enabled"])
        .add("Sprite3D", (1_639_390_495, ValueType::Plain(size_of::<Rect2>())), &["get_region_rect"])
        .add("Sprite3D", INT, &["get_frame", "get_hframes", "get_vframes"])
        .add(class, BOOL, &["is_flipped_h", "is_flipped_v"])
        .add(class, COLOR, &["get_modulate"])
        .add(class, INT, &["get_render_priority"])
        .add(class, FLOAT, &["get_alpha_scissor_threshold"])
        .add(class, TEXTURE_FILTER, &["get_texture_filter"])
        .add(class, (336_003_791, ValueType::SCALAR), &["get_alpha_cut_mode"])
        .add(class, (1_283_840_139, ValueType::SCALAR), &["get_billboard_mode"])
        .add_for_each(class, 1_733_036_628, "get_draw_flag", &flags)
}

/// The textures, most modes and the other flags emit `property_list_changed`.
fn list_material_getters() -> GetterTable {
    let class = "BaseMaterial3D";
    let flags = [
        Flags::ALBEDO_FROM_VERTEX_COLOR,
        Flags::SRGB_VERTEX_COLOR,
        Flags::FIXED_SIZE,
        Flags::BILLBOARD_KEEP_SCALE,
        Flags::UV1_USE_WORLD_TRIPLANAR,
        Flags::AO_ON_UV2,
        Flags::EMISSION_ON_UV2,
        Flags::ALBEDO_TEXTURE_FORCE_SRGB,
        Flags::ALBEDO_TEXTURE_MSDF,
        Flags::PARTICLE_TRAILS_MODE,
    ];
    let features =
        [Feature::EMISSION, Feature::NORMAL_MAPPING, Feature::AMBIENT_OCCLUSION, Feature::REFRACTION];
    GetterTable { prefetch_size: MATERIAL_PREFETCH_SIZE, ..GetterTable::new() }
        .add("Material", MATERIAL, &["get_next_pass"])
        .add("Material", INT, &["get_render_priority"])
        .add(class, COLOR, &["get_albedo", "get_emission"])
        .add(class, VECTOR3, &["get_uv1_scale", "get_uv1_offset"])
        .add(class, FLOAT, &["get_specular", "get_metallic", "get_roughness", "get_normal_scale"])
        .add(class, FLOAT, &["get_emission_energy_multiplier", "get_alpha_scissor_threshold"])
        .add(class, FLOAT, &["get_distance_fade_min_distance", "get_distance_fade_max_distance"])
        .add(class, FLOAT, &["get_proximity_fade_distance", "get_uv1_triplanar_blend_sharpness"])
        .add(class, FLOAT, &["get_grow", "get_z_clip_scale", "get_fov_override"])
        .add(class, INT, &["get_particles_anim_h_frames", "get_particles_anim_v_frames"])
        .add(class, BOOL, &["get_particles_anim_loop"])
        .add(class, TEXTURE_FILTER, &["get_texture_filter"])
        .add(class, TEXTURE_CHANNEL, &["get_metallic_texture_channel", "get_roughness_texture_channel"])
        .add(class, TEXTURE_CHANNEL, &["get_ao_texture_channel"])
        .add(class, (4_022_690_962, ValueType::SCALAR), &["get_blend_mode"])
        .add(class, (3_434_785_811, ValueType::SCALAR), &["get_depth_test"])
        .add(class, (1_941_499_586, ValueType::SCALAR), &["get_cull_mode"])
        .add(class, (974_205_018, ValueType::SCALAR), &["get_emission_operator"])
        .add_for_each(class, 1_286_410_065, "get_flag", &flags)
        .add_for_each(class, 1_965_241_794, "get_feature", &features)
}

impl PropertyWatcher {
    /// Watches only what descendants inherit.
    pub fn from_ancestor(node: &Gd<Node3D>) -> Self {
        static TABLE: LazyLock<GetterTable> =
            LazyLock::new(|| GetterTable::new().add("Node3D", NODE_PATH, &["get_visibility_parent"]));
        Self::new(node, &TABLE)
    }

    pub fn from_node(node: &Gd<Node3D>) -> Self {
        static TABLE: LazyLock<GetterTable> = LazyLock::new(list_node_getters);
        Self::new(node, &TABLE)
    }

    pub fn from_visual_instance(node: &Gd<VisualInstance3D>) -> Self {
        static TABLE: LazyLock<GetterTable> = LazyLock::new(list_visual_instance_getters);
        Self::new(node, &TABLE)
    }

    pub fn from_light(node: &Gd<Light3D>) -> Self {
        static TABLE: LazyLock<GetterTable> = LazyLock::new(list_light_getters);
        Self::new(node, &TABLE)
    }

    pub fn from_mesh_instance(node: &Gd<MeshInstance3D>) -> Self {
        static TABLE: LazyLock<GetterTable> = LazyLock::new(list_mesh_instance_getters);
        Self::new(node, &TABLE)
    }

    pub fn from_sprite(node: &Gd<Sprite3D>) -> Self {
        static TABLE: LazyLock<GetterTable> = LazyLock::new(list_sprite_getters);
        Self::new(node, &TABLE)
    }

    pub fn from_material(material: &Gd<BaseMaterial3D>) -> Self {
        static TABLE: LazyLock<GetterTable> = LazyLock::new(list_material_getters);
        Self::new(material, &TABLE)
    }
}
