//! Where the way that an application packed a buffer is not the way that the shader reads it.
//!
//! Advice names a rule of `std140` or `std430` only where that rule accounts for the numbers.

use crate::model::{Code, Finding, Layout, Role, Variable};

/// `unspecified-layout`, for a block that is given the application's own bytes in the buffer called
/// `name`.
pub fn unspecified(variable: &Variable, name: &str) -> Option<Finding> {
    if variable.explicit_packing {
        return None;
    }
    let message = format!(
        "`{name}` holds raw bytes, but the block `{}` says neither `std140` nor `std430`",
        variable.name
    );
    let packing = match variable.role {
        Role::Storage(_) => "std430",
        _ => "std140",
    };
    let finding = Finding::new(Code::UnspecifiedLayout, message)
        .at(&variable.place)
        .note("its offsets and strides are then the driver's choice, and drivers differ")
        .help(format!(
            "write `layout({packing})`, and pack the bytes by its rules"
        ));
    Some(finding)
}

/// What to do about elements that lie `stated` bytes apart in the application, and `stride` bytes
/// apart in the shader.
pub fn stride_advice(element: &Layout, stated: usize, stride: usize) -> String {
    let packed = packed_bytes(element);
    let either = format!("lay each element out in {stride} bytes, or change the shader's types");
    if stated < 4 || stated == packed / 4 {
        format!(
            "`stride` counts bytes, not values, and no GLSL type is narrower than 4 bytes; if each \
             element takes {stride} bytes in the application, write `stride = {stride}`"
        )
    } else if stated > stride || stated < packed {
        format!("{either}: the application's element has other members than the shader's")
    } else if has_three_vector(element) {
        format!("{either}; a vec3 is aligned as a vec4")
    } else if stated >= element.end() && stride == stated.next_multiple_of(16) && is_small(element)
    {
        format!("{either}; std140 rounds strides up to 16, and std430 does not")
    } else {
        format!("{either}; each member is aligned to its own size, and so is the whole element")
    }
}

/// The cause, if the shader wants `elements` of a block's unsized array, and `bytes` would hold
/// exactly those but for the padding of each.
pub fn missing_padding(block: &Layout, bytes: usize, elements: usize) -> Option<String> {
    let tail = block.tail()?;
    let Layout::Array { element, .. } = &block.field(tail.name)?.layout else {
        return None;
    };
    let (packed, stride) = (packed_bytes(element), tail.stride);
    if packed >= stride || bytes.checked_sub(tail.offset)? != elements.checked_mul(packed)? {
        return None;
    }
    Some(format!(
        "the buffer is exactly {elements} tightly packed elements of {packed} bytes, but the \
         shader has them {stride} bytes apart: {}",
        stride_advice(element, packed, stride)
    ))
}

/// The bytes of its scalars, without any padding.
fn packed_bytes(layout: &Layout) -> usize {
    match layout {
        Layout::Leaf(leaf) => leaf.ty.components() * leaf.ty.scalar.bytes(),
        Layout::Array { element, len, .. } => {
            packed_bytes(element).saturating_mul(len.unwrap_or(0))
        }
        Layout::Struct(fields) => {
            let members = fields.iter().map(|field| packed_bytes(&field.layout));
            members.fold(0, usize::saturating_add)
        }
    }
}

/// Whether it holds a vector of three, or a matrix whose columns are.
fn has_three_vector(layout: &Layout) -> bool {
    layout_has(layout, &|rows, _| rows == 3)
}

/// Whether nothing in it needs to be aligned to 16 bytes, so that only `std140` would do so.
fn is_small(layout: &Layout) -> bool {
    !layout_has(layout, &|rows, scalar_bytes| rows * scalar_bytes > 8)
}

/// Whether `test` holds of the rows and the scalar's size of anything in it.
fn layout_has(layout: &Layout, test: &impl Fn(usize, usize) -> bool) -> bool {
    match layout {
        Layout::Leaf(leaf) => test(leaf.ty.rows, leaf.ty.scalar.bytes()),
        Layout::Array { element, .. } => layout_has(element, test),
        Layout::Struct(fields) => fields.iter().any(|field| layout_has(&field.layout, test)),
    }
}
