//! The table of standard uniforms. It defines their values, the names that custom uniforms can read, and the tables in
//! `docs/uniforms.md`.

use chrono::{Datelike, Timelike};
use gdiris_pack::{Scalar, ValueType};
use glam::Vec3;

use super::row::{Row, StoreComponents, ValueSource};
use crate::Dimension::{Nether, Overworld};
use crate::camera::compute_aspect_ratio;
use crate::lightmap::DEFAULT_SCREEN_BRIGHTNESS;

const BOOL: ValueType = ValueType::vector(Scalar::Bool, 1);
const INT: ValueType = ValueType::vector(Scalar::Int, 1);
const IVEC2: ValueType = ValueType::vector(Scalar::Int, 2);
const IVEC3: ValueType = ValueType::vector(Scalar::Int, 3);
const IVEC4: ValueType = ValueType::vector(Scalar::Int, 4);
const FLOAT: ValueType = ValueType::vector(Scalar::Float, 1);
const VEC3: ValueType = ValueType::vector(Scalar::Float, 3);
const VEC4: ValueType = ValueType::vector(Scalar::Float, 4);
const MAT3: ValueType = ValueType::matrix(3);
const MAT4: ValueType = ValueType::matrix(4);

const IDENTITY: [f64; 16] = glam::DMat4::IDENTITY.to_cols_array();

/// Defines rows of the form `TYPE name: "description" |inputs| formula;` or `TYPE name = [components];`.
macro_rules! rows {
    ($($ty:ident $name:ident $(: $doc:literal |$inputs:ident| $formula:expr;)? $(= $values:expr;)?)*) => {
        &[$(Row {
            name: stringify!($name),
            ty: $ty,
            $(source: ValueSource::Computed(|$inputs, columns| StoreComponents::store_components($formula, columns), $doc),)?
            $(source: ValueSource::Constant(&$values),)?
        }),*]
    };
}

pub fn iter_rows() -> impl Iterator<Item = &'static Row> {
    GROUPS.iter().flat_map(|(_, rows)| *rows)
}

pub const GROUPS: &[(&str, &[Row])] = &[
    ("Camera", CAMERA),
    ("Matrices", MATRICES),
    ("Time and weather", TIME_AND_WEATHER),
    ("Fog and sky", FOG_AND_SKY),
    ("Biome and dimension", BIOME_AND_DIMENSION),
    ("System", SYSTEM),
    ("Player", PLAYER),
    ("Per draw (values in a full-screen pass; geometry draws set their own)", PER_DRAW),
    ("Mods and OptiFine", MODS),
];

const CAMERA: &[Row] = rows! {
    VEC3 cameraPosition: "The camera's position, with x and z rebased to within 30000 of the origin"
        |inputs| inputs.get_rebased_position(&inputs.camera);
    VEC3 previousCameraPosition: "`cameraPosition` in the previous frame"
        |inputs| inputs.get_rebased_position(&inputs.previous_camera);
    IVEC3 cameraPositionInt: "The position without rebasing, rounded down"
        |inputs| inputs.camera.position.floor();
    IVEC3 previousCameraPositionInt: "`cameraPositionInt` in the previous frame"
        |inputs| inputs.previous_camera.position.floor();
    VEC3 cameraPositionFract: "The fractional part of the position"
        |inputs| inputs.camera.position.fract_gl();
    VEC3 previousCameraPositionFract: "`cameraPositionFract` in the previous frame"
        |inputs| inputs.previous_camera.position.fract_gl();
    VEC3 eyePosition: "`cameraPosition`" |inputs| inputs.get_rebased_position(&inputs.camera);
    FLOAT eyeAltitude: "The camera's height" |inputs| inputs.camera.position.y as f32;
    VEC3 playerLookVector: "The camera's forward direction" |inputs| inputs.camera.forward();
    VEC3 playerBodyVector: "The camera's forward direction" |inputs| inputs.camera.forward();
    VEC3 upPosition: "The up direction in view space, with length 100"
        |inputs| inputs.to_sky_position(Vec3::Y);
    IVEC2 eyeBrightness: "`eye_brightness` times 16" |inputs| inputs.world.eye_light();
    IVEC2 eyeBrightnessSmooth: "`eyeBrightness`, smoothed with `eyeBrightnessHalflife`"
        |inputs| inputs.smooth_eye_light.map(f64::round);
    INT isEyeInWater: "`eye_medium`: 0 air, 1 water, 2 lava, 3 powder snow"
        |inputs| inputs.world.eye_medium as u8;
    FLOAT near: "The near clip plane" |inputs| inputs.camera.near;
    FLOAT far: "`render_distance`; the far clip plane is at four times this distance"
        |inputs| inputs.world.render_distance;
    BOOL firstPersonCamera = [1.0];
    VEC3 relativeEyePosition = [];
};

