//! Asks the driver about shaders, programs and itself. Call these within `context::unnoticed`,
//! except where one says otherwise: a context that lacks a query answers it with an error.

use std::ptr::null_mut;

use crate::context;
use crate::driver::*;
use crate::protocol::{DriverFacts, Limit, Linked, Property, Resource};

const VENDOR: u32 = 0x1F00;
const RENDERER: u32 = 0x1F01;
const VERSION: u32 = 0x1F02;
const EXTENSIONS: u32 = 0x1F03;
const NUM_EXTENSIONS: u32 = 0x821D;
const CURRENT_PROGRAM: u32 = 0x8B8D;
const PROGRAM_PIPELINE_BINDING: u32 = 0x825A;
pub const COMPUTE_SHADER: u32 = 0x91B9;
const SHADER_TYPE: u32 = 0x8B4F;
const LINK_STATUS: u32 = 0x8B82;
const INFO_LOG_LENGTH: u32 = 0x8B84;
const ATTACHED_SHADERS: u32 = 0x8B85;
const SHADER_SOURCE_LENGTH: u32 = 0x8B88;
const PROGRAM_BINARY_LENGTH: u32 = 0x8741;
const COMPUTE_WORK_GROUP_SIZE: u32 = 0x8267;

const UNIFORM: u32 = 0x92E1;
const UNIFORM_BLOCK: u32 = 0x92E2;
const PROGRAM_INPUT: u32 = 0x92E3;
const BUFFER_VARIABLE: u32 = 0x92E5;
const SHADER_STORAGE_BLOCK: u32 = 0x92E6;
const ATOMIC_COUNTER_BUFFER: u32 = 0x92C0;
const ACTIVE_RESOURCES: u32 = 0x92F5;

const NAME_LENGTH: u32 = 0x92F9;
const TYPE: u32 = 0x92FA;
const ARRAY_SIZE: u32 = 0x92FB;
const OFFSET: u32 = 0x92FC;
const ARRAY_STRIDE: u32 = 0x92FE;
const MATRIX_STRIDE: u32 = 0x92FF;
const IS_ROW_MAJOR: u32 = 0x9300;
const BUFFER_BINDING: u32 = 0x9302;
const NUM_ACTIVE_VARIABLES: u32 = 0x9304;
const ACTIVE_VARIABLES: u32 = 0x9305;
const TOP_LEVEL_ARRAY_SIZE: u32 = 0x930C;
const TOP_LEVEL_ARRAY_STRIDE: u32 = 0x930D;
const LOCATION: u32 = 0x930E;

const OF_MEMBERS: &[u32] = &[
    TYPE,
    ARRAY_SIZE,
    OFFSET,
    ARRAY_STRIDE,
    MATRIX_STRIDE,
    IS_ROW_MAJOR,
];
const OF_BLOCKS: &[u32] = &[BUFFER_BINDING, NUM_ACTIVE_VARIABLES];

/// Each interface, with the properties that are read of its resources.
const INTERFACES: [(u32, &[&[u32]]); 6] = [
    (UNIFORM, &[OF_MEMBERS, &[LOCATION]]),
    (
        BUFFER_VARIABLE,
        &[OF_MEMBERS, &[TOP_LEVEL_ARRAY_SIZE, TOP_LEVEL_ARRAY_STRIDE]],
    ),
    (UNIFORM_BLOCK, &[OF_BLOCKS]),
    (SHADER_STORAGE_BLOCK, &[OF_BLOCKS]),
    (ATOMIC_COUNTER_BUFFER, &[OF_BLOCKS]),
    (PROGRAM_INPUT, &[&[LOCATION]]),
];

const LIMITS: [(&str, u32); 11] = [
    ("GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS", 0x90EB),
    ("GL_MAX_COMPUTE_SHARED_MEMORY_SIZE", 0x8262),
    ("GL_MAX_IMAGE_UNITS", 0x8F38),
    ("GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS", 0x8B4D),
    ("GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS", 0x90DD),
    ("GL_MAX_UNIFORM_BUFFER_BINDINGS", 0x8A2F),
    ("GL_MAX_ATOMIC_COUNTER_BUFFER_BINDINGS", 0x92DC),
    ("GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT", 0x90DF),
    ("GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT", 0x8A34),
    ("GL_MAX_SHADER_STORAGE_BLOCK_SIZE", 0x90DE),
    ("GL_MAX_TEXTURE_SIZE", 0x0D33),
];

