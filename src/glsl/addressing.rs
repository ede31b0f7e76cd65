//! Proves, from the syntax tree alone, how each variable is addressed.
//!
//! If every access to an image or a block's member is at the invocation's own
//! `gl_GlobalInvocationID`, no two invocations meet, and the sanitizer leaves out its race check.
//! A wrong proof would hide races, so only exact copies of the id count: through swizzles,
//! integer constructors, and variables and parameters that are never assigned to.

use std::collections::{HashMap, HashSet};

use super::ast::{Expr, ExprKind, Module, Stmt, StmtKind, Storage, VarId};
use super::types::Type;
use super::usage::{Usage, each_access};
use crate::model::{Access, Addressing, Scalar};

/// For each component of a value, the axis of `gl_GlobalInvocationID` that it is sure to equal.
type Axes = [Option<usize>; 4];

/// All the accesses to one image, or to one member of a block.
#[derive(Clone, Copy)]
struct Accesses {
    access: Access,
    /// The leading axes of the id with which every one of them is addressed.
    own_axes: usize,
}

#[derive(Default)]
pub struct Addresses {
    /// Variables that hold part of the invocation's id wherever they can be named.
    copies: HashMap<VarId, Axes>,
    /// By variable, then by member. An image counts as its member 0.
    accesses: HashMap<VarId, HashMap<usize, Accesses>>,
    /// Variables with a vector that is indexed, or written in part.
    split_vectors: HashSet<VarId>,
    /// Whether an image was used that could not be traced to its variable.
    has_untraced_image: bool,
}

impl Addresses {
    pub fn of(module: &Module, usage: &Usage) -> Self {
        let mut addresses = Self::default();
        let mut has_called = false;
        for global in module.globals() {
            global.walk_exprs(&mut |expr| has_called |= matches!(expr.kind, ExprKind::Call(_)));
            // A function that an initialiser calls may read a later global before that is set.
            if !has_called {
                addresses.learn_declarations(module, usage, global);
            }
            addresses.learn_calls_and_accesses(module, usage, global);
        }
        // Callers come first, so a parameter is known before its function is looked at.
        let functions = usage.functions.iter().map(|&id| &module.functions[id]);
        for body in functions.filter_map(|function| function.body.as_ref()) {
            addresses.learn_declarations(module, usage, body);
            addresses.learn_calls_and_accesses(module, usage, body);
        }
        addresses
    }

    pub fn of_variable(&self, id: VarId) -> Addressing {
        let members = self.accesses.get(&id).into_iter().flat_map(HashMap::values);
        // Reads alone cannot race, and neither can atomics alone.
        let contested = members.filter(|all| ![Access::READ, Access::ATOMIC].contains(&all.access));
        let own_axes = contested.map(|all| all.own_axes).min().unwrap_or(3);
        Addressing {
            own_axes: if self.has_untraced_image { 0 } else { own_axes },
            whole_vectors: !self.split_vectors.contains(&id),
        }
    }

    fn learn_declarations(&mut self, module: &Module, usage: &Usage, code: &Stmt) {
        // A jump to a label passes over the initialisers that stand directly in its switch.
        let mut skippable = HashSet::new();
        code.walk(&mut |statement| match &statement.kind {
            StmtKind::Switch { body, .. } => {
                skippable.extend(body.parts().iter().map(|part| part.tokens().start));
            }
            StmtKind::Declare(variables) if !skippable.contains(&statement.tokens.start) => {
                for (id, value) in variables {
                    if let Some(value) = value
                        && module.variables[*id].storage == Storage::Private
                        && is_never_assigned(usage, *id)
                    {
                        self.copies.insert(*id, self.axes(module, value));
                    }
                }
            }
            _ => {}
        });
    }

    fn learn_calls_and_accesses(&mut self, module: &Module, usage: &Usage, code: &Stmt) {
        code.walk_exprs(&mut |expr| self.learn_parameters(module, usage, expr));
        let mut note = |expr: &Expr, access| self.note(module, usage, expr, access);
        code.walk_roots(&mut |root| each_access(module, root, Access::READ, &mut note));
    }

