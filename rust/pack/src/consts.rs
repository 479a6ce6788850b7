//! Const directives: the declarations in shader source that configure the loader.

use std::collections::{BTreeMap, BTreeSet};

use smol_str::SmolStr;

use crate::diagnostic::Warnings;
use crate::names::{Buffer, StandardSampler};
use crate::plan::{ClearColor, Dispatch, Settings};
use crate::preprocess::{Token, evaluate, split_arguments, tokens_to_string};
use crate::{Format, Location, limits};

/// A const directive in an active preprocessor branch, with its macros expanded.
pub(crate) struct ConstDirective {
    pub name: SmolStr,
    pub value: Vec<Token>,
    pub location: Location,
}

/// The pack-wide settings from the const directives of all programs.
pub(crate) struct Consts {
    pub settings: Settings,
    pub noise_resolution: u32,
    pub center_depth_halflife: f32,
    pub shadow_distance_factor: f32,
    pub buffers: BTreeMap<Buffer, BufferConsts>,
    pub shadow_depth: [Filtering; 2],
    /// The names of the recognized directives that have no effect.
    pub ignored: BTreeSet<String>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct BufferConsts {
    pub format: Option<Format>,
    /// Whether the contents are preserved between frames instead of cleared.
    pub is_persistent: bool,
    pub clear_color: Option<ClearColor>,
    /// Set only for shadow color buffers.
    pub filtering: Filtering,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Filtering {
    pub nearest: bool,
    pub mipmaps: bool,
}

/// The settings from const directives that apply only to the program that contains them.
#[derive(Clone, Default)]
pub(crate) struct ProgramConsts {
    pub mipmapped: BTreeSet<Buffer>,
    pub dispatch: Option<Dispatch>,
    pub instance_count: Option<u32>,
}

type SetNumber = fn(&mut Consts, f32);

const NUMERIC_DIRECTIVES: [(&str, SetNumber); 16] = [
    ("shadowMapResolution", |consts, value| consts.settings.shadow.resolution = (value as u32).max(1)),
    ("shadowDistance", |consts, value| consts.settings.shadow.distance = value),
    ("shadowNearPlane", |consts, value| consts.settings.shadow.near_plane = value),
    ("shadowFarPlane", |consts, value| consts.settings.shadow.far_plane = value),
    ("shadowMapFov", |consts, value| consts.settings.shadow.fov = Some(value)),
    ("shadowIntervalSize", |consts, value| consts.settings.shadow.interval_size = value),
    ("shadowDistanceRenderMul", |consts, value| consts.shadow_distance_factor = value),
    ("entityShadowDistanceMul", |consts, value| {
        consts.settings.shadow.entity_distance_factor = if value > 0.0 { value } else { 1.0 };
    }),
    ("voxelDistance", |consts, value| consts.settings.shadow.voxel_distance = value.max(0.0)),
    ("sunPathRotation", |consts, value| consts.settings.sun_path_rotation = value),
    ("ambientOcclusionLevel", |consts, value| {
        consts.settings.ambient_occlusion_level = value.clamp(0.0, 1.0);
    }),
    ("noiseTextureResolution", |consts, value| consts.noise_resolution = (value as u32).max(1)),
    ("wetnessHalflife", |consts, value| consts.settings.wetness_halflife = value),
    ("drynessHalflife", |consts, value| consts.settings.dryness_halflife = value),
    ("eyeBrightnessHalflife", |consts, value| consts.settings.eye_brightness_halflife = value),
    ("centerDepthHalflife", |consts, value| consts.center_depth_halflife = value),
];

const IGNORED_DIRECTIVES: [&str; 2] = ["superSamplingLevel", "maxVerticesOut"];

/// The setting that a directive's name selects.
enum DirectiveKind {
    Number(SetNumber),
    Format(Buffer),
    Clear(Buffer),
    ClearColor(Buffer),
    MipmapEnabled(Buffer),
    Nearest(StandardSampler),
    Mipmap(Vec<StandardSampler>),
    WorkGroups,
    WorkGroupsRender,
    InstanceCount,
    /// Has no effect, because a sampler's type determines whether it compares depth.
    HardwareFiltering,
    Ignored,
}

impl DirectiveKind {
    fn from_name(name: &str) -> Option<Self> {
        let parse_buffer = |suffix| name.strip_suffix(suffix).and_then(Buffer::from_name);
        let parse_shadow = |suffix| name.strip_suffix(suffix).and_then(parse_shadow_buffer_name);
        match name {
            "countInstances" => Some(Self::InstanceCount),
            "workGroups" => Some(Self::WorkGroups),
            "workGroupsRender" => Some(Self::WorkGroupsRender),
            "generateShadowMipmap" => Some(Self::Mipmap((0..2).map(StandardSampler::ShadowDepth).collect())),
            "generateShadowColorMipmap" => Some(Self::Mipmap(
                (0..).map_while(Buffer::from_shadow_color_index).map(StandardSampler::Buffer).collect(),
            )),
            _ if name.trim_end_matches(['0', '1']) == "shadowHardwareFiltering" => {
                Some(Self::HardwareFiltering)
            }
            _ if IGNORED_DIRECTIVES.contains(&name) => Some(Self::Ignored),
            _ => (NUMERIC_DIRECTIVES
                .iter()
                .find(|(candidate, _)| *candidate == name)
                .map(|&(_, set)| Self::Number(set)))
            .or_else(|| parse_buffer("Format").map(Self::Format))
            .or_else(|| parse_buffer("Clear").map(Self::Clear))
            .or_else(|| parse_buffer("ClearColor").map(Self::ClearColor))
            .or_else(|| parse_buffer("MipmapEnabled").map(Self::MipmapEnabled))
            .or_else(|| parse_shadow("MinMagNearest").or_else(|| parse_shadow("Nearest")).map(Self::Nearest))
            .or_else(|| parse_shadow("Mipmap").map(|buffer| Self::Mipmap(vec![buffer]))),
        }
    }
}

/// Parses the name of a shadow buffer as filter directives spell it.
fn parse_shadow_buffer_name(name: &str) -> Option<StandardSampler> {
    match name {
        "shadowtex" | "shadow0" => Some(StandardSampler::ShadowDepth(0)),
        "shadow1" => Some(StandardSampler::ShadowDepth(1)),
        _ => StandardSampler::from_name(&name.to_ascii_lowercase()).filter(|standard| standard.is_shadow()),
    }
}

pub(crate) fn is_const_directive(name: &str) -> bool {
    DirectiveKind::from_name(name).is_some()
}

/// Returns whether the const directive `name` can be declared as an option.
pub(crate) fn can_be_option(name: &str) -> bool {
    use DirectiveKind::{HardwareFiltering, Ignored, InstanceCount, Mipmap, Nearest, Number};
    matches!(
        DirectiveKind::from_name(name),
        Some(Number(_) | Nearest(_) | Mipmap(_) | HardwareFiltering | InstanceCount | Ignored)
    )
}

impl Default for Consts {
    fn default() -> Self {
        Self {
            settings: Settings::default(),
            noise_resolution: 256,
            center_depth_halflife: 1.0,
            shadow_distance_factor: -1.0,
            buffers: BTreeMap::new(),
            shadow_depth: Default::default(),
            ignored: BTreeSet::new(),
        }
    }
}

impl Consts {
    pub fn get_buffer(&self, buffer: Buffer) -> BufferConsts {
        self.buffers.get(&buffer).copied().unwrap_or_default()
    }

    /// Applies one stage's `directives`, overriding earlier values, and returns its per-program settings.
    pub fn apply_directives(
        &mut self,
        directives: &[ConstDirective],
        warnings: &mut Warnings,
    ) -> ProgramConsts {
        let mut program = ProgramConsts::default();
        for directive in directives {
            if self.apply_directive(directive, &mut program).is_none() {
                let message = format!(
                    "ignoring invalid value \"{}\" for {}",
                    tokens_to_string(&directive.value),
                    directive.name
                );
                warnings.add(message, directive.location.clone());
            }
        }
        program
    }

    /// Returns `None` if the value of `directive` is invalid.
    fn apply_directive(&mut self, directive: &ConstDirective, program: &mut ProgramConsts) -> Option<()> {
        let value = directive.value.as_slice();
        let parse_bool = || evaluate_number(value).map(|number| number != 0.0);
        match DirectiveKind::from_name(&directive.name)? {
            DirectiveKind::Number(set) => set(self, evaluate_number(value)?),
            DirectiveKind::Format(buffer) => {
                self.get_buffer_mut(buffer).format = Some(Format::from_name(&tokens_to_string(value))?);
            }
            DirectiveKind::Clear(buffer) => self.get_buffer_mut(buffer).is_persistent = !parse_bool()?,
            DirectiveKind::ClearColor(buffer) => {
                self.get_buffer_mut(buffer).clear_color = Some(ClearColor::Fixed(evaluate_vector(value)?));
            }
            DirectiveKind::MipmapEnabled(buffer) => {
                if parse_bool()? {
                    program.mipmapped.insert(buffer);
                } else {
                    program.mipmapped.remove(&buffer);
                }
            }
            DirectiveKind::Nearest(buffer) => self.get_filtering_mut(buffer)?.nearest = parse_bool()?,
            DirectiveKind::Mipmap(buffers) => {
                for buffer in buffers {
                    self.get_filtering_mut(buffer)?.mipmaps = parse_bool()?;
                }
            }
            DirectiveKind::WorkGroups => {
                program.dispatch = Some(Dispatch::Groups(evaluate_vector(value)?.map(|count| count as u32)));
            }
            DirectiveKind::WorkGroupsRender => {
                let factors =
                    evaluate_vector(value)?.map(|factor: f32| factor.clamp(0.0, limits::MAX_RELATIVE_EXTENT));
                program.dispatch = Some(Dispatch::Relative(factors));
            }
            DirectiveKind::InstanceCount => {
                let count = Some(evaluate_number(value)? as u32);
                program.instance_count = Some(count.filter(|&count| count <= limits::MAX_INSTANCE_COUNT)?);
            }
            DirectiveKind::HardwareFiltering => {}
            DirectiveKind::Ignored => {
                self.ignored.insert(directive.name.to_string());
            }
        }
        Some(())
    }

    fn get_buffer_mut(&mut self, buffer: Buffer) -> &mut BufferConsts {
        self.buffers.entry(buffer).or_default()
    }

    fn get_filtering_mut(&mut self, buffer: StandardSampler) -> Option<&mut Filtering> {
        match buffer {
            StandardSampler::ShadowDepth(index) => self.shadow_depth.get_mut(usize::from(index)),
            StandardSampler::Buffer(buffer) => Some(&mut self.get_buffer_mut(buffer).filtering),
            _ => None,
        }
    }
}

fn evaluate_number(tokens: &[Token]) -> Option<f32> {
    evaluate(tokens, &|_| None).map(|value| value as f32).filter(|value| value.is_finite())
}

/// Evaluates the components of a constructor call such as `vec4(0.0)`.
fn evaluate_vector<const N: usize>(tokens: &[Token]) -> Option<[f32; N]> {
    let components =
        split_arguments(tokens.get(1..)?).into_iter().map(evaluate_number).collect::<Option<Vec<_>>>()?;
    match components[..] {
        [scalar] => Some([scalar; N]),
        _ => components.try_into().ok(),
    }
}
