//! Parses the standard buffer and sampler names, and OpenGL keywords.

use crate::plan::SurfaceMap;

const LEGACY_COLOR_BUFFER_NAMES: [&str; 8] =
    ["gcolor", "gdepth", "gnormal", "composite", "gaux1", "gaux2", "gaux3", "gaux4"];

/// A ping-pong buffer, which has a main and an alternate texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Buffer {
    Color(u8),
    ShadowColor(u8),
    CenterDepth,
}

impl Buffer {
    pub fn from_color_index(index: u8) -> Option<Self> {
        if index < 32 { Some(Self::Color(index)) } else { None }
    }

    pub fn from_shadow_color_index(index: u8) -> Option<Self> {
        if index < 8 { Some(Self::ShadowColor(index)) } else { None }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        match name {
            "shadowcolor" => Some(Self::ShadowColor(0)),
            _ => (LEGACY_COLOR_BUFFER_NAMES
                .iter()
                .position(|&legacy| legacy == name)
                .map(|index| Self::Color(index as u8)))
            .or_else(|| parse_numeric_suffix(name, "colortex").and_then(Self::from_color_index))
            .or_else(|| parse_numeric_suffix(name, "shadowcolor").and_then(Self::from_shadow_color_index)),
        }
    }

    pub fn from_image_name(name: &str) -> Option<Self> {
        (parse_numeric_suffix(name, "colorimg").and_then(Self::from_color_index))
            .or_else(|| parse_numeric_suffix(name, "shadowcolorimg").and_then(Self::from_shadow_color_index))
    }
}

impl std::fmt::Display for Buffer {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Color(index) => write!(f, "colortex{index}"),
            Self::ShadowColor(index) => write!(f, "shadowcolor{index}"),
            Self::CenterDepth => f.write_str("centerDepthSmooth"),
        }
    }
}

/// The resource that a standard sampler name refers to. Aliases parse to equal values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StandardSampler {
    Buffer(Buffer),
    Depth(u8),
    ShadowDepth(u8),
    Noise,
    Lightmap,
    Surface(SurfaceMap),
}

impl StandardSampler {
    pub fn from_name(name: &str) -> Option<Self> {
        Some(match name {
            "depthtex0" | "gdepthtex" => Self::Depth(0),
            "depthtex1" => Self::Depth(1),
            "depthtex2" => Self::Depth(2),
            "shadowtex0" | "shadowtex0HW" | "shadow" | "watershadow" | "waterShadow" => Self::ShadowDepth(0),
            "shadowtex1" | "shadowtex1HW" => Self::ShadowDepth(1),
            "noisetex" => Self::Noise,
            "lightmap" => Self::Lightmap,
            "gtexture" | "texture" | "tex" => Self::Surface(SurfaceMap::Albedo),
            "normals" => Self::Surface(SurfaceMap::Normals),
            "specular" => Self::Surface(SurfaceMap::Specular),
            crate::plan::CENTER_DEPTH_SAMPLER => Self::Buffer(Buffer::CenterDepth),
            _ => Self::Buffer(Buffer::from_name(name)?),
        })
    }

    pub fn is_shadow(self) -> bool {
        matches!(self, Self::ShadowDepth(_) | Self::Buffer(Buffer::ShadowColor(_)))
    }
}

/// Finds `keyword` in `table`, ignoring letter case and an OpenGL `GL_` prefix.
pub(crate) fn find_keyword<T: Copy>(table: &[(&str, T)], keyword: &str) -> Option<T> {
    let keyword = keyword.strip_prefix("GL_").unwrap_or(keyword);
    table.iter().find(|(name, _)| name.eq_ignore_ascii_case(keyword)).map(|&(_, value)| value)
}

/// Parses the number that follows `prefix` in `name`, such as 4 in `colortex4`.
pub(crate) fn parse_numeric_suffix(name: &str, prefix: &str) -> Option<u8> {
    name.strip_prefix(prefix)?.parse().ok()
}
