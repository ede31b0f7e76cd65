//! Plain data that every other layer shares. Nothing here touches GL or the disk.
//!
//! A [`Case`] and [`Settings`] go into a run, and an [`Outcome`] with its [`Finding`]s comes out.
//! These cross a pipe to and from a worker process, which is why most types here serialize.

pub mod barriers;
pub mod bounds;
pub mod buffer;
pub mod bytes;
pub mod call;
pub mod case;
pub mod chain;
pub mod chain_text;
pub mod code;
pub mod diagnostic;
pub mod dispatch;
pub mod driver;
pub mod element;
pub mod error;
pub mod es;
pub mod expect;
pub mod finding;
pub mod folding;
pub mod format;
pub mod image;
pub mod interface;
pub mod layout;
pub mod numeric;
pub mod outcome;
pub mod output;
pub mod packing;
pub mod pixels;
pub mod place;
pub mod question;
pub mod reflection;
pub mod region;
pub mod ruling;
pub mod sampled_format;
pub mod sampling;
pub mod settings;
pub mod shader;
pub mod texture_view;
pub mod transfer;
pub mod uniform_value;
pub mod value;
pub mod walk;
pub mod words;
pub mod written;

pub use barriers::Barriers;
pub use buffer::{Buffer, BufferContents};
pub use bytes::Bytes;
pub use call::Call;
#[cfg(feature = "cli")]
pub use call::Caller;
pub use case::{Action, Case, KnownFailure, Rules, Step};
pub use chain::{Chain, Link, LinkKind, Moment};
pub use code::{Code, Level};
pub use dispatch::{Binding, Dispatch, Extent, Setting, Slot};
pub use driver::{Api, Driver, Identity, Limits, Profile};
pub use element::Wrong;
pub use error::{Error, ErrorKind, Result};
pub(crate) use error::{failed, invalid, unsupported};
pub use expect::{Expect, Expected, Tolerance};
pub use finding::{Cause, Finding, NotChecked, Party, Relation, StepName};
pub use format::{Class, Format};
pub use image::{Image, ImageContents, ImageKind, Origin, Shape};
pub use interface::{Access, Addressing, Interface, Role, Uniform, Variable};
pub use layout::{Field, Layout, Leaf};
pub use numeric::{Numeric, Scalar};
#[cfg(feature = "cli")]
pub use outcome::Coverage;
pub use outcome::{Detail, Mismatch, Outcome, Phase, Status};
pub use output::{Contents, Output, Store, Trace, TracedImage};
pub use pixels::Pixels;
pub use place::Place;
pub use question::{Answer, Question};
pub use reflection::{BlockTarget, BuildLog, Member, Reflection};
pub use region::Region;
pub use sampled_format::{InternalFormat, SampledFormat};
pub use sampling::{Compare, Filter, Sampling, Swizzle, Wrap};
pub use settings::Settings;
pub use shader::{Shader, Source};
pub use texture_view::{SettledView, TextureView};
pub use transfer::{DrawUse, Upload, UploadData, Via};
pub use uniform_value::UniformValue;
pub use value::Value;
pub use written::Written;
