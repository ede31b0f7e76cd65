//! The case that `glassay run` makes for a shader that has none.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files::{self, npy, picture};
use crate::model::image::padded;
use crate::model::words::suggestion;
use crate::model::{
    Access, Action, Buffer, Case, Dispatch, Extent, Image, ImageKind, Interface, Origin, Result,
    Role, Variable, invalid,
};

/// Slices or layers of an image whose depth nothing gives.
const DEPTH: u32 = 4;

/// A shader and the flags that came with it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bare {
    pub dispatch: Dispatch,
    pub size: Option<Vec<u32>>,
    pub inputs: Vec<(String, PathBuf)>,
}

/// One resource, named after the first of the variables that share it.
struct Need<'a> {
    variables: Vec<&'a Variable>,
    access: Access,
    input: Option<&'a Path>,
}

impl Need<'_> {
    fn role(&self) -> &Role {
        &self.variables[0].role
    }

    fn kind(&self) -> Option<ImageKind> {
        self.role().texture().map(|(kind, _)| kind)
    }

    fn has_tail(&self) -> bool {
        self.role()
            .layout()
            .is_some_and(|layout| layout.tail().is_some())
    }

    fn is_write_only(&self) -> bool {
        self.access == Access::WRITE
    }
}

impl Bare {
    pub fn case(&self, interface: &Interface) -> Result<Case> {
        let needs = self.needs(interface)?;
        let size = self.size(&needs)?;
        let len = self.len(&needs, interface, &size)?;
        let mut dispatch = self.dispatch.clone();
        let mut case = Case {
            path: dispatch.shader.name().to_owned(),
            ..Case::default()
        };
        for need in &needs {
            let (name, place) = (
                need.variables[0].name.clone(),
                need.variables[0].place.clone(),
            );
            dispatch = need.variables[1..]
                .iter()
                .fold(dispatch, |dispatch, other| {
                    dispatch.bind(&other.name, &*name)
                });
            match need.kind() {
                Some(kind) => case.images.push((
                    name,
                    Image {
                        place,
                        ..image(need, kind, &size)
                    },
                )),
                None => case.buffers.push((
                    name,
                    Buffer {
                        place,
                        ..buffer(need, len)
                    },
                )),
            }
        }
        if dispatch.extent == Extent::Inferred {
            dispatch.extent = extent(&needs, interface, &size, len);
        }
        case.steps.push(Action::Dispatch(dispatch).into());
        Ok(case)
    }

    fn needs<'a>(&'a self, interface: &'a Interface) -> Result<Vec<Need<'a>>> {
        let known = || interface.variables.iter().flat_map(Variable::names);
        if let Some((name, _)) = self
            .inputs
            .iter()
            .find(|(name, _)| !known().any(|known| known == name))
        {
            return Err(invalid!(
                "--input: the shader has no image or block `{name}`{}",
                suggestion(name, known())
            ));
        }
        let mut needs: Vec<Need> = Vec::new();
        for variable in interface
            .variables
            .iter()
            .filter(|variable| variable.active || !variable.access.is_empty())
        {
            let input = self
                .inputs
                .iter()
                .rfind(|(name, _)| variable.names().any(|known| known == name));
            let input = input.map(|(_, path)| &**path);
            let shares = |need: &&mut Need| {
                variable.binding.is_some()
                    && variable.binding == need.variables[0].binding
                    && variable.role.shares_units_with(need.role())
            };
            match needs.iter_mut().find(shares) {
                Some(need) => {
                    need.variables.push(variable);
                    need.access |= variable.access;
                    need.input = need.input.or(input);
                }
                None => needs.push(Need {
                    variables: vec![variable],
                    access: variable.access,
                    input,
                }),
            }
        }
        Ok(needs)
    }

