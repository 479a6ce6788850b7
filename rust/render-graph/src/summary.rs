//! A description of a render graph, for `gdiris check` and `report()`. The serialized field names are public API.

use std::collections::BTreeSet;
use std::fmt;

use gdiris_pack::Diagnostic;
use gdiris_pack::plan::{Contents, Extent, Size, TextureId};
use gdiris_translate::back::vulkan::GROUP_COUNTS_UNIFORM;
use gdiris_world::Uniforms;
use indexmap::IndexMap;
use serde::Serialize;

use crate::{GeometryNode, Operation, RenderGraph};

#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// The code that selects the backend fills this in.
    pub geometry_backend: Option<BackendSummary>,
    /// The pack's programs that run.
    pub programs: Vec<String>,
    /// The built-in fallback programs that replace those that the pack lacks.
    pub built_in_programs: Vec<String>,
    pub targets: Vec<TargetSummary>,
    /// The draws by stage, and then by geometry kind.
    pub geometry: IndexMap<String, IndexMap<String, DrawSummary>>,
    pub chain: Vec<StepSummary>,
    /// The geometry stages and chain passes, in frame order.
    pub order: Vec<StepSummary>,
    /// The uniforms that have no value, and so read as zero.
    pub zero_uniforms: Vec<String>,
    /// The `minecraft:` resources that the pack uses.
    pub resources: Vec<String>,
    /// The subset of `resources` for which the host has no image. The caller fills this in.
    #[serde(rename = "stand_ins")]
    pub placeholders: Vec<String>,
    /// The properties and directives that have no effect.
    pub ignored: Vec<String>,
    /// The keys of `shaders.properties` that the pack format does not define.
    pub unknown_keys: Vec<String>,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Debug, Serialize)]
