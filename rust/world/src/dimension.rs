//! Minecraft's three dimensions.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dimension {
    #[default]
    Overworld,
    Nether,
    End,
}

pub(crate) struct DimensionTraits {
    pub min_height: i32,
    pub height: i32,
    pub logical_height: i32,
    pub ambient_light: f32,
    /// The constant time of day, in ticks, of a dimension without a day cycle.
    pub fixed_time: Option<f64>,
}

impl Dimension {
    /// The dimension's name in `dimension.properties`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Overworld => "minecraft:overworld",
            Self::Nether => "minecraft:the_nether",
            Self::End => "minecraft:the_end",
        }
    }

    pub(crate) fn traits(self) -> DimensionTraits {
        let (min_height, height, logical_height, ambient_light, fixed_time) = match self {
            Self::Overworld => (-64, 384, 384, 0.0, None),
            Self::Nether => (0, 256, 128, 0.1, Some(18000.0)),
            Self::End => (0, 256, 256, 0.0, Some(6000.0)),
        };
        DimensionTraits { min_height, height, logical_height, ambient_light, fixed_time }
    }
}
