//! Flattens the arrays and structs of a stage's interface into scalar, vector and matrix places (lvalues).

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::{Expr, FunctionId, Interpolation, Module, Op, Type, VariableId, visit_expressions};

/// One access in the path from a variable to a leaf. Fields are identified by name, as they are between
/// stages.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PathSegment {
    Field(SmolStr),
    Element(u32),
}

/// A scalar, vector or matrix inside a variable.
#[derive(Clone, Debug)]
pub struct Leaf {
    pub path: Vec<PathSegment>,
    pub place: Expr,
    pub interpolation: Interpolation,
}

/// Returns the leaves of `variable` in declaration order. `interpolation` applies unless a field overrides
/// it.
pub fn collect_leaves(module: &Module, variable: VariableId, interpolation: Interpolation) -> Vec<Leaf> {
    let mut leaves = Vec::new();
    push_leaves(
        module,
        Leaf { path: Vec::new(), place: module.read_variable(variable), interpolation },
        &mut leaves,
    );
    leaves
}

fn push_leaves(module: &Module, parent: Leaf, leaves: &mut Vec<Leaf>) {
    let create_child = |segment, place, interpolation| Leaf {
        path: parent.path.iter().cloned().chain([segment]).collect(),
        place,
        interpolation: if interpolation == Interpolation::Smooth {
            parent.interpolation
        } else {
            interpolation
        },
    };
    match parent.place.ty {
        Type::Array(_, length) => {
            for index in 0..length {
                push_leaves(
                    module,
                    create_child(
                        PathSegment::Element(index),
                        parent.place.element(index),
                        parent.interpolation,
                    ),
                    leaves,
                );
            }
        }
        Type::Struct(id) => {
            for (index, field) in module[id].fields.iter().enumerate() {
                let place = parent.place.clone().member(index, module);
                push_leaves(
                    module,
                    create_child(PathSegment::Field(field.name.clone()), place, field.interpolation),
                    leaves,
                );
            }
        }
        Type::Value(_) => leaves.push(parent),
        Type::Void | Type::Opaque(_) => {}
    }
}

/// The parts of variables that a stage accesses. A path ends at its first non-constant index.
pub struct AccessedPaths(FxHashSet<(VariableId, Vec<PathSegment>)>);

impl AccessedPaths {
    /// Collects the paths into `variables` that the functions reachable from `root` access.
    pub fn from_function(module: &Module, root: FunctionId, variables: &FxHashSet<VariableId>) -> Self {
        let mut accessed_paths = Self(FxHashSet::default());
        for function in module.collect_reachable_functions(root) {
            visit_expressions(&module[function].body, &mut |expr, _| {
                accessed_paths.visit_expression(module, expr, variables);
            });
        }
        accessed_paths
    }

    fn visit_expression(&mut self, module: &Module, expr: &Expr, variables: &FxHashSet<VariableId>) {
        if expr.access_root().as_variable().is_some_and(|variable| variables.contains(&variable))
            && let Some(path) = resolve_path(module, expr)
        {
            self.0.insert(path);
            return;
        }
        for arg in &expr.args {
            self.visit_expression(module, arg, variables);
        }
    }

    /// Whether `leaf` of `variable`, or an aggregate that contains it, is accessed.
    pub fn contains_leaf(&self, variable: VariableId, leaf: &Leaf) -> bool {
        (0..=leaf.path.len()).any(|length| self.0.contains(&(variable, leaf.path[..length].to_vec())))
    }
}

/// Returns the variable and path of `expr`, or `None` unless it consists only of fields and constant array
/// indices.
fn resolve_path(module: &Module, expr: &Expr) -> Option<(VariableId, Vec<PathSegment>)> {
    let segment = match expr.op {
        Op::Variable(variable) => return Some((variable, Vec::new())),
        Op::Member(field) => PathSegment::Field(module.fields(&expr.args[0].ty)[field].name.clone()),
        Op::Index if expr.args[0].ty.is_array() => {
            PathSegment::Element(expr.args[1].as_scalar_literal()? as u32)
        }
        _ => return None,
    };
    let (variable, mut segments) = resolve_path(module, &expr.args[0])?;
    segments.push(segment);
    Some((variable, segments))
}