const MATRICES: &[Row] = rows! {
    MAT4 gbufferModelView: "Player space to view space: a rotation" |inputs| inputs.camera.model_view();
    MAT4 gbufferModelViewInverse: "The inverse of `gbufferModelView`"
        |inputs| inputs.camera.model_view().transpose();
    MAT4 gbufferPreviousModelView: "`gbufferModelView` in the previous frame"
        |inputs| inputs.previous_camera.model_view();
    MAT4 gbufferProjection: "The camera's projection, in OpenGL's convention"
        |inputs| inputs.camera.projection;
    MAT4 gbufferProjectionInverse: "The inverse of `gbufferProjection`"
        |inputs| inputs.camera.projection.inverse();
    MAT4 gbufferPreviousProjection: "`gbufferProjection` in the previous frame"
        |inputs| inputs.previous_camera.projection;
    MAT4 shadowModelView: "The view from the light, snapped to `shadowIntervalSize`"
        |inputs| inputs.shadow_model_view;
    MAT4 shadowModelViewInverse: "The inverse of `shadowModelView`"
        |inputs| inputs.shadow_model_view.inverse();
    MAT4 shadowProjection: "Includes an eye offset of 100 blocks, unless `shadowNearPlane` is negative"
        |inputs| inputs.shadow_projection;
    MAT4 shadowProjectionInverse: "The inverse of `shadowProjection`"
        |inputs| inputs.shadow_projection.inverse();
};

const TIME_AND_WEATHER: &[Row] = rows! {
    INT worldTime: "`time`, from 0 to 23999" |inputs| inputs.world.time_of_day().floor();
    INT worldDay: "`day`, plus the whole days in `time`" |inputs| inputs.world.total_days();
    INT moonPhase: "`worldDay` modulo 8; 0 is full" |inputs| inputs.world.moon_phase();
    FLOAT sunAngle: "0 at sunrise, 0.25 at noon, 0.5 at sunset" |inputs| inputs.celestial.sun_angle();
    FLOAT shadowAngle: "The angle of the sun by day or the moon by night, from 0 to 0.5"
        |inputs| inputs.celestial.shadow_angle();
    VEC3 sunPosition: "In view space, with length 100"
        |inputs| inputs.to_sky_position(inputs.celestial.sun_direction());
    VEC3 moonPosition: "Opposite the sun" |inputs| inputs.to_sky_position(-inputs.celestial.sun_direction());
    VEC3 shadowLightPosition: "`sunPosition` by day, `moonPosition` by night"
        |inputs| inputs.to_sky_position(inputs.celestial.light_rotation() * Vec3::Y);
    FLOAT rainStrength: "`rain`" |inputs| inputs.world.weather()[0];
    FLOAT thunderStrength: "`thunder`" |inputs| inputs.world.weather()[1];
    FLOAT wetness: "`rain`, smoothed with `drynessHalflife` (rising) or `wetnessHalflife` (falling)"
        |inputs| inputs.wetness;
    FLOAT cloudTime: "The westward offset of the clouds, in blocks" |inputs| inputs.cloud_offset();
    VEC4 lightningBoltPosition = [];
    VEC3 endFlashPosition: "`upPosition`" |inputs| inputs.to_sky_position(Vec3::Y);
    FLOAT endFlashIntensity = [];
    FLOAT previousEndFlashIntensity = [];
};