pub struct BackendSummary {
    /// `viewport` or `direct`.
    pub name: &'static str,
    pub reason: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct TargetSummary {
    pub name: String,
    pub format: &'static str,
    pub size: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct DrawSummary {
    pub program: String,
    pub targets: Vec<String>,
    /// How many times the geometry is drawn in a frame.
    #[serde(rename = "passes")]
    pub pass_count: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct StepSummary {
    pub program: String,
    pub targets: Vec<String>,
}

/// How a backend renders one geometry stage.
#[derive(Clone, Debug, Default)]
pub struct StageSchedule {
    /// For each of [`GeometryNode::draws`], how many times the geometry is drawn.
    pub pass_counts: Vec<usize>,
    /// The textures written by each step that the stage contributes to [`Summary::order`].
    pub step_targets: Vec<Vec<TextureId>>,
}

impl RenderGraph {
    /// `get_schedule` returns the backend's schedule for an index into [`Self::geometry_nodes`].
    pub fn build_summary(&self, get_schedule: impl Fn(usize) -> StageSchedule) -> Summary {
        let plan = &self.plan;
        let schedules: Vec<_> = (0..self.geometry_nodes.len()).map(get_schedule).collect();
        let (uniforms, uniform_warnings) = Uniforms::new(plan);
        let mut warnings = plan.warnings.clone();
        warnings.extend(uniform_warnings);
        warnings.extend(uniforms.check_declarations(&plan.uniform_declarations));
        if plan.changes_nothing() {
            warnings
                .push(Diagnostic::warning("the pack has no program that runs here, so it changes nothing"));
        }
        let list_programs = |is_built_in| {
            let programs = plan.programs.iter().filter(|program| program.built_in == is_built_in);
            sort_names(programs.map(|program| &program.name))
        };
        let targets = plan.textures.iter().filter(|texture| matches!(texture.contents, Contents::Drawn));
        let stages = self.geometry_nodes.iter().zip(&schedules).filter(|(node, _)| !node.draws.is_empty());
        Summary {
            geometry_backend: None,
            programs: list_programs(false),
            built_in_programs: list_programs(true),
            targets: targets
                .map(|texture| TargetSummary {
                    name: texture.name.clone(),
                    format: texture.format.name,
                    size: format_size(texture.size),
                })
                .collect(),
            geometry: stages
                .map(|(node, schedule)| (format!("{:?}", node.stage), self.summarize_draws(node, schedule)))
                .collect(),
            chain: (0..self.chain_passes.len()).map(|index| self.summarize_chain_pass(index)).collect(),
            order: self.summarize_order(&schedules),
            zero_uniforms: self.list_zero_uniforms(&uniforms),
            resources: sort_names(plan.textures.iter().filter_map(|texture| match &texture.contents {
                Contents::Resource(name) => Some(name),
                _ => None,
            })),
            placeholders: Vec::new(),
            ignored: plan.ignored.clone(),
            unknown_keys: plan.unknown_keys.clone(),
            warnings,
        }
    }

    fn list_zero_uniforms(&self, uniforms: &Uniforms) -> Vec<String> {
        let members = self.chain_passes.iter().flat_map(|pass| pass.program.uniform_block.members());
        let unset = members
            .map(|member| &member.uniform)
            .chain(self.draws().flat_map(|draw| &draw.access.uniforms))
            .filter(|uniform| uniform.name != GROUP_COUNTS_UNIFORM)
            .filter(|uniform| uniform.initializer.is_none() && uniforms.slot(&uniform.name).is_none());
        let unbound = (self.chain_passes.iter())
            .flat_map(|pass| &pass.program.unbound_uniforms)
            .chain(self.draws().flat_map(|draw| &draw.access.unbound_uniforms));
        sort_names(unset.map(|uniform| &uniform.name).chain(unbound))
    }

    fn summarize_order(&self, schedules: &[StageSchedule]) -> Vec<StepSummary> {
        let mut steps = Vec::new();
        for &operation in &self.operations {
            match operation {
                Operation::Chain(index) => steps.push(self.summarize_chain_pass(index)),
                Operation::Geometry(index) => {
                    let node = &self.geometry_nodes[index];
                    for targets in &schedules[index].step_targets {
                        steps.push(self.summarize_step(node.format_draw_label(), targets.iter().copied()));
                    }
                    if let Some(target) = node.depth_target {
                        steps.push(self.summarize_step(self.format_label(operation), [target]));
                    }
                }
                Operation::Texture(_) | Operation::ImportScene(_) => {}
            }
        }
        steps
    }

    fn summarize_chain_pass(&self, index: usize) -> StepSummary {
        let pass = &self.chain_passes[index];
        let targets = pass.outputs().iter().map(|output| output.texture).chain(pass.image_textures());
        self.summarize_step(self.format_label(Operation::Chain(index)), targets)
    }

    fn summarize_step(&self, label: String, targets: impl IntoIterator<Item = TextureId>) -> StepSummary {
        let names = targets.into_iter().map(|texture| &self.plan[texture].name);
        StepSummary { program: label, targets: sort_names(names) }
    }

    fn summarize_draws(
        &self,
        node: &GeometryNode,
        schedule: &StageSchedule,
    ) -> IndexMap<String, DrawSummary> {
        let mut summaries = IndexMap::<_, DrawSummary>::new();
        for (draw, &pass_count) in node.draws.iter().zip(&schedule.pass_counts) {
            let program = self.plan[draw.draw.program].name.clone();
            let targets =
                draw.outputs.iter().map(|output| self.plan[output.target.texture].name.clone()).collect();
            // The copies of an instanced draw count as further passes of the original.
            let summary = DrawSummary { program, targets, pass_count: 0 };
            summaries.entry(format!("{:?}", draw.draw.kind)).or_insert(summary).pass_count += pass_count;
        }
        summaries
    }
}

/// Returns `names` in alphabetical order, without duplicates.
fn sort_names<'a>(names: impl Iterator<Item = &'a String>) -> Vec<String> {
    names.collect::<BTreeSet<_>>().into_iter().cloned().collect()
}

fn format_size(size: Size) -> String {
    let format_extent = |extent| match extent {
        Extent::Pixels(pixels) => pixels.to_string(),
        Extent::Relative(factor) => format!("{}%", factor * 100.0),
    };
    let depth = if size.depth > 1 { format!(" x {}", size.depth) } else { String::new() };
    format!("{} x {}{depth}", format_extent(size.width), format_extent(size.height))
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let write_list = |f: &mut fmt::Formatter, title, names: &[String]| match names {
            [] => Ok(()),
            _ => writeln!(f, "{title}: {}", names.join(", ")),
        };
        if let Some(BackendSummary { name, reason }) = &self.geometry_backend {
            writeln!(f, "geometry backend: {name}, because {reason}")?;
        }
        write_list(f, "programs", &self.programs)?;
        write_list(f, "built-in programs", &self.built_in_programs)?;
        writeln!(f, "targets:")?;
        for TargetSummary { name, format, size } in &self.targets {
            writeln!(f, "  {name:<20} {format:<20} {size}")?;
        }
        writeln!(f, "geometry:")?;
        for (stage, draws) in &self.geometry {
            for (kind, DrawSummary { program, targets, pass_count }) in draws {
                let unit = if *pass_count == 1 { "pass  " } else { "passes" };
                let targets = targets.join(" ");
                writeln!(f, "  {stage:<17} {kind:<20} {program:<30} {pass_count} {unit} {targets}")?;
            }
        }
        writeln!(f, "chain:")?;
        for StepSummary { program, targets } in &self.chain {
            writeln!(f, "  {program:<20} {}", targets.join(" "))?;
        }
        write_list(f, "uniforms that read zero", &self.zero_uniforms)?;
        write_list(f, "resources", &self.resources)?;
        write_list(f, "ignored", &self.ignored)?;
        write_list(f, "unknown keys", &self.unknown_keys)
    }
}
