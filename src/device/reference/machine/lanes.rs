//! Sets of a work group's invocations, and orders to take them in.

use std::ops::Range;

/// The most invocations that a group can have.
pub const MOST_LANES: usize = 1024;

/// One bit for each `gl_LocalInvocationIndex`.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Lanes([u64; MOST_LANES / 64]);

impl Lanes {
    pub fn first(count: usize) -> Self {
        Self(std::array::from_fn(|word| {
            let bits = count.saturating_sub(word * 64).min(64) as u32;
            1u64.unbounded_shl(bits).wrapping_sub(1)
        }))
    }

    pub fn insert(&mut self, lane: usize) {
        self.0[lane / 64] |= 1 << (lane % 64);
    }

    pub fn with(self, other: &Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub fn without(self, other: &Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    /// From the lowest up.
    pub fn for_each(&self, mut visit: impl FnMut(usize)) {
        for (word, mut bits) in self.0.into_iter().enumerate() {
            while bits != 0 {
                visit(word * 64 + bits.trailing_zeros() as usize);
                bits &= bits - 1;
            }
        }
    }
}

/// The lanes that are running, in the forms that instructions need.
#[derive(Default)]
pub struct Active {
    pub set: Lanes,
    /// In rising order.
    pub list: Vec<usize>,
    /// From the lowest to the highest.
    pub span: Range<usize>,
}

impl Active {
    pub fn switch_to(&mut self, set: Lanes) {
        if set == self.set {
            return;
        }
        self.set = set;
        self.list.clear();
        set.for_each(|lane| self.list.push(lane));
        self.span = match (self.list.first(), self.list.last()) {
            (Some(&first), Some(&last)) => first..last + 1,
            _ => 0..0,
        };
    }

    pub fn has_gaps(&self) -> bool {
        self.list.len() < self.span.len()
    }
}

/// An order of groups or of lanes. GLSL allows any.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Order {
    #[default]
    Forward,
    Backward,
    /// From the middle, in long strides.
    Scattered,
}

impl Order {
    /// Every number below `count`, once.
    pub fn of(self, count: usize) -> impl Iterator<Item = usize> {
        let (first, stride) = match self {
            Self::Forward => (0, 1),
            Self::Backward => (count.saturating_sub(1), count.saturating_sub(1)),
            Self::Scattered => {
                let mut strides = (count * 5 / 8).max(1)..;
                let visits_all = |stride: &usize| greatest_divisor(*stride, count.max(1)) == 1;
                (count / 2, strides.find(visits_all).unwrap_or(1))
            }
        };
        let next = move |at: &usize| match at + stride {
            beyond if beyond >= count => Some(beyond - count),
            within => Some(within),
        };
        std::iter::successors(Some(first), next).take(count)
    }
}

fn greatest_divisor(a: usize, b: usize) -> usize {
    if b == 0 {
        a
    } else {
        greatest_divisor(b, a % b)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_order_visits_each_number_once() {
        for order in [Order::Forward, Order::Backward, Order::Scattered] {
            for count in 0..200 {
                let mut visited: Vec<usize> = order.of(count).collect();
                visited.sort_unstable();
                assert_eq!(visited, Vec::from_iter(0..count));
            }
        }
        assert_eq!(Vec::from_iter(Order::Backward.of(3)), [2, 1, 0]);
    }
}
