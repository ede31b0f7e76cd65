//! A case: resources, and steps to run on them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Api, Barriers, Buffer, Code, Dispatch, DrawUse, Expect, Expected, Identity, Image, Origin,
    Place, Shader, Source, Upload, Value,
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Case {
    pub path: PathBuf,
    /// `None` leaves it to the driver that was chosen.
    pub api: Option<Api>,
    /// Extensions, `GL 4.6`, `GLES 3.2` or `GLSL 4.50`. A leading `!` asks for the absence of an
    /// extension.
    pub requires: Vec<String>,
    /// Why no driver can run it.
    pub unsupported: Option<String>,
    pub rules: Rules,
    pub timeout: Option<f64>,
    pub known_failures: Vec<KnownFailure>,
    pub images: Vec<(String, Image)>,
    pub buffers: Vec<(String, Buffer)>,
    pub steps: Vec<Step>,
}

impl Case {
    pub fn expectations(&self) -> impl Iterator<Item = &Expect> {
        Step::leaves(&self.steps)
            .into_iter()
            .filter_map(|step| match &step.action {
                Action::Expect(expect) => Some(expect),
                _ => None,
            })
    }

    /// Each golden's resource and file. References are not among them.
    pub fn goldens(&self) -> impl Iterator<Item = (&str, &Path)> {
        let goldens = self.expectations().filter(|expect| !expect.is_reference);
        goldens.filter_map(|expect| Some((&*expect.resource, expect.file()?)))
    }

    /// The files that hold independent answers, which nothing may replace.
    #[cfg(feature = "cli")]
    pub fn references(&self) -> impl Iterator<Item = &Path> {
        self.expectations()
            .filter(|expect| expect.is_reference)
            .filter_map(Expect::file)
    }

    pub fn shaders(&self) -> impl Iterator<Item = &Arc<Shader>> {
        Step::leaves(&self.steps)
            .into_iter()
            .filter_map(|step| match &step.action {
                Action::Dispatch(Dispatch { shader, .. }) | Action::Build { shader, .. } => {
                    Some(shader)
                }
                _ => None,
            })
    }

    /// Its shaders' files, without those that they include.
    pub fn source_files(&self) -> impl Iterator<Item = &Path> {
        self.shaders()
            .flat_map(|shader| &shader.sources)
            .map(Source::name)
    }

    /// The files that its resources are filled from, at the start or by an upload, and its
    /// references.
    #[cfg(feature = "cli")]
    pub fn data_files(&self) -> impl Iterator<Item = &Path> {
        let images = self
            .images
            .iter()
            .flat_map(|(_, image)| image.contents.files());
        let buffers = self
            .buffers
            .iter()
            .filter_map(|(_, buffer)| buffer.contents.file());
        let leaves = Step::leaves(&self.steps).into_iter();
        let uploads = leaves.filter_map(|step| match &step.action {
            Action::Upload(upload) => upload.source_file(),
            _ => None,
        });
        images
            .map(PathBuf::as_path)
            .chain(buffers)
            .chain(uploads)
            .chain(self.references())
    }
}

/// How a run is judged.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rules {
    pub allow: Vec<Code>,
    pub origin: Origin,
    pub manual_barriers: bool,
    pub loop_budget: u32,
    /// Findings that must occur, each perhaps on one line.
    pub expected_findings: Vec<(Code, Option<u32>)>,
    /// As piglit runs: variables may stay unbound, and findings neither stop a dispatch nor fail.
    pub lenient: bool,
    /// Whether glassay chose the resources itself, as it does for a shader with no case.
    pub made_up: bool,
    /// The places of `nan-store` findings that only made-up zeros cause. They are warnings.
    pub nans_from_zeros: Vec<Option<Place>>,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            allow: Vec::new(),
            origin: Origin::default(),
            manual_barriers: false,
            loop_budget: 1 << 24,
            expected_findings: Vec::new(),
            lenient: false,
            made_up: false,
            nans_from_zeros: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub action: Action,
    pub place: Option<Place>,
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        Self {
            action,
            place: None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Action {
    Dispatch(Dispatch),
    /// Compiles and links without running.
    Build {
        shader: Arc<Shader>,
        succeeds: bool,
    },
    Barrier(Barriers),
    Read(String),
    Clear {
        resource: String,
        value: Value,
    },
    Copy {
        from: String,
        to: String,
    },
    Upload(Upload),
    /// The application reads a buffer through a persistent mapping.
    ReadMapped {
        buffer: String,
        coherent: bool,
    },
    /// A draw that uses these resources. Nothing is drawn: only its barriers are judged.
    Draw(Vec<(DrawUse, String)>),
    /// `glFinish`.
    Finish,
    /// `glFenceSync`, with a name for the fence.
    Fence(String),
    /// `glClientWaitSync` on the latest fence of this name.
    Wait(String),
    Mipmaps(String),
    Swap(String, String),
    Expect(Expect),
    /// The steps in order, `times` over.
    Repeat {
        times: u64,
        steps: Vec<Step>,
    },
    /// One iteration for each step.
    Each(Vec<Step>),
}

impl Step {
    /// The steps that do something, each once, however they are grouped.
    pub fn leaves(steps: &[Step]) -> Vec<&Step> {
        let of = |step| match step {
            &Step {
                action: Action::Repeat { ref steps, .. } | Action::Each(ref steps),
                ..
            } => Self::leaves(steps),
            leaf => vec![leaf],
        };
        steps.iter().flat_map(of).collect()
    }

    /// How many steps run, with repeats multiplied out.
    pub fn count(steps: &[Step]) -> u64 {
        let of = |step: &Step| match &step.action {
            Action::Repeat { times, steps } => times.saturating_mul(Self::count(steps).max(1)),
            Action::Each(steps) => Self::count(steps),
            _ => 1,
        };
        steps.iter().map(of).fold(0, u64::saturating_add)
    }

    /// Changes every step that does something.
    pub fn change_leaves(steps: &mut [Step], change: &mut impl FnMut(&mut Action)) {
        for step in steps {
            match &mut step.action {
                Action::Repeat { steps, .. } | Action::Each(steps) => {
                    Self::change_leaves(steps, change)
                }
                action => change(action),
            }
        }
    }
}

/// A driver on which a case is known to fail.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KnownFailure {
    /// Part of the vendor, renderer or version string, or a name from `glassay.toml`.
    pub driver: String,
    /// Bounds on the driver's release: which of less, equal and greater each accepts.
    pub versions: Vec<([bool; 3], Vec<u32>)>,
    pub reason: String,
}

impl KnownFailure {
    pub fn applies(&self, identity: &Identity, driver_name: Option<&str>) -> bool {
        let named = identity
            .to_string()
            .to_lowercase()
            .contains(&self.driver.to_lowercase());
        let release = identity.release();
        // A bound compares only the parts that it gives, so `<= 22.3` takes in 22.3.6.
        let within = |(accepted, bound): &([bool; 3], Vec<u32>)| {
            let parts = (0..bound.len()).map(|i| release.get(i).copied().unwrap_or(0));
            Expected::probe_accepts(*accepted, parts.cmp(bound.iter().copied()))
        };
        (named || driver_name == Some(&self.driver)) && self.versions.iter().all(within)
    }
}
