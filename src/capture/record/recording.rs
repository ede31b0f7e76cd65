//! What is kept of one dispatch, or of a run of them, until the program has ended.

use std::ops::Range;
use std::rc::Rc;

use super::cells::Grid;
use crate::capture::kernel::Kernel;
use crate::capture::protocol::SiteId;
use crate::capture::source::Order;
use crate::capture::state::memory::Writers;
use crate::model::{
    Barriers, Bytes, Dispatch, ImageKind, InternalFormat, Layout, Region, Role, Sampling, Written,
};

#[derive(Default)]
pub struct Recording {
    pub resources: Vec<Resource>,
    /// The variables that had nothing bound, each under the name of its resource.
    pub unbound: Vec<(String, Role)>,
    pub steps: Vec<Recorded>,
    /// Whether it holds the program's barriers.
    pub is_run: bool,
    /// Whether its context was one of OpenGL ES.
    pub is_es: bool,
    /// The memory that its contents take.
    pub bytes: usize,
}

impl Recording {
    pub fn dispatches(&self) -> impl DoubleEndedIterator<Item = &RecordedDispatch> {
        self.steps.iter().filter_map(|step| match step {
            Recorded::Dispatch(dispatch) => Some(&**dispatch),
            _ => None,
        })
    }
}

pub enum Recorded {
    Dispatch(Box<RecordedDispatch>),
    Barrier(Barriers),
    /// What differed from one dispatch to the next, whichever calls or mappings did it.
    Change {
        resource: usize,
        piece: usize,
        region: Region,
        bytes: Bytes,
    },
}

pub struct RecordedDispatch {
    pub number: u64,
    pub site: SiteId,
    pub kernel: Rc<Kernel>,
    pub dispatch: Dispatch,
    pub groups: [u32; 3],
    pub local_size: [u32; 3],
}

pub struct Resource {
    pub name: String,
    /// The buffer's memory, or the texture.
    pub object: usize,
    /// The bytes or the levels of it that are kept.
    pub range: Range<usize>,
    pub form: Form,
    /// A buffer has one, and an image one for each level.
    pub pieces: Vec<Piece>,
    pub is_read: bool,
    pub allocated_at: SiteId,
    /// How far what was written to it depends on the order of invocations.
    pub order: Order,
    /// The bytes that were stored to, other than by atomics. For an image, any range will do.
    pub stored: Vec<Range<usize>>,
}

pub enum Form {
    /// The layout of the first block that it is bound to, and whether every variable has that one.
    Buffer { layout: Layout, is_plain: bool },
    /// `sampling` is that of the first sampler.
    Image {
        kind: ImageKind,
        size: [u32; 3],
        format: InternalFormat,
        sampling: Option<Sampling>,
    },
}

pub struct Piece {
    pub grid: Grid,
    /// Its contents before the first dispatch, and after the last so far.
    pub first: Bytes,
    pub latest: Bytes,
    /// The cells that the program had filled by then, apart from those that `writers` wrote.
    pub first_filled: Written,
    pub latest_filled: Written,
    pub writers: Vec<Writers>,
    pub is_output: bool,
}

/// What the program read back from memory that only dispatches had written.
pub struct ReadBack {
    pub site: SiteId,
    pub title: Rc<str>,
    pub grid: Grid,
    pub region: Region,
    pub bytes: Bytes,
    pub filled: Written,
    pub writers: Vec<Writers>,
    /// Which of a mapping's bytes the program looks at cannot be seen.
    pub is_mapping: bool,
}
