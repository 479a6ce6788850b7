//! Front ends, which parse and type-check source code into the IR.

pub mod glsl;

use gdiris_pack::Source;
use gdiris_pack::plan::{Program, Stages};

use crate::ir::StageKind;

/// Returns the kind and the source of each stage of `program`, in execution order.
pub fn collect_stages(program: &Program) -> Vec<(StageKind, &Source)> {
    let stages = match &program.stages {
        Stages::Raster { vertex, tessellation, geometry, fragment } => vec![
            (StageKind::Vertex, Some(vertex)),
            (
                StageKind::TessellationControl,
                tessellation.as_ref().and_then(|stages| stages.control.as_ref()),
            ),
            (StageKind::TessellationEvaluation, tessellation.as_ref().map(|stages| &stages.evaluation)),
            (StageKind::Geometry, geometry.as_ref()),
            (StageKind::Fragment, Some(fragment)),
        ],
        Stages::Compute(source) => vec![(StageKind::Compute, Some(source))],
    };
    stages.into_iter().filter_map(|(kind, source)| Some((kind, source?))).collect()
}
