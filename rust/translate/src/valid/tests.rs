//! Each test breaks one invariant of a valid module, and checks the validator's message.

use super::*;
use crate::ir::{
    BOOL, Binary, Block, Case, Expr, FLOAT, INT, Op, Statement, StatementKind, StructId, Unary, matrix, vec,
};
use crate::testing::lower_fragment;

const SHADER: &str = "uniform float gain;
    float scale(float factor, out int count) { count = 1; return factor * gain; }
    void main() { int total; vec2 pair = vec2(scale(1.0, total)); gl_FragColor = pair.xyxy; }";

fn find_function(module: &Module, name: &str) -> FunctionId {
    FunctionId(module.functions.iter().rposition(|function| function.name == name).unwrap())
}

fn read_named(module: &Module, name: &str) -> Expr {
    module.read_variable(VariableId(
        module.variables.iter().position(|variable| variable.name == name).unwrap(),
    ))
}

/// Creates an expression without folding it or inferring its type.
fn create_unchecked(op: Op, ty: impl Into<Type>, args: impl Into<Vec<Expr>>) -> Expr {
    Expr { op, ty: ty.into(), args: args.into() }
}

/// Appends the result of `build` to the fragment stage's `main`, and asserts that the error contains `expected`.
#[track_caller]
fn assert_rejected<S: Into<Statement>>(expected: &str, build: impl FnOnce(&mut Module) -> S) {
    let mut module = lower_fragment(SHADER);
    validate_module(&module).unwrap();
    let statement = build(&mut module).into();
    let main = find_function(&module, "main");
    module[main].body.push(statement);
    let actual = validate_module(&module).unwrap_err().message;
    assert!(actual.contains(expected), "{actual:?} does not contain {expected:?}");
}

#[test]
fn rejects_ids_out_of_range() {
    assert_rejected("VariableId(99) is out", |_| create_unchecked(Op::Variable(VariableId(99)), INT, []));
    assert_rejected("FunctionId(99) is out", |_| create_unchecked(Op::Call(FunctionId(99)), INT, []));
    assert_rejected("StructId(99) is out", |_| {
        create_unchecked(Op::Construct, Type::Struct(StructId(99)), [])
    });
}

#[test]
fn rejects_locals_outside_their_scope() {
    assert_rejected("\"factor\" is not in scope", |module| read_named(module, "factor"));
    assert_rejected("\"inner\" is not in scope", |module| {
        let inner = module.add_variable("inner", INT, Storage::Local);
        let then = vec![StatementKind::Declare(inner, None).into()];
        StatementKind::If(Expr::boolean(true), then, vec![module.read_variable(inner).into()])
    });
}

#[test]
fn rejects_invalid_declarations() {
    let declare =
        |module: &Module, name| StatementKind::Declare(read_named(module, name).as_variable().unwrap(), None);
    assert_rejected("\"total\" is declared twice", |module| declare(module, "total"));
    assert_rejected("\"gain\" is declared as a local", |module| declare(module, "gain"));
    assert_rejected("the initializer has type float, expected int", |module| {
        StatementKind::Declare(module.add_variable("index", INT, Storage::Local), Some(Expr::float(1.0)))
    });
}

#[test]
fn rejects_types_that_disagree_with_operands() {
    assert_rejected("\"gain\" has type int, expected float", |module| Expr {
        ty: INT.into(),
        ..read_named(module, "gain")
    });
    let pair = || Expr::splat(vec(2), 1.0);
    for (op, ty, operands) in [
        (Op::Binary(Binary::Add), FLOAT, vec![Expr::float(1.0), Expr::int(1)]),
        (Op::Binary(Binary::Add), FLOAT, vec![Expr::float(1.0)]),
        (Op::Binary(Binary::Less), BOOL, vec![pair(), pair()]),
        (Op::Unary(Unary::Not), INT, vec![Expr::int(1)]),
        (Op::Swizzle([2; 4]), FLOAT, vec![pair()]),
        (Op::Index, FLOAT, vec![pair(), Expr::float(0.0)]),
        (Op::Member(0), FLOAT, vec![pair()]),
        (Op::Select, FLOAT, vec![Expr::boolean(true), Expr::float(1.0), Expr::int(1)]),
        (Op::Construct, vec(3), vec![pair(), pair()]),
        (Op::Construct, matrix(2, 2), vec![pair(), Expr::float(1.0), Expr::float(1.0)]),
        (Op::Builtin("dot".into()), vec(2), vec![pair(), pair()]),
        (Op::Builtin("missing".into()), FLOAT, vec![]),
    ] {
        assert_rejected(&format!("{op:?} of ("), |_| create_unchecked(op.clone(), ty, operands));
    }
}

