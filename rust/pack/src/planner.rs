//! Builds a [`FramePlan`] from a pack's files and a request.

mod bindings;
mod builder;
mod dead_steps;
mod draw_specs;
mod draws;
mod outputs;
mod passes;
mod program_set;
mod targets;

use self::builder::PlanBuilder;
use self::program_set::ProgramSet;
use crate::consts::Consts;
use crate::diagnostic::{Warnings, check_byte_limit};
use crate::files::Files;
use crate::id_maps::read_id_maps;
use crate::options::{OptionEdits, Options};
use crate::plan::{Program, Settings, ShadowCulling, Step, StorageBuffer};
use crate::preprocess::SourceCache;
use crate::programs::{ProgramIndex, ProgramLoader};
use crate::properties::{BufferObject, Properties, Reader};
use crate::textures::check_texture_extents;
use crate::{Diagnostic, FramePlan, Request, Result, environment, limits};

/// Plans the frame for `request`. `load_warnings` are the warnings from opening the pack, which the plan repeats.
pub(crate) fn build_plan(
    files: &Files,
    options: &Options,
    load_warnings: &Warnings,
    request: &Request,
) -> Result<FramePlan> {
    let mut warnings = Warnings::default();
    let (choices, profile) = options.resolve_choices(request, &mut warnings);
    warnings.extend(load_warnings.to_vec());
    let reader = Reader { files, macros: &options.build_macros(&choices), expands_macros: true };
    let properties = Properties::read(reader, &mut warnings)?;
    let disabled_programs = profile.map(|profile| &profile.disabled_programs);
    let program_index =
        ProgramIndex::new(reader, &request.dimension, &properties, disabled_programs, &mut warnings)?;
    let edits = OptionEdits::new(options, &choices);
    let loader = ProgramLoader {
        program_index: &program_index,
        source_cache: SourceCache::new(files, &edits),
        macros: environment::build_shader_macros(&Vec::from_iter(properties.features.iter().copied())),
    };
    let mut id_warnings = Warnings::default();
    let (program_set, ids) = rayon::join(
        || ProgramSet::new(&loader, &properties, &mut warnings),
        || read_id_maps(reader, &mut id_warnings),
    );
    let program_set = program_set?;
    let ids = ids?;
    // Errors in programs that are read only for their consts are ignored, but an exceeded limit must reject the pack.
    loader.source_cache.check_limits()?;

    let mut builder = PlanBuilder::new(files, &program_index, &properties, &program_set, &mut warnings);
    let mut steps = builder.build_steps()?;
    let textures = builder.targets.textures.into_values().collect();
    dead_steps::remove_dead_steps(
        &mut steps,
        &Vec::from_iter(program_set.entries.values().map(|entry| entry.program.overwritten_output_mask())),
    );
    let textures = dead_steps::compact_textures(&mut steps, textures);
    warnings.extend(id_warnings.to_vec());

    let buffers = properties.buffer_objects.iter().map(|(&index, object)| {
        build_storage_buffer(index, object, files).map_err(|error| error.at(object.location.clone()))
    });
    let uniform_declarations = program_set.collect_uniform_declarations();
    let programs: Vec<_> =
        program_set.entries.into_values().map(|entry| entry.program.into_program()).collect();
    let settings = build_settings(&program_set.consts, &properties, may_voxelize(&steps.frame, &programs));
    let plan = FramePlan {
        textures,
        buffers: buffers.collect::<Result<_>>()?,
        setup: steps.setup,
        steps: steps.frame,
        screen: steps.screen,
        settings,
        programs,
        custom_uniforms: properties.custom_uniforms.into_values().collect(),
        uniform_declarations,
        ids,
        warnings: warnings.to_vec(),
        ignored: properties.ignored.into_iter().chain(program_set.consts.ignored).collect(),
        unknown_keys: properties.unknown_keys.into_iter().collect(),
    };
    for texture in &plan.textures {
        check_texture_extents(texture)?;
    }
    check_byte_limit(
        "the video memory that the pack needs",
        plan.memory_bytes(limits::REFERENCE_VIEW),
        limits::MAX_VIDEO_MEMORY_BYTES,
    )?;
    Ok(plan)
}

/// Returns whether a shadow program has an effect other than drawing its triangles into the shadow map.
fn may_voxelize(steps: &[Step], programs: &[Program]) -> bool {
    steps.iter().any(|step| {
        matches!(step, Step::Geometry(pass) if pass.stage.is_shadow()
            && pass.draws.iter().any(|draw| !programs[draw.program.0].requirements.is_empty()))
    })
}

fn build_settings(consts: &Consts, properties: &Properties, may_voxelize: bool) -> Settings {
    let mut settings = consts.settings.clone();
    settings.old_lighting = properties.get_switch("oldLighting").unwrap_or(settings.old_lighting);
    settings.separate_ao = properties.get_switch("separateAo").unwrap_or(settings.separate_ao);
    settings.old_hand_light = properties.get_switch("oldHandLight").unwrap_or(settings.old_hand_light);
    settings.fast_clouds = properties.fast_clouds;
    let shadow = &mut settings.shadow;
    let default_culling = if may_voxelize { ShadowCulling::Disabled } else { ShadowCulling::Enabled };
    shadow.culling = properties.shadow_culling.unwrap_or(default_culling);
    if consts.shadow_distance_factor > 0.0 && properties.shadow_culling != Some(ShadowCulling::Disabled) {
        let minimum = if shadow.culling == ShadowCulling::Reversed { shadow.voxel_distance } else { 0.0 };
        shadow.cull_distance = Some((shadow.distance * consts.shadow_distance_factor).max(minimum));
    }
    settings
}

fn build_storage_buffer(index: u32, object: &BufferObject, files: &Files) -> Result<StorageBuffer> {
    let BufferObject { bytes, per_pixel_of, .. } = *object;
    let initial: &[u8] = match &object.file {
        Some(path) => {
            &files.get(path).ok_or_else(|| Diagnostic::error(format!("cannot find \"{path}\"")))?.bytes
        }
        None => &[],
    };
    if initial.len() as u64 > bytes {
        return Err(Diagnostic::error(format!(
            "the file has {} bytes, but bufferObject.{index} has only {bytes}",
            initial.len()
        )));
    }
    check_byte_limit("the buffer's initial data file", initial.len() as u64, limits::MAX_BUFFER_FILE_BYTES)?;
    let buffer = StorageBuffer { index, bytes, per_pixel_of, initial: initial.into() };
    check_byte_limit(
        &format!("bufferObject.{index}"),
        buffer.byte_size(limits::REFERENCE_VIEW),
        limits::MAX_BUFFER_BYTES,
    )?;
    Ok(buffer)
}
