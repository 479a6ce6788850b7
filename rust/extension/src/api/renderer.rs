//! `IrisRenderer`: the node that a game adds to use a pack.
//!
//! # Re-entrancy
//!
//! Creating, updating or dropping a session adds nodes and draws frames, which runs the game's signal handlers. A
//! handler may call any method of the renderer, or remove it from the tree. Such work therefore follows three steps:
//!
//! 1. Move the session out of [`state::RendererState`], and leave a variant that can answer the getters.
//! 2. Do the work inside `unbind`, which releases gdext's borrow of the renderer as `base_mut` does.
//! 3. Check that the variant is still there before storing the session again.
//!
//! Setters never touch a session. They record the change, and `process` or the next frame applies it.

mod choices;
mod discovery;
mod drawing;
mod failure;
mod geometry_backend;
mod inspector;
mod lifecycle;
mod report;
mod state;
mod support;
mod world;

use gdiris_scene::SEA_LEVEL;
#[cfg(doc)]
use godot::classes::DirectionalLight3D;
use godot::classes::node::ProcessMode;
use godot::classes::{Engine, Image, Texture2D};
use godot::prelude::*;
use godot::register::info::PropertyInfo;

use crate::backend::IrisGbuffers;
use crate::render::{IrisCompositorEffect, IrisShadowEffect};
pub use discovery::{add_renderer_for_environment, find_first_renderer, find_viewport_renderer};
use geometry_backend::GeometryBackendSetting;
use inspector::OptionProperties;
use state::RendererState;
pub use state::Status;
use world::{EyeMedium, WorldDimension};

