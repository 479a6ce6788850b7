//! Minecraft's biomes and their climates.

/// The discriminant is `biome_precipitation`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precipitation {
    #[default]
    None,
    Rain,
    Snow,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Biome {
    pub id: i32,
    pub category: i32,
    pub precipitation: Precipitation,
    pub temperature: f32,
    pub rainfall: f32,
}

/// Each row has a category, a temperature, a rainfall and the space-separated names of the biomes with that climate.
const CLIMATES: &[(&str, f32, f32, &str)] = &[
    ("PLAINS", 0.8, 0.4, "plains sunflower_plains"),
    ("NONE", 0.5, 0.5, "the_void lush_caves"),
    ("NONE", 0.8, 0.4, "dripstone_caves deep_dark"),
    ("ICY", 0.0, 0.5, "snowy_plains ice_spikes"),
    ("DESERT", 2.0, 0.0, "desert"),
    ("SWAMP", 0.8, 0.9, "swamp mangrove_swamp"),
    ("FOREST", 0.7, 0.8, "forest flower_forest dark_forest pale_garden"),
    ("FOREST", 0.6, 0.6, "birch_forest old_growth_birch_forest"),
    ("FOREST", -0.2, 0.8, "grove"),
    ("TAIGA", 0.3, 0.8, "old_growth_pine_taiga"),
    ("TAIGA", 0.25, 0.8, "taiga old_growth_spruce_taiga"),
    ("TAIGA", -0.5, 0.4, "snowy_taiga"),
    ("SAVANNA", 2.0, 0.0, "savanna savanna_plateau windswept_savanna"),
    ("EXTREME_HILLS", 0.2, 0.3, "windswept_hills windswept_gravelly_hills windswept_forest"),
    ("EXTREME_HILLS", 0.5, 0.8, "meadow cherry_grove"),
    ("EXTREME_HILLS", 1.0, 0.3, "stony_peaks"),
    ("ICY", -0.3, 0.9, "snowy_slopes"),
    ("ICY", -0.7, 0.9, "frozen_peaks jagged_peaks"),
    ("JUNGLE", 0.95, 0.9, "jungle bamboo_jungle"),
    ("JUNGLE", 0.95, 0.8, "sparse_jungle"),
    ("MESA", 2.0, 0.0, "badlands eroded_badlands wooded_badlands"),
    ("RIVER", 0.5, 0.5, "river"),
    ("RIVER", 0.0, 0.5, "frozen_river"),
    ("BEACH", 0.8, 0.4, "beach"),
    ("BEACH", 0.05, 0.3, "snowy_beach"),
    ("BEACH", 0.2, 0.3, "stony_shore"),
    ("OCEAN", 0.5, 0.5, "ocean deep_ocean warm_ocean lukewarm_ocean deep_lukewarm_ocean"),
    ("OCEAN", 0.5, 0.5, "cold_ocean deep_cold_ocean deep_frozen_ocean"),
    ("OCEAN", 0.0, 0.5, "frozen_ocean"),
    ("MUSHROOM", 0.9, 1.0, "mushroom_fields"),
    ("NETHER", 2.0, 0.0, "nether_wastes warped_forest crimson_forest soul_sand_valley basalt_deltas"),
    ("THE_END", 0.5, 0.5, "the_end end_highlands end_midlands small_end_islands end_barrens"),
];

/// Precipitation is snow below this temperature.
const SNOW_TEMPERATURE: f32 = 0.15;

impl Biome {
    /// Looks up a biome. An unknown `name` gets the climate of `plains` and the ID -1, which equals no `BIOME_`
    /// constant.
    pub fn from_name(name: &str) -> Self {
        let name = crate::strip_default_namespace(name).to_ascii_lowercase();
        let climate = CLIMATES.iter().find(|(.., names)| names.split(' ').any(|candidate| candidate == name));
        let &(category, temperature, rainfall, _) = climate.unwrap_or(&CLIMATES[0]);
        let precipitation = if rainfall == 0.0 || category == "THE_END" {
            Precipitation::None
        } else if temperature < SNOW_TEMPERATURE {
            Precipitation::Snow
        } else {
            Precipitation::Rain
        };
        Self {
            id: gdiris_pack::find_constant(&format!("BIOME_{}", name.to_ascii_uppercase())).unwrap_or(-1),
            category: gdiris_pack::find_constant(&format!("CAT_{category}")).unwrap_or(0),
            precipitation,
            temperature,
            rainfall,
        }
    }
}
