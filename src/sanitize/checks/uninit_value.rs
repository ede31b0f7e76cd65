//! `uninit-value`: a private variable that was never set decides a branch, an index or a store.
//!
//! `labels` brings the value here, and tells which scalar of which variable it came from.

use crate::model::words::counted;
use crate::model::{Code, Finding, Party};
use crate::sanitize::events::{Check, LabelledUse, Use};
use crate::sanitize::instrumented::{DispatchInfo, Explain, Failure};
use crate::sanitize::labels::origins::{FIRST_UNSET, Holder};
use crate::sanitize::probes::Probes;
use crate::sanitize::values::uvec4;

pub struct UninitValue;

impl Check for UninitValue {
    fn labelled_use(&self, used: &LabelledUse, probes: &mut Probes) {
        let &LabelledUse {
            tokens,
            when,
            purpose,
            highest,
            lowest,
            may_be_unset,
        } = used;
        if !may_be_unset || !probes.wants(Code::UninitValue, tokens) {
            return;
        }
        // A struct is often copied through shared memory with members that no one needs.
        let may_be_partial = matches!(
            purpose,
            Use::Store {
                slot: None,
                is_struct: true,
                ..
            }
        );
        let label = if may_be_partial { lowest } else { highest };
        let site = probes.site(tokens, wording(purpose));
        probes.program.sites[site].makes_plain_run_unsafe =
            matches!(purpose, Use::Branch | Use::Index);
        let is_unset = format!("{when} && {label} >= {FIRST_UNSET}u");
        probes.add(probes.report(site, &is_unset, &[uvec4(&[highest])]));
    }
}

/// Its value is the label.
pub fn wording(purpose: Use) -> impl Explain {
    move |failure: &Failure, dispatch: &DispatchInfo| explain(purpose, failure, dispatch)
}

fn explain(purpose: Use, failure: &Failure, dispatch: &DispatchInfo) -> Finding {
    let (outcome, label) = match purpose {
        Use::Branch => ("decided a branch".to_owned(), "it decides this"),
        Use::Index => ("went into an index".to_owned(), "it goes into this index"),
        Use::Coordinate => ("chose a texel".to_owned(), "it goes into this"),
        Use::AtomicOperand => ("went into an atomic update".to_owned(), "it goes into this"),
        Use::Store { memory, slot, .. } => {
            let name = dispatch.memory_name(memory, slot);
            (
                format!("went into a value stored to `{name}`"),
                "it is stored here",
            )
        }
    };
    let times = counted(failure.count, "time");
    let Some((unset, part)) = dispatch.program.origins.unset(failure.values[0]) else {
        return Finding::new(
            Code::UninitValue,
            format!("a value that was never set {outcome}"),
        );
    };
    let name = &unset.name;
    let (subject, origin, help) = match unset.holder {
        Holder::Variable => (
            format!("`{name}{part}` was never set"),
            "declared here with no value",
            format!(
                "GLSL does not zero variables: give `{name}` a value where it is declared, or on \
                 every path that leads here"
            ),
        ),
        Holder::OutParameter => (
            format!("`{name}{part}` was never set"),
            "an `out` parameter starts with no value",
            format!(
                "set `{name}` on every path through the function, or declare it `inout` to start \
                 with the caller's value"
            ),
        ),
        Holder::Result => (
            format!("`{name}` ended without `return`, so its result was never set"),
            "this can end without returning a value",
            format!("return a value on every path through `{name}`"),
        ),
    };
    let mut finding = Finding::new(
        Code::UninitValue,
        format!("{subject}, but {outcome} {times}"),
    )
    .note(format!(
        "{}; drivers differ in what they find there",
        failure.first()
    ))
    .labelled(label, origin)
    .help(help);
    let place = dispatch.shader.unit.place(&unset.tokens);
    finding.other = Some(Party {
        place,
        invocation: None,
    });
    finding
}
