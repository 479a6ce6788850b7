//! Converts the steps of a plan to operations.

use std::collections::BTreeSet;

use gdiris_pack::plan::liveness::{self, Access};
use gdiris_pack::plan::{
    Bindings, Contents, GeometryKind, GeometryPass, GeometryStage, SamplerSource, Step, Texture, TextureId,
    TextureOperation,
};
use gdiris_pack::{Diagnostic, FramePlan};
use rayon::prelude::*;

use crate::{
    ChainPass, DrawNode, DrawOutput, GeometryNode, GeometryTranslator, GraphSettings, Operation, PassKind,
    RenderGraph, find_texture,
};

/// A step whose programs are translated. `P` is the backend's [`GeometryTranslator::Program`].
enum TranslatedStep<P> {
    Texture(TextureOperation),
    Chain(Box<ChainPass>),
    Geometry { node: GeometryNode, programs: Vec<P> },
}

impl<P> TranslatedStep<P> {
    fn to_access(&self) -> Access {
        match self {
            Self::Texture(operation) => Access::Operation(*operation),
            Self::Chain(pass) => Access::from_reads(pass.sampled_textures().chain(pass.image_textures())),
            Self::Geometry { node, .. } => {
                let accesses = node.draws.iter().map(|draw| &draw.access);
                Access::from_reads(
                    accesses.flat_map(|access| access.textures.iter().chain(&access.images)).copied(),
                )
            }
        }
    }
}

pub fn build_graph(
    plan: FramePlan,
    settings: GraphSettings,
    translator: &mut impl GeometryTranslator,
) -> Result<RenderGraph, Diagnostic> {
    let steps: Vec<_> = plan.setup.iter().chain(&plan.steps).collect();
    let results: Vec<_> =
        steps.par_iter().map(|step| translate_step(step, &plan, settings, translator)).collect();
    // A parallel `collect` into a `Result` would return an arbitrary one of several errors.
    let mut setup_steps = results.into_iter().collect::<Result<Vec<_>, _>>()?;
    let mut frame_steps = setup_steps.split_off(plan.setup.len());
    remove_unread_outputs(&mut frame_steps, plan.screen);

    let mut graph = RenderGraph {
        plan,
        settings,
        setup_operations: Vec::new(),
        operations: Vec::new(),
        chain_passes: Vec::new(),
        geometry_nodes: Vec::new(),
    };
    graph.setup_operations = add_steps(&mut graph, setup_steps, translator)?;
    graph.operations = add_steps(&mut graph, frame_steps, translator)?;
    Ok(graph)
}

fn translate_step<T: GeometryTranslator>(
    step: &Step,
    plan: &FramePlan,
    settings: GraphSettings,
    translator: &T,
) -> Result<TranslatedStep<T::Program>, Diagnostic> {
    let pass = match step {
        Step::Texture(operation) => return Ok(TranslatedStep::Texture(*operation)),
        Step::Geometry(pass) => return translate_geometry(pass, plan, settings, translator),
        Step::Screen(pass) => {
            let kind = PassKind::Draw { outputs: pass.outputs.clone(), viewport: pass.viewport };
            ChainPass::new(pass.program, &pass.bindings, kind, plan)?
        }
        Step::Compute(pass) => {
            ChainPass::new(pass.program, &pass.bindings, PassKind::Dispatch(pass.dispatch), plan)?
        }
    };
    Ok(TranslatedStep::Chain(Box::new(pass)))
}

fn translate_geometry<T: GeometryTranslator>(
    pass: &GeometryPass,
    plan: &FramePlan,
    settings: GraphSettings,
    translator: &T,
) -> Result<TranslatedStep<T::Program>, Diagnostic> {
    let mut node = GeometryNode { stage: pass.stage, draws: Vec::new(), depth_target: pass.depth };
    let mut programs = Vec::new();
    if settings.gbuffers && (settings.shadows || !pass.stage.is_shadow()) {
        for (draw, (program, access)) in pass.draws.iter().zip(translator.translate_stage(pass, plan)?) {
            let output_count =
                if settings.second_outputs { access.output_count } else { access.output_count.min(1) };
            let targets = draw.outputs.iter().take(output_count).enumerate();
            let outputs = targets
                .map(|(location, &target)| DrawOutput {
                    location,
                    target,
                    format: plan[target.texture].format,
                })
                .collect();
            node.draws.push(DrawNode { draw: draw.clone(), access, outputs });
            programs.push(program);
        }
    }
    Ok(TranslatedStep::Geometry { node, programs })
}

