//! How many images, samplers, blocks and counters a compute shader may have.
//!
//! With `--limits`, a program is held to what a specification guarantees. A driver refuses to link
//! one that is past its own limits, and these rules then say why. Only what the shader uses is
//! counted, since any driver may drop the rest.

use super::bindings::is_needed;
use crate::model::words::{counted, thousands};
use crate::model::{Code, Driver, Finding, Interface, Profile, Role, Variable};

/// One of GL's limits on a count.
struct Limit {
    name: &'static str,
    /// What is counted.
    noun: &'static str,
    /// How many of them one variable is.
    weigh: fn(&Role) -> usize,
    gl43: usize,
    es31: usize,
    help: &'static str,
}

/// The limits on one kind of variable each.
const LIMITS: [Limit; 6] = [
    Limit {
        name: "GL_MAX_COMPUTE_IMAGE_UNIFORMS",
        noun: "image",
        weigh: |role| matches!(role, Role::Image { .. }).into(),
        gl43: 8,
        es31: 4,
        help: "read some through samplers, or make them the layers of one array texture",
    },
    Limit {
        name: "GL_MAX_COMPUTE_TEXTURE_IMAGE_UNITS",
        noun: "sampler",
        weigh: |role| matches!(role, Role::Sampler { .. }).into(),
        gl43: 16,
        es31: 16,
        help: "make some of the textures the layers of one array texture",
    },
    Limit {
        name: "GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS",
        noun: "storage block",
        weigh: |role| matches!(role, Role::Storage(_)).into(),
        gl43: 8,
        es31: 4,
        help: "merge some of the blocks, or split the shader",
    },
    Limit {
        name: "GL_MAX_COMPUTE_UNIFORM_BLOCKS",
        noun: "uniform block",
        weigh: |role| matches!(role, Role::Uniform(_)).into(),
        gl43: 12,
        es31: 12,
        help: "merge some of the blocks",
    },
    Limit {
        name: "GL_MAX_COMPUTE_ATOMIC_COUNTER_BUFFERS",
        noun: "atomic counter buffer",
        weigh: |role| matches!(role, Role::Counters(_)).into(),
        gl43: 8,
        es31: 1,
        help: "give the counters one `binding`, at different offsets",
    },
    Limit {
        name: "GL_MAX_COMPUTE_ATOMIC_COUNTERS",
        noun: "atomic counter",
        weigh: counters,
        gl43: 8,
        es31: 8,
        help: "count with atomicAdd in a storage block",
    },
];

const OUTPUTS: Limit = Limit {
    name: "GL_MAX_COMBINED_SHADER_OUTPUT_RESOURCES",
    noun: "images and storage block",
    weigh: |role| matches!(role, Role::Image { .. } | Role::Storage(_)).into(),
    gl43: 8,
    es31: 4,
    help: "images and storage blocks count together; read some through samplers or uniform blocks",
};

/// `GL_MAX_UNIFORM_BLOCK_SIZE`, in both specifications.
const UNIFORM_BLOCK_BYTES: usize = 16_384;

pub fn check(interface: &Interface, profile: Profile) -> Vec<Finding> {
    let used: Vec<&Variable> = interface
        .variables
        .iter()
        .filter(|found| is_needed(found))
        .collect();
    let mut findings = check_counts(&used, |limit| match profile {
        Profile::Gl43 => limit.gl43,
        Profile::Es31 => limit.es31,
    });
    findings.extend(used.into_iter().filter_map(check_uniform_block));
    findings
}

/// For a program that the driver has refused, of which only the source is known.
pub fn check_refused(declared: &Interface, driver: &Driver) -> Vec<Finding> {
    let used: Vec<&Variable> = declared.variables.iter().filter(|it| it.named).collect();
    check_counts(&used, |limit| match driver.limit(limit.name) {
        stated @ 1.. => stated as usize,
        _ => usize::MAX,
    })
}

fn check_counts(used: &[&Variable], most: impl Fn(&Limit) -> usize) -> Vec<Finding> {
    let check = |limit: &Limit| limit.check(used, most(limit));
    let mut findings: Vec<Finding> = LIMITS.iter().filter_map(check).collect();
    // With too many of one kind, the sum would say the same thing again.
    if findings.is_empty() {
        findings.extend(check(&OUTPUTS));
    }
    findings
}

impl Limit {
    /// The finding is at the first variable that does not fit.
    fn check(&self, used: &[&Variable], most: usize) -> Option<Finding> {
        let (mut count, mut first_beyond) = (0, None);
        for &variable in used {
            count += (self.weigh)(&variable.role);
            if count > most {
                first_beyond.get_or_insert(variable);
            }
        }
        let place = &first_beyond?.place;
        let (count, name) = (counted(count, self.noun), self.name);
        let message = format!("the shader uses {count}, but {name} allows {most}");
        Some(
            Finding::new(Code::OverLimit, message)
                .at(place)
                .help(self.help),
        )
    }
}

fn counters(role: &Role) -> usize {
    let mut count = 0;
    if let Role::Counters(layout) = role {
        layout.for_each_scalar(0, layout.end(), &mut |_, _| count += 1);
    }
    count
}

fn check_uniform_block(variable: &Variable) -> Option<Finding> {
    let Role::Uniform(layout) = &variable.role else {
        return None;
    };
    if layout.end() <= UNIFORM_BLOCK_BYTES {
        return None;
    }
    let message = format!(
        "the uniform block `{}` takes {} bytes, but GL_MAX_UNIFORM_BLOCK_SIZE allows {}",
        variable.name,
        thousands(layout.end()),
        thousands(UNIFORM_BLOCK_BYTES)
    );
    let finding = Finding::new(Code::OverLimit, message).at(&variable.place);
    Some(finding.help("make it a `readonly buffer`"))
}
