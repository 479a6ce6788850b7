//! The default program and render state of each kind of geometry.

use crate::built_in::{self, BuiltIn};
use crate::plan::BlendFactor::{One, OneMinusSrcAlpha, SrcAlpha, Zero};
use crate::plan::GeometryKind::{self, *};
use crate::plan::{Blend, GeometryStage};
use crate::programs::ProgramIndex;
use crate::properties::{ParticleOrder, Properties};

#[derive(Clone, Copy)]
pub(super) struct DrawSpec {
    pub kind: GeometryKind,
    pub program: &'static str,
    /// The program to use if the pack has none in the fallback chain of `program`.
    pub built_in: BuiltIn,
    /// The name of the render stage constant, without the `MC_RENDER_STAGE_` prefix.
    pub render_stage: &'static str,
    /// The `shaders.properties` key that can disable the draw.
    pub switch: Option<&'static str>,
    pub blend: Option<Blend>,
    /// Fragments whose alpha is less than or equal to this are discarded.
    pub alpha_cutoff: Option<f32>,
    pub writes_depth: bool,
    pub culls_back_faces: bool,
}

const ALPHA_BLEND: Option<Blend> = Some(Blend::new([SrcAlpha, OneMinusSrcAlpha, One, OneMinusSrcAlpha]));
const ADDITIVE_BLEND: Option<Blend> = Some(Blend::new([SrcAlpha, One, One, Zero]));

impl DrawSpec {
    const fn new_opaque(
        kind: GeometryKind,
        program: &'static str,
        built_in: BuiltIn,
        render_stage: &'static str,
    ) -> Self {
        Self {
            kind,
            program,
            built_in,
            render_stage,
            switch: None,
            blend: None,
            alpha_cutoff: None,
            writes_depth: true,
            culls_back_faces: true,
        }
    }

    const fn new_sky(
        kind: GeometryKind,
        program: &'static str,
        built_in: BuiltIn,
        render_stage: &'static str,
    ) -> Self {
        Self {
            writes_depth: false,
            ..Self::new_opaque(kind, program, built_in, render_stage).without_culling()
        }
    }

    const fn new_translucent(
        kind: GeometryKind,
        program: &'static str,
        built_in: BuiltIn,
        render_stage: &'static str,
    ) -> Self {
        Self::new_opaque(kind, program, built_in, render_stage).with_blend(ALPHA_BLEND).with_alpha_cutoff(0.1)
    }

    const fn new_shadow_caster(
        kind: GeometryKind,
        program: &'static str,
        render_stage: &'static str,
        switch: &'static str,
    ) -> Self {
        Self::new_opaque(kind, program, built_in::SHADOW, render_stage).without_culling().with_switch(switch)
    }

    const fn with_blend(self, blend: Option<Blend>) -> Self {
        Self { blend, ..self }
    }

    const fn with_alpha_cutoff(self, alpha_cutoff: f32) -> Self {
        Self { alpha_cutoff: Some(alpha_cutoff), ..self }
    }

    const fn without_culling(self) -> Self {
        Self { culls_back_faces: false, ..self }
    }

    const fn with_switch(self, switch: &'static str) -> Self {
        Self { switch: Some(switch), ..self }
    }
}

const SHADOW_OPAQUE: &[DrawSpec] = &[
    DrawSpec::new_shadow_caster(TerrainSolid, "shadow_solid", "TERRAIN_SOLID", "shadowTerrain"),
    DrawSpec::new_shadow_caster(TerrainCutout, "shadow_cutout", "TERRAIN_SOLID", "shadowTerrain")
        .with_alpha_cutoff(0.5),
    DrawSpec::new_shadow_caster(Entity, "shadow_entities", "ENTITIES", "shadowEntities")
        .with_alpha_cutoff(0.1),
];

const SHADOW_TRANSLUCENT: &[DrawSpec] = &[
    DrawSpec::new_shadow_caster(EntityTranslucent, "shadow_entities", "ENTITIES", "shadowEntities")
        .with_alpha_cutoff(0.1),
    DrawSpec::new_shadow_caster(
        TerrainTranslucent,
        "shadow_water",
        "TERRAIN_TRANSLUCENT",
        "shadowTranslucent",
    )
    .with_alpha_cutoff(0.1),
];

const SKY: &[DrawSpec] = &[
    DrawSpec::new_sky(SkyDome, "gbuffers_skybasic", built_in::SKY, "SKY").with_switch("sky"),
    DrawSpec::new_sky(Sunset, "gbuffers_skybasic", built_in::BASIC, "SUNSET").with_blend(ALPHA_BLEND),
    DrawSpec::new_sky(Sun, "gbuffers_skytextured", built_in::TEXTURED, "SUN")
        .with_blend(ADDITIVE_BLEND)
        .with_switch("sun"),
    DrawSpec::new_sky(Moon, "gbuffers_skytextured", built_in::TEXTURED, "MOON")
        .with_blend(ADDITIVE_BLEND)
        .with_switch("moon"),
    DrawSpec::new_sky(Stars, "gbuffers_skybasic", built_in::BASIC, "STARS")
        .with_blend(ADDITIVE_BLEND)
        .with_switch("stars"),
    DrawSpec::new_sky(Void, "gbuffers_skybasic", built_in::SKY, "VOID").with_switch("sky"),
];

