//! `unset-uniform`: a dispatch reads a uniform, or a part of one, that no call has set.

use super::faults::{Fault, Faults};
use crate::capture::protocol::SiteId;
use crate::capture::state::program::Executable;
use crate::capture::state::running::Running;
use crate::model::interface::root_of;
use crate::model::words::near_match;
use crate::model::{Code, Finding, Uniform};
use crate::plan::uniforms;

pub fn check(running: &Running, site: SiteId, faults: &mut Faults) {
    let (kernel, executable) = (running.kernel, running.executable);
    for uniform in executable.unset.get_or_init(|| unset(running)) {
        faults.report(Code::UnsetUniform, site, (kernel.id, &uniform.name), || {
            let finding = uniforms::unset_finding(uniform);
            let fault = with_cause(finding, &uniform.name, executable, site);
            (!kernel.allows(&fault.finding)).then_some(fault)
        });
    }
}

/// A uniform that is partly set is named by its first part that is read and wholly unset.
fn unset(running: &Running) -> Vec<Uniform> {
    let loose = running.executable.uniforms.iter();
    let elements: Vec<(String, bool)> = loose.flat_map(|it| it.elements()).collect();
    let is_set =
        |name: &str| (elements.iter()).any(|(own, is_set)| *is_set && root_of(own) == name);
    let interface = &running.analysed.interface;
    let mut unset: Vec<Uniform> = (uniforms::without_value(interface, is_set).cloned()).collect();

    let parts = (running.kernel.understood.iter()).flat_map(|source| &source.uniform_parts);
    let unset_parts = parts.filter_map(|part| {
        let mut within = elements.iter().filter(|(name, _)| part.holds(name));
        let (first, _) = within.clone().next()?;
        within.all(|(_, is_set)| !is_set).then_some(first)
    });
    let unset_parts: Vec<&String> = unset_parts.collect();
    for whole in uniforms::without_value(interface, |name| !is_set(name)) {
        let first = (unset_parts.iter()).find(|name| root_of(name) == whole.name);
        unset.extend(first.map(|name| Uniform {
            name: name.to_string(),
            ..whole.clone()
        }));
    }
    unset
}

/// Adds the likely cause: a lookup of the name, misspelt, that gave -1.
fn with_cause(finding: Finding, name: &str, executable: &Executable, dispatch: SiteId) -> Fault {
    let asked = &executable.missing_names;
    let near = near_match(name, asked.iter().map(|(name, _)| name));
    match asked.iter().find(|(asked, _)| Some(asked) == near.as_ref()) {
        Some((misspelt, site)) => {
            let help = format!("ask for `{name}`: GL ignores a value for the location -1");
            Fault::new(finding.help(help))
                .call(
                    *site,
                    format!("the program has no `{misspelt}`, so this gives -1"),
                )
                .call(dispatch, "dispatched here")
        }
        None if let Some(link) = executable.reset_at => {
            Fault::new(finding.help("set it after the last link"))
                .call(dispatch, "dispatched here")
                .call(link, "this link reset the program's uniforms")
        }
        None => {
            let help = "set it with glUniform while this program is current, or give it an \
                        initialiser";
            Fault::new(finding.help(help)).call(dispatch, "dispatched here")
        }
    }
}
