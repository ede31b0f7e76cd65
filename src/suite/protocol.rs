//! What a worker and its parent say to each other: a stream of MessagePack values each way.

use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::case::BareShader;
use crate::model::{
    Case, Driver, Interface, Outcome, Phase, Result, RunKind, Settings, Shader, invalid,
};

/// The first argument of a worker. Its device and its API follow, where they are chosen.
pub const WORKER_FLAG: &str = "--glassay-worker";
/// Ends whatever the executable printed before it became a worker.
pub const GREETING: &[u8] = b"glassay worker\n";
/// Cases and layouts nest, and so do the functions that walk them.
pub const STACK_BYTES: usize = 128 << 20;

/// Something for a worker to run.
#[derive(Clone, Serialize, Deserialize)]
pub enum Job {
    /// With the label of one case of its sweep, if it has one.
    File(PathBuf, Option<String>),
    Case(Box<Case>),
    Bare(Box<BareShader>),
}

#[cfg(feature = "cli")]
impl Job {
    /// Which case of a file's sweep it is.
    pub fn variant(&self) -> Option<&str> {
        match self {
            Self::File(_, variant) => variant.as_deref(),
            Self::Case(_) | Self::Bare(_) => None,
        }
    }
}

/// Generic so that the parent can send what it only borrows.
#[derive(Serialize, Deserialize)]
pub enum Request<J = Job, S = Settings> {
    Run(J, S),
    Interface(Box<Shader>),
    Listings(Box<Shader>),
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// The driver, and how many devices there are. Sent once, unasked. An error is also the
    /// answer to a request that needs desktop GL, on a device that has only OpenGL ES.
    Ready(Result<(Driver, usize)>),
    /// The case has been read, and is about to run.
    Read(CaseFacts),
    /// Sent before each call that may crash or hang, so that the parent can say where.
    Phase(Phase),
    /// Sent when the work that follows belongs to another run of the shader.
    Run(RunKind),
    /// The context was lost, so the answer that follows is this worker's last.
    Lost,
    Outcome(Box<Outcome>),
    Interface(Box<Result<Interface>>),
    Listings(Result<Vec<String>>),
}

/// What the parent must know of a case even if the worker does not survive it.
#[derive(Default, Serialize, Deserialize)]
pub struct CaseFacts {
    pub timeout: Option<Duration>,
    pub known_failure: Option<String>,
    /// The files that the case names itself, which leaves out what its shaders include.
    pub inputs: Vec<PathBuf>,
}

pub fn encode(message: &impl Serialize) -> Result<Vec<u8>> {
    rmp_serde::to_vec_named(message).map_err(|error| invalid!("{error}"))
}

/// The next message, or `None` once the other side has gone.
pub fn decode<T: DeserializeOwned>(stream: &mut impl Read) -> Option<T> {
    let mut deserializer = rmp_serde::Deserializer::new(stream);
    deserializer.set_max_depth(usize::from(u16::MAX));
    T::deserialize(&mut deserializer).ok()
}
