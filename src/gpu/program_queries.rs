//! The GL queries about a program of our own, and about its shaders.

use std::ptr::null_mut;

use glow::HasContext;

use super::current::Current;
use super::reflect::ProgramResources;

pub(super) struct ProgramQueries<'a> {
    pub gl: &'a Current<'a>,
    pub program: glow::Program,
}

impl ProgramQueries<'_> {
    /// Raises a GL error if the size is variable.
    pub fn local_size(&self) -> [u32; 3] {
        let (get, mut size) = (self.gl.extra().get_program, [0; 3]);
        // SAFETY: `gl` is current, and the size is three integers.
        unsafe {
            get(
                self.program.0.get(),
                glow::COMPUTE_WORK_GROUP_SIZE,
                size.as_mut_ptr(),
            )
        };
        size.map(|side| side as u32)
    }

    pub fn link_log(&self) -> String {
        let (extra, program) = (self.gl.extra(), self.program.0.get());
        let mut room = 0;
        // SAFETY: `gl` is current, and the length is one integer.
        unsafe { (extra.get_program)(program, glow::INFO_LOG_LENGTH, &raw mut room) };
        // SAFETY: `gl` is current, and `text` passes the room that there is.
        text(room, |room, len, start| unsafe {
            (extra.get_program_log)(program, room, len, start)
        })
    }

    /// Fills `values` with those of one property of a resource.
    fn values(&self, interface: u32, index: u32, property: u32, values: &mut [i32]) {
        let (get, program) = (self.gl.extra().get_resource, self.program.0.get());
        let (room, start) = (values.len() as i32, values.as_mut_ptr());
        // SAFETY: `gl` is current, and is told of one property and of the room that there is.
        unsafe {
            get(
                program,
                interface,
                index,
                1,
                &property,
                room,
                null_mut(),
                start,
            )
        };
    }
}

impl ProgramResources for ProgramQueries<'_> {
    fn count(&self, interface: u32) -> u32 {
        let (get, mut count) = (self.gl.extra().get_interface, 0);
        // SAFETY: `gl` is current, and the count is one integer.
        unsafe {
            get(
                self.program.0.get(),
                interface,
                glow::ACTIVE_RESOURCES,
                &raw mut count,
            )
        };
        count as u32
    }

    fn property(&self, interface: u32, index: u32, property: u32) -> i32 {
        let mut value = [0];
        self.values(interface, index, property, &mut value);
        value[0]
    }

    fn name(&self, interface: u32, index: u32) -> String {
        let (get, program) = (self.gl.extra().get_resource_name, self.program.0.get());
        let room = self.property(interface, index, glow::NAME_LENGTH);
        // SAFETY: `gl` is current, and `text` passes the room that there is.
        text(room, |room, len, start| unsafe {
            get(program, interface, index, room, len, start)
        })
    }

    fn members(&self, interface: u32, index: u32) -> Vec<u32> {
        let count = self.property(interface, index, glow::NUM_ACTIVE_VARIABLES);
        let mut members = vec![0; count.max(0) as usize];
        self.values(interface, index, glow::ACTIVE_VARIABLES, &mut members);
        members.into_iter().map(|member| member as u32).collect()
    }

    fn location(&self, name: &str) -> i32 {
        // glow panics on a name that cannot be a C string.
        if name.contains('\0') {
            return -1;
        }
        // SAFETY: `gl` is current.
        let location = unsafe { self.gl.get_uniform_location(self.program, name) };
        location.map_or(-1, |location| location.0 as i32)
    }
}

pub(super) fn compile_log(gl: &Current, shader: glow::Shader) -> String {
    let (extra, shader) = (gl.extra(), shader.0.get());
    let mut room = 0;
    // SAFETY: `gl` is current, and the length is one integer.
    unsafe { (extra.get_shader)(shader, glow::INFO_LOG_LENGTH, &raw mut room) };
    // SAFETY: `gl` is current, and `text` passes the room that there is.
    text(room, |room, len, start| unsafe {
        (extra.get_shader_log)(shader, room, len, start)
    })
}

/// The text that `get` writes, given the room, a place for its length, and where to start.
///
/// glow's own getters take it for UTF-8 unseen, yet a log may quote half of a character.
fn text(room: i32, get: impl FnOnce(i32, *mut i32, *mut u8)) -> String {
    if room <= 0 {
        return String::new();
    }
    let (mut bytes, mut len) = (vec![0; room as usize], 0);
    get(room, &raw mut len, bytes.as_mut_ptr());
    bytes.truncate(len as usize);
    String::from_utf8_lossy(&bytes).into_owned()
}