    /// A parameter holds only what every call gives it.
    fn learn_parameters(&mut self, module: &Module, usage: &Usage, call: &Expr) {
        let ExprKind::Call(function) = call.kind else {
            return;
        };
        let parameters = &module.functions[function].parameters;
        for (argument, &parameter) in call.operands.iter().zip(parameters) {
            let is_copied_in = module.variables[parameter].qualifiers.passing().observes();
            if is_copied_in && is_never_assigned(usage, parameter) {
                let given = self.axes(module, argument);
                let known = self.copies.entry(parameter).or_insert(given);
                *known = std::array::from_fn(|i| known[i].filter(|_| known[i] == given[i]));
            }
        }
    }

    fn axes(&self, module: &Module, expr: &Expr) -> Axes {
        let holds_ids = |scalar| matches!(scalar, Scalar::Int | Scalar::Uint);
        let Some(ty) = expr.ty.numeric().filter(|ty| holds_ids(ty.scalar)) else {
            return Axes::default();
        };
        let components = |operand: &Expr| {
            let count = operand.ty.numeric().map_or(4, |ty| ty.components());
            self.axes(module, operand).into_iter().take(count)
        };
        let axes: Vec<Option<usize>> = match &expr.kind {
            ExprKind::Variable(id) if is_invocation_id(module, *id) => (0..3).map(Some).collect(),
            ExprKind::Variable(id) => self.copies.get(id).copied().unwrap_or_default().into(),
            ExprKind::Parentheses | ExprKind::Convert | ExprKind::Construct => {
                expr.operands.iter().flat_map(components).collect()
            }
            ExprKind::Swizzle(picks) => {
                let whole = self.axes(module, &expr.operands[0]);
                picks.iter().map(|&pick| whole[pick]).collect()
            }
            _ => Vec::new(),
        };
        std::array::from_fn(|i| *axes.get(i).filter(|_| i < ty.rows)?)
    }

    fn note(&mut self, module: &Module, usage: &Usage, expr: &Expr, access: Access) {
        let (root, selections) = expr.chain();
        match (&root.kind, &root.operands[..]) {
            (ExprKind::BuiltIn(name), [image, at, ..]) if image.ty.is_opaque() => {
                let is_texel = matches!(&**name, "imageLoad" | "imageStore")
                    || name.starts_with("imageAtomic");
                let handles = usage.handles(module, image);
                self.has_untraced_image |= is_texel && handles.is_empty();
                let access = match root.ty {
                    Type::Unknown => Access::all(),
                    _ => module.operand_access(root, 0),
                };
                for (id, _) in handles {
                    self.add(module, id, 0, access, is_texel.then_some(at));
                }
            }
            (ExprKind::Call(_), arguments) => {
                let is_untraced = |argument: &Expr| {
                    argument.ty.holds_opaque() && usage.handles(module, argument).is_empty()
                };
                self.has_untraced_image |= arguments.iter().any(is_untraced);
            }
            (&ExprKind::Variable(id), _) if !access.is_empty() => {
                self.note_selections(module, id, &selections, access);
            }
            _ => {}
        }
    }

    fn note_selections(&mut self, module: &Module, id: VarId, path: &[&Expr], access: Access) {
        let splits_vector = |selection: &&Expr| {
            let of = selection.operands[0].ty.numeric();
            of.is_some_and(|ty| !ty.is_matrix())
                && (access.changes() || selection.kind == ExprKind::Index)
        };
        if path.iter().any(splits_vector) {
            self.split_vectors.insert(id);
        }
        // Leading indices choose among an array of blocks, which are all counted as one.
        let mut in_block = path.iter().skip_while(|step| step.kind == ExprKind::Index);
        if let Some(&ExprKind::Member(member)) = in_block.next().map(|step| &step.kind) {
            let index = in_block.next().and_then(|element| element.operands.get(1));
            self.add(module, id, member, access, index);
        }
    }

