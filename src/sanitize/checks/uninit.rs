//! `uninit-read`, and the bitmap of what is written, which `unwritten` uses too.

use crate::model::words::counted;
use crate::model::{Access, Code, Finding};
use crate::sanitize::events::{Check, MemoryAccess};
use crate::sanitize::probes::Probes;
use crate::sanitize::setup::Memory;
use crate::sanitize::values::uvec4;

pub struct Uninit;

impl Check for Uninit {
    fn access(&self, access: &MemoryAccess, probes: &mut Probes) {
        let &MemoryAccess { tokens, kind, when, memory, slot, .. } = access;
        let shadow: Memory = probes.program.memories[memory];
        if !shadow.tracks_init {
            return;
        }
        let (by_writes, by_atomics) = (format!("glassay_shadow{memory}.x"), format!("glassay_shadow{memory}.y"));
        // Other shaders and the CPU read a resource's bitmap word by word.
        let by_vector = shadow.by_vector && slot.is_none();
        let mut code = String::new();
        if kind.observes() && !access.overwrites && probes.wants(Code::UninitRead, tokens) {
            let blank = |location: &str| match kind == Access::READ && shadow.init_bitmaps() == 2 {
                true => format!("!glassay_bit({by_writes}, {location}) && !glassay_bit({by_atomics}, {location})"),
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
            let site = probes.site(tokens, move |hit, scene| {
                let verb = if kind == Access::READ { "read" } else { "updated" };
                let subject = slot.map_or("shared memory".to_owned(), |slot| format!("`{}`", scene.resource(slot)));
                let help = match slot {
                    None if kind == Access::READ => "shared memory starts undefined: write every element that is read, the edges too, and then call barrier()",
                    None => "shared memory starts undefined: clear it first, and then call barrier()",
                    Some(_) => "give it contents in the case, such as `fill = 0`, or write it in an earlier step; the application must do the same",
                };
                let mut finding = Finding::new(Code::UninitRead, format!("`{text}` {verb} {subject} before anything wrote it, {}", counted(hit.count, "time")));
                finding.texel = slot.and_then(|slot| scene.texel(slot, hit.values[0]));
                finding.note(format!("{}: {}", hit.first(), scene.describe_shadowed(memory, slot, hit.values[0]))).help(help)
            });
            let fails = if access.copies { "glassay_all" } else { "glassay_blank != 0xFFFFFFFFu" };
            code += &probes.report(site, fails, &[uvec4(&["glassay_blank".into(), format!("{}u", memory + 1)])]);
        }
        if kind.changes() {
            let bitmap = if kind == Access::WRITE || access.overwrites { by_writes } else { by_atomics };
            code += &access.for_each_cell(by_vector, &|cell| {
                let (word, bit) =
                    (format!("{bitmap} + (({}) >> 5)", cell.location), format!("1u << (({}) & 31u)", cell.location));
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
