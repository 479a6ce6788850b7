//! The numeric IDs that a pack assigns to blocks, items and entities.

mod tags;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::GeometryKind;

/// The ID maps of a pack. An optional map is `None` if the pack does not have its file.
#[derive(Clone, Debug, Default)]
pub struct IdMaps {
    pub(crate) blocks: Option<PatternMap<i32>>,
    pub(crate) layers: PatternMap<GeometryKind>,
    pub(crate) items: Option<PatternMap<i32>>,
    pub(crate) entities: Option<PatternMap<i32>>,
}

/// The block IDs of Minecraft 1.12, which packs without `block.properties` expect.
const LEGACY_BLOCKS: [(i32, &str); 27] = [
    (1, "stone"),
    (2, "grass_block"),
    (3, "dirt"),
    (4, "cobblestone"),
    (5, "*_planks"),
    (6, "*_sapling"),
    (9, "water"),
    (11, "lava"),
    (12, "sand"),
    (13, "gravel"),
    (17, "*_log"),
    (18, "*_leaves"),
    (20, "glass"),
    (31, "grass short_grass fern"),
    (37, "dandelion"),
    (38, "poppy cornflower *_tulip"),
    (41, "gold_block"),
    (42, "iron_block"),
    (50, "torch wall_torch"),
    (51, "fire"),
    (59, "wheat"),
    (79, "ice"),
    (89, "glowstone"),
    (95, "*_stained_glass"),
    (106, "vine"),
    (111, "lily_pad"),
    (175, "tall_grass large_fern sunflower"),
];

/// The values that a block state property is assumed to have when a query omits it.
const DEFAULT_STATE_VALUES: [&str; 10] =
    ["false", "0", "1", "none", "lower", "bottom", "floor", "north", "y", "straight"];

impl IdMaps {
    /// Returns `mc_Entity.x` for `block`, which has the form `[namespace:]name[:property=value...]`.
    ///
    /// An omitted property has its default value: `furnace` means an unlit furnace.
    pub fn block_id(&self, block: &str) -> i32 {
        let Some(blocks) = &self.blocks else {
            let name = Pattern::parse(block).name;
            return LEGACY_BLOCKS
                .iter()
                .find(|(_, names)| tags::matches_patterns(names, &name))
                .map_or(-1, |&(id, _)| id);
        };
        blocks.get(block).unwrap_or(-1)
    }

    /// Returns the terrain kind that a `layer.` entry assigns to `block`.
    pub fn block_layer(&self, block: &str) -> Option<GeometryKind> {
        self.layers.get(block)
    }

    /// Returns `heldItemId` for `item`, which has the form `[namespace:]name`. An empty name means an empty hand.
    pub fn item_id(&self, item: &str) -> i32 {
        self.items.as_ref().map_or(0, |items| items.get(item).unwrap_or(-1))
    }

    /// Returns `entityId` for `entity`, which has the form `[namespace:]name`.
    pub fn entity_id(&self, entity: &str) -> i32 {
        self.entities.as_ref().map_or(0, |entities| entities.get(entity).unwrap_or(65535))
    }
}

/// Maps a name or tag to its rules, in file order.
#[derive(Clone, Debug)]
pub(crate) struct PatternMap<T>(FxHashMap<SmolStr, Vec<Rule<T>>>);

#[derive(Clone, Debug)]
struct Rule<T> {
    states: SmolStr,
    line: u32,
    value: T,
}

impl<T> Default for PatternMap<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T: Copy> PatternMap<T> {
    /// Maps each pattern in the whitespace-separated list `patterns`, from line `line` of its file, to `value`.
    pub fn add_rules(&mut self, patterns: &str, line: u32, value: T) {
        for word in patterns.split_whitespace() {
            let pattern = Pattern::parse(word.trim_matches(['"', '\'', ',']));
            let rule = Rule { states: pattern.states.into(), line, value };
            self.0.entry(pattern.name).or_default().push(rule);
        }
    }

    fn get(&self, query: &str) -> Option<T> {
        let Pattern { name, states: queried_states } = Pattern::parse(query);
        let matches_state = |(property, values): (&str, &str)| {
            let queried_value =
                parse_states(queried_states).find(|&(key, _)| key == property).map(|(_, value)| value);
            values.split(',').any(|allowed| {
                queried_value.map_or(DEFAULT_STATE_VALUES.contains(&allowed), |value| value == allowed)
            })
        };
        let find_rule =
            |name: &str| self.0.get(name)?.iter().find(|rule| parse_states(&rule.states).all(matches_state));
        let find_tag_rule = || tags::find_tags(&name).filter_map(find_rule).min_by_key(|rule| rule.line);
        find_rule(&name).or_else(find_tag_rule).map(|rule| rule.value)
    }
}

struct Pattern<'a> {
    /// Includes the namespace unless it is `minecraft`, and starts with `%` for a tag.
    name: SmolStr,
    states: &'a str,
}

impl<'a> Pattern<'a> {
    fn parse(text: &'a str) -> Self {
        let first_state = text.find('=').and_then(|equals| text[..equals].rfind(':'));
        let (name, states) = text.split_at(first_state.unwrap_or(text.len()));
        let name = match name.strip_prefix("%minecraft:") {
            Some(tag) => smol_str::format_smolstr!("%{tag}"),
            None => name.strip_prefix("minecraft:").unwrap_or(name).into(),
        };
        Self { name, states }
    }
}

fn parse_states(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split(':').filter_map(|state| state.split_once('='))
}
