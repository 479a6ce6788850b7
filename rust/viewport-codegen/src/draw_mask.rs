//! The part of a batch that is drawn in one frame.

/// The draws of a batch that have geometry in this frame, and the passes that they need.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ActiveDrawMask {
    draw_bits: u32,
    pass_bits: u128,
}

impl ActiveDrawMask {
    /// Creates the mask of a single draw. `passes` are its [`Batch::draw_passes`](crate::Batch::draw_passes).
    pub fn from_draw(draw_index: usize, passes: &[usize]) -> Self {
        Self { draw_bits: 1 << draw_index, pass_bits: passes.iter().fold(0, |bits, pass| bits | 1 << pass) }
    }

    pub fn union(self, other: Self) -> Self {
        Self { draw_bits: self.draw_bits | other.draw_bits, pass_bits: self.pass_bits | other.pass_bits }
    }

    pub fn is_empty(self) -> bool {
        self.draw_bits == 0
    }

    pub fn has_draw(self, draw_index: usize) -> bool {
        self.draw_bits >> draw_index & 1 == 1
    }

    pub fn has_pass(self, pass_index: usize) -> bool {
        self.pass_bits >> pass_index & 1 == 1
    }

    /// The indices of the active passes, in increasing order.
    pub fn passes(self) -> impl DoubleEndedIterator<Item = usize> {
        let end = u128::BITS - self.pass_bits.leading_zeros();
        (0..end as usize).filter(move |&pass_index| self.has_pass(pass_index))
    }

    /// Bit `n` is set if draw `n` is active.
    pub fn draw_bits(self) -> u32 {
        self.draw_bits
    }

    /// Bit `n` is set if pass `n` is active. This is the push constant of a [`Resolve`](crate::Resolve).
    pub fn pass_bits(self) -> u128 {
        self.pass_bits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unites_draws_and_passes() {
        let mask = ActiveDrawMask::from_draw(0, &[0, 2]).union(ActiveDrawMask::from_draw(3, &[2, 127]));
        assert_eq!(mask.draw_bits(), 0b1001);
        assert!(mask.has_draw(3) && !mask.has_draw(1) && !mask.is_empty());
        assert!(mask.passes().eq([0, 2, 127]));
    }

    #[test]
    fn has_no_passes_by_default() {
        assert!(ActiveDrawMask::default().is_empty());
        assert_eq!(ActiveDrawMask::default().passes().next(), None);
    }
}