const LIMITS_WITH_AXES: [(&str, u32); 2] = [
    ("GL_MAX_COMPUTE_WORK_GROUP_COUNT", 0x91BE),
    ("GL_MAX_COMPUTE_WORK_GROUP_SIZE", 0x91BF),
];

/// The program that a dispatch would run. It may be called outside `context::unnoticed`.
pub fn compute_program() -> u32 {
    let mut program = integer(CURRENT_PROGRAM);
    if program == 0 {
        context::unnoticed(|| {
            let pipeline = integer(PROGRAM_PIPELINE_BINDING) as u32;
            // SAFETY: the answer is one integer.
            unsafe { glGetProgramPipelineiv(pipeline, COMPUTE_SHADER, &raw mut program) };
        });
    }
    program as u32
}

/// The items that `fill` writes, given the room, a place for their number, and one for them.
fn filled<T: Clone + Default>(room: i32, fill: impl FnOnce(i32, *mut i32, *mut T)) -> Vec<T> {
    let mut items = vec![T::default(); room.max(0) as usize];
    let mut len = 0;
    if room > 0 {
        fill(room, &raw mut len, items.as_mut_ptr());
    }
    items.truncate(len as usize);
    items
}

fn text(room: i32, fill: impl FnOnce(i32, *mut i32, *mut u8)) -> String {
    String::from_utf8_lossy(&filled(room, fill)).into_owned()
}

fn of_shader(shader: u32, name: u32) -> i32 {
    let mut value = 0;
    // SAFETY: the answer is one integer.
    unsafe { glGetShaderiv(shader, name, &raw mut value) };
    value
}

fn of_program(program: u32, name: u32) -> i32 {
    let mut value = 0;
    // SAFETY: callers ask only for what is one integer.
    unsafe { glGetProgramiv(program, name, &raw mut value) };
    value
}

pub fn stage(shader: u32) -> u32 {
    of_shader(shader, SHADER_TYPE) as u32
}

pub fn source(shader: u32) -> String {
    // SAFETY: the text has the room that GL is told.
    text(
        of_shader(shader, SHADER_SOURCE_LENGTH),
        |room, len, text| unsafe { glGetShaderSource(shader, room, len, text) },
    )
}

pub fn binary_length(program: u32) -> i32 {
    of_program(program, PROGRAM_BINARY_LENGTH)
}

pub fn attached_shaders(program: u32) -> Vec<u32> {
    // SAFETY: the list has the room that GL is told.
    filled(
        of_program(program, ATTACHED_SHADERS),
        |room, len, shaders| unsafe { glGetAttachedShaders(program, room, len, shaders) },
    )
}

/// The logs of a program's shaders, and then its own.
fn logs(program: u32) -> String {
    // SAFETY: each text has the room that GL is told.
    let of_shader = |shader| {
        text(
            of_shader(shader, INFO_LOG_LENGTH),
            |room, len, text| unsafe { glGetShaderInfoLog(shader, room, len, text) },
        )
    };
    let own = text(
        of_program(program, INFO_LOG_LENGTH),
        |room, len, text| unsafe { glGetProgramInfoLog(program, room, len, text) },
    );
    let shaders = attached_shaders(program).into_iter();
    shaders.map(of_shader).chain([own]).collect()
}

/// The fixed group size of a linked compute program. For any other, the query is an error.
pub fn local_size(program: u32) -> Option<[u32; 3]> {
    let mut size = [0; 3];
    // SAFETY: the answer is three integers.
    unsafe { glGetProgramiv(program, COMPUTE_WORK_GROUP_SIZE, size.as_mut_ptr()) };
    (size[0] > 0).then(|| size.map(|side| side as u32))
}

