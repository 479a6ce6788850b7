//! The predefined macros. Except for the operating system macro they are the same on every machine and backend, so a
//! pack compiles the same branches everywhere.

use crate::preprocess::Macro;

/// The supported `iris.features` flags.
pub const FEATURES: [&str; 13] = [
    "BLOCK_EMISSION_ATTRIBUTE",
    "CAN_DISABLE_WEATHER",
    "COMPUTE_SHADERS",
    "CUSTOM_IMAGES",
    "ENTITY_TRANSLUCENT",
    "FADE_VARIABLE",
    "HIGHER_SHADOWCOLOR",
    "PER_BUFFER_BLENDING",
    "REVERSED_CULLING",
    "SEPARATE_HARDWARE_SAMPLERS",
    "SSBO",
    // Iris accepts both spellings.
    "TESSELATION_SHADERS",
    "TESSELLATION_SHADERS",
];

const VALUE_MACROS: [(&str, &str); 10] = [
    ("MC_VERSION", "12111"),
    ("IRIS_VERSION", "11005"),
    ("MC_GL_VERSION", "460"),
    ("MC_GLSL_VERSION", "460"),
    ("IRIS_TAG_SUPPORT", "2"),
    ("MAX_COLOR_BUFFERS", "32"),
    ("MC_MIPMAP_LEVEL", "4"),
    ("MC_HAND_DEPTH", "0.125"),
    ("MC_RENDER_QUALITY", "1.0"),
    ("MC_SHADOW_QUALITY", "1.0"),
];

const FLAG_MACROS: &str = "IS_IRIS MC_GL_VENDOR_OTHER MC_GL_RENDERER_OTHER MC_NORMAL_MAP MC_SPECULAR_MAP
    MC_TEXTURE_FORMAT_LAB_PBR MC_TEXTURE_FORMAT_LAB_PBR_1_3";

/// The extensions whose functions are all part of GLSL 4.50.
const EXTENSIONS: &str =
    "ARB_arrays_of_arrays ARB_compute_shader ARB_conservative_depth ARB_derivative_control
    ARB_explicit_attrib_location ARB_gpu_shader5 ARB_separate_shader_objects ARB_shader_bit_encoding
    ARB_shader_image_load_store ARB_shader_image_size ARB_shader_storage_buffer_object ARB_shader_texture_lod
    ARB_shading_language_420pack ARB_shading_language_packing ARB_texture_gather ARB_texture_query_levels
    ARB_texture_query_lod EXT_shader_image_load_store";

/// The prefix and members of each enumeration. Members are numbered from 0 in the order listed.
const ENUMERATIONS: [(&str, &str); 4] = [
    (
        "MC_RENDER_STAGE_",
        "NONE SKY SUNSET CUSTOM_SKY SUN MOON STARS VOID TERRAIN_SOLID TERRAIN_CUTOUT_MIPPED TERRAIN_CUTOUT ENTITIES
        BLOCK_ENTITIES DESTROY OUTLINE DEBUG HAND_SOLID TERRAIN_TRANSLUCENT TRIPWIRE PARTICLES CLOUDS RAIN_SNOW
        WORLD_BORDER HAND_TRANSLUCENT",
    ),
    ("PPT_", "NONE RAIN SNOW"),
    (
        "CAT_",
        "NONE TAIGA EXTREME_HILLS JUNGLE MESA PLAINS SAVANNA ICY THE_END BEACH FOREST OCEAN DESERT RIVER SWAMP
        MUSHROOM NETHER MOUNTAIN UNDERGROUND",
    ),
    (
        "BIOME_",
        "THE_VOID PLAINS SUNFLOWER_PLAINS SNOWY_PLAINS ICE_SPIKES DESERT SWAMP MANGROVE_SWAMP FOREST FLOWER_FOREST
        BIRCH_FOREST DARK_FOREST PALE_GARDEN OLD_GROWTH_BIRCH_FOREST OLD_GROWTH_PINE_TAIGA OLD_GROWTH_SPRUCE_TAIGA
        TAIGA SNOWY_TAIGA SAVANNA SAVANNA_PLATEAU WINDSWEPT_HILLS WINDSWEPT_GRAVELLY_HILLS WINDSWEPT_FOREST
        WINDSWEPT_SAVANNA JUNGLE SPARSE_JUNGLE BAMBOO_JUNGLE BADLANDS ERODED_BADLANDS WOODED_BADLANDS MEADOW
        CHERRY_GROVE GROVE SNOWY_SLOPES FROZEN_PEAKS JAGGED_PEAKS STONY_PEAKS RIVER FROZEN_RIVER BEACH SNOWY_BEACH
        STONY_SHORE WARM_OCEAN LUKEWARM_OCEAN DEEP_LUKEWARM_OCEAN OCEAN DEEP_OCEAN COLD_OCEAN DEEP_COLD_OCEAN
        FROZEN_OCEAN DEEP_FROZEN_OCEAN MUSHROOM_FIELDS DRIPSTONE_CAVES LUSH_CAVES DEEP_DARK NETHER_WASTES
        WARPED_FOREST CRIMSON_FOREST SOUL_SAND_VALLEY BASALT_DELTAS THE_END END_HIGHLANDS END_MIDLANDS
        SMALL_END_ISLANDS END_BARRENS",
    ),
];

/// Returns the value of the `BIOME_`, `CAT_`, `PPT_` or `MC_RENDER_STAGE_` constant `name`.
pub fn find_constant(name: &str) -> Option<i32> {
    ENUMERATIONS.iter().find_map(|(prefix, members)| {
        let suffix = name.strip_prefix(prefix)?;
        members.split_whitespace().position(|member| member == suffix).map(|index| index as i32)
    })
}

/// Returns the predefined macros for a shader. `features` are the feature flags that the pack requests.
pub(crate) fn build_shader_macros(features: &[&str]) -> Vec<Macro> {
    build_macros(features, "")
}

/// Returns the predefined macros for a properties file. Flags expand to `true`, because an empty expansion would make
/// an expression invalid.
pub(crate) fn build_properties_macros() -> Vec<Macro> {
    build_macros(&FEATURES, "true")
}

fn build_macros(features: &[&str], flag_value: &str) -> Vec<Macro> {
    let os_macro = match std::env::consts::OS {
        "windows" => "MC_OS_WINDOWS",
        "macos" => "MC_OS_MAC",
        "linux" => "MC_OS_LINUX",
        _ => "MC_OS_OTHER",
    };
    let flags = FLAG_MACROS.split_whitespace().chain([os_macro]).map(String::from);
    let flags = flags.chain(EXTENSIONS.split_whitespace().map(|name| format!("MC_GL_{name}")));
    let flags = flags.chain(features.iter().map(|name| format!("IRIS_FEATURE_{name}")));
    let constants = ENUMERATIONS.iter().flat_map(|(prefix, members)| {
        let members = members.split_whitespace().enumerate();
        members.map(move |(value, member)| Macro::new(format!("{prefix}{member}"), &value.to_string()))
    });
    let values = VALUE_MACROS.iter().map(|&(name, value)| Macro::new(name, value));
    flags.map(|name| Macro::new(name, flag_value)).chain(values).chain(constants).collect()
}
