//! The planner's output as plain data: the textures, and the ordered steps of one frame.
//!
//! Ping-pong buffers, aliases, fallbacks and defaults are already resolved, so an executor only runs the steps.
//! Images use OpenGL's conventions: row 0 is the bottom of the screen, and depth ranges from 0 (near) to 1 (far).

mod geometry;
mod ids;
pub mod liveness;
mod resources;
mod settings;
mod steps;

pub use geometry::*;
pub use ids::*;
pub use resources::*;
pub use settings::*;
pub use steps::*;

use indexmap::IndexSet;
use smol_str::SmolStr;

use crate::{Diagnostic, Format, Location, Source, ValueType};

#[derive(Clone, Debug)]
pub struct FramePlan {
    /// The programs that the steps run, including built-in fallbacks.
    pub programs: Vec<Program>,
    pub textures: Vec<Texture>,
    pub buffers: Vec<StorageBuffer>,
    /// The steps to run after the textures are created: at load and after a resize.
    pub setup: Vec<Step>,
    /// The steps to run in each frame.
    pub steps: Vec<Step>,
    /// The output texture, which holds the sRGB image after the last step.
    pub screen: TextureId,
    pub settings: Settings,
    pub custom_uniforms: Vec<CustomUniform>,
    /// The declarations of the uniforms that the programs use, except samplers and images. Each line appears once.
    pub uniform_declarations: Vec<UniformDeclaration>,
    pub ids: IdMaps,
    pub warnings: Vec<Diagnostic>,
    /// The `shaders.properties` keys and const directives that were read but have no effect.
    pub ignored: Vec<String>,
    /// The `shaders.properties` keys that neither Iris nor OptiFine defines.
    pub unknown_keys: Vec<String>,
}

impl FramePlan {
    /// Returns whether every program is a built-in fallback.
    pub fn changes_nothing(&self) -> bool {
        self.programs.iter().all(|program| program.built_in)
    }

    /// Returns the first requirement of a program that draws geometry, in frame order.
    pub fn find_geometry_requirement(&self) -> Option<(&Program, &Requirement)> {
        self.steps.iter().find_map(|step| {
            let Step::Geometry(pass) = step else { return None };
            pass.draws.iter().find_map(|draw| {
                let program = &self[draw.program];
                Some((program, program.requirements.first()?))
            })
        })
    }

    /// Returns the formats other than its own in which programs access `texture` as an image, without duplicates.
    pub fn collect_view_formats(&self, texture: TextureId) -> Vec<Format> {
        let bindings = self.setup.iter().chain(&self.steps).flat_map(|step| match step {
            Step::Texture(_) => Vec::new(),
            Step::Screen(pass) => vec![&pass.bindings],
            Step::Compute(pass) => vec![&pass.bindings],
            Step::Geometry(pass) => pass.draws.iter().map(|draw| &draw.bindings).collect(),
        });
        let images = bindings.flat_map(|bindings| &bindings.images).filter(|image| image.texture == texture);
        images.filter_map(|image| image.view_format).collect::<IndexSet<_>>().into_iter().collect()
    }

    /// Returns the total size of the textures and buffers for a view of `view` pixels.
    pub fn memory_bytes(&self, view: [u32; 2]) -> u64 {
        let textures = self.textures.iter().map(|texture| texture.byte_size(view));
        textures.chain(self.buffers.iter().map(|buffer| buffer.byte_size(view))).fold(0, u64::saturating_add)
    }
}

/// An index into [`FramePlan::programs`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ProgramId(pub usize);

#[derive(Clone, Debug)]
pub struct Program {
    /// The file name without directory or extension, such as `gbuffers_terrain` or `deferred4_a`.
    pub name: String,
    /// Whether the program is a built-in fallback and not part of the pack.
    pub built_in: bool,
    pub stages: Stages,
    /// The features that the program needs and a backend may lack: extra stages first, then the images and storage
    /// buffers of each stage.
    pub requirements: Vec<Requirement>,
}

/// A feature that a program needs. The planner only records it, and a backend that lacks it rejects the plan.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requirement {
    pub feature: ProgramFeature,
    /// The declaration of the image or storage buffer, or line 1 of the stage's file.
    pub location: Option<Location>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ProgramFeature {
    /// Access to the image uniform with this name.
    Image(String),
    /// Access to a storage block through this instance or member name.
    StorageBuffer(String),
    /// A `.gsh` file.
    GeometryStage,
    /// A `.tes` file, with or without a `.tcs` file.
    TessellationStage,
}

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "most programs are raster programs")]
pub enum Stages {
    /// Only a program that draws geometry can have `tessellation` or `geometry`.
    Raster {
        vertex: Source,
        tessellation: Option<Tessellation>,
        geometry: Option<Source>,
        fragment: Source,
    },
    Compute(Source),
}

impl Stages {
    /// Creates a raster program with neither tessellation nor a geometry stage.
    pub fn new_raster(vertex: Source, fragment: Source) -> Self {
        Self::Raster { vertex, tessellation: None, geometry: None, fragment }
    }

    /// Returns the source of each stage, in execution order.
    pub fn collect_sources(&self) -> Vec<&Source> {
        match self {
            Self::Raster { vertex, tessellation, geometry, fragment } => {
                let tessellation =
                    tessellation.iter().flat_map(|stages| stages.control.iter().chain([&stages.evaluation]));
                std::iter::once(vertex).chain(tessellation).chain(geometry).chain([fragment]).collect()
            }
            Self::Compute(source) => vec![source],
        }
    }
}

/// The tessellation stages. Each triangle of the geometry is a patch of three vertices.
#[derive(Clone, Debug)]
pub struct Tessellation {
    /// Without a control stage, every tessellation level is 1.
    pub control: Option<Source>,
    pub evaluation: Source,
}

/// A `uniform.` or `variable.` line of `shaders.properties`. Shaders can read both kinds.
#[derive(Clone, Debug)]
pub struct CustomUniform {
    pub name: String,
    pub ty: ValueType,
    /// The right-hand side, with macros expanded.
    pub expression: String,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub struct UniformDeclaration {
    pub name: SmolStr,
    /// The GLSL type, such as `vec3`.
    pub type_name: SmolStr,
    pub location: Location,
}

impl std::ops::Index<ProgramId> for FramePlan {
    type Output = Program;

    fn index(&self, id: ProgramId) -> &Program {
        &self.programs[id.0]
    }
}

impl std::ops::Index<TextureId> for FramePlan {
    type Output = Texture;

    fn index(&self, id: TextureId) -> &Texture {
        &self.textures[id.0]
    }
}
