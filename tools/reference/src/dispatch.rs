//! Dispatches the work groups of a compute program.

use anyhow::{Context, Result, ensure};
use gdiris_pack::plan::Dispatch;
use gl::types::GLuint;

use crate::glsl::{BASE_GROUP, SPILL_BINDING, TOTAL_GROUPS};
use crate::object::GlObject;
use crate::program::Program;
use crate::resources::Resources;

/// The largest shared memory size per work group of any OpenGL driver.
const SPILL_BYTES_PER_GROUP: usize = 64 << 10;
const MAX_SPILL_GROUP_COUNT: u64 = 4096;

/// Returns the driver's largest work group count along each axis.
fn query_max_groups() -> [u32; 3] {
    [0, 1, 2].map(|axis| {
        let mut count = 0;
        // SAFETY: this parameter is one integer.
        unsafe { gl::GetIntegeri_v(gl::MAX_COMPUTE_WORK_GROUP_COUNT, axis, &raw mut count) };
        count.cast_unsigned()
    })
}

/// Returns whether `dispatch` exceeds the driver's limit, and so runs in several parts.
pub(crate) fn needs_split(dispatch: Dispatch) -> bool {
    matches!(dispatch, Dispatch::Groups(groups) if groups.iter().zip(query_max_groups()).any(|(&count, max)| count > max))
}

pub(crate) enum ComputeDispatch {
    /// `spill_buffer` replaces shared memory if [`Program::spills_shared_memory`] is set.
    Direct {
        groups: [u32; 3],
        spill_buffer: Option<GlObject>,
    },
    Indirect {
        buffer: GLuint,
        offset: u32,
    },
}

impl ComputeDispatch {
    pub fn new(
        dispatch: Dispatch,
        program: &Program,
        resources: &Resources,
        view_size: [u32; 2],
    ) -> Result<Self> {
        const SHARED_MEMORY_ERROR: &str = "a compute program needs more shared memory than this driver has";
        let groups = match dispatch {
            Dispatch::Groups(groups) => groups,
            Dispatch::Relative(factors) => {
                let work_group_size = program.query_work_group_size();
                let count_groups = |axis: usize| {
                    ((view_size[axis] as f32 * factors[axis]).ceil() as u32).div_ceil(work_group_size[axis])
                };
                [count_groups(0), count_groups(1), 1]
            }
            Dispatch::Indirect { buffer, offset } => {
                ensure!(!program.spills_shared_memory, SHARED_MEMORY_ERROR);
                let object = resources
                    .find_buffer(buffer)
                    .with_context(|| format!("the indirect dispatch buffer {buffer} is not declared"))?;
                return Ok(Self::Indirect { buffer: object.name, offset });
            }
        };
        let group_count = groups.map(u64::from).into_iter().fold(1, u64::saturating_mul);
        ensure!(!program.spills_shared_memory || group_count <= MAX_SPILL_GROUP_COUNT, SHARED_MEMORY_ERROR);
        let spill_buffer = program
            .spills_shared_memory
            .then(|| GlObject::new_buffer(&vec![0; group_count as usize * SPILL_BYTES_PER_GROUP]));
        Ok(Self::Direct { groups, spill_buffer })
    }

    /// Dispatches `program`, which must be bound.
    pub fn dispatch(&self, program: &Program) {
        // SAFETY: no argument is a pointer, and OpenGL validates the offset against the buffer.
        unsafe {
            match *self {
                Self::Direct { groups, ref spill_buffer } => {
                    if let Some(spill_buffer) = spill_buffer {
                        gl::BindBufferBase(gl::SHADER_STORAGE_BUFFER, SPILL_BINDING, spill_buffer.name);
                    }
                    dispatch_in_parts(program, groups);
                }
                Self::Indirect { buffer, offset } => {
                    gl::BindBuffer(gl::DISPATCH_INDIRECT_BUFFER, buffer);
                    gl::DispatchComputeIndirect(offset as isize);
                }
            }
        }
    }
}

fn dispatch_in_parts(program: &Program, groups: [u32; 3]) {
    let max_groups = query_max_groups();
    let iter_starts = |axis: usize| (0..groups[axis]).step_by(max_groups[axis] as usize);
    let starts =
        iter_starts(2).flat_map(|z| iter_starts(1).flat_map(move |y| iter_starts(0).map(move |x| [x, y, z])));
    for start in starts {
        for (name, value) in [(BASE_GROUP, start), (TOTAL_GROUPS, groups)] {
            if let Some(uniform) = program.find_uniform(name) {
                uniform.set_uvec3(value);
            }
        }
        let [x, y, z] = [0, 1, 2].map(|axis| (groups[axis] - start[axis]).min(max_groups[axis]));
        // SAFETY: no argument is a pointer.
        unsafe { gl::DispatchCompute(x, y, z) }
    }
}