    fn add(
        &mut self,
        module: &Module,
        id: VarId,
        member: usize,
        access: Access,
        at: Option<&Expr>,
    ) {
        let axes = at.map(|at| self.axes(module, at)).unwrap_or_default();
        let own_axes = (0..3).take_while(|&axis| axes[axis] == Some(axis)).count();
        let members = self.accesses.entry(id).or_default();
        let all = members
            .entry(member)
            .or_insert(Accesses { access, own_axes });
        all.access |= access;
        all.own_axes = all.own_axes.min(own_axes);
    }
}

fn is_never_assigned(usage: &Usage, id: VarId) -> bool {
    !usage.access((id, 0)).changes()
}

fn is_invocation_id(module: &Module, id: VarId) -> bool {
    let variable = &module.variables[id];
    variable.storage == Storage::BuiltIn && &*variable.name == "gl_GlobalInvocationID"
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::glsl::testing::module;

    const PRELUDE: &str = "#define ID gl_GlobalInvocationID
        buffer B { uint data[64]; uint total; uvec4 wide[64]; mat2 turns[64]; uint grid[8][8]; };
        layout(r32ui) uniform uimage2D picture, spare;
        uniform uint k;
        #define STORE(at) imageStore(picture, at, uvec4(1))
        ";

    fn proof(name: &str, source: &str) -> Addressing {
        let source = match source.contains("main") {
            true => format!("{PRELUDE}{source}"),
            false => format!("{PRELUDE}void main() {{ {source} }}"),
        };
        let module = module(&source);
        let mut variables = module.variables.iter();
        let id = variables.position(|variable| &**variable.outer_name() == name);
        Addresses::of(&module, &Usage::of(&module)).of_variable(id.unwrap())
    }

    #[test]
    fn copies_of_the_id_are_proved() {
        for (name, axes, source) in [
            ("B", 1, "data[ID.x] += 1u;"),
            ("B", 1, "int i = int(ID.x); uint j = i; data[j] = total;"),
            ("B", 1, "grid[ID.x][k] = 1u; atomicAdd(total, 1u);"),
            ("B", 3, "uint sum = data[k] + total;"),
            (
                "B",
                1,
                "void put(uint i) { data[i] = 1u; } void main() { put(int(ID.x)); }",
            ),
            ("B", 1, "uint i = ID.x; void main() { data[i] = 1u; }"),
            ("picture", 2, "ivec2 p = ivec2(ID); STORE(p);"),
            ("picture", 2, "STORE(ivec2(ID.yx).yx);"),
            ("picture", 1, "STORE(ivec2(ID.x, 0));"),
            ("picture", 1, "STORE(ivec2(ID.x));"),
        ] {
            assert_eq!(proof(name, source).own_axes, axes, "{source}");
        }
    }

    #[test]
    fn buffer_accesses_that_may_meet_are_not_proved() {
        for source in [
            "data[ID.y] = 1u;",
            "data[ID.x / 2u] = 1u;",
            "data[ID.x] = data[ID.x + 1u];",
            "data[gl_LocalInvocationID.x] = 1u;",
            "data[k > 0u ? ID.x : 0u] = 1u;",
            "data[(ID.x, 0u)] = 1u;",
            "data[ID[k]] = 1u;",
            "data[ID.x] = 1u; total = 1u;",
            "atomicAdd(total, 1u); data[ID.x] = total;",
            "data[ID.x] = 1u; atomicAdd(data[0], 1u);",
            "data[ID.x] = 1u; uint all[64] = data;",
            "data[ID.x] = 1u; uint first = data[data[0]];",
            "grid[k][ID.x] = 1u; grid[ID.x][k] = 2u;",
            // Conversions that lose part of the id.
            "data[uint(float(ID.x))] = 1u;",
            "data[uint(bool(ID.x))] = 1u;",
            "float f = ID.x; data[int(f)] = 1u;",
            // Copies that change.
            "uint i = ID.x; i /= 2u; data[i] = 1u;",
            "uint i = ID.x; data[i] = 1u; data[++i] = 1u;",
            "uvec3 p = ID; p.x = 0u; data[p.x] = 1u;",
            "uvec3 p = ID; p[k] = 0u; data[p.x] = 1u;",
            "uint i = ID.x; (i) = 0u; data[i] = 1u;",
            "uint i = ID.x; uaddCarry(k, k, i); data[i] = 1u;",
            "int i = int(ID.x); frexp(1.0, i); data[i] = 1u;",
            "uint i = ID.x; unknownFunction(i); data[i] = 1u;",
            "for (uint i = ID.x; i < 64u; i++) data[i] = 1u;",
            "uint i = ID.x; { uint i = 0u; data[i] = 1u; }",
            "void zero(out uint i) { i = 0u; } void main() { uint i = ID.x; zero(i); data[i]++; }",
            "uint i = ID.x; void zero() { i = 0u; } void main() { zero(); data[i] = 1u; }",
            // Copies that may never have been made.
            "switch (k) { case 0u: uint i = ID.x; default: data[i] = 1u; }",
            "uint f(); uint a = f(); uint i = ID.x; uint f() { return data[i]++; } void main() {}",
            "void put(out uint i) { data[i] = 1u; } void main() { uint i = ID.x; put(i); }",
            "shared uint i = ID.x; void main() { data[i] = 1u; }",
            // Parameters.
            "void put(uint i) { data[i] = 1u; } void main() { put(ID.x); put(0u); }",
            "void put(uint i) { data[i] = 1u; } void main() { put(0u); put(ID.x); }",
            "void put(uint i) { i &= 1u; data[i] = 1u; } void main() { put(ID.x); }",
            "void put(uint i) { data[i] = 1u; } void far() { put(0u); }
             void main() { put(ID.x); far(); }",
            "void set(out uint to) { to = 1u; } void main() { data[ID.x] = 1u; set(data[0]); }",
        ] {
            assert_eq!(proof("B", source).own_axes, 0, "{source}");
        }
    }

    #[test]
    fn image_accesses_that_may_meet_are_not_proved() {
        for source in [
            "STORE(ivec2(ID.yx));",
            "STORE(ivec2(0, ID.y));",
            "STORE(ivec2(vec2(ID.xy)));",
            "STORE(ivec2(ID.xy)); imageLoad(picture, ivec2(ID.xy) + 1);",
            "STORE(ivec2(ID.xy)); imageAtomicAdd(picture, ivec2(0), 1u);",
            "STORE(ivec2(ID.xy)); imageLoad(k > 0u ? picture : spare, ivec2(0));",
            "unknownStore(picture, ivec2(0), uvec4(1));",
            "void put(uimage2D to) { imageStore(to, ivec2(0), uvec4(1)); }
             void main() { STORE(ivec2(ID.xy)); put(picture); }",
            "void put(uimage2D to) { imageStore(to, ivec2(0), uvec4(1)); }
             void main() { put(spare); put(k > 0u ? picture : spare); }",
        ] {
            assert_eq!(proof("picture", source).own_axes, 0, "{source}");
        }
    }

    #[test]
    fn a_vector_is_whole_only_if_no_part_is_written_or_indexed() {
        for (is_whole, source) in [
            (true, "wide[k] = uvec4(wide[0].y);"),
            (true, "turns[k][1] = vec2(0.0);"),
            (false, "wide[k].y = 1u;"),
            (false, "(wide[k]).zw++;"),
            (false, "total = wide[0][k];"),
            (false, "atomicAdd(wide[k].y, 1u);"),
            (false, "uaddCarry(k, k, wide[k].y);"),
            (false, "turns[k][1][1] = 0.0;"),
            (
                false,
                "void set(out uint to) { to = 1u; } void main() { set(wide[0].w); }",
            ),
        ] {
            assert_eq!(proof("B", source).whole_vectors, is_whole, "{source}");
        }
    }
}