/// Renders its viewport with an Iris or OptiFine shader pack.
///
/// Set [member pack_path], and the pack draws the meshes in the viewport's world. The environment variable
/// `GOANNA_SHADERPACK` overrides that path. The scene is not modified, and without a pack no resources are created.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct IrisRenderer {
    base: Base<Node>,
    state: RendererState,
    option_properties: OptionProperties,

    /// The pack's directory or zip, such as `res://addons/gdiris/packs/default`. An empty path unloads the pack.
    #[export]
    #[var(set = set_pack_path)]
    pack_path: GString,
    /// The name of one of the pack's profiles, or empty for its defaults.
    #[export]
    #[var(set = set_profile)]
    profile: GString,
    /// Option values by name, which override [member profile]. Assign the dictionary again to apply a change.
    #[export]
    #[var(set = set_options)]
    options: VarDictionary,
    /// What draws the scene's geometry: [constant AUTO], [constant VIEWPORT] or [constant DIRECT]. The environment
    /// variable `GOANNA_SHADERPACK_BACKEND` overrides it.
    #[export]
    #[var(set = set_geometry_backend)]
    geometry_backend: GeometryBackendSetting,
    /// If true, the game keeps running with the previous pack during a load. If false, a load blocks the game.
    #[export]
    #[init(val = true)]
    load_in_background: bool,
    /// If true, the player's option choices are saved for each pack and applied whenever it loads. They override
    /// [member options].
    #[export]
    #[init(val = true)]
    remember_options: bool,
    /// If true, the game starts with the pack that the player last chose instead of [member pack_path].
    #[export]
    remember_pack: bool,

    /// The time of day in ticks: 0 is morning, 6000 noon and 18000 midnight. If negative, the time is derived from
    /// the elevation of the scene's [DirectionalLight3D].
    #[export_group(name = "World")]
    #[export(range = (-1.0, 24000.0, or_greater))]
    #[init(val = -1.0)]
    time: f64,
    /// If true, the sun has the direction of the scene's light even where the pack's sun path cannot reach it, and
    /// with a set [member time]. In packs that compute the sun from the time, the lighting then disagrees with the shadows.
    #[export]
    follow_sun_direction: bool,
    /// If true, the background is the scene's own, in place of the pack's sky and clouds.
    #[export]
    use_scene_sky: bool,
    /// The number of days since the world began. It also determines the moon phase.
    #[export]
    day: i32,
    /// The strength of rain or snow, from 0 to 1.
    #[export(range = (0.0, 1.0))]
    rain: f32,
    /// The strength of thunder, from 0 to 1.
    #[export(range = (0.0, 1.0))]
    thunder: f32,
    /// A Minecraft biome name.
    #[export]
    #[init(val = "plains".into())]
    biome: GString,
    /// The Minecraft dimension. Changing it reloads the pack with that dimension's programs.
    #[export]
    #[var(set = set_dimension)]
    dimension: WorldDimension,
    /// The view distance that the pack assumes, in metres. If 0, it is 256 or the camera's far plane if that is
    /// nearer, and grows as far as the scene's geometry requires.
    #[export]
    render_distance: f32,
    /// If true, the sea level is taken from the scene's water or ground. Setting [member sea_level] turns this off.
    #[export]
    #[var(set = set_detect_sea_level)]
    #[init(val = true)]
    detect_sea_level: bool,
    /// The height in the scene that corresponds to Minecraft's sea level, 63.
    #[export]
    #[var(set = set_sea_level)]
    #[init(val = SEA_LEVEL)]
    sea_level: f32,
    /// The height of the clouds, in Minecraft's coordinates.
    #[export]
    #[init(val = 192.0)]
    cloud_height: f32,
    /// The sky color. If its alpha is 0, it comes from the scene's environment, or else from the time and weather.
    #[export]
    #[init(val = Color::TRANSPARENT_WHITE)]
    sky_color: Color,
    /// The fog color. If its alpha is 0, it comes from the scene's environment, or else from the sky and
    /// [member eye_medium].
    #[export]
    #[init(val = Color::TRANSPARENT_WHITE)]
    fog_color: Color,

    /// The medium that surrounds the camera. Auto finds the surfaces of the blocks `water`, `lava` and `powder_snow`.
    #[export_group(name = "Player")]
    #[export]
    eye_medium: EyeMedium,
    /// The block light and sky light levels at the camera, from 0 to 15. A negative level follows the scene.
    #[export]
    #[init(val = Vector2i::new(-1, -1))]
    eye_brightness: Vector2i,
    /// Minecraft item names for the main hand and the off hand.
    #[export]
    held_items: PackedStringArray,
    /// The light level that the item in each hand emits, from 0 to 15.
    #[export]
    held_light: Vector2i,
    /// Values for standard uniforms by name, which override the computed values. Any other name produces a warning.
    #[export]
    uniforms: VarDictionary,

    /// Minecraft block names, indexed by a voxel mesh's `UV2.y`. Index 0 means no block.
    #[export_group(name = "Minecraft")]
    #[export]
    #[var(set = set_block_names)]
    block_names: PackedStringArray,
    /// Textures for the `minecraft:` resources that packs use, by name. A missing resource gets a placeholder.
    #[export]
    resources: Dictionary<GString, Option<Gd<Texture2D>>>,

    /// The name of a buffer to show in a corner of the viewport, such as `colortex1` or `shadowtex0`.
    #[export_group(name = "Debug")]
    #[export]
    pub shown_buffer: GString,
    /// If true, [method get_gpu_times] lists the GPU time of each pass. Measuring slows the frame slightly.
    #[export]
    pub measure_gpu_time: bool,
}

#[godot_api]
impl INode for IrisRenderer {
    fn enter_tree(&mut self) {
        if !Engine::singleton().is_editor_hint() {
            self.base_mut().set_process_mode(ProcessMode::ALWAYS);
        }
        self.base_mut().add_to_group(discovery::RENDERER_GROUP);
        self.reload();
    }

    fn ready(&mut self) {
        self.restore_last_pack();
    }

    fn exit_tree(&mut self) {
        self.save_untested_choices();
        self.save_pack_path();
        self.unload_pack();
    }

    fn process(&mut self, delta: f64) {
        self.state.seconds_since_draw += delta;
        self.warn_of_unknown_uniforms();
        self.update_lifecycle();
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.get_warnings()
    }

    fn on_get_property_list(&mut self) -> Vec<PropertyInfo> {
        self.option_properties.build_property_list()
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        self.suggest_values(property);
    }

    fn on_get(&self, property: StringName) -> Option<Variant> {
        self.get_option_property(&property)
    }

    fn on_property_get_revert(&self, property: StringName) -> Option<Variant> {
        self.get_option_property_default(&property)
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        self.set_option_property(&property, &value)
    }
}

