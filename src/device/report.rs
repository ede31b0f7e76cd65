//! What a device saw during one dispatch.
//!
//! It states what happened. Whether that fails the case is for `exec` to decide.

use super::job::ResourceId;
use crate::model::{Code, Finding, NotChecked, Place, Store, Written};

#[derive(Default)]
pub struct Report {
    /// In the order in which the user should read them.
    pub findings: Vec<Finding>,
    pub not_checked: Vec<NotChecked>,
    pub prints: Vec<String>,
    /// Each line that has code and each statement that stores, and whether any invocation ran it.
    pub coverage: Vec<(Place, bool)>,
    /// What is now written of each resource for which that changed. `None` is all, or unknown.
    pub written: Vec<(ResourceId, Option<Written>)>,
    pub stored_texels: Vec<StoredTexels>,
    /// The finding that makes the shader as written unsafe to run. From this dispatch on, the
    /// workspace runs only checked shaders, and its contents are their results.
    pub plain_run_withheld: Option<Code>,
    /// Why the dispatch was not run at all: its barriers could not be shown to be safe.
    pub unverified_barriers: Option<NotChecked>,
    pub nanoseconds: Option<u64>,
}

/// Who stored each texel of an image, in the form of [`crate::model::TracedImage`].
pub struct StoredTexels {
    pub image: ResourceId,
    pub texels: Vec<u32>,
    pub stores: Vec<Store>,
}
