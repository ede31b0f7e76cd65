//! `uninit-read`, and the bitmap of what is written, which `unwritten` uses too.

use crate::model::words::counted;
use crate::model::{Access, Code, Finding};
use crate::sanitize::events::{Check, MemoryAccess, Sample};
use crate::sanitize::probes::Probes;
use crate::sanitize::setup::Memory;
use crate::sanitize::values::uvec4;

pub struct Uninit;

const GIVE_CONTENTS: &str = "give it contents in the case, such as `fill = 0`, or write it in an earlier step; the application must do the same";

impl Check for Uninit {
    fn sample(
        &self,
        &Sample {
            call,
            when,
            slot,
            memory,
            lod,
            blank,
        }: &Sample,
        probes: &mut Probes,
    ) {
        let text = probes.unit.quote(&call.tokens);
        let values = uvec4(&[
            "0xFFFFFFFFu".into(),
            format!("{}u", memory),
            format!("floatBitsToUint({lod})"),
        ]);
        probes.check(Code::UninitRead, &call.tokens, &format!("{when} && {blank}"), &[values], move |failure, dispatch| {
            let (name, lod) = (dispatch.resource(slot), f32::from_bits(failure.values[2]));
            let (example, help) = match dispatch.program.setup.slots[slot].levels > 1 && lod > 0.0 {
                true => (
                    format!("level of detail {lod} needs a level of which nothing is written"),
                    "write that level first, or make the levels with a `mipmaps` step and glGenerateMipmap",
                ),
                false => ("nothing of the sampled level is written".to_owned(), GIVE_CONTENTS),
            };
            let message = format!("`{text}` sampled `{name}` before anything wrote it, {}", counted(failure.count, "time"));
            Finding::new(Code::UninitRead, message).note(format!("{}: {example}", failure.first())).help(help)
        });
    }

    fn access(&self, access: &MemoryAccess, probes: &mut Probes) {
        let &MemoryAccess {
            tokens,
            kind,
            when,
            memory,
            slot,
            ..
        } = access;
        let shadow: Memory = probes.program.memories[memory];
        if !shadow.tracks_init {
            return;
        }
        let (by_writes, by_atomics) = (
            format!("glassay_shadow{memory}_written"),
            format!("glassay_shadow{memory}_written_by_atomics"),
        );
        // Other shaders and the CPU read a resource's bitmap word by word.
        let by_vector = shadow.by_vector && slot.is_none();
        let mut code = String::new();
        if kind.observes() && !access.overwrites && probes.wants(Code::UninitRead, tokens) {
            let blank = |location: &str| match kind == Access::READ && shadow.written_bitmaps() == 2
            {
                true => format!(
                    "!glassay_bit({by_writes}, {location}) && !glassay_bit({by_atomics}, {location})"
                ),
                false => format!("!glassay_bit({by_writes}, {location})"),
            };
            code += "uint glassay_blank = 0xFFFFFFFFu;\nbool glassay_all = true;\n";
            code += &access.for_each_cell(by_vector, &|cell| {
                format!(
                    "if ({}) glassay_blank = min(glassay_blank, {});\nelse glassay_all = false;\n",
                    blank(cell.location),
                    cell.location
                )
            });
            let text = probes.unit.quote(tokens);
            let site = probes.site(tokens, move |failure, dispatch| {
                let verb = if kind == Access::READ { "read" } else { "updated" };
                let subject = slot.map_or("shared memory".to_owned(), |slot| format!("`{}`", dispatch.resource(slot)));
                let help = match slot {
                    None if kind == Access::READ => "shared memory starts undefined: write every element that is read, the edges too, and then call barrier()",
                    None => "shared memory starts undefined: clear it first, and then call barrier()",
                    Some(_) => GIVE_CONTENTS,
                };
                let mut finding = Finding::new(Code::UninitRead, format!("`{text}` {verb} {subject} before anything wrote it, {}", counted(failure.count, "time")));
                finding.texel = slot.and_then(|slot| dispatch.texel(slot, failure.values[0]));
                finding.note(format!("{}: {}", failure.first(), dispatch.describe_shadowed(memory, slot, failure.values[0]))).help(help)
            });
            let fails = if access.copies {
                "glassay_all"
            } else {
                "glassay_blank != 0xFFFFFFFFu"
            };
            code += &probes.report(
                site,
                fails,
                &[uvec4(&["glassay_blank".into(), format!("{}u", memory)])],
            );
        }
        if kind.changes() {
            let bitmap = if kind == Access::WRITE || access.overwrites {
                by_writes
            } else {
                by_atomics
            };
            code += &access.for_each_cell(by_vector, &|cell| {
                let (word, bit) = (
                    format!("{bitmap} + (({}) >> 5)", cell.location),
                    format!("1u << (({}) & 31u)", cell.location),
                );
                // Shared memory is often written again, and looking first costs less than the atomic.
                match slot {
                    None => format!("glassay_set({word}, {bit});\n"),
                    Some(_) => format!("atomicOr(glassay_words[{word}], {bit});\n"),
                }
            });
        }
        probes.add(format!("if ({when}) {{\n{code}}}\n"));
    }
}
