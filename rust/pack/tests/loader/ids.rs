//! The block, item and entity ID maps.

use gdiris_pack::plan::GeometryKind;

use crate::support::*;

fn get_block_ids<const N: usize>(properties: &str, names: [&str; N]) -> [i32; N] {
    let plan = build_plan(&[("block.properties", properties)]);
    assert_eq!(format_warnings(&plan), [""; 0]);
    names.map(|name| plan.ids.block_id(name))
}

#[test]
fn evaluates_conditionals_before_joining_lines() {
    let generate_list = |name| format!("block.1 = a \\\n#ifdef {name}\nb \\\n#endif\n# and\nc");
    assert_eq!(get_block_ids(&generate_list("IS_IRIS"), ["a", "b", "c"]), [1, 1, 1]);
    assert_eq!(get_block_ids(&generate_list("X"), ["a", "b", "c"]), [1, -1, 1]);
}

#[test]
fn keeps_key_when_option_has_same_name() {
    let shader = format!("#define block\n#ifdef block\n#endif\n{MINIMAL_SHADER}");
    let properties = "#define ID 7\n#ifdef block\nblock.1 = stone\nblock.ID = sand\n#endif";
    let plan = build_plan(&[("final.fsh", shader.as_str()), ("block.properties", properties)]);
    assert_eq!(["stone", "sand"].map(|name| plan.ids.block_id(name)), [1, 7]);
}

#[test]
fn ignores_comments_and_trailing_backslashes() {
    assert_eq!(
        get_block_ids(
            "block.1 = stone ?! # note\nblock.2 = sand \\\nblock.3 = dirt \\",
            ["stone", "note", "sand", "dirt"]
        ),
        [1, -1, 2, 3]
    );
}

#[test]
fn strips_quotes_and_commas_from_names() {
    assert_eq!(
        get_block_ids("block.1 = \"stone sand\"\nblock.2 = dirt, 'ice'", ["stone", "sand", "dirt", "ice"]),
        [1, 1, 2, 2]
    );
}

#[test]
fn matches_namespaces_and_states() {
    let properties = "block.1 = minecraft:wheat:age=6,7 furnace:lit=true:facing=east\nblock.2 = wheat mod:wheat:age=1\nblock.3 = wheat";
    let names = [
        "wheat:age=7",
        "minecraft:wheat:age=2",
        "furnace:facing=east:lit=true",
        "furnace:facing=west:lit=true",
        "mod:wheat:age=1",
        "mod:wheat:age=7",
    ];
    assert_eq!(get_block_ids(properties, names), [1, 2, 1, -1, 2, -1]);
}

#[test]
fn assumes_default_for_omitted_state() {
    let properties = "block.1 = furnace:lit=true tall_grass:half=upper\nblock.2 = tall_grass:half=lower";
    assert_eq!(get_block_ids(properties, ["furnace", "tall_grass"]), [-1, 2]);
}

#[test]
fn prefers_name_to_tag() {
    let properties = "#define TAGS %minecraft:leaves %logs\nblock.1 = TAGS\nblock.2 = birch_leaves";
    assert_eq!(get_block_ids(properties, ["oak_leaves", "birch_leaves", "oak_log", "stone"]), [1, 2, 1, -1]);
}

#[test]
fn prefers_first_matching_tag() {
    let properties = "block.1 = %wooden_slabs %oak_logs\nblock.2 = %slabs %logs %corals %flowers";
    let names = [
        "dark_oak_slab",
        "stone_slab",
        "stripped_oak_log",
        "dark_oak_log",
        "fire_coral",
        "dead_fire_coral",
        "lilac",
    ];
    assert_eq!(get_block_ids(properties, names), [1, 2, 1, 2, 2, -1, 2]);
}

#[test]
fn returns_default_ids_for_missing_files_and_names() {
    let default_ids = build_plan(&[("final.fsh", MINIMAL_SHADER)]).ids;
    assert_eq!(
        [
            default_ids.block_id("water"),
            default_ids.block_id("oak_leaves"),
            default_ids.item_id("torch"),
            default_ids.entity_id("pig")
        ],
        [9, 18, 0, 0]
    );
    let files = [
        ("item.properties", "item.4=torch"),
        ("entity.properties", "entity.5=pig"),
        ("block.properties", "layer.translucent=ice"),
    ];
    let ids = build_plan(&files).ids;
    assert_eq!(
        [ids.item_id("minecraft:torch"), ids.item_id(""), ids.entity_id("pig"), ids.entity_id("cow")],
        [4, -1, 5, 65535]
    );
    assert_eq!(
        (ids.block_layer("ice"), ids.block_layer("stone")),
        (Some(GeometryKind::TerrainTranslucent), None)
    );
}
