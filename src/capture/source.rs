//! What the front end can tell of a captured compute shader. No driver is asked.

use std::path::PathBuf;
use std::rc::Rc;

use super::uniform_parts::{self, UniformPart};
use crate::glsl::ast::{Expr, Module, Stmt, StmtKind};
use crate::glsl::subroutines::Selector;
use crate::glsl::{self, Unit, builtins, constant};
use crate::model::{Driver, Finding, Interface, Shader, Source};

/// How far a shader's results depend on the order in which its invocations run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    /// Not at all, unless it has a race.
    Irrelevant,
    /// Invocations take places from a counter, one each. The same elements come in any order.
    Appends,
    /// It uses what atomics return. Their own totals are fixed, but nothing else is.
    Tallies,
    /// It exchanges values, so the last to come wins.
    Decisive,
}

pub struct Understood {
    pub declared: Interface,
    pub order: Order,
    pub selectors: Vec<Selector>,
    /// The members and elements of uniforms that its code reads.
    pub uniform_parts: Vec<UniformPart>,
    units: Vec<Unit>,
}

impl Understood {
    /// Whether a comment in the source silences the finding.
    pub fn allows(&self, finding: &Finding) -> bool {
        let allowed_at = |place| {
            let mut units = self.units.iter();
            units.any(|unit| unit.sources.allows(finding.code, place))
        };
        finding.place.as_ref().is_some_and(allowed_at)
    }
}

/// `files` are the program's shaders, under the paths at which they will be saved.
pub fn understand(files: &[(PathBuf, Rc<str>)], driver: &Driver) -> Result<Understood, String> {
    let defines = |version: &str, name: &str| match name {
        "GL_ES" => version.ends_with("es"),
        "GL_core_profile" => !version.ends_with("es"),
        "GL_compatibility_profile" => version.ends_with("compatibility"),
        "GL_FRAGMENT_PRECISION_HIGH" => true,
        _ => driver.extensions.contains(name),
    };
    let preprocess = |(name, text): &(PathBuf, Rc<str>)| {
        let source = Source::Text {
            name: name.clone(),
            first_line: 1,
            text: text.to_string(),
        };
        glsl::preprocess(&Shader::default(), &source, &defines, &mut Vec::new())
    };
    let units = files.iter().map(preprocess).collect::<Result<_, _>>();
    let program = (units.and_then(glsl::Program::new))
        .map_err(|error| format!("glassay cannot read {error}"))?;
    let (module, usage) = program.tree?;
    let orders = usage
        .code(&module)
        .into_iter()
        .map(|code| order(&module, code));
    Ok(Understood {
        declared: program.interface,
        order: glsl::on_deep_stack(|| orders.max()).unwrap_or(Order::Irrelevant),
        selectors: program.selectors,
        uniform_parts: glsl::on_deep_stack(|| uniform_parts::read_by(&module, &usage)),
        units: program.sources.into_iter().map(|it| it.unit).collect(),
    })
}

fn order(module: &Module, code: &Stmt) -> Order {
    let mut discarded: Vec<&Expr> = Vec::new();
    code.walk(&mut |statement| {
        if let StmtKind::Expr(expr) = &statement.kind {
            discarded.push(expr);
        }
    });
    let mut order = Order::Irrelevant;
    code.walk_exprs(&mut |expr| {
        if let Some(name) = expr.built_in().filter(|name| builtins::is_atomic(name)) {
            let is_used = !discarded.iter().any(|whole| std::ptr::eq(*whole, expr));
            let amount = expr
                .operands
                .last()
                .and_then(|it| constant::integer(module, it));
            order = order.max(order_of_atomic(name, is_used, amount));
        }
    });
    order
}

/// `amount` is the last argument, if that is a constant.
fn order_of_atomic(name: &str, is_used: bool, amount: Option<i64>) -> Order {
    let prefixes = ["imageAtomic", "atomicCounter", "atomic"].into_iter();
    let operation = prefixes
        .filter_map(|prefix| name.strip_prefix(prefix))
        .next();
    match operation.unwrap_or(name).trim_end_matches("ARB") {
        "Exchange" | "CompSwap" | "IncWrap" | "DecWrap" => Order::Decisive,
        _ if !is_used => Order::Irrelevant,
        "Increment" | "Decrement" => Order::Appends,
        "Add" | "Subtract" if amount == Some(1) => Order::Appends,
        _ => Order::Tallies,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_matters_once_the_result_of_an_atomic_is_used() {
        for (body, expected) in [
            ("if (n > 0u) atomicAdd(n, f(2u));", Order::Irrelevant),
            ("list[atomicAdd(n, 1u)] = 2u;", Order::Appends),
            ("uint at = atomicAdd(n, 2u);", Order::Tallies),
            ("atomicExchange(n, 2u);", Order::Decisive),
        ] {
            let text = format!(
                "#version 430\nlayout(std430) buffer B {{ uint n, list[]; }};\n\
                 uint f(uint a) {{ return a; }}\nvoid main() {{ {body} }}"
            );
            let understood = understand(&[("a.comp".into(), text.into())], &Driver::default());
            assert_eq!(understood.unwrap().order, expected, "{body}");
        }
    }
}