#[godot_api]
impl IrisRenderer {
    /// The viewport backend if it can run the pack, and otherwise the direct backend.
    #[constant]
    const AUTO: i64 = GeometryBackendSetting::Auto as i64;
    /// Godot's own renderer draws the geometry, in SubViewports.
    #[constant]
    const VIEWPORT: i64 = GeometryBackendSetting::Viewport as i64;
    /// The `RenderingDevice` draws the geometry. Geometry programs can use images and storage buffers.
    #[constant]
    const DIRECT: i64 = GeometryBackendSetting::Direct as i64;

    /// Emitted when a pack has loaded. It is visible from the next frame on.
    #[signal]
    fn pack_loaded();

    /// Emitted when a pack fails to load; the previous pack, if any, stays active. The message names the pack's file
    /// and line.
    #[signal]
    fn pack_failed(message: GString);

    /// Reads the pack again.
    #[func]
    fn reload(&mut self) {
        self.state.needs_reload = true;
    }

    /// Makes changes to a node, its descendants and any material visible in the next frame. Godot emits no signal
    /// for some changes, such as a new `material_override`, so in a large scene they otherwise appear with a delay.
    #[func]
    fn refresh(&mut self, node: Gd<Node>) {
        if let Some(pack) = self.state.running_pack_mut() {
            pack.pending_refreshes.push(node);
        }
    }

    /// Returns the configuration warnings that the editor shows for this node. Each states its fix.
    #[func]
    fn get_warnings(&self) -> PackedStringArray {
        self.collect_warnings().iter().map(GString::from).collect()
    }

    /// Returns one of the `targets` of [method report] as of the last frame, as floats, with the bottom row first.
    /// It waits for the GPU. Returns null if there is no such buffer, or if it is called from a signal that the
    /// renderer triggers while it prepares a frame.
    #[func]
    fn read_buffer(&self, name: GString) -> Option<Gd<Image>> {
        self.state.running_pack()?.session()?.read_buffer(&name.to_string())
    }

    /// Returns the node that draws the pack's geometry passes, or null if no pack is running.
    #[func]
    fn get_gbuffers(&self) -> Option<Gd<IrisGbuffers>> {
        Some(self.state.running_pack()?.get_snapshot().gbuffers)
    }

    /// Returns the effect that runs the pack's screen space passes, or null if no pack is running.
    #[func]
    fn get_compositor_effect(&self) -> Option<Gd<IrisCompositorEffect>> {
        self.state.running_pack()?.get_snapshot().compositor_effect?.try_cast().ok()
    }

    /// Returns the effect that keeps the shadow map, or null if no pack with a shadow map is running.
    #[func]
    fn get_shadow_effect(&self) -> Option<Gd<IrisShadowEffect>> {
        self.state.running_pack()?.get_snapshot().shadow_effect?.try_cast().ok()
    }

    #[func]
    fn set_pack_path(&mut self, path: GString) {
        let previous_path = self.selected_pack_path();
        self.pack_path = path;
        self.state.player.set_pack_path(None);
        if self.selected_pack_path() != previous_path {
            self.save_untested_choices();
            self.state.player.close_pack();
            self.reload();
        }
    }

    #[func]
    fn set_profile(&mut self, profile: GString) {
        if self.profile != profile {
            self.profile = profile;
            self.reload();
        }
    }

    #[func]
    fn set_options(&mut self, options: VarDictionary) {
        self.options = options;
        // Without this check, a script that assigns the same values in every frame would cancel every load.
        if self.state.last_pack_request != Some(self.build_pack_request()) {
            self.reload();
        }
    }

    #[func]
    fn set_geometry_backend(&mut self, backend: GeometryBackendSetting) {
        if self.geometry_backend != backend {
            self.geometry_backend = backend;
            self.reload();
        }
    }

    #[func]
    fn set_dimension(&mut self, dimension: WorldDimension) {
        if self.dimension != dimension {
            self.dimension = dimension;
            self.reload();
        }
    }

    #[func]
    fn set_sea_level(&mut self, height: f32) {
        self.sea_level = height;
        self.detect_sea_level = false;
    }

    #[func]
    fn set_detect_sea_level(&mut self, is_enabled: bool) {
        self.detect_sea_level = is_enabled;
        // A saved height would turn the detection off again when the scene is loaded.
        if is_enabled {
            self.sea_level = SEA_LEVEL;
        }
    }

    #[func]
    fn set_block_names(&mut self, names: PackedStringArray) {
        self.block_names = names;
        if let Some(pack) = self.state.running_pack_mut() {
            pack.needs_block_names = true;
        }
    }
}
