//! `uninit-read`: shared memory or a resource is read before anything wrote it.
//!
//! Each write sets a bit for its location, and each read looks at it. A resource's bitmap is kept
//! from one dispatch to the next, and `unwritten` is found from it too.

use crate::model::words::counted;
use crate::model::{Access, Code, Finding};
use crate::sanitize::events::{Check, MemoryAccess, Sample};
use crate::sanitize::instrumented::{DispatchInfo, Explain, Failure};
use crate::sanitize::poison;
use crate::sanitize::probes::Probes;
use crate::sanitize::values::{NO_LOCATION, uvec4};

const GIVE_CONTENTS: &str = "give it contents in the case, such as `fill = 0`, or write it in an \
                             earlier step; the application must do the same";

/// Both of its sites send the location and the memory first, which `decode` relies on.
pub struct UninitRead;

impl Check for UninitRead {
    fn sample(&self, sample: &Sample, probes: &mut Probes) {
        let &Sample {
            call,
            when,
            slot,
            memory,
            lod,
            blank,
        } = sample;
        let values = uvec4(&[
            NO_LOCATION,
            &format!("{memory}u"),
            &format!("floatBitsToUint({lod})"),
        ]);
        let explain = blank_level_wording(probes.quote(&call.tokens), slot);
        let condition = format!("{when} && {blank}");
        probes.check(
            Code::UninitRead,
            &call.tokens,
            &condition,
            &[values],
            explain,
        );
    }

    fn access(&self, access: &MemoryAccess, probes: &mut Probes) {
        let memory = probes.program.memories[access.memory];
        if !memory.tracks_init {
            return;
        }
        // Other shaders and the CPU read a resource's bitmap word by word.
        let by_vector = memory.by_vector && access.slot.is_none();
        let mut code = String::new();
        let is_screened = probes.program.screens.contains_key(&access.memory);
        let looks = access.kind.observes() && !access.details.overwrites && !is_screened;
        if looks && probes.wants(Code::UninitRead, access.tokens) {
            code += &test(access, by_vector, probes);
        }
        if access.kind.changes() {
            code += &mark(access, by_vector);
        }
        let (when, memory) = (access.when, access.memory);
        match is_screened {
            _ if code.is_empty() => {}
            true => probes.add(format!(
                "#if GLASSAY_KEEPS_WRITTEN{memory}\nif ({when}) {{\n{code}}}\n#endif\n"
            )),
            false => probes.add(format!("if ({when}) {{\n{code}}}\n")),
        }
    }

    fn loaded(&self, read: &MemoryAccess, probes: &mut Probes) {
        let (site, is_wanted) = (
            probes.program.sites.len(),
            probes.wants(Code::UninitRead, read.tokens),
        );
        let Some(screen) = probes
            .program
            .screens
            .get_mut(&read.memory)
            .filter(|_| is_wanted)
        else {
            return;
        };
        screen.reads.push(site);
        let (recorder, when) = (probes.program.recorder(site), read.when);
        probes.add(read.for_each_cell(false, &|cell| {
            let poison = cell.scalar.map_or("0u", |(scalar, _)| poison::word(scalar));
            recorder.request_if(&format!(
                "{when} && {} == {poison} && GLASSAY_TRUSTED",
                cell.bits
            ))
        }));
        let exact = test(read, probes.program.memories[read.memory].by_vector, probes);
        probes.add(recorder.if_enabled(&format!("if ({when}) {{\n{exact}}}")));
    }
}

