//! The manifest of a recording, in format 1.
//!
//! Every later glassay must read it, so it shares no type with the model, which is free to change.
//! The conversions between the two are at the end.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::model::{self, Bytes, Result, invalid};

pub const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    /// The version that wrote it.
    pub glassay: String,
    /// This shard, from 1, and how many there are.
    pub shard: [usize; 2],
    /// The flags that can change a status.
    pub flags: Vec<String>,
    pub driver: Driver,
    pub cases: Vec<Case>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Driver {
    pub vendor: String,
    pub renderer: String,
    pub version: String,
    pub limits: BTreeMap<String, u64>,
    pub extensions: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Case {
    pub name: String,
    pub path: String,
    /// Which case of that file's sweep it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sweep: Option<String>,
    pub status: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// How it differed from itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flaky: Option<String>,
    pub findings: Vec<Finding>,
    /// The SHA-256 of each file that it read, by path.
    pub inputs: BTreeMap<String, String>,
    pub outputs: Vec<Output>,
    /// One entry a run.
    pub gpu_nanoseconds: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
pub struct Finding {
    pub code: String,
    pub level: String,
    pub message: String,
    pub file: Option<String>,
    pub line: Option<u32>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Output {
    pub name: String,
    pub level: u32,
    /// Names the file in `objects` that holds the bytes.
    pub sha256: String,
    pub shape: Shape,
    pub tolerance: Option<Tolerance>,
    pub max_pixels: u64,
    pub any_order: bool,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    Image { format: String, size: [u32; 3] },
    Buffer(Layout),
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    Numeric {
        glsl: String,
        row_stride: usize,
        column_stride: usize,
    },
    Array {
        element: Box<Layout>,
        len: Option<usize>,
        stride: usize,
    },
    /// Each member's name, offset and layout.
    Struct(Vec<(String, usize, Layout)>),
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Tolerance {
    pub steps: f64,
    pub abs: f64,
    pub rel: f64,
    pub ulp: u64,
}

impl From<model::Driver> for Driver {
    fn from(driver: model::Driver) -> Self {
        Self {
            vendor: driver.identity.vendor,
            renderer: driver.identity.renderer,
            version: driver.identity.version,
            limits: driver.limits,
            extensions: driver.extensions,
        }
    }
}

impl From<model::Tolerance> for Tolerance {
    fn from(tolerance: model::Tolerance) -> Self {
        // JSON has no infinity.
        Self {
            steps: tolerance.steps.min(f64::MAX),
            abs: tolerance.abs.min(f64::MAX),
            rel: tolerance.rel.min(f64::MAX),
            ulp: tolerance.ulp,
        }
    }
}

impl Tolerance {
    fn to_model(self) -> model::Tolerance {
        model::Tolerance::steps(self.steps)
            .abs(self.abs)
            .rel(self.rel)
            .ulp(self.ulp)
    }
}

impl Driver {
    pub fn identity(&self) -> model::Identity {
        model::Identity {
            vendor: self.vendor.clone(),
            renderer: self.renderer.clone(),
            version: self.version.clone(),
        }
    }
}

impl From<&model::Finding> for Finding {
    fn from(finding: &model::Finding) -> Self {
        Self {
            code: finding.code.to_string(),
            level: finding.level.to_string(),
            message: finding.message.clone(),
            file: finding.file().map(|file| file.display().to_string()),
            line: finding.line(),
        }
    }
}

impl Output {
    pub fn new(output: &model::Output, sha256: String) -> Self {
        let shape = match &output.contents {
            model::Contents::Image(pixels) => Shape::Image {
                format: pixels.format.to_string(),
                size: pixels.size,
            },
            model::Contents::Buffer { layout, .. } => Shape::Buffer(layout.into()),
        };
        Self {
            name: output.name.clone(),
            level: output.level,
            sha256,
            shape,
            tolerance: output.tolerance.map(Into::into),
            max_pixels: output.max_pixels,
            any_order: output.any_order,
        }
    }

    pub fn to_model(&self, bytes: Bytes) -> Result<model::Output> {
        let contents = match &self.shape {
            Shape::Buffer(layout) => model::Contents::Buffer {
                layout: layout.to_model()?,
                bytes,
            },
            &Shape::Image { ref format, size } => {
                let format: model::Format = format.parse()?;
                let expected = size.iter().try_fold(format.texel_bytes(), |all, &side| {
                    all.checked_mul(side as usize)
                });
                if expected != Some(bytes.len()) {
                    return Err(invalid!(
                        "the recording is damaged: `{}` does not have its stated size",
                        self.name
                    ));
                }
                model::Contents::Image(model::Pixels {
                    format,
                    size,
                    bytes,
                })
            }
        };
        Ok(model::Output {
            name: self.name.clone(),
            level: self.level,
            contents,
            changed: true,
            tolerance: self.tolerance.map(Tolerance::to_model),
            max_pixels: self.max_pixels,
            any_order: self.any_order,
            origin: model::Origin::default(),
        })
    }
}

impl From<&model::Layout> for Layout {
    fn from(layout: &model::Layout) -> Self {
        match *layout {
            model::Layout::Leaf(model::Leaf {
                ty,
                row_stride,
                column_stride,
            }) => Self::Numeric {
                glsl: ty.to_string(),
                row_stride,
                column_stride,
            },
            model::Layout::Array {
                ref element,
                len,
                stride,
            } => Self::Array {
                element: Box::new(element.as_ref().into()),
                len,
                stride,
            },
            model::Layout::Struct(ref fields) => Self::Struct(
                fields
                    .iter()
                    .map(|field| (field.name.clone(), field.offset, (&field.layout).into()))
                    .collect(),
            ),
        }
    }
}

impl Layout {
    fn to_model(&self) -> Result<model::Layout> {
        Ok(match *self {
            Self::Numeric {
                ref glsl,
                row_stride,
                column_stride,
            } => {
                let ty = model::Numeric::parse(glsl)
                    .ok_or_else(|| invalid!("unknown type `{glsl}` in the recording"))?;
                model::Layout::Leaf(model::Leaf {
                    ty,
                    row_stride,
                    column_stride,
                })
            }
            Self::Array {
                ref element,
                len,
                stride,
            } => model::Layout::Array {
                element: Box::new(element.to_model()?),
                len,
                stride,
            },
            Self::Struct(ref members) => {
                let field = |(name, offset, layout): &(String, usize, Self)| {
                    Ok(model::Field {
                        name: name.clone(),
                        offset: *offset,
                        layout: layout.to_model()?,
                    })
                };
                model::Layout::Struct(members.iter().map(field).collect::<Result<_>>()?)
            }
        })
    }
}
