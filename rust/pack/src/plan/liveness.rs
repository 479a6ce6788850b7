//! Backward liveness analysis of textures over a frame that repeats.
//!
//! A texture is live at a point if a later step, in this frame or the next, can read its current contents.

use std::collections::BTreeSet;

use super::{TextureId, TextureOperation};

/// The textures that one step reads and overwrites.
#[derive(Clone, Debug, PartialEq)]
pub enum Access {
    /// Reads its input only if its result is live.
    Operation(TextureOperation),
    /// A draw or dispatch, which always runs. Its reads happen before its writes.
    Pass {
        /// The textures whose base level is read.
        reads: Vec<TextureId>,
        /// The subset of `reads` whose other mip levels are read too.
        mipmap_reads: Vec<TextureId>,
        /// The textures whose whole base level is replaced.
        overwrites: Vec<TextureId>,
    },
}

impl Access {
    /// Creates a pass that reads the base levels of `reads` and overwrites nothing.
    pub fn from_reads(reads: impl IntoIterator<Item = TextureId>) -> Self {
        Self::Pass { reads: reads.into_iter().collect(), mipmap_reads: Vec::new(), overwrites: Vec::new() }
    }

    /// Returns whether the step reads the base level of `texture` when it runs.
    pub fn reads_texture(&self, texture: TextureId) -> bool {
        match self {
            Self::Operation(TextureOperation::Clear { .. }) => false,
            Self::Operation(
                TextureOperation::GenerateMipmaps(source) | TextureOperation::Copy { source, .. },
            ) => *source == texture,
            Self::Pass { reads, .. } => reads.contains(&texture),
        }
    }
}

/// The textures that are live at one point of the frame.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LiveSet {
    base_levels: BTreeSet<TextureId>,
    mip_chains: BTreeSet<TextureId>,
}

impl LiveSet {
    /// Returns whether the base level of `texture` is live.
    pub fn contains(&self, texture: TextureId) -> bool {
        self.base_levels.contains(&texture)
    }

    /// Turns the set after a step into the set before it. Returns `false` for an operation whose result is dead.
    pub fn step_backward(&mut self, access: &Access) -> bool {
        let (is_result_live, source) = match access {
            Access::Operation(TextureOperation::Clear { texture, .. }) => {
                return self.base_levels.remove(texture);
            }
            Access::Operation(TextureOperation::GenerateMipmaps(texture)) => {
                (self.mip_chains.remove(texture), texture)
            }
            Access::Operation(TextureOperation::Copy { source, destination }) => {
                (self.base_levels.remove(destination), source)
            }
            Access::Pass { reads, mipmap_reads, overwrites } => {
                for texture in overwrites {
                    self.base_levels.remove(texture);
                }
                self.base_levels.extend(reads);
                self.mip_chains.extend(mipmap_reads);
                return true;
            }
        };
        if is_result_live {
            self.base_levels.insert(*source);
        }
        is_result_live
    }
}

/// Returns the live set after the last step of `frame`: `screen`, and every base level that the next frame reads
/// before overwriting it. Mip chains are never live across the end of a frame.
pub fn compute_live_at_end(frame: &[Access], screen: TextureId) -> LiveSet {
    let mut live_at_end = LiveSet { base_levels: BTreeSet::from([screen]), ..LiveSet::default() };
    loop {
        let mut live = live_at_end.clone();
        for access in frame.iter().rev() {
            live.step_backward(access);
        }
        if live.base_levels.is_subset(&live_at_end.base_levels) {
            return live_at_end;
        }
        live_at_end.base_levels.extend(live.base_levels);
    }
}

/// Returns the live set after each step of `frame`. `screen` is read when the frame ends.
pub fn compute_live_after_each(frame: &[Access], screen: TextureId) -> Vec<LiveSet> {
    let mut live = compute_live_at_end(frame, screen);
    let mut live_sets = Vec::with_capacity(frame.len());
    for access in frame.iter().rev() {
        live_sets.push(live.clone());
        live.step_backward(access);
    }
    live_sets.reverse();
    live_sets
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::ClearColor;

    const SCREEN: TextureId = TextureId(0);
    const COLOR: TextureId = TextureId(1);
    const OTHER: TextureId = TextureId(2);
    const CLEAR_COLOR: Access =
        Access::Operation(TextureOperation::Clear { texture: COLOR, color: ClearColor::Fog });
    const GENERATE_MIPMAPS: Access = Access::Operation(TextureOperation::GenerateMipmaps(COLOR));

    fn copy_texture(source: TextureId, destination: TextureId) -> Access {
        Access::Operation(TextureOperation::Copy { source, destination })
    }

    fn compute_liveness(frame: &[Access], texture: TextureId) -> Vec<bool> {
        compute_live_after_each(frame, SCREEN).iter().map(|live| live.contains(texture)).collect()
    }

    #[test]
    fn keeps_history_live_across_frame_end() {
        let frame = [Access::from_reads([COLOR]), Access::from_reads([]), copy_texture(OTHER, COLOR)];
        assert_eq!(compute_liveness(&frame, COLOR), [false, false, true]);
        assert_eq!(compute_liveness(&frame, OTHER), [true; 3]);
        assert_eq!(compute_liveness(&frame, SCREEN), [true; 3]);
    }

    #[test]
    fn ignores_source_of_dead_copy() {
        let frame = [CLEAR_COLOR, Access::from_reads([COLOR]), copy_texture(COLOR, OTHER)];
        assert_eq!(compute_liveness(&frame, COLOR), [true, false, false]);
        assert!(frame[2].reads_texture(COLOR) && !frame[2].reads_texture(OTHER));
    }

    #[test]
    fn kills_overwritten_texture_unless_pass_reads_it() {
        for (reads, expected) in [(vec![], false), (vec![COLOR], true)] {
            let overwrite = Access::Pass { reads, mipmap_reads: vec![], overwrites: vec![COLOR] };
            let frame = [CLEAR_COLOR, overwrite, Access::from_reads([COLOR])];
            assert_eq!(compute_liveness(&frame, COLOR), [expected, true, false]);
        }
    }

    #[test]
    fn needs_mipmaps_only_before_mipmap_read_in_same_frame() {
        let read = Access::Pass { reads: vec![COLOR], mipmap_reads: vec![COLOR], overwrites: vec![] };
        let frame = [GENERATE_MIPMAPS, GENERATE_MIPMAPS, read, GENERATE_MIPMAPS];
        let mut live = compute_live_at_end(&frame, SCREEN);
        let needed_in_reverse: Vec<_> = frame.iter().rev().map(|access| live.step_backward(access)).collect();
        assert_eq!(needed_in_reverse, [false, true, true, false]);
    }
}