    /// That of `--size`, or of the first image given as an input, or one that suits what is written.
    fn size(&self, needs: &[Need]) -> Result<Vec<u32>> {
        if let Some(size) = &self.size {
            let is_valid = (1..=3).contains(&size.len()) && !size.contains(&0);
            return if is_valid {
                Ok(size.clone())
            } else {
                Err(invalid!("--size takes one to three numbers above 0"))
            };
        }
        if let Some((path, (kind, scalar))) = needs
            .iter()
            .find_map(|need| need.input.zip(need.role().texture()))
        {
            let pixels = match &*files::extension(path) {
                "npy" => npy::Array::read(path).and_then(|array| {
                    let format = array.natural_format(scalar, kind.axes());
                    array
                        .to_pixels(format, kind.axes())
                        .map_err(|error| error.about(path.display()))
                })?,
                _ => picture::read(path, Origin::TopLeft)?,
            };
            return Ok(pixels.size[..if pixels.size[2] > 1 { 3 } else { 2 }].to_vec());
        }
        Ok(
            match needs
                .iter()
                .filter(|need| need.access.changes())
                .find_map(Need::kind)
            {
                Some(ImageKind::D3) => vec![64; 3],
                Some(ImageKind::Cube | ImageKind::CubeArray) => vec![128; 2],
                _ => vec![640, 480],
            },
        )
    }

    /// The elements of each unsized array.
    fn len(&self, needs: &[Need], interface: &Interface, size: &[u32]) -> Result<usize> {
        let product = |sides: &[u32]| {
            sides.iter().fold(1usize, |product, &side| {
                product.saturating_mul(side as usize)
            })
        };
        let given = needs
            .iter()
            .find_map(|need| need.input.zip(need.role().layout()?.tail()));
        Ok(match (&self.dispatch.extent, given) {
            (Extent::Threads(threads), _) => product(threads),
            (Extent::Groups(groups), _) => {
                product(&[*groups, interface.local_size.unwrap_or([1; 3])].concat())
            }
            (_, Some((path, tail))) if self.size.is_none() => {
                let is_array = files::extension(path) == "npy";
                tail.len(
                    if is_array {
                        npy::Array::read(path)?.bytes
                    } else {
                        files::read(path)?
                    }
                    .len(),
                )
                .max(1)
            }
            _ => product(size),
        })
    }
}

fn image(need: &Need, kind: ImageKind, size: &[u32]) -> Image {
    if let Some(path) = need.input {
        return Image::file(path);
    }
    let [width, height, _] = padded(size);
    let is_sampled = matches!(need.role(), Role::Sampler { .. });
    let side = width.min(height);
    let size = match (kind, size.get(2)) {
        (ImageKind::CubeArray, depth) => vec![
            side,
            side,
            depth.map_or(6, |depth| depth.div_ceil(6).saturating_mul(6)),
        ],
        (ImageKind::Cube, _) => vec![side, side, 6],
        // A volume that is sampled is most often a look-up table, whose size is no concern of the shader's.
        (ImageKind::D3, None) if is_sampled => vec![32; 3],
        (_, depth) => [width, height, depth.copied().unwrap_or(DEPTH)][..kind.axes()].to_vec(),
    };
    let image = Image {
        size,
        ..Image::default()
    };
    if need.is_write_only() {
        image
    } else {
        image.pattern()
    }
}

fn buffer(need: &Need, len: usize) -> Buffer {
    let buffer = if need.has_tail() {
        Buffer::with_len(len)
    } else {
        Buffer::new()
    };
    match need.input {
        Some(path) => Buffer::file(path),
        None if need.is_write_only() => buffer,
        None => buffer.fill(0),
    }
}

/// Leaves the extent to be inferred where it can be, and otherwise covers the size.
fn extent(needs: &[Need], interface: &Interface, size: &[u32], len: usize) -> Extent {
    let local_axes = interface
        .local_size
        .and_then(|local| local.iter().rposition(|&side| side > 1))
        .unwrap_or(0)
        + 1;
    let written = || needs.iter().filter(|need| need.access.changes());
    let target_axes = written()
        .find_map(Need::kind)
        .map(ImageKind::axes)
        .or(written().any(Need::has_tail).then_some(1));
    match target_axes {
        Some(axes) if axes >= local_axes => Extent::Inferred,
        _ if local_axes == 1 && needs.iter().all(|need| need.kind().is_none()) => {
            Extent::Threads([len.try_into().unwrap_or(u32::MAX), 1, 1])
        }
        _ => Extent::Threads(padded(size)),
    }
}
