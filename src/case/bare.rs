//! Makes a case for a shader that has none, as `glassay run` and `glassay new` do.
//!
//! The shader's interface says which resources it needs. All of them get one common size, and
//! whatever the shader reads gets contents, so that a correct shader runs without findings.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files::{self, npy, picture};
use crate::model::image::padded;
use crate::model::packing::checked_size;
use crate::model::words::suggestion;
use crate::model::{
    Access, Action, Buffer, Case, Compare, Dispatch, Extent, Image, ImageKind, Interface, Origin,
    Result, Role, Scalar, Variable, invalid,
};

/// Slices or layers of an image whose depth nothing gives.
const DEFAULT_DEPTH: u32 = 4;

/// A shader and the flags that came with it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BareShader {
    pub dispatch: Dispatch,
    pub size: Option<Vec<u32>>,
    /// The file that fills each image or block that has one.
    pub inputs: Vec<(String, PathBuf)>,
}

/// A resource that the shader needs. Variables on one binding point share one.
struct Resource<'a> {
    /// Never empty. The first gives the resource its name.
    variables: Vec<&'a Variable>,
    access: Access,
    input: Option<&'a Path>,
}

impl Resource<'_> {
    fn role(&self) -> &Role {
        &self.variables[0].role
    }

    /// `None` for a buffer.
    fn image_kind(&self) -> Option<ImageKind> {
        self.role().texture().map(|(kind, _)| kind)
    }

    fn has_unsized_array(&self) -> bool {
        let layout = self.role().layout();
        layout.is_some_and(|layout| layout.tail().is_some())
    }

    fn is_write_only(&self) -> bool {
        self.access == Access::WRITE
    }

    fn is_on_binding_of(&self, variable: &Variable) -> bool {
        variable.binding.is_some()
            && variable.binding == self.variables[0].binding
            && variable.role.shares_units_with(self.role())
    }
}

impl BareShader {
    pub fn case(&self, interface: &Interface) -> Result<Case> {
        self.check_input_names(interface)?;
        let resources = self.resources(interface);
        let size = self.common_size(&resources)?;
        let len = self.array_len(&resources, interface, &size)?;

        let mut dispatch = self.dispatch.clone();
        let mut case = Case {
            path: dispatch.shader.name().to_owned(),
            ..Case::default()
        };
        case.rules.made_up = true;
        for resource in &resources {
            let name = resource.variables[0].name.clone();
            let place = resource.variables[0].place.clone();
            for other in &resource.variables[1..] {
                dispatch = dispatch.bind(&other.name, &*name);
            }
            if let Some(kind) = resource.image_kind() {
                let mut image = image(resource, kind, &size);
                if resource.role().is_shadow_sampler() {
                    image.sampling.compare = Some(Compare::LessEqual);
                }
                case.images.push((name, Image { place, ..image }));
            } else {
                let buffer = buffer(resource, len);
                case.buffers.push((name, Buffer { place, ..buffer }));
            }
        }
        if dispatch.extent == Extent::Inferred {
            dispatch.extent = extent(&resources, interface, &size, len);
        }
        case.steps.push(Action::Dispatch(dispatch).into());
        Ok(case)
    }

    /// Whether no flag has said how large anything is.
    #[cfg(feature = "cli")]
    pub fn has_default_size(&self) -> bool {
        self.size.is_none() && self.inputs.is_empty() && self.dispatch.extent == Extent::Inferred
    }

    /// A size just above the default that leaves partial work groups, unless none can.
    ///
    /// It is larger, so that a shader that guards itself with the default size stays in bounds.
    #[cfg(feature = "cli")]
    pub fn uneven_size(&self, interface: &Interface) -> Option<Vec<u32>> {
        let local_size = interface.local_size.filter(|size| *size != [1; 3])?;
        let is_even = |side: &u32| {
            let mut groups = local_size.iter().filter(|&&group| group > 1);
            groups.any(|&group| side.is_multiple_of(group))
        };
        // Odd sides also keep the number of texels from being a multiple of a flat group's size.
        let uneven = |side: u32| (side + 1..).step_by(2).find(|side| !is_even(side));
        let size = default_size(&self.resources(interface));
        size.into_iter().map(uneven).collect()
    }

    fn check_input_names(&self, interface: &Interface) -> Result<()> {
        let variables = interface.variables.iter();
        let known: Vec<&String> = variables.flat_map(Variable::names).collect();
        match self.inputs.iter().find(|(name, _)| !known.contains(&name)) {
            Some((name, _)) => Err(invalid!(
                "--input: the shader has no image or block `{name}`{}",
                suggestion(name, known)
            )),
            None => Ok(()),
        }
    }

    /// Of several `--input` flags for one variable, the last counts.
    pub fn input_for(&self, variable: &Variable) -> Option<&Path> {
        let is_for_it = |name: &String| variable.names().any(|known| known == name);
        let (_, path) = self.inputs.iter().rfind(|(name, _)| is_for_it(name))?;
        Some(path)
    }

    fn resources<'a>(&'a self, interface: &'a Interface) -> Vec<Resource<'a>> {
        let mut resources: Vec<Resource> = Vec::new();
        for variable in &interface.variables {
            if !variable.active && variable.access.is_empty() {
                continue;
            }
            let input = self.input_for(variable);
            let shared = resources
                .iter_mut()
                .find(|resource| resource.is_on_binding_of(variable));
            match shared {
                Some(resource) => {
                    resource.variables.push(variable);
                    resource.access |= variable.access;
                    resource.input = resource.input.or(input);
                }
                None => resources.push(Resource {
                    variables: vec![variable],
                    access: variable.access,
                    input,
                }),
            }
        }
        resources
    }

