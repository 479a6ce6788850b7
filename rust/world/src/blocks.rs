//! Block properties that Minecraft defines, independent of the pack.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BlockTraits {
    /// `mc_Entity.y` is 1 for a fluid and -1 otherwise.
    pub fluid: bool,
    /// `at_midBlock.w`: the light level that the block emits, from 0 to 15.
    pub emission: u8,
}

const FLUIDS: &str = "water flowing_water bubble_column lava flowing_lava";

/// Light levels of blocks that emit light unless their state has `lit=false`.
const EMITTERS: &[(u8, &str)] = &[
    (15, "beacon campfire conduit end_gateway end_portal fire glowstone jack_o_lantern lantern sea_lantern"),
    (
        15,
        "lava flowing_lava lava_cauldron shroomlight ochre_froglight pearlescent_froglight verdant_froglight",
    ),
    (14, "torch wall_torch end_rod"),
    (11, "nether_portal"),
    (10, "crying_obsidian soul_campfire soul_fire soul_lantern soul_torch soul_wall_torch"),
    (7, "enchanting_table ender_chest glow_lichen redstone_torch redstone_wall_torch"),
    (6, "sculk_catalyst sea_pickle"),
    (5, "amethyst_cluster"),
    (3, "magma_block"),
    (1, "brewing_stand brown_mushroom dragon_egg end_portal_frame sculk_sensor"),
];

/// Light levels of blocks that emit light only if their state has `lit=true` or `berries=true`.
const CONDITIONAL_EMITTERS: &[(u8, &str)] = &[
    (15, "redstone_lamp copper_bulb"),
    (14, "cave_vines cave_vines_plant"),
    (13, "furnace blast_furnace smoker"),
    (9, "redstone_ore deepslate_redstone_ore"),
    (3, "candle"),
];

/// Returns the traits of `block`, which has the form `[namespace:]name[:property=value...]`.
pub fn get_block_traits(block: &str) -> BlockTraits {
    let block = crate::strip_default_namespace(block);
    let (name, state) = block.split_once(':').unwrap_or((block, ""));
    let has_property = |property| state.split(':').any(|candidate| candidate == property);
    let contains_name = |names: &str| names.split(' ').any(|candidate| candidate == name);
    let find_level =
        |table: &[(u8, &str)]| table.iter().find(|(_, names)| contains_name(names)).map(|&(level, _)| level);
    let emission = find_level(EMITTERS).filter(|_| !has_property("lit=false"));
    let conditional_emission =
        find_level(CONDITIONAL_EMITTERS).filter(|_| has_property("lit=true") || has_property("berries=true"));
    BlockTraits { fluid: contains_name(FLUIDS), emission: emission.or(conditional_emission).unwrap_or(0) }
}