const END_SKY: &[DrawSpec] =
    &[DrawSpec::new_sky(SkyBox, "gbuffers_skytextured", built_in::TEXTURED, "CUSTOM_SKY")
        .with_blend(ALPHA_BLEND)];

/// The camera's geometry other than the sky, in draw order. [`is_before_deferred`] selects the stage of each.
const SCENE: &[DrawSpec] = &[
    DrawSpec::new_opaque(TerrainSolid, "gbuffers_terrain_solid", built_in::TERRAIN, "TERRAIN_SOLID"),
    DrawSpec::new_opaque(TerrainCutout, "gbuffers_terrain_cutout", built_in::TERRAIN, "TERRAIN_SOLID")
        .with_alpha_cutoff(0.5),
    DrawSpec::new_opaque(Entity, "gbuffers_entities", built_in::ENTITIES, "ENTITIES").with_alpha_cutoff(0.1),
    DrawSpec::new_opaque(Hand, "gbuffers_hand", built_in::ENTITIES, "HAND_SOLID").with_alpha_cutoff(0.1),
    DrawSpec::new_opaque(Particles, "gbuffers_particles", built_in::LIT, "PARTICLES").with_alpha_cutoff(0.1),
    DrawSpec::new_translucent(EntityTranslucent, ENTITIES_TRANSLUCENT, built_in::ENTITIES, "ENTITIES"),
    DrawSpec::new_translucent(TerrainTranslucent, "gbuffers_water", built_in::TERRAIN, "TERRAIN_TRANSLUCENT"),
    DrawSpec::new_translucent(
        ParticlesTranslucent,
        "gbuffers_particles_translucent",
        built_in::LIT,
        "PARTICLES",
    ),
    DrawSpec::new_translucent(Clouds, "gbuffers_clouds", built_in::CLOUDS, "CLOUDS").with_switch("clouds"),
    DrawSpec::new_translucent(Weather, "gbuffers_weather", built_in::LIT, "RAIN_SNOW")
        .without_culling()
        .with_switch("weather"),
    DrawSpec::new_translucent(HandTranslucent, "gbuffers_hand_water", built_in::ENTITIES, "HAND_TRANSLUCENT"),
];

const ENTITIES_TRANSLUCENT: &str = "gbuffers_entities_translucent";

/// Returns the draws of `stage` in order, with `properties` applied. The hand is among those of
/// [`GeometryStage::Opaque`].
pub(super) fn get_draw_specs(
    stage: GeometryStage,
    properties: &Properties,
    program_index: &ProgramIndex,
) -> Vec<DrawSpec> {
    let is_enabled = |key| properties.get_switch(key) != Some(false);
    let specs = match stage {
        GeometryStage::ShadowOpaque => SHADOW_OPAQUE.into(),
        GeometryStage::ShadowTranslucent if is_enabled("shadowTranslucent") => SHADOW_TRANSLUCENT.into(),
        GeometryStage::Sky if program_index.is_end => END_SKY.into(),
        GeometryStage::Sky => SKY.into(),
        GeometryStage::Opaque | GeometryStage::Translucent
            if properties.get_switch("skipAllRendering") != Some(true) =>
        {
            let is_in_stage = |spec: &&DrawSpec| {
                is_before_deferred(spec.kind, properties, program_index) == (stage == GeometryStage::Opaque)
            };
            SCENE.iter().filter(is_in_stage).map(|&spec| apply_properties(spec, properties)).collect()
        }
        _ => Vec::new(),
    };
    specs.into_iter().filter(|spec| spec.switch.is_none_or(is_enabled)).collect()
}

fn is_before_deferred(kind: GeometryKind, properties: &Properties, program_index: &ProgramIndex) -> bool {
    let get_particle_order = || {
        properties.particle_order().unwrap_or_else(|| {
            if program_index.find_slots("deferred").is_empty() {
                ParticleOrder::Mixed
            } else {
                ParticleOrder::After
            }
        })
    };
    match kind {
        TerrainSolid | TerrainCutout | Entity | Hand => true,
        Particles => get_particle_order() != ParticleOrder::After,
        ParticlesTranslucent => get_particle_order() == ParticleOrder::Before,
        // A pack with a program for translucent entities expects it to run after `deferred`.
        EntityTranslucent => !properties.get_switch("separateEntityDraws").unwrap_or_else(|| {
            program_index.resolve_fallback(ENTITIES_TRANSLUCENT) == Some(ENTITIES_TRANSLUCENT)
        }),
        _ => false,
    }
}

fn apply_properties(spec: DrawSpec, properties: &Properties) -> DrawSpec {
    let is_set = |key| properties.get_switch(key) == Some(true);
    match spec.kind {
        Weather => DrawSpec { writes_depth: is_set("rain.depth"), ..spec },
        TerrainSolid if is_set("backFace.solid") => spec.without_culling(),
        TerrainCutout if is_set("backFace.cutout") || is_set("backFace.cutoutMipped") => {
            spec.without_culling()
        }
        TerrainTranslucent if is_set("backFace.translucent") => spec.without_culling(),
        _ => spec,
    }
}