    /// That of `--size`, else of the first image that has an input, else a default.
    fn common_size(&self, resources: &[Resource]) -> Result<Vec<u32>> {
        if let Some(size) = &self.size {
            if !(1..=3).contains(&size.len()) || size.contains(&0) {
                return Err(invalid!("--size takes one to three numbers above 0"));
            }
            return Ok(size.clone());
        }
        let given = resources
            .iter()
            .find_map(|resource| resource.input.zip(resource.role().texture()));
        match given {
            Some((path, (kind, scalar))) => size_of_file(path, kind, scalar),
            None => Ok(default_size(resources)),
        }
    }

    /// The elements of each unsized array: one for each invocation, or as many as an input has.
    fn array_len(
        &self,
        resources: &[Resource],
        interface: &Interface,
        size: &[u32],
    ) -> Result<usize> {
        let given = resources
            .iter()
            .find_map(|resource| resource.input.zip(resource.role().layout()?.tail()));
        Ok(match (&self.dispatch.extent, given) {
            (Extent::Threads(threads), _) => product(threads),
            (Extent::Groups(groups), _) => {
                let local_size = interface.local_size.unwrap_or([1; 3]);
                product(groups).saturating_mul(product(&local_size))
            }
            (_, Some((path, array))) if self.size.is_none() => array.len(data_len(path)?).max(1),
            _ => product(size),
        })
    }
}

fn product(sides: &[u32]) -> usize {
    let sides = sides.iter().map(|&side| side as usize);
    sides.fold(1, usize::saturating_mul)
}

/// The bytes that a file gives a buffer.
fn data_len(path: &Path) -> Result<usize> {
    match npy::buffer_len(path) {
        Some(len) => checked_size(len).map_err(|error| error.about(path.display())),
        None => Ok(npy::buffer_bytes(path)?.len()),
    }
}

fn size_of_file(path: &Path, kind: ImageKind, scalar: Scalar) -> Result<Vec<u32>> {
    let pixels = if files::extension(path) == "npy" {
        let array = npy::Array::read(path)?;
        let format = array.natural_format(scalar, kind.axes());
        let pixels = array.to_pixels(format, kind.axes());
        pixels.map_err(|error| error.about(path.display()))?
    } else {
        picture::read(path, Origin::TopLeft)?
    };
    Ok(match pixels.size {
        [width, height, 1] => vec![width, height],
        size => size.to_vec(),
    })
}

/// A size that suits the first image that is written.
fn default_size(resources: &[Resource]) -> Vec<u32> {
    match written(resources).find_map(Resource::image_kind) {
        Some(ImageKind::D3) => vec![64; 3],
        Some(ImageKind::Cube | ImageKind::CubeArray) => vec![128; 2],
        _ => vec![640, 480],
    }
}

fn written<'a>(resources: &'a [Resource]) -> impl Iterator<Item = &'a Resource<'a>> {
    resources
        .iter()
        .filter(|resource| resource.access.changes())
}

fn image(resource: &Resource, kind: ImageKind, size: &[u32]) -> Image {
    if let Some(path) = resource.input {
        return Image::file(path);
    }
    let [width, height, _] = padded(size);
    let depth = size.get(2).copied();
    let face = width.min(height);
    let is_sampled = matches!(resource.role(), Role::Sampler { .. });
    let size = match kind {
        ImageKind::Cube => vec![face, face, 6],
        ImageKind::CubeArray => {
            let cubes = depth.map_or(1, |depth| depth.div_ceil(6));
            vec![face, face, cubes.saturating_mul(6)]
        }
        // A sampled volume is most often a look-up table, which may have any size.
        ImageKind::D3 if is_sampled && depth.is_none() => vec![32; 3],
        _ => [width, height, depth.unwrap_or(DEFAULT_DEPTH)][..kind.axes()].to_vec(),
    };
    let image = Image {
        size,
        ..Image::default()
    };
    if resource.is_write_only() {
        image
    } else {
        image.pattern()
    }
}

fn buffer(resource: &Resource, len: usize) -> Buffer {
    if let Some(path) = resource.input {
        return Buffer::file(path);
    }
    let buffer = if resource.has_unsized_array() {
        Buffer::with_len(len)
    } else {
        Buffer::new()
    };
    if resource.is_write_only() {
        buffer
    } else {
        buffer.fill(0)
    }
}

/// A dispatch covers what it writes, if that has as many axes as the work group. Otherwise, as for
/// a 2D group that writes a flat array, it covers the common size.
fn extent(resources: &[Resource], interface: &Interface, size: &[u32], len: usize) -> Extent {
    let local_size = interface.local_size.unwrap_or([1; 3]);
    let group_axes = 1 + local_size.iter().rposition(|&side| side > 1).unwrap_or(0);
    let written_axes = match written(resources).find_map(Resource::image_kind) {
        Some(kind) => kind.axes(),
        None => usize::from(written(resources).any(Resource::has_unsized_array)),
    };
    let has_images = resources.iter().any(|found| found.image_kind().is_some());
    if written_axes >= group_axes {
        Extent::Inferred
    } else if group_axes == 1 && !has_images {
        Extent::Threads([len.try_into().unwrap_or(u32::MAX), 1, 1])
    } else {
        Extent::Threads(padded(size))
    }
}
