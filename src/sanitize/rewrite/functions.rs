//! The top level: declarations, and functions with the hidden parameters that probes need.

use super::rewriter::{Position, Rewriter};
use crate::glsl::ast::{FunctionId, Item, ItemKind};
use crate::model::words::joined;

impl Rewriter<'_> {
    pub fn item(&mut self, item: &Item) -> String {
        self.position = Position::default();
        self.probes.call_path = None;
        let (id, name, parameters, defines) = match &item.kind {
            ItemKind::Declaration(declaration) => return self.statement_text(declaration),
            ItemKind::Function {
                id,
                name,
                parameters,
                defines,
            } => (*id, *name, parameters, *defines),
        };
        let function = &self.module.functions[id];
        let body = function.body.as_ref().filter(|_| defines);
        if !self.probes.shader.usage.functions.contains(&id) {
            // It is left out, but its lines count as code that did not run.
            if let Some(body) = body {
                body.walk(&mut |statement| _ = self.coverage_bit(statement));
            }
            return String::new();
        }
        self.position.function = Some(id);
        self.probes.call_path = self.probes.program.call_paths.variable(id);

        let mut replacements = Vec::new();
        if &*function.name == "main" {
            replacements.push((name..name + 1, "glassay_main".to_owned()));
        }
        let hidden = self.hidden_parameters(id);
        if !hidden.is_empty() {
            // A list with no parameters may still say `void`.
            let written = (!function.parameters.is_empty()).then(|| self.text(parameters.clone()));
            replacements.push((
                parameters.clone(),
                joined(written.into_iter().chain(hidden), ", "),
            ));
        }
        if let Some(body) = body {
            replacements.push((body.tokens.clone(), self.statement(body)));
        }
        self.splice(&item.tokens, replacements)
    }

    /// Whether a function is told the way by which it was called, for its barriers.
    pub fn takes_way(&self, function: FunctionId) -> bool {
        self.has_trials
            && self.uniformity.is_synchronising(function)
            && &*self.module.functions[function].name != "main"
    }

    /// The number of the handle behind each image or sampler, and then the way.
    fn hidden_parameters(&mut self, function: FunctionId) -> Vec<String> {
        let parameters = self.module.functions[function].parameters.iter();
        let opaque = parameters.filter(|&&id| self.module.variables[id].ty.holds_opaque());
        let mut hidden: Vec<String> = opaque
            .map(|id| format!("uint glassay_handle{id}"))
            .collect();
        if self.takes_way(function) {
            hidden.push("uint glassay_way".into());
            self.position.way.push("glassay_way".into());
        }
        hidden
    }
}
