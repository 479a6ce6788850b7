//! Parses `block.properties`, `item.properties` and `entity.properties`.

use crate::Result;
use crate::diagnostic::Warnings;
use crate::plan::{GeometryKind, IdMaps, PatternMap};
use crate::properties::{Entry, Reader};

pub(crate) fn read_id_maps(reader: Reader, warnings: &mut Warnings) -> Result<IdMaps> {
    let mut layers = PatternMap::default();
    let blocks = read_id_file(reader, "block", &mut layers, warnings)?;
    let items = read_id_file(reader, "item", &mut layers, warnings)?;
    let entities = read_id_file(reader, "entity", &mut layers, warnings)?;
    Ok(IdMaps { blocks, layers, items, entities })
}

/// Reads `<category>.properties` and adds its `layer.` entries to `layers`. Returns `None` if the file is missing.
fn read_id_file(
    reader: Reader,
    category: &str,
    layers: &mut PatternMap<GeometryKind>,
    warnings: &mut Warnings,
) -> Result<Option<PatternMap<i32>>> {
    let Some(entries) = reader.read_entries(&format!("{category}.properties"), warnings)? else {
        return Ok(None);
    };
    let mut ids = PatternMap::default();
    for Entry { key, value, location } in entries {
        let line = location.line;
        match key.split_once('.').unwrap_or_default() {
            ("layer", "solid") => layers.add_rules(&value, line, GeometryKind::TerrainSolid),
            ("layer", "cutout" | "cutout_mipped") => {
                layers.add_rules(&value, line, GeometryKind::TerrainCutout);
            }
            ("layer", "translucent") => layers.add_rules(&value, line, GeometryKind::TerrainTranslucent),
            (prefix, id) => match id.parse() {
                Ok(id) if prefix == category => ids.add_rules(&value, line, id),
                _ => {
                    warnings
                        .add(format!("invalid key \"{key}\": expected \"{category}.<number>\""), location);
                }
            },
        }
    }
    Ok(Some(ids))
}
