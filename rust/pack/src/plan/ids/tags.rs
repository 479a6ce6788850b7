//! A static table of the Minecraft block tags that packs use.

/// Each tag with its block patterns. `*` is a wildcard at one end of a name, and `!` excludes earlier matches.
const TAGS: &[(&str, &str)] = &[
    ("%acacia_logs", "*acacia_log *acacia_wood"),
    ("%all_signs", "*_sign"),
    ("%anvil", "*anvil"),
    ("%bamboo_blocks", "*bamboo_block"),
    ("%banners", "*_banner"),
    ("%bars", "*_bars"),
    ("%base_stone_nether", "netherrack basalt blackstone"),
    ("%base_stone_overworld", "stone granite diorite andesite tuff deepslate"),
    ("%beds", "*_bed"),
    ("%beehives", "bee_nest beehive"),
    ("%birch_logs", "*birch_log *birch_wood"),
    ("%buttons", "*_button"),
    ("%campfires", "*campfire"),
    ("%candle_cakes", "*candle_cake"),
    ("%candles", "*candle"),
    ("%cauldrons", "*cauldron"),
    ("%cave_vines", "cave_vines*"),
    ("%cherry_logs", "*cherry_log *cherry_wood"),
    ("%coal_ores", "*coal_ore"),
    ("%concrete_powder", "*_concrete_powder"),
    ("%copper", "*copper_block *_copper !*cut_copper !*chiseled_copper !raw_*"),
    ("%copper_chests", "*copper_chest"),
    ("%copper_ores", "*copper_ore"),
    ("%coral_blocks", "*_coral_block !dead_*"),
    ("%coral_plants", "*_coral !dead_*"),
    ("%corals", "*_coral *_coral_fan !dead_*"),
    ("%crimson_stems", "*crimson_stem *crimson_hyphae"),
    ("%crops", "wheat carrots potatoes beetroots melon_stem pumpkin_stem *_crop"),
    ("%crystal_sound_blocks", "amethyst_block budding_amethyst"),
    ("%dark_oak_logs", "*dark_oak_log *dark_oak_wood"),
    ("%diamond_ores", "*diamond_ore"),
    ("%dirt", "*dirt grass_block podzol mycelium *moss_block mud muddy_mangrove_roots"),
    ("%doors", "*_door"),
    ("%emerald_ores", "*emerald_ore"),
    ("%enchantment_power_provider", "bookshelf"),
    ("%fence_gates", "*_fence_gate"),
    ("%fences", "*_fence"),
    ("%fire", "fire soul_fire"),
    ("%flower_pots", "flower_pot potted_*"),
    ("%gold_ores", "*gold_ore"),
    ("%ice", "ice *_ice"),
    ("%invalid_spawn_inside", "end_portal end_gateway"),
    ("%iron_ores", "*iron_ore"),
    ("%jungle_logs", "*jungle_log *jungle_wood"),
    ("%lanterns", "*lantern !sea_lantern !jack_o_lantern"),
    ("%lapis_ores", "*lapis_ore"),
    ("%leaves", "*_leaves"),
    ("%lightning_rods", "*lightning_rod"),
    ("%logs", "*_log *_wood *_hyphae *crimson_stem *warped_stem"),
    ("%mangrove_logs", "*mangrove_log *mangrove_wood"),
    ("%mooshrooms_spawnable_on", "mycelium"),
    ("%nylium", "*_nylium"),
    ("%oak_logs", "oak_log oak_wood stripped_oak_*"),
    ("%planks", "*_planks"),
    ("%polar_bears_spawnable_on_alternate", "ice"),
    ("%pressure_plates", "*_pressure_plate"),
    ("%rails", "*rail"),
    ("%redstone_ores", "*redstone_ore"),
    ("%sand", "sand red_sand suspicious_sand"),
    ("%saplings", "*_sapling *azalea mangrove_propagule !potted_*"),
    ("%shulker_boxes", "*shulker_box"),
    ("%slabs", "*_slab"),
    ("%sniffer_egg_hatch_boost", "moss_block"),
    ("%snow", "snow snow_block powder_snow"),
    ("%soul_fire_base_blocks", "soul_sand soul_soil"),
    ("%spruce_logs", "*spruce_log *spruce_wood"),
    ("%stairs", "*_stairs"),
    ("%stone_bricks", "stone_bricks mossy_stone_bricks cracked_stone_bricks chiseled_stone_bricks"),
    ("%stone_buttons", "*stone_button"),
    ("%stone_pressure_plates", "*stone_pressure_plate"),
    ("%terracotta", "*terracotta !*_glazed_terracotta"),
    ("%trapdoors", "*_trapdoor"),
    ("%wall_corals", "*_coral_wall_fan !dead_*"),
    ("%walls", "*_wall"),
    ("%warped_stems", "*warped_stem *warped_hyphae"),
    ("%wart_blocks", "*_wart_block"),
    ("%wool", "*_wool"),
    ("%wool_carpets", "*_carpet !*moss_carpet"),
    ("%small_flowers", SMALL_FLOWERS),
    ("%tall_flowers", TALL_FLOWERS),
    ("%flowers", SMALL_FLOWERS),
    ("%flowers", TALL_FLOWERS),
];

const SMALL_FLOWERS: &str = "dandelion poppy blue_orchid allium azure_bluet *_tulip oxeye_daisy cornflower \
    lily_of_the_valley wither_rose torchflower !potted_*";
const TALL_FLOWERS: &str = "sunflower lilac peony rose_bush pitcher_plant";

const WOODS: &str = "oak spruce birch jungle acacia dark_oak pale_oak mangrove cherry bamboo crimson warped";
/// Each tag with the suffix that follows the wood type in its block names.
const WOODEN_TAGS: [(&str, &str); 7] = [
    ("%wooden_buttons", "_button"),
    ("%wooden_doors", "_door"),
    ("%wooden_fences", "_fence"),
    ("%wooden_pressure_plates", "_pressure_plate"),
    ("%wooden_slabs", "_slab"),
    ("%wooden_stairs", "_stairs"),
    ("%wooden_trapdoors", "_trapdoor"),
];

/// Returns the tags of `block`.
pub(super) fn find_tags(block: &str) -> impl Iterator<Item = &'static str> {
    let wooden_tags = WOODEN_TAGS
        .iter()
        .filter(|(_, suffix)| block.strip_suffix(suffix).is_some_and(|wood| matches_patterns(WOODS, wood)));
    TAGS.iter()
        .filter(|(_, patterns)| matches_patterns(patterns, block))
        .chain(wooden_tags)
        .map(|&(tag, _)| tag)
}

/// Returns whether `block` matches `patterns`, which use the syntax of [`TAGS`].
pub(super) fn matches_patterns(patterns: &str, block: &str) -> bool {
    let matches_block = |pattern: &str| match pattern.split_once('*') {
        Some((prefix, suffix)) => block.starts_with(prefix) && block.ends_with(suffix),
        None => block == pattern,
    };
    let last_match = patterns.split(' ').rfind(|pattern| matches_block(pattern.trim_start_matches('!')));
    last_match.is_some_and(|pattern| !pattern.starts_with('!'))
}
