//! Short ways to turn GL's arguments into the protocol's, so that a table's rows stay short.

use crate::protocol::{BufferRange, Call, ObjectKind, Origin, Span, Texels, Which, WhichTexture};

/// An address that the layer does not read through, or an offset in a buffer.
pub type Pointer = usize;

pub const TEXTURE0: u32 = 0x84C0;

/// No context has more binding points than this, so GL refuses a longer list unread.
const MOST_SLOTS: i32 = 1024;

/// # Safety
///
/// `items` must be null, or point to `count` items.
pub unsafe fn list<T: Copy>(count: i32, items: *const T) -> Vec<T> {
    if items.is_null() {
        return Vec::new();
    }
    // SAFETY: the caller vouches for the items. Programs do not always align them.
    let item = |index| unsafe { items.add(index).read_unaligned() };
    (0..count.max(0) as usize).map(item).collect()
}

/// A list for a call that binds many slots, where null stands for zeros.
///
/// # Safety
///
/// As for [`list`].
pub unsafe fn slots<T: Copy + Default>(count: i32, items: *const T) -> Vec<T> {
    let count = if count > MOST_SLOTS { 0 } else { count.max(0) };
    // SAFETY: the caller vouches for the items.
    let mut items = unsafe { list(count, items) };
    items.resize(count as usize, T::default());
    items
}

/// # Safety
///
/// As for [`list`].
pub unsafe fn delete(kind: ObjectKind, count: i32, names: *const u32) -> Call {
    // SAFETY: the caller vouches for the names.
    let names = unsafe { list(count, names) };
    Call::Delete { kind, names }
}

pub fn bound(target: u32) -> Which {
    Which::Bound { target }
}

pub fn named(name: u32) -> Which {
    Which::Named { name }
}

pub fn span(offset: isize, size: isize) -> Option<Span> {
    Some(Span { offset, size })
}

pub fn range(buffer: u32, span: Option<Span>) -> BufferRange {
    BufferRange { buffer, span }
}

pub fn on_target(target: u32) -> WhichTexture {
    WhichTexture::Bound { target }
}

pub fn on_unit(unit: u32, target: u32) -> WhichTexture {
    let unit = unit.wrapping_sub(TEXTURE0);
    WhichTexture::OnUnit { unit, target }
}

pub fn by_name(name: u32) -> WhichTexture {
    WhichTexture::Named { name }
}

pub fn by_name_as(name: u32, target: u32) -> WhichTexture {
    WhichTexture::NamedAs { name, target }
}

pub fn whole(texture: WhichTexture, level: i32) -> Texels {
    Texels {
        texture,
        level,
        start: [0; 3],
        size: None,
    }
}

pub fn part(texture: WhichTexture, level: i32, start: [i32; 3], size: [i32; 3]) -> Texels {
    Texels {
        texture,
        level,
        start,
        size: Some(size),
    }
}

pub fn pixels(pointer: Pointer) -> Origin {
    Origin::Pixels { pointer }
}