/// The statements that report a read of what is unwritten.
fn test(access: &MemoryAccess, by_vector: bool, probes: &mut Probes) -> String {
    let &MemoryAccess {
        kind, memory, slot, ..
    } = access;
    // An atomic update leaves a value to read, but does not clear the location for other atomics.
    let sees_atomics =
        kind == Access::READ && probes.program.memories[memory].written_bitmaps() == 2;
    let mut code = format!("uint glassay_first = {NO_LOCATION};\nbool glassay_all = true;\n");
    code += &access.for_each_cell(by_vector, &|cell| {
        let location = cell.location;
        let lacks = |bitmap| format!("!glassay_bit(glassay_shadow{memory}_{bitmap}, {location})");
        let mut is_unwritten = lacks("written");
        if sees_atomics {
            is_unwritten += &format!(" && {}", lacks("written_by_atomics"));
        }
        format!(
            "if ({is_unwritten}) glassay_first = min(glassay_first, {location});\n\
             else glassay_all = false;\n"
        )
    });

    let explain = wording(probes.quote(access.tokens), kind, memory, slot);
    let site = probes.site(access.tokens, explain);
    // Copying something that is partly written is no fault.
    let fails = match access.details.copies {
        true => "glassay_all".to_owned(),
        false => format!("glassay_first != {NO_LOCATION}"),
    };
    code + &probes.report(
        site,
        &fails,
        &[uvec4(&["glassay_first", &format!("{memory}u")])],
    )
}

/// The statements that mark an access's locations as written.
fn mark(access: &MemoryAccess, by_vector: bool) -> String {
    let is_plain = access.kind == Access::WRITE || access.details.overwrites;
    let bitmap = if is_plain {
        "written"
    } else {
        "written_by_atomics"
    };
    access.for_each_cell(by_vector, &|cell| {
        let word = format!(
            "glassay_shadow{}_{bitmap} + (({}) >> 5)",
            access.memory, cell.location
        );
        let bit = format!("1u << (({}) & 31u)", cell.location);
        // Shared memory is often written again, and looking first costs less than the atomic.
        match access.slot {
            None => format!("glassay_set({word}, {bit});\n"),
            Some(_) => format!("atomicOr(glassay_words[{word}], {bit});\n"),
        }
    })
}

/// For a sample of a level of which nothing is written. Its third value is the level of detail.
pub fn blank_level_wording(text: String, slot: usize) -> impl Explain {
    move |failure: &Failure, dispatch: &DispatchInfo| {
        let lod = f32::from_bits(failure.values[2]);
        let (example, help) = match dispatch.program.setup.slots[slot].levels > 1 && lod > 0.0 {
            true => (
                format!("level of detail {lod} needs a level of which nothing is written"),
                "write that level first, or make the levels with a `mipmaps` step and \
                     glGenerateMipmap",
            ),
            false => (
                "nothing of the sampled level is written".to_owned(),
                GIVE_CONTENTS,
            ),
        };
        let (name, times) = (dispatch.resource(slot), counted(failure.count, "time"));
        let message = format!("`{text}` sampled `{name}` before anything wrote it, {times}");
        Finding::new(Code::UninitRead, message)
            .about(name)
            .note(format!("{}: {example}", failure.first()))
            .help(help)
    }
}

/// `text` is that of the access.
pub fn wording(text: String, kind: Access, memory: usize, slot: Option<usize>) -> impl Explain {
    move |failure: &Failure, dispatch: &DispatchInfo| {
        let location = failure.values[0];
        let verb = if kind == Access::READ {
            "read"
        } else {
            "updated"
        };
        let (name, times) = (
            dispatch.memory_name(memory, slot),
            counted(failure.count, "time"),
        );
        let subject = slot.map_or("shared memory".to_owned(), |_| format!("`{name}`"));
        let message = format!("`{text}` {verb} {subject} before anything wrote it, {times}");
        let help = match slot {
            None if kind == Access::READ => {
                "shared memory starts undefined: write every element that is read, the edges too, \
                 and then call barrier()"
            }
            None => "shared memory starts undefined: clear it first, and then call barrier()",
            Some(_) => GIVE_CONTENTS,
        };
        let example = dispatch.describe_shadowed(memory, slot, location);
        let mut finding = Finding::new(Code::UninitRead, message).about(name);
        finding.texel = slot.and_then(|slot| dispatch.texel(slot, location));
        finding
            .note(format!("{}: {example}", failure.first()))
            .help(help)
    }
}