/// `own_stage` is that of a program made by `glCreateShaderProgramv`, which has no shaders to ask.
pub fn linked(program: u32, own_stage: Option<u32>) -> Linked {
    let succeeded = of_program(program, LINK_STATUS) != 0;
    let local_size = local_size(program);
    let attached = attached_shaders(program).into_iter().map(stage);
    let mut stages = attached.chain(own_stage);
    let computes = local_size.is_some() || stages.any(|stage| stage == COMPUTE_SHADER);
    Linked {
        succeeded,
        log: if succeeded {
            String::new()
        } else {
            logs(program)
        },
        local_size,
        resources: if succeeded {
            resources(program)
        } else {
            Vec::new()
        },
        driver: computes.then(driver_facts),
    }
}

fn resources(program: u32) -> Vec<Resource> {
    let mut resources = Vec::new();
    for (interface, properties) in INTERFACES {
        let mut count = 0;
        // SAFETY: the answer is one integer.
        unsafe { glGetProgramInterfaceiv(program, interface, ACTIVE_RESOURCES, &raw mut count) };
        let properties = properties.concat();
        let described =
            (0..count as u32).map(|index| resource(program, interface, index, &properties));
        resources.extend(described);
    }
    resources
}

fn resource(program: u32, interface: u32, index: u32, properties: &[u32]) -> Resource {
    let list = |property: u32, room: i32| {
        let mut values = vec![0; room.max(0) as usize];
        let (asked, answers) = (&raw const property, values.as_mut_ptr());
        // SAFETY: one property is asked for, and the list has the room that GL is told.
        unsafe {
            glGetProgramResourceiv(
                program,
                interface,
                index,
                1,
                asked,
                room,
                null_mut(),
                answers,
            )
        };
        values
    };
    let value = |property| list(property, 1)[0];
    let property = |&name: &u32| Property {
        name,
        value: value(name),
    };
    Resource {
        interface,
        // SAFETY: the text has the room that GL is told.
        name: text(value(NAME_LENGTH), |room, len, text| unsafe {
            glGetProgramResourceName(program, interface, index, room, len, text)
        }),
        properties: properties.iter().map(property).collect(),
        list: match interface {
            UNIFORM if value(LOCATION) >= 0 && may_be_opaque(value(TYPE)) => {
                let locations = (value(LOCATION)..).take(value(ARRAY_SIZE) as usize);
                locations.map(|location| unit(program, location)).collect()
            }
            UNIFORM_BLOCK | SHADER_STORAGE_BLOCK | ATOMIC_COUNTER_BUFFER => {
                list(ACTIVE_VARIABLES, value(NUM_ACTIVE_VARIABLES))
            }
            _ => Vec::new(),
        },
    }
}

/// The types of images and samplers all come from `GL_SAMPLER_1D` on. So do a few others, whose
/// values are then read in vain.
fn may_be_opaque(gl_type: i32) -> bool {
    gl_type >= 0x8B5D
}

fn unit(program: u32, location: i32) -> i32 {
    let mut values = [0; 32];
    // SAFETY: there is room for a uniform of any type.
    unsafe { glGetUniformiv(program, location, values.as_mut_ptr().cast()) };
    values[0]
}

fn driver_facts() -> DriverFacts {
    let limit = |name: String, value: i32| Limit {
        name,
        value: u64::from(value as u32),
    };
    let mut limits = Vec::from(LIMITS.map(|(name, key)| limit(name.into(), integer(key))));
    for (name, key) in LIMITS_WITH_AXES {
        for axis in 0..3 {
            let mut value = 0;
            // SAFETY: the answer is one integer.
            unsafe { glGetIntegeri_v(key, axis, &raw mut value) };
            limits.push(limit(format!("{name}[{axis}]"), value));
        }
    }
    // SAFETY: GL gives null or a C string.
    let extension = |index| unsafe { text_at(glGetStringi(EXTENSIONS, index)) };
    DriverFacts {
        vendor: string(VENDOR),
        renderer: string(RENDERER),
        version: string(VERSION),
        extensions: (0..integer(NUM_EXTENSIONS) as u32).map(extension).collect(),
        limits,
    }
}

pub fn is_es() -> bool {
    string(VERSION).starts_with("OpenGL ES")
}

pub fn is_nvidia() -> bool {
    string(VENDOR).starts_with("NVIDIA")
}
