//! Which of an invocation's ids an index is made of, for help that names the wrong one.

use super::dependence::{Dependence, Through};
use super::shader::Shader;
use crate::glsl::ast::{Expr, ExprKind, Storage, Tokens};

#[derive(Clone, Copy, PartialEq)]
pub enum Id {
    Global,
    /// `gl_LocalInvocationID` or `gl_LocalInvocationIndex`.
    Local,
    Group,
}

fn id_of(shader: Shader, expr: &Expr) -> Option<Id> {
    let ExprKind::Variable(id) = expr.kind else {
        return None;
    };
    let variable = &shader.module.variables[id];
    match &*variable.name {
        _ if variable.storage != Storage::BuiltIn => None,
        "gl_GlobalInvocationID" => Some(Id::Global),
        "gl_WorkGroupID" => Some(Id::Group),
        "gl_NumWorkGroups" | "gl_WorkGroupSize" => None,
        // Subgroups' ids are local ones too.
        _ => (!expr.is_constant).then_some(Id::Local),
    }
}

/// Whether anything in the shader can tell apart invocations that differ only along this axis.
pub fn uses_axis(shader: Shader, axis: usize) -> bool {
    fn uses(shader: Shader, expr: &Expr, axis: usize) -> bool {
        let picks_from_id = |vector: &Expr| {
            id_of(shader, vector).is_some() && vector.ty.numeric().is_some_and(|ty| ty.rows == 3)
        };
        match &expr.kind {
            ExprKind::Swizzle(picks) if picks_from_id(&expr.operands[0]) => picks.contains(&axis),
            _ if id_of(shader, expr).is_some() => true,
            _ => expr
                .operands
                .iter()
                .any(|operand| uses(shader, operand, axis)),
        }
    }
    let mut is_used = false;
    for code in shader.usage.code(shader.module) {
        code.walk_roots(&mut |root| is_used |= uses(shader, root, axis));
    }
    is_used
}

/// Where each id goes in a shader. It takes several walks, so a shader's findings share it.
pub struct IdUses {
    global: Dependence,
    local: Dependence,
    group: Dependence,
    /// What depends on the sum of a local id and the global one.
    summed: Dependence,
    /// What depends on subtracting a local id, which makes such a sum right again.
    subtracted: Dependence,
}

impl IdUses {
    pub fn of(shader: Shader) -> Self {
        let follow =
            |is_source: &dyn Fn(&Expr) -> bool| Dependence::on(shader, Through::Values, is_source);
        let [global, local, group] = [Id::Global, Id::Local, Id::Group]
            .map(|id| follow(&|expr| id_of(shader, expr) == Some(id)));
        let has_only = |expr: &Expr, own: &Dependence, other: &Dependence| {
            own.carries(&expr.tokens)
                && !other.carries(&expr.tokens)
                && !group.carries(&expr.tokens)
        };
        // A global id that is divided, masked or reduced may well be the group's.
        let reduced = follow(&|expr| {
            let reduces = matches!(&expr.kind, ExprKind::Binary(operator)
                if matches!(&**operator, "/" | ">>" | "&" | "%"));
            reduces && global.carries(&expr.tokens)
        });
        let summed = follow(&|expr| match (&expr.kind, &expr.operands[..]) {
            (ExprKind::Binary(operator), [a, b]) if &**operator == "+" => {
                [(a, b), (b, a)].into_iter().any(|(base, offset)| {
                    has_only(base, &global, &local)
                        && has_only(offset, &local, &global)
                        && !reduced.carries(&base.tokens)
                })
            }
            _ => false,
        });
        let subtracted = follow(&|expr| {
            matches!(&expr.kind, ExprKind::Binary(operator) if &**operator == "-")
                && local.carries(&expr.operands[1].tokens)
        });
        Self {
            global,
            local,
            group,
            summed,
            subtracted,
        }
    }

    /// Whether an id may choose the element or texel that an access goes to.
    pub fn addresses(&self, id: Id, access: &Tokens) -> bool {
        let dependence = match id {
            Id::Global => &self.global,
            Id::Local => &self.local,
            Id::Group => &self.group,
        };
        dependence.addresses(access)
    }

    /// Help for an access whose index adds a local id to the global one, as if that were the
    /// group's.
    pub fn misuse(&self, access: &Tokens) -> Option<String> {
        (self.summed.addresses(access) && !self.subtracted.addresses(access)).then(|| {
            "the index adds a local id to gl_GlobalInvocationID, which already includes it; use \
             gl_WorkGroupID for the group's part, or gl_GlobalInvocationID alone"
                .to_owned()
        })
    }
}
