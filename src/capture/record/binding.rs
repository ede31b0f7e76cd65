//! How a variable sees its resource, in the terms of a case.

use super::needs::Need;
use super::recording::{Form, Resource};
use crate::capture::state::given::{Connection, Given};
use crate::capture::state::{formats, sampling};
use crate::model::{Binding, ImageKind, InternalFormat, SampledFormat, TextureView};

/// The first sampler of an image also gives it its own sampling state.
pub fn binding(
    connection: &Connection,
    need: &Need,
    resource: &mut Resource,
    is_seamless: bool,
) -> Binding {
    let (start, len) = (need.range.start - resource.range.start, need.range.len());
    let is_all = len == resource.range.len();
    let mut binding = Binding::new(&resource.name);
    match (&mut resource.form, &connection.given) {
        (Form::Buffer { layout, is_plain }, _) => {
            *is_plain &= is_all && connection.variable.role.layout() == Some(layout);
            (binding.offset, binding.size) = (start, (!is_all).then_some(len));
        }
        (Form::Image { kind, format, .. }, Given::Image(image)) => {
            binding.level = start as u32;
            binding.layer = image.layer.filter(|_| kind.layer_kind().is_some());
            binding.format = formats::of_image(image.format).filter(|it| *it != format.texels());
        }
        // A buffer texture has no parameters.
        (
            Form::Image {
                kind: ImageKind::Buffer,
                ..
            },
            _,
        ) => {}
        (
            Form::Image {
                kind,
                sampling: own,
                format,
                ..
            },
            Given::Sampled(texture, sampler),
        ) => {
            let stored = need.image_form().map(|form| form.2).unwrap_or_default();
            let parameters = texture.borrow().parameters;
            let mut wanted = sampling::sampling(sampler, &parameters, stored, is_seamless);
            let is_depth = format.sampled().is_some_and(SampledFormat::is_depth);
            // State that has no effect is left out.
            wanted.compare = wanted.compare.filter(|_| is_depth);
            if matches!(kind, ImageKind::D2 | ImageKind::D2Array) {
                wanted.wrap[2] = wanted.wrap[1];
            }
            if *own.get_or_insert(wanted) != wanted {
                (binding.sampler, binding.swizzle) = (Some(wanted), Some(wanted.swizzle));
            }
            let mut view = (!is_all).then(|| TextureView::new().levels(start as u32, len as u32));
            if !sampler.decodes_srgb && *format == SampledFormat::Srgb8Alpha8.into() {
                let encoded = InternalFormat::from(format.texels());
                view = Some(view.unwrap_or_default().format(encoded));
            }
            binding.view = view;
        }
        (Form::Image { .. }, Given::Nothing | Given::Buffer(_)) => {}
    }
    binding
}

/// Whether it says no more than the resource's name.
pub fn is_whole(binding: &Binding) -> bool {
    let selects = binding.level > 0 || binding.layer.is_some() || binding.size.is_some();
    !selects && binding.format.is_none() && binding.view.is_none() && binding.sampler.is_none()
}
