//! What is known of one 32-bit integer, and what operations make of that.

use crate::glsl::ast::VarId;
use crate::model::Scalar;

/// One side of the first level of an image or a texture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Side {
    pub texture: VarId,
    pub axis: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub least: i64,
    pub most: i64,
    /// It is also at most a side plus this number.
    pub cap: Option<(Side, i64)>,
}

impl Range {
    /// Of anything that is no 32-bit integer.
    pub const UNKNOWN: Self = Self::between(i64::MIN, i64::MAX);

    pub const fn between(least: i64, most: i64) -> Self {
        Self {
            least,
            most,
            cap: None,
        }
    }

    pub fn whole(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Bool => Self::between(0, 1),
            Scalar::Int => Self::between(i32::MIN.into(), i32::MAX.into()),
            Scalar::Uint => Self::between(0, u32::MAX.into()),
            _ => Self::UNKNOWN,
        }
    }

    /// As a type holds it, which is anything if it may wrap.
    pub fn held_by(self, scalar: Scalar) -> Self {
        let whole = Self::whole(scalar);
        let fits = whole != Self::UNKNOWN && self.is_within(whole.least, whole.most);
        if fits { self } else { whole }
    }

    pub fn is_within(self, least: i64, most: i64) -> bool {
        least <= self.least && self.most <= most
    }

    pub fn is_index_of(self, side: Side) -> bool {
        self.least >= 0 && self.cap.is_some_and(|(own, more)| own == side && more < 0)
    }

    pub fn constant(self) -> Option<i64> {
        (self.least == self.most).then_some(self.least)
    }

    pub fn union(self, other: Self) -> Self {
        let caps = self.cap.zip(other.cap).filter(|(a, b)| a.0 == b.0);
        Self {
            least: self.least.min(other.least),
            most: self.most.max(other.most),
            cap: caps.map(|(a, b)| (a.0, a.1.max(b.1))),
        }
    }

    pub fn min(self, other: Self) -> Self {
        Self {
            least: self.least.min(other.least),
            most: self.most.min(other.most),
            cap: self.cap.or(other.cap),
        }
    }

    pub fn max(self, other: Self) -> Self {
        // A side is at least 1, so a number that is small enough stays below its cap.
        let covers =
            |capped: Self, small: Self| capped.cap.filter(|(_, more)| small.most <= 1 + more);
        let cap = covers(self, other)
            .or(covers(other, self))
            .or(self.union(other).cap);
        Self {
            least: self.least.max(other.least),
            most: self.most.max(other.most),
            cap,
        }
    }

    pub fn abs(self) -> Self {
        Self::between(
            self.least.max(self.most.saturating_neg()).max(0),
            self.most.max(self.least.saturating_neg()),
        )
    }

    /// As with whole numbers of any size. The caller must see that the result fits its type.
    pub fn apply(self, operator: &str, other: Self) -> Self {
        if self == Self::UNKNOWN || other == Self::UNKNOWN {
            return Self::UNKNOWN;
        }
        let raised = |capped: Self, by: i64| capped.cap.map(|(side, more)| (side, more + by));
        let corners = |of: fn(i64, i64) -> i64| {
            let all = [self.least, self.most].map(|a| [other.least, other.most].map(|b| of(a, b)));
            let all = || all.into_iter().flatten();
            Self::between(
                all().fold(i64::MAX, i64::min),
                all().fold(i64::MIN, i64::max),
            )
        };
        let (are_natural, is_shift) = (self.least >= 0 && other.least >= 0, other.is_within(0, 31));
        match operator {
            "+" => Self {
                cap: raised(self, other.most).or(raised(other, self.most)),
                ..corners(|a, b| a + b)
            },
            "-" => Self {
                cap: raised(self, -other.least),
                ..corners(|a, b| a - b)
            },
            "*" => corners(i64::saturating_mul),
            "/" if are_natural && other.least > 0 => corners(|a, b| a / b),
            "%" if are_natural && other.least > 0 => Self {
                least: 0,
                most: self.most.min(other.most - 1),
                cap: raised(other, -1),
            },
            "<<" if is_shift => corners(|a, b| a << b),
            ">>" if is_shift => corners(|a, b| a >> b),
            "&" if are_natural => Self::between(0, self.most.min(other.most)),
            "&" if self.least >= 0 => Self::between(0, self.most),
            "&" if other.least >= 0 => Self::between(0, other.most),
            "|" | "^" if are_natural => {
                let highest = self.most.max(other.most) as u64;
                Self::between(0, (highest + 1).next_power_of_two() as i64 - 1)
            }
            _ => Self::UNKNOWN,
        }
    }
}
