//! Fills the uniform blocks of the programs that are translated to GLSL.

use gdiris_translate::back::vulkan::{BlockMember, UniformBlock};
use gdiris_world::{Slot, Uniforms};

use crate::RenderGraph;

/// Maps the members of each chain pass's uniform block to the slots that hold their values.
pub struct ChainUniforms {
    blocks: Vec<BlockBindings>,
}

/// Maps the members of one uniform block to the slots that hold their values.
pub struct BlockBindings {
    /// The whole block with default values, which the members that have no slot keep.
    default_buffer: Vec<u8>,
    members: Vec<(Slot, BlockMember)>,
}

impl ChainUniforms {
    /// `uniforms` must have been created from `graph.plan`.
    pub fn new(graph: &RenderGraph, uniforms: &Uniforms) -> Self {
        let blocks = graph.chain_passes.iter().map(|pass| &pass.program.uniform_block);
        Self { blocks: blocks.map(|block| BlockBindings::new(block, |name| uniforms.slot(name))).collect() }
    }

    /// Returns the std140 contents of the block of each of [`RenderGraph::chain_passes`].
    pub fn build_blocks(&self, uniforms: &Uniforms) -> Vec<Vec<u8>> {
        self.blocks.iter().map(|block| block.build_buffer(uniforms)).collect()
    }
}

impl BlockBindings {
    /// `find_slot` returns the slot of the uniform with a given name.
    pub fn new(block: &UniformBlock, find_slot: impl Fn(&str) -> Option<Slot>) -> Self {
        let bind_member = |member: &BlockMember| Some((find_slot(&member.uniform.name)?, member.clone()));
        Self {
            default_buffer: block.create_default_buffer(),
            members: block.members().iter().filter_map(bind_member).collect(),
        }
    }

    /// Returns the std140 contents of the block.
    pub fn build_buffer(&self, uniforms: &Uniforms) -> Vec<u8> {
        let mut buffer = self.default_buffer.clone();
        for (slot, member) in &self.members {
            member.write_value(uniforms.get(*slot), &mut buffer);
        }
        buffer
    }
}