const FOG_AND_SKY: &[Row] = rows! {
    VEC3 skyColor: "`sky_color`, or computed from the time, weather and biome" |inputs| inputs.atmosphere.sky;
    VEC3 fogColor: "`fog_color`, or computed from the sky, view direction and `eye_medium`"
        |inputs| inputs.atmosphere.fog.color;
    FLOAT fogStart: "Depends on `render_distance` and `eye_medium`" |inputs| inputs.atmosphere.fog.start;
    FLOAT gdiris_skyFogStart: "The `fogStart` of the sky's programs: 0 in open air"
        |inputs| inputs.atmosphere.fog.sky_start();
    FLOAT fogEnd: "Depends on `render_distance` and `eye_medium`" |inputs| inputs.atmosphere.fog.end;
    FLOAT fogDensity: "0.05 in water, otherwise 0" |inputs| inputs.atmosphere.fog.density;
    INT fogMode: "`GL_EXP2` in water, otherwise `GL_LINEAR`" |inputs| inputs.atmosphere.fog.mode;
    INT fogShape: "1 (a cylinder) in open air, otherwise 0 (a sphere)"
        |inputs| inputs.atmosphere.fog.is_cylindrical;
};

const BIOME_AND_DIMENSION: &[Row] = rows! {
    INT biome: "The `BIOME_` constant of `biome`, or -1" |inputs| inputs.biome.id;
    INT biome_category: "The `CAT_` constant of `biome`" |inputs| inputs.biome.category;
    INT biome_precipitation: "0 none, 1 rain, 2 snow" |inputs| inputs.biome.precipitation as u8;
    FLOAT temperature: "Depends on `biome`" |inputs| inputs.biome.temperature;
    FLOAT rainfall: "Depends on `biome`" |inputs| inputs.biome.rainfall;
    INT bedrockLevel: "Depends on `dimension`" |inputs| inputs.world.dimension.traits().min_height;
    INT heightLimit: "Depends on `dimension`" |inputs| inputs.world.dimension.traits().height;
    INT logicalHeightLimit: "Depends on `dimension`" |inputs| inputs.world.dimension.traits().logical_height;
    FLOAT ambientLight: "Depends on `dimension`" |inputs| inputs.world.dimension.traits().ambient_light;
    BOOL hasCeiling: "True in the Nether" |inputs| inputs.world.dimension == Nether;
    BOOL hasSkylight: "True in the Overworld" |inputs| inputs.world.dimension == Overworld;
    FLOAT cloudHeight: "`cloud_height` in the Overworld, otherwise NaN"
        |inputs| if inputs.world.dimension == Overworld { inputs.world.cloud_height } else { f32::NAN };
    INT seaLevel = [crate::sky::SEA_LEVEL];
};

const SYSTEM: &[Row] = rows! {
    FLOAT viewWidth: "In pixels" |inputs| inputs.camera.size[0];
    FLOAT viewHeight: "In pixels" |inputs| inputs.camera.size[1];
    FLOAT aspectRatio: "`viewWidth / viewHeight`" |inputs| compute_aspect_ratio(inputs.camera.size);
    INT frameCounter: "The frame index, modulo 720720"
        |inputs| (inputs.frame_index.unwrap_or(0) % 720_720) as u32;
    FLOAT frameTime: "Seconds since the previous frame" |inputs| inputs.elapsed_seconds;
    FLOAT frameTimeCounter: "Seconds since the first frame, modulo 3600"
        |inputs| inputs.total_seconds % 3600.0;
    IVEC3 currentDate: "Local year, month and day"
        |inputs| [inputs.local_time.year(), inputs.local_time.month() as i32, inputs.local_time.day() as i32];
    IVEC3 currentTime: "Local hour, minute and second"
        |inputs| [inputs.local_time.hour(), inputs.local_time.minute(), inputs.local_time.second()];
    IVEC2 currentYearTime: "Seconds elapsed and remaining in this year" |inputs| inputs.year_time();
    FLOAT screenBrightness = [DEFAULT_SCREEN_BRIGHTNESS as f64];
    INT currentColorSpace = [];
    INT textureFilteringMode = [];
    BOOL hideGUI = [];
};