/// Removes the geometry outputs and depth targets that are neither live after their stage nor read during it.
///
/// The planner cannot do this, because translation may eliminate a sampler that a program's source mentions.
fn remove_unread_outputs<P>(steps: &mut [TranslatedStep<P>], screen: TextureId) {
    let accesses: Vec<_> = steps.iter().map(TranslatedStep::to_access).collect();
    let live_sets = liveness::compute_live_after_each(&accesses, screen);
    for ((step, access), live_set) in steps.iter_mut().zip(&accesses).zip(&live_sets) {
        let TranslatedStep::Geometry { node, .. } = step else { continue };
        let is_read = |texture| live_set.contains(texture) || access.reads_texture(texture);
        for draw in &mut node.draws {
            draw.outputs.retain(|output| is_read(output.target.texture));
        }
        node.depth_target = node.depth_target.filter(|&texture| is_read(texture));
    }
}

/// Moves the passes and nodes of `steps` into `graph`, and returns the operations that run them.
fn add_steps<T: GeometryTranslator>(
    graph: &mut RenderGraph,
    steps: Vec<TranslatedStep<T::Program>>,
    translator: &mut T,
) -> Result<Vec<Operation>, Diagnostic> {
    let mut operations = Vec::new();
    for step in steps {
        match step {
            TranslatedStep::Texture(operation) => operations.push(Operation::Texture(operation)),
            TranslatedStep::Chain(mut pass) => {
                operations.extend(snapshot_sampled_images(&mut pass, &mut graph.plan));
                operations.push(Operation::Chain(graph.chain_passes.len()));
                graph.chain_passes.push(*pass);
            }
            TranslatedStep::Geometry { node, programs } => {
                translator.add_stage(&node, programs, &mut graph.plan)?;
                if node.stage == GeometryStage::Opaque
                    && !graph.settings.gbuffers
                    && let Some(target) = find_terrain_target(&graph.plan)
                {
                    operations.push(Operation::ImportScene(target));
                }
                operations.push(Operation::Geometry(graph.geometry_nodes.len()));
                graph.geometry_nodes.push(node);
            }
        }
    }
    Ok(operations)
}

/// Returns the target of the first output of the solid terrain program.
fn find_terrain_target(plan: &FramePlan) -> Option<TextureId> {
    plan.steps.iter().find_map(|step| match step {
        Step::Geometry(pass) if pass.stage == GeometryStage::Opaque => {
            let terrain = pass.draws.iter().find(|draw| draw.kind == GeometryKind::TerrainSolid)?;
            Some(terrain.outputs.first()?.texture)
        }
        _ => None,
    })
}

/// Returns the texture that holds temporary copies of `original`. The first call appends it to `plan`.
pub fn get_or_create_snapshot(plan: &mut FramePlan, original: TextureId) -> TextureId {
    let name = format!("{}.snapshot", plan[original].name);
    find_texture(plan, &name).unwrap_or_else(|| {
        plan.textures.push(Texture { name, contents: Contents::Drawn, ..plan[original].clone() });
        TextureId(plan.textures.len() - 1)
    })
}

/// Rebinds the samplers of each of `textures` to its snapshot. Returns each texture with that snapshot.
pub fn redirect_to_snapshots(
    textures: BTreeSet<TextureId>,
    bindings: &mut Bindings,
    plan: &mut FramePlan,
) -> Vec<(TextureId, TextureId)> {
    let mut snapshots = Vec::new();
    for source in textures {
        let destination = get_or_create_snapshot(plan, source);
        for sampler in &mut bindings.samplers {
            if sampler.source == SamplerSource::Texture(source) {
                sampler.source = SamplerSource::Texture(destination);
            }
        }
        snapshots.push((source, destination));
    }
    snapshots
}

/// Godot allows one usage of a texture per pass. For each texture that `pass` uses both as an image and through a
/// sampler, rebinds the sampler to a snapshot. Returns the operations that update the snapshots.
fn snapshot_sampled_images(pass: &mut ChainPass, plan: &mut FramePlan) -> Vec<Operation> {
    let sampled_images: BTreeSet<_> = pass
        .image_textures()
        .filter(|&image| pass.sampled_textures().any(|sampled| sampled == image))
        .collect();
    let mut operations = Vec::new();
    for (source, destination) in redirect_to_snapshots(sampled_images, &mut pass.bindings, plan) {
        operations.push(Operation::Texture(TextureOperation::Copy { source, destination }));
        if plan[destination].mipmapped {
            operations.push(Operation::Texture(TextureOperation::GenerateMipmaps(destination)));
        }
    }
    operations
}
