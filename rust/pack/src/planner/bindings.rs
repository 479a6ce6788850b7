//! Resolves a program's samplers and images to textures at the program's position in the frame.

use rustc_hash::FxHashSet;

use super::builder::PlanBuilder;
use crate::consts::Filtering;
use crate::names::{Buffer, StandardSampler};
use crate::plan::{
    Bindings, Contents, Dimension, ImageBinding, SamplerBinding, SamplerSource, SamplerState, Size,
    SurfaceMap, Texture, TextureId,
};
use crate::programs::LoadedProgram;
use crate::properties::{CustomImage, CustomTexture};
use crate::stage::OpaqueUniform;
use crate::textures::{TextureOrigin, TextureSource, check_texture_extents, create_render_target};
use crate::{Diagnostic, Format, NumberClass, Result, limits};

type SampledTexture = (SamplerSource, SamplerState);

const NEAREST: SamplerState = SamplerState { linear: false, mipmaps: false, repeat: false };
const LINEAR: SamplerState = SamplerState { linear: true, ..NEAREST };
const SURFACE_SAMPLER_STATE: SamplerState = SamplerState { linear: false, mipmaps: true, repeat: true };

/// In geometry programs, color buffers with a lower index share their texture units with the surface's maps.
const FIRST_GBUFFERS_COLOR_INDEX: u8 = 4;

/// The stage name that `texture.` entries use for geometry programs.
pub(super) const GBUFFERS_STAGE: &str = "gbuffers";

