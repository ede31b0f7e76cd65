//! The names that OpenGL ES gives to functions which it has only through an extension.
//!
//! They cannot be found by trying each, since EGL may give an address for any name at all.

use std::borrow::Cow;
use std::ffi::{CStr, CString};

use crate::model::Driver;
use crate::model::es::Feature;

const OPTIONAL: [(&CStr, Feature); 6] = [
    (c"glCopyImageSubData", Feature::CopyImage),
    (c"glDebugMessageCallback", Feature::Debug),
    (c"glGetGraphicsResetStatus", Feature::ResetStatus),
    (c"glTexBufferRange", Feature::BufferTextures),
    (c"glTexParameterIiv", Feature::BorderClamp),
    (c"glTextureView", Feature::TextureViews),
];

/// What this driver calls the function that desktop GL calls `name`.
pub(super) fn function_name<'a>(name: &'a CStr, driver: &Driver) -> Cow<'a, CStr> {
    let with_vendor = || {
        let (_, feature) = OPTIONAL.iter().find(|(optional, _)| *optional == name)?;
        // `GL_OES_copy_image` has `glCopyImageSubDataOES`.
        let vendor = driver.extension_for(*feature)?.split('_').nth(1)?;
        CString::new([name.to_bytes(), vendor.as_bytes()].concat()).ok()
    };
    with_vendor().map_or(name.into(), Cow::Owned)
}
