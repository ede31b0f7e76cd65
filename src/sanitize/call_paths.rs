//! Numbers the chains of calls that lead to each function, so that a fault can name its callers.
//!
//! GLSL has no recursion, so a function is reached by finitely many *paths*. Each call of it takes
//! a run of numbers, as long as its caller has paths. At run time a call adds the start of its run
//! to the caller's number. A function with a single path needs no code at all.

use std::collections::BTreeMap;

use super::shader::Shader;
use crate::glsl::ast::{ExprKind, FunctionId, Tokens};

#[derive(Default)]
pub struct CallPaths {
    functions: BTreeMap<FunctionId, Callee>,
}

#[derive(Default)]
struct Callee {
    body: Tokens,
    calls: Vec<Call>,
    /// It stops at `u32::MAX`, and such a function's paths are not told apart.
    paths: u32,
}

struct Call {
    tokens: Tokens,
    caller: FunctionId,
    first_path: u32,
}

impl CallPaths {
    pub fn of(shader: Shader) -> Self {
        let mut functions: BTreeMap<FunctionId, Callee> = BTreeMap::new();
        // Callers come first, so their paths are all counted by their turn.
        for &caller in &shader.usage.functions {
            let Some(body) = &shader.module.functions[caller].body else {
                continue;
            };
            let own = functions.entry(caller).or_default();
            own.body = body.tokens.clone();
            let paths = own.paths.max(1);
            body.walk_exprs(&mut |expr| {
                if let ExprKind::Call(id) = expr.kind {
                    let callee = functions.entry(id).or_default();
                    let tokens = expr.tokens.clone();
                    callee.calls.push(Call {
                        tokens,
                        caller,
                        first_path: callee.paths,
                    });
                    callee.paths = callee.paths.saturating_add(paths);
                }
            });
        }
        Self { functions }
    }

    /// The variable that holds the number of a function's path, if it needs one.
    pub fn variable(&self, function: FunctionId) -> Option<String> {
        let paths = self.functions.get(&function)?.paths;
        (2..u32::MAX)
            .contains(&paths)
            .then(|| format!("glassay_call_path{function}"))
    }

    /// By how many paths some code is reached, which is how often a compiler inlines it.
    pub fn copies_of(&self, code: &Tokens) -> usize {
        let function = self
            .functions
            .values()
            .find(|function| function.body.contains(&code.start));
        function.map_or(1, |function| function.paths.max(1) as usize)
    }

    /// The tokens that a compiler is left with once it has inlined every call.
    pub fn inlined_tokens(&self) -> usize {
        let each = self.functions.values().map(|function| {
            function
                .body
                .len()
                .saturating_mul(function.paths.max(1) as usize)
        });
        each.fold(0, usize::saturating_add)
    }

    pub fn variables(&self) -> impl Iterator<Item = String> {
        self.functions
            .keys()
            .filter_map(|function| self.variable(*function))
    }

    /// The number of a function's path, when it is called here by a caller with this number.
    pub fn after_call(&self, function: FunctionId, call: &Tokens, of_caller: u32) -> u32 {
        let mut calls = self
            .functions
            .get(&function)
            .into_iter()
            .flat_map(|callee| &callee.calls);
        let call = calls.find(|known| known.tokens == *call);
        call.map_or(0, |call| call.first_path.saturating_add(of_caller))
    }

    /// The assignment to make before a call.
    pub fn entering(&self, function: FunctionId, call: &Tokens) -> Option<String> {
        let variable = self.variable(function)?;
        let calls = &self.functions[&function].calls;
        let call = calls.iter().find(|known| known.tokens == *call)?;
        let of_caller = self.variable(call.caller).unwrap_or("0u".into());
        Some(format!("{variable} = {of_caller} + {}u", call.first_path))
    }

    /// The calls that led to some code, innermost first. Without the number of its path, they are
    /// known only as far as there is no choice.
    pub fn callers(&self, code: &Tokens, mut path: Option<u32>) -> Vec<Tokens> {
        let mut callers = Vec::new();
        let mut functions = self.functions.values();
        let mut callee = functions.find(|function| function.body.contains(&code.start));
        while let Some(Callee { calls, paths, .. }) = callee {
            let call = match (path.filter(|_| *paths < u32::MAX), &calls[..]) {
                (Some(path), _) => calls.iter().rfind(|call| call.first_path <= path),
                (None, [only]) => Some(only),
                (None, _) => None,
            };
            // A lenient driver may have let recursion through.
            let Some(call) = call.filter(|call| !callers.contains(&call.tokens)) else {
                break;
            };
            callers.push(call.tokens.clone());
            path = path
                .filter(|_| *paths < u32::MAX)
                .map(|path| path - call.first_path);
            callee = self.functions.get(&call.caller);
        }
        callers
    }
}