const PLAYER: &[Row] = rows! {
    INT heldItemId: "The ID of the main hand's item in `item.properties`" |inputs| inputs.held_item_ids[0];
    INT heldItemId2: "The ID of the off hand's item" |inputs| inputs.held_item_ids[1];
    INT heldBlockLightValue: "The main hand's light level; with `oldHandLight`, the maximum of both hands"
        |inputs| inputs.main_hand_light();
    INT heldBlockLightValue2: "The off hand's light level" |inputs| inputs.world.held_light[1];
    INT currentSelectedBlockId = [];
    VEC3 currentSelectedBlockPos = [-256.0; 3];
    FLOAT blindness = [];
    FLOAT nightVision = [];
    FLOAT darknessFactor = [];
    FLOAT darknessLightFactor = [];
    FLOAT playerMood = [];
    FLOAT constantMood = [];
    FLOAT currentPlayerAir = [1.0];
    FLOAT currentPlayerArmor = [];
    FLOAT currentPlayerHealth = [1.0];
    FLOAT currentPlayerHunger = [1.0];
    FLOAT maxPlayerAir = [300.0];
    FLOAT maxPlayerArmor = [50.0];
    FLOAT maxPlayerHealth = [20.0];
    FLOAT maxPlayerHunger = [20.0];
    BOOL isSpectator = [];
    BOOL isRightHanded = [1.0];
    BOOL isElytraFlying = [];
    BOOL inSwimmingAnimation = [];
    BOOL feetInWater: "True if the camera is in water"
        |inputs| inputs.world.eye_medium == crate::Medium::Water;
    BOOL isRiding = [];
    INT vehicleId = [];
    BOOL vehicleInWater = [];
    VEC3 vehicleLookVector = [];
    VEC3 relativeVehiclePosition = [];
    BOOL is_alive = [1.0];
    BOOL is_burning = [];
    BOOL is_child = [];
    BOOL is_glowing = [];
    BOOL is_hurt = [];
    BOOL is_in_lava: "True if the camera is in lava" |inputs| inputs.world.eye_medium == crate::Medium::Lava;
    BOOL is_in_water: "True if the camera is in water"
        |inputs| inputs.world.eye_medium == crate::Medium::Water;
    BOOL is_invisible = [];
    BOOL is_on_ground = [1.0];
    BOOL is_ridden = [];
    BOOL is_riding = [];
    BOOL is_sneaking = [];
    BOOL is_sprinting = [];
    BOOL is_wet = [];
};

const PER_DRAW: &[Row] = rows! {
    INT renderStage = [];
    FLOAT alphaTestRef = [];
    IVEC2 atlasSize = [];
    IVEC4 blendFunc = [];
    INT entityId = [];
    INT blockEntityId = [];
    INT currentRenderedItemId = [];
    VEC4 entityColor = [];
    VEC3 chunkOffset = [];
    MAT4 textureMatrix = IDENTITY;
    MAT4 modelViewMatrix = IDENTITY;
    MAT4 modelViewMatrixInverse = IDENTITY;
    MAT3 normalMatrix = glam::DMat3::IDENTITY.to_cols_array();
    MAT4 projectionMatrix: "Maps the unit square to the whole screen"
        |_inputs| compute_full_screen_projection();
    MAT4 projectionMatrixInverse: "The inverse of `projectionMatrix`"
        |_inputs| compute_full_screen_projection().inverse();
};

const MODS: &[Row] = rows! {
    FLOAT dhNearPlane: "`near`" |inputs| inputs.camera.near;
    FLOAT dhFarPlane: "`far`" |inputs| inputs.world.render_distance;
    INT dhRenderDistance: "`far`" |inputs| inputs.world.render_distance.floor();
    MAT4 dhProjection: "`gbufferProjection`" |inputs| inputs.camera.projection;
    MAT4 dhProjectionInverse: "`gbufferProjectionInverse`" |inputs| inputs.camera.projection.inverse();
    MAT4 dhPreviousProjection: "`gbufferPreviousProjection`" |inputs| inputs.previous_camera.projection;
    VEC4 spriteBounds = [];
    INT instanceId = [];
    INT bossBattle = [];
    IVEC2 terrainTextureSize = [];
    INT terrainIconSize = [];
};

fn compute_full_screen_projection() -> glam::Mat4 {
    glam::camera::rh::proj::opengl::orthographic(0.0, 1.0, 0.0, 1.0, -1.0, 1.0)
}
