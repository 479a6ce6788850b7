//! The pack settings that affect uniforms and vertex data, with defaults applied.

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub shadow: ShadowSettings,
    /// In degrees.
    pub sun_path_rotation: f32,
    /// Vertex shade is `1 - level * (1 - occlusion)`.
    pub ambient_occlusion_level: f32,
    /// Whether the terrain vertex color includes face shading.
    pub old_lighting: bool,
    /// Whether terrain ambient occlusion is in the alpha of the vertex color instead of its RGB.
    pub separate_ao: bool,
    /// Whether `heldBlockLightValue` is the brighter of the two hands.
    pub old_hand_light: bool,
    /// Whether clouds are flat instead of boxes.
    pub fast_clouds: bool,
    /// In ticks, like the other half-lives. The field names follow the const directives.
    pub wetness_halflife: f32,
    pub dryness_halflife: f32,
    pub eye_brightness_halflife: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ShadowSettings {
    pub resolution: u32,
    pub distance: f32,
    pub near_plane: f32,
    pub far_plane: f32,
    /// The field of view in degrees, or `None` for an orthographic projection.
    pub fov: Option<f32>,
    pub interval_size: f32,
    /// Geometry further than this from the camera casts no shadow.
    pub cull_distance: Option<f32>,
    /// `entityShadowDistanceMul`: the greatest distance of an entity caster, as a multiple of the terrain's.
    pub entity_distance_factor: f32,
    /// `voxelDistance`, or 0 if the pack does not set it.
    pub voxel_distance: f32,
    pub culling: ShadowCulling,
}

/// Whether the shadow pass omits the casters that cannot shade anything in the camera's view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShadowCulling {
    Enabled,
    /// `shadow.culling=false`, and the default for a pack whose shadow programs may voxelize.
    Disabled,
    /// Enabled only beyond [`ShadowSettings::voxel_distance`].
    Reversed,
}

impl ShadowSettings {
    /// Returns the half extent of the axis-aligned cube around the camera in which every caster must be drawn,
    /// whether or not it can shade the view. `render_distance` bounds it, because no terrain exists further away.
    pub fn compute_unculled_distance(&self, render_distance: f32) -> f32 {
        let world_distance = render_distance.max(self.distance);
        match self.culling {
            ShadowCulling::Enabled => 0.0,
            ShadowCulling::Disabled => self.cull_distance.unwrap_or(world_distance),
            ShadowCulling::Reversed => self.voxel_distance.min(world_distance),
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            shadow: ShadowSettings {
                resolution: 1024,
                distance: 160.0,
                near_plane: 0.05,
                far_plane: 256.0,
                fov: None,
                interval_size: 2.0,
                cull_distance: None,
                entity_distance_factor: 1.0,
                voxel_distance: 0.0,
                culling: ShadowCulling::Enabled,
            },
            sun_path_rotation: 0.0,
            ambient_occlusion_level: 1.0,
            old_lighting: false,
            separate_ao: false,
            old_hand_light: true,
            fast_clouds: false,
            wetness_halflife: 600.0,
            dryness_halflife: 200.0,
            eye_brightness_halflife: 10.0,
        }
    }
}
