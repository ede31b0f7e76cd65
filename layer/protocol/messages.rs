//! The envelopes of calls, and the dialogue of a pause.

use super::calls::{Call, Span};
use super::wire::{Blob, Wire, wire_enum, wire_struct};

/// Stands for a function and the calls that led to it. It is a hash of a [`Message::Site`].
pub type SiteId = u64;

/// The site of a call that no finding can be about.
pub const NO_SITE: SiteId = 0;

wire_struct! {
    /// A return address, as the file that holds it counts addresses.
    pub struct Frame {
        pub module: Blob,
        pub address: u64,
    }
}

wire_struct! {
    pub struct Event {
        /// The handle of the current `EGLContext` or `GLXContext`.
        pub context: usize,
        pub site: SiteId,
        /// The GL error that the call raised, or 0.
        pub error: u32,
        pub call: Call,
    }
}

wire_enum! {
    pub enum Message {
        /// Comes before the first event at that site. The innermost frame is first.
        Site { id: SiteId, function: String, frames: Vec<Frame> },
        Happened { event: Event },
        /// The program is paused before a dispatch or a read.
        Before { event: Event },
        /// The program is paused after the dispatch that was last sent.
        After { context: usize },
    }
}

wire_struct! {
    pub struct Greeting {
        pub process: u32,
        /// The file name of the spool.
        pub spool: String,
        /// An encoded message that follows those in the spool.
        pub message: Blob,
    }
}

wire_struct! {
    /// One level of a texture, and how to transfer it.
    pub struct LevelRead {
        pub texture: u32,
        pub target: u32,
        pub level: i32,
        pub size: [u32; 3],
        pub pixel_format: u32,
        pub pixel_type: u32,
        pub texel_bytes: usize,
        /// The bytes of all its blocks, if it is to be read as it is compressed.
        pub compressed_bytes: Option<usize>,
    }
}

wire_enum! {
    /// The types that `glGetUniform` comes in.
    #[derive(Copy)]
    pub enum UniformKind {
        Float,
        Double,
        Int,
        Uint,
        Int64,
        Uint64,
    }
}

wire_struct! {
    pub struct UniformRead {
        pub location: i32,
        pub kind: UniformKind,
    }
}

/// The room that each uniform takes in an answer: that of a `dmat4`.
pub const UNIFORM_BYTES: usize = 128;

wire_enum! {
    /// Which dispatches the layer need not pause before.
    #[derive(Copy, Default)]
    pub enum Skip {
        #[default]
        None,
        /// Those of the current program, until it is linked again.
        ThisProgram,
        Next { count: u64 },
    }
}

wire_struct! {
    #[derive(Copy, Default)]
    pub struct Resume {
        pub skip: Skip,
        pub pause_after: bool,
        /// Whether to pause before each call that reads a buffer or a texture back.
        pub pause_at_reads: bool,
    }
}

wire_enum! {
    /// All but `Resume` are answered with an `Option<Blob>`, which is `None` if GL refused.
    pub enum Request {
        ReadBuffer { buffer: u32, span: Span },
        ReadLevel { read: LevelRead },
        ReadUniforms { program: u32, uniforms: Vec<UniformRead> },
        /// Which of `functions` a subroutine uniform of the current compute program selects, as a
        /// `u32`. The answer is empty if the uniform is not active.
        ReadSubroutine { program: u32, uniform: String, functions: Vec<String> },
        IsEnabled { capability: u32 },
        Resume { resume: Resume },
    }
}