#[test]
fn rejects_invalid_assignments() {
    assert_rejected("Assign(None) of (int, float)", |module| {
        read_named(module, "total").assign(Expr::float(1.0))
    });
    assert_rejected("\"gain\" is written but is read-only", |module| {
        read_named(module, "gain").assign(Expr::float(1.0))
    });
    assert_rejected("is not an lvalue", |_| Expr::int(1).assign(Expr::int(2)));
    assert_rejected("repeats a component", |module| {
        read_named(module, "pair").swizzle([0, 0]).assign(Expr::splat(vec(2), 1.0))
    });
}

#[test]
fn rejects_calls_that_do_not_match_the_signature() {
    let call_scale =
        |module: &Module, arguments| module.call_function(find_function(module, "scale"), arguments);
    assert_rejected("has 0 arguments, expected 2", |module| call_scale(module, vec![]));
    assert_rejected("parameter 0 of \"scale\", the argument has type int", |module| {
        call_scale(module, vec![Expr::int(1), read_named(module, "total")])
    });
    assert_rejected("is not an lvalue", |module| call_scale(module, vec![Expr::float(1.0), Expr::int(1)]));
}

#[test]
fn rejects_recursion() {
    assert_rejected("\"main\" is recursive", |module| {
        module.call_function(find_function(module, "main"), vec![])
    });
}

#[test]
fn rejects_return_of_wrong_type() {
    assert_rejected("return value has type int, expected void", |_| {
        StatementKind::Return(Some(Expr::int(1)))
    });
    assert_rejected("return value has type void, expected int", |module| {
        let function =
            module.add_function("empty", vec![], INT.into(), vec![StatementKind::Return(None).into()]);
        module.call_function(function, vec![])
    });
}

#[test]
fn rejects_conditions_and_selectors_of_wrong_type() {
    for kind in [
        StatementKind::If(Expr::int(1), Block::new(), Block::new()),
        StatementKind::Loop { condition: Expr::int(1), steps: Vec::new(), body: Block::new() },
        StatementKind::DoWhile(Block::new(), Expr::int(1)),
    ] {
        assert_rejected("the condition has type int, expected bool", |_| kind);
    }
    assert_rejected("selector has type float", |_| StatementKind::Switch(Expr::float(1.0), Vec::new()));
}

#[test]
fn rejects_jumps_outside_their_construct() {
    assert_rejected("break is outside", |_| StatementKind::Break);
    assert_rejected("continue is outside", |_| {
        let case = Case { label: None, body: vec![StatementKind::Continue.into()] };
        StatementKind::Switch(Expr::int(0), vec![case])
    });
}

#[test]
fn names_the_transform_that_broke_the_module() {
    fn remove_declaration(module: &mut Module) {
        let main = find_function(module, "main");
        module[main].body.remove(0);
    }
    fn translate(module: &mut Module) -> Result<()> {
        run_transform!(remove_declaration(module));
        Ok(())
    }
    let diagnostic = translate(&mut lower_fragment(SHADER)).unwrap_err().into_diagnostic(&[]);
    assert_eq!(
        diagnostic.message,
        "the translator failed (invalid IR after remove_declaration: in \"main\", \"total\" is not in scope); \
         please report this pack"
    );
}