impl PlanBuilder<'_> {
    /// `stage` is the program's stage name, as used in `texture.` entries.
    pub(super) fn resolve_bindings(&mut self, program: &LoadedProgram, stage: &str) -> Result<Bindings> {
        let uniforms =
            program.interfaces().flat_map(|interface| interface.samplers.iter().chain(&interface.images));
        if uniforms.map(|uniform| &uniform.name).collect::<FxHashSet<_>>().len() > limits::MAX_SAMPLER_COUNT {
            let problem = format!("{} uses too many samplers and images", program.key.name());
            return Err(Diagnostic::limit_exceeded(&problem, limits::MAX_SAMPLER_COUNT));
        }
        let mut bindings = Bindings::default();
        let mut seen_names = FxHashSet::default();
        for interface in program.interfaces() {
            for sampler in interface.samplers.iter().filter(|sampler| seen_names.insert(&sampler.name)) {
                let resolved = self.resolve_sampler(sampler, program, stage)?;
                let (source, state) = self.ensure_compatible(sampler, resolved);
                let (_, format) = self.get_dimension_and_format(source);
                let is_depth = format.class == NumberClass::Depth;
                bindings.samplers.push(SamplerBinding {
                    name: sampler.name.to_string(),
                    source,
                    state,
                    is_depth,
                });
            }
            for image in interface.images.iter().filter(|image| seen_names.insert(&image.name)) {
                let texture = self.resolve_image(image)?;
                let view_format =
                    image.format.filter(|&format| format.is_view_of(self.targets[texture].format));
                bindings.images.push(ImageBinding { name: image.name.to_string(), texture, view_format });
            }
        }
        Ok(bindings)
    }

    fn resolve_sampler(
        &mut self,
        sampler: &OpaqueUniform,
        program: &LoadedProgram,
        stage: &str,
    ) -> Result<Option<SampledTexture>> {
        let name = sampler.name.as_str();
        let properties = self.properties;
        let standard = match StandardSampler::from_name(name) {
            _ if name == "shadow" && program.interfaces().any(|interface| interface.declares_watershadow) => {
                Some(StandardSampler::ShadowDepth(1))
            }
            Some(StandardSampler::Surface(SurfaceMap::Albedo)) if stage != GBUFFERS_STAGE => None,
            standard => standard,
        };
        if !program.is_built_in() {
            let candidates = properties
                .textures
                .values()
                .rev()
                .filter(|custom| custom.stage.is_none_or(|texture_stage| texture_stage == stage));
            for custom in candidates {
                if self.overrides_sampler(custom, sampler, standard)
                    && let Some(sampled) = self.resolve_custom_texture(&custom.source)?
                {
                    return Ok(Some(sampled));
                }
            }
        }
        if let Some((image, custom)) = properties.images.iter().find(|(_, image)| image.sampler == name) {
            return Ok(Some((SamplerSource::Texture(self.resolve_custom_image(image, custom)?), LINEAR)));
        }
        // In OpenGL an unassigned sampler reads texture unit 0, and packs depend on that.
        let standard = match standard.unwrap_or(StandardSampler::Buffer(Buffer::Color(0))) {
            StandardSampler::Buffer(Buffer::Color(index))
                if index < FIRST_GBUFFERS_COLOR_INDEX && stage == GBUFFERS_STAGE =>
            {
                StandardSampler::Surface(SurfaceMap::Albedo)
            }
            standard => standard,
        };
        if sampler.dimension != Dimension::D2 {
            return Ok(None);
        }
        if StandardSampler::from_name(name).is_none() {
            let fallback = if stage == GBUFFERS_STAGE { "the surface's texture" } else { "colortex0" };
            self.warnings.add(
                format!("no texture is bound to sampler {name}; it reads {fallback} instead"),
                sampler.location.clone(),
            );
        }
        self.resolve_standard_sampler(standard, stage).map(Some)
    }

    /// Returns whether `custom` is bound to `sampler`. An override of a buffer expires when a pass of the current
    /// stage flips that buffer.
    fn overrides_sampler(
        &self,
        custom: &CustomTexture,
        sampler: &OpaqueUniform,
        standard: Option<StandardSampler>,
    ) -> bool {
        let matches_name = custom.sampler == sampler.name
            || standard.is_some_and(|standard_sampler| {
                StandardSampler::from_name(&custom.sampler) == Some(standard_sampler)
            });
        let has_expired = custom.stage.is_some()
            && sampler.dimension == Dimension::D2
            && matches!(standard, Some(StandardSampler::Buffer(buffer)) if self.flipped_in_stage.contains(&buffer));
        matches_name && !has_expired && custom.source.dimension() == sampler.dimension
    }

    fn resolve_standard_sampler(&mut self, standard: StandardSampler, stage: &str) -> Result<SampledTexture> {
        let consts = &self.program_set.consts;
        let to_sampler_state =
            |Filtering { nearest, mipmaps }| SamplerState { linear: !nearest, mipmaps, repeat: false };
        let (texture, state) = match standard {
            StandardSampler::Buffer(buffer @ Buffer::Color(_)) => {
                (self.targets.get_front(buffer), SamplerState { mipmaps: stage != GBUFFERS_STAGE, ..LINEAR })
            }
            StandardSampler::Buffer(buffer @ Buffer::ShadowColor(_)) => (
                self.targets.get_front(buffer),
                SamplerState { mipmaps: true, ..to_sampler_state(consts.get_buffer(buffer).filtering) },
            ),
            StandardSampler::Buffer(buffer @ Buffer::CenterDepth) => {
                (self.targets.get_front(buffer), NEAREST)
            }
            StandardSampler::Depth(2) if self.program_set.has_hand_stage => {
                (self.targets.get_depth(2), NEAREST)
            }
            StandardSampler::Depth(index) => {
                (self.targets.get_depth(u8::from(index > 0 || !self.has_translucent_depth)), NEAREST)
            }
            StandardSampler::ShadowDepth(index) => {
                let texture =
                    self.targets.get_shadow_depth(if self.has_translucent_shadow_depth { index } else { 1 });
                (texture, to_sampler_state(consts.shadow_depth[usize::from(index)]))
            }
            StandardSampler::Noise => return self.resolve_noise(),
            StandardSampler::Lightmap => {
                let lightmap = create_render_target("lightmap", Size::fixed([16, 16, 1]), Format::RGBA8);
                (self.targets.get_or_insert(Texture { contents: Contents::Lightmap, ..lightmap }), LINEAR)
            }
            StandardSampler::Surface(map) => return Ok((SamplerSource::Surface(map), SURFACE_SAMPLER_STATE)),
        };
        let mipmaps = state.mipmaps && self.mipmapped.contains(&texture);
        Ok((SamplerSource::Texture(texture), SamplerState { mipmaps, ..state }))
    }

    fn resolve_noise(&mut self) -> Result<SampledTexture> {
        if let Some(source) = &self.properties.noise
            && let Some(sampled) = self.resolve_custom_texture(source)?
        {
            return Ok(sampled);
        }
        let texture = self.targets.get_or_try_insert_with("noisetex", || {
            self.decoder.generate_noise(self.program_set.consts.noise_resolution)
        })?;
        Ok((SamplerSource::Texture(texture), SamplerState { repeat: true, ..LINEAR }))
    }

    /// Returns `None` if the file is missing, in which case the sampler keeps its standard binding.
    fn resolve_custom_texture(&mut self, source: &TextureSource) -> Result<Option<SampledTexture>> {
        let TextureSource { path, raw, location } = source;
        let texture = match source.resolve_origin(self.files) {
            Some(TextureOrigin::Lightmap) => {
                return self.resolve_standard_sampler(StandardSampler::Lightmap, "").map(Some);
            }
            Some(TextureOrigin::Atlas(map)) => {
                return self.resolve_standard_sampler(StandardSampler::Surface(map), "").map(Some);
            }
            Some(TextureOrigin::Resource) => {
                let placeholder = create_render_target(path, Size::fixed([1; 3]), Format::RGBA8);
                self.targets
                    .get_or_insert(Texture { contents: Contents::Resource(path.clone()), ..placeholder })
            }
            Some(TextureOrigin::File(file)) => {
                // The name includes the format and extents, because entries may interpret one raw file differently.
                let name = raw.map_or(file.path.to_string(), |raw| {
                    format!("{} ({} {:?})", file.path, raw.format.name, raw.extents)
                });
                let decoded = self
                    .targets
                    .get_or_try_insert_with(&name, || self.decoder.decode_texture(&name, file, *raw));
                decoded.map_err(|error| error.at(location.clone()))?
            }
            None => {
                self.warnings.add(format!("cannot find the texture \"{path}\""), location.clone());
                return Ok(None);
            }
        };
        Ok(Some((
            SamplerSource::Texture(texture),
            self.decoder.get_sampler_state(source, self.files, self.warnings),
        )))
    }

    /// Returns `resolved` if it matches the type of `sampler`, and otherwise a one-texel placeholder of that type.
    fn ensure_compatible(
        &mut self,
        sampler: &OpaqueUniform,
        resolved: Option<SampledTexture>,
    ) -> SampledTexture {
        if let Some((source, state)) = resolved {
            let (dimension, format) = self.get_dimension_and_format(source);
            let reads_floats = matches!(sampler.class, NumberClass::Unorm | NumberClass::Depth);
            let is_readable = format.class == sampler.class || (reads_floats && !format.is_integer());
            if dimension == sampler.dimension && is_readable {
                return (source, SamplerState { linear: state.linear && !format.is_integer(), ..state });
            }
        }
        let message = format!(
            "no texture of a matching type is bound to sampler {}; it reads a placeholder",
            sampler.name
        );
        self.warnings.add(message, sampler.location.clone());
        (SamplerSource::Texture(self.get_placeholder_texture(sampler, "empty")), NEAREST)
    }

    fn get_dimension_and_format(&self, source: SamplerSource) -> (Dimension, Format) {
        match source {
            SamplerSource::Texture(id) => (self.targets[id].dimension, self.targets[id].format),
            SamplerSource::Surface(_) => (Dimension::D2, Format::RGBA8),
        }
    }

    fn get_placeholder_texture(&mut self, uniform: &OpaqueUniform, name_prefix: &str) -> TextureId {
        let format = Format::all()
            .find(|format| format.class == uniform.class && format.channel_count() == 4)
            .unwrap_or(Format::DEPTH);
        let texture = create_render_target(
            format!("{name_prefix}.{:?}.{}", uniform.dimension, format.name),
            Size::fixed([1; 3]),
            format,
        );
        self.targets.get_or_insert(Texture { dimension: uniform.dimension, ..texture })
    }

    fn resolve_image(&mut self, image: &OpaqueUniform) -> Result<TextureId> {
        let OpaqueUniform { name, location, .. } = image;
        let texture = match (self.properties.images.get(name.as_str()), Buffer::from_image_name(name)) {
            (Some(custom), _) => self.resolve_custom_image(name, custom)?,
            (None, Some(buffer)) => self.targets.get_front(buffer),
            (None, None) => {
                self.warnings.add(
                    format!("\"image.{name}\" is not declared; binding a one-texel placeholder"),
                    location.clone(),
                );
                self.get_placeholder_texture(image, "unbound")
            }
        };
        if self.targets[texture].dimension != image.dimension {
            let message = format!("the type of image uniform {name} and its image differ in dimension");
            return Err(Diagnostic::error(message).at(location.clone()));
        }
        Ok(texture)
    }

    fn resolve_custom_image(&mut self, name: &str, image: &CustomImage) -> Result<TextureId> {
        let texture = Texture {
            dimension: image.dimension,
            ..create_render_target(format!("image.{name}"), image.size, image.format)
        };
        check_texture_extents(&texture).map_err(|error| error.at(image.location.clone()))?;
        let id = self.targets.get_or_insert(texture);
        if image.is_cleared {
            self.zero_cleared_textures.insert(id);
        }
        Ok(id)
    }
}
