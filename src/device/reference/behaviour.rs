//! The choices that GLSL leaves to an implementation, and which of them the executor makes.
//!
//! By default it takes groups and lanes in order, and rounds every result to the nearest value.
//! A [`Variation`] makes one choice in another way, perhaps only on some lines.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use crate::model::Place;

/// Something that drivers may do differently. Where several break one line, the first is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Freedom {
    SubgroupSize,
    InvocationOrder,
    GroupOrder,
    Mediump,
    /// The error that an operation such as `/` or `sin` is allowed.
    Error,
    Fusion,
    Denormals,
    StoreRounding,
}

impl Freedom {
    /// What messages call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::SubgroupSize => "the size of subgroups",
            Self::InvocationOrder => "the order of invocations",
            Self::GroupOrder => "the order of work groups",
            Self::Mediump => "the precision of `mediump`",
            Self::Fusion => "the fusing of products with sums",
            Self::Error => "the error that operations are allowed",
            Self::Denormals => "the flushing of denormals",
            Self::StoreRounding => "the rounding of normalised stores",
        }
    }

    /// The numbers of the other ways that are tried.
    pub fn ways(self) -> &'static [u32] {
        match self {
            Self::SubgroupSize => &[4, 8, 16, 32, 64],
            Self::Error => &[0, 1, 2],
            Self::InvocationOrder | Self::GroupOrder | Self::Fusion | Self::StoreRounding => {
                &[0, 1]
            }
            Self::Mediump | Self::Denormals => &[0],
        }
    }

    /// Whether it can be confined to some lines. An order of groups goes for any shader that has
    /// one of them.
    pub fn is_local(self) -> bool {
        self != Self::SubgroupSize
    }
}

#[derive(Clone, Debug)]
pub struct Variation {
    pub freedom: Freedom,
    /// One of [`Freedom::ways`].
    pub way: u32,
    /// The only lines to which it applies, if not to all.
    pub lines: Option<BTreeSet<Place>>,
}

/// For each freedom, the lines that it bears on. Each has the first such place on it.
pub type Survey = BTreeMap<Freedom, BTreeMap<Place, Place>>;

#[derive(Default)]
pub struct Behaviour {
    pub variation: Option<Variation>,
    /// If there is one, it is filled in as programs are lowered.
    pub survey: Option<RefCell<Survey>>,
}

impl Behaviour {
    pub fn is_plain(&self) -> bool {
        self.variation.is_none() && self.survey.is_none()
    }

    /// The way chosen for a freedom, on whatever lines.
    pub fn way_of(&self, freedom: Freedom) -> Option<u32> {
        let variation = self.variation.as_ref();
        variation
            .filter(|chosen| chosen.freedom == freedom)
            .map(|chosen| chosen.way)
    }

    /// The way in which a freedom is used at a place, if not in the default one.
    pub fn at(&self, freedom: Freedom, place: Place) -> Option<u32> {
        let line = Place::new(&place.file, place.line);
        let lines = self
            .variation
            .as_ref()
            .and_then(|chosen| chosen.lines.as_ref());
        let way = self
            .way_of(freedom)
            .filter(|_| lines.is_none_or(|all| all.contains(&line)));
        if let Some(survey) = &self.survey {
            survey
                .borrow_mut()
                .entry(freedom)
                .or_default()
                .entry(line)
                .or_insert(place);
        }
        way
    }
}
