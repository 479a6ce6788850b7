//! The functions that expressions can call. All except the vector constructors are component-wise.

use std::ops::RangeInclusive;

use super::program::{Instruction, Program, Register};

/// A scalar or a vector: one register for each component.
pub type Operand = Vec<Register>;
pub type Binary = fn(f64, f64) -> f64;

enum Function {
    Unary(fn(f64) -> f64),
    Binary(Binary),
    /// Takes two or more arguments.
    Fold(Binary),
    /// Has an argument count range, and a function that emits the code for one component from that component of each
    /// argument.
    Composite(RangeInclusive<usize>, fn(&mut Program, &[Register]) -> Register),
    Vector(usize),
}

const UNBOUNDED: usize = usize::MAX;

/// A name may have several rows, with different argument counts.
const FUNCTIONS: &[(&[&str], Function)] = &[
    (&["sin"], Function::Unary(f64::sin)),
    (&["cos"], Function::Unary(f64::cos)),
    (&["tan"], Function::Unary(f64::tan)),
    (&["asin"], Function::Unary(f64::asin)),
    (&["acos"], Function::Unary(f64::acos)),
    (&["atan"], Function::Unary(f64::atan)),
    (&["atan", "atan2"], Function::Binary(f64::atan2)),
    (&["torad", "radians"], Function::Unary(f64::to_radians)),
    (&["todeg", "degrees"], Function::Unary(f64::to_degrees)),
    (&["exp"], Function::Unary(f64::exp)),
    (&["exp2"], Function::Unary(f64::exp2)),
    (&["exp10"], Function::Unary(|x| 10f64.powf(x))),
    (&["pow"], Function::Binary(f64::powf)),
    (&["log"], Function::Unary(f64::ln)),
    (&["log"], Function::Binary(|base, x| x.log(base))),
    (&["log2"], Function::Unary(f64::log2)),
    (&["log10"], Function::Unary(f64::log10)),
    (&["sqrt"], Function::Unary(f64::sqrt)),
    (&["abs"], Function::Unary(f64::abs)),
    (&["sign", "signum"], Function::Unary(|x| if x == 0.0 { 0.0 } else { x.signum() })),
    (&["floor"], Function::Unary(f64::floor)),
    (&["ceil"], Function::Unary(f64::ceil)),
    (&["round"], Function::Unary(|x| (x + 0.5).floor())),
    (&["frac"], Function::Unary(|x| x - x.floor())),
    (&["fmod"], Function::Binary(|x, y| x - y * (x / y).floor())),
    (&["edge"], Function::Binary(less_or_equal)),
    (&["min"], Function::Fold(f64::min)),
    (&["max"], Function::Fold(f64::max)),
    (&["clamp"], Function::Composite(3..=3, emit_clamp)),
    (
        &["mix"],
        Function::Composite(3..=3, |program, arguments| {
            emit_mix(program, arguments[0], arguments[1], arguments[2])
        }),
    ),
    (
        &["lerp"],
        Function::Composite(3..=3, |program, arguments| {
            emit_mix(program, arguments[1], arguments[2], arguments[0])
        }),
    ),
    (&["random"], Function::Composite(0..=0, |program, _| program.emit(Instruction::Random))),
    (&["random"], Function::Composite(2..=2, emit_random)),
    (&["randomInt"], Function::Composite(0..=0, emit_unbounded_random_integer)),
    (&["randomInt"], Function::Composite(2..=2, emit_random_integer)),
    (&["between"], Function::Composite(3..=3, emit_between)),
    (&["equals"], Function::Composite(3..=3, emit_approximate_equality)),
    (&["in"], Function::Composite(2..=UNBOUNDED, emit_membership_test)),
    (&["if", "ifb"], Function::Composite(3..=UNBOUNDED, emit_conditional)),
    (&["smooth"], Function::Composite(1..=4, emit_smooth)),
    (&["print"], Function::Composite(3..=3, |_, arguments| arguments[2])),
    (&["vec2"], Function::Vector(2)),
    (&["vec3"], Function::Vector(3)),
    (&["vec4"], Function::Vector(4)),
];

pub fn emit_call(program: &mut Program, name: &str, arguments: &[Operand]) -> Result<Operand, String> {
    let count = arguments.len();
    let mut overloads = FUNCTIONS.iter().filter(|(names, _)| names.contains(&name)).peekable();
    if overloads.peek().is_none() {
        return Err(format!("unknown function `{name}`"));
    }
    let lacks_else = matches!(name, "if" | "ifb") && count.is_multiple_of(2);
    let (_, function) = overloads
        .find(|(_, function)| function.arity().contains(&count) && !lacks_else)
        .ok_or_else(|| format!("`{name}` does not take {count} arguments"))?;
    match *function {
        Function::Unary(function) => {
            map_components(arguments, |inputs| program.emit_unary(function, inputs[0]))
        }
        Function::Binary(function) | Function::Fold(function) => map_components(arguments, |inputs| {
            inputs[1..].iter().fold(inputs[0], |left, &right| program.emit_binary(function, left, right))
        }),
        Function::Composite(_, emit) => map_components(arguments, |inputs| emit(program, inputs)),
        Function::Vector(width) => broadcast_operand(&arguments.concat(), width),
    }
}

impl Function {
    fn arity(&self) -> RangeInclusive<usize> {
        match self {
            Self::Unary(_) => 1..=1,
            Self::Binary(_) => 2..=2,
            Self::Fold(_) => 2..=UNBOUNDED,
            Self::Composite(arity, _) => arity.clone(),
            Self::Vector(width) => 1..=*width,
        }
    }
}

/// Returns `operand` with `width` components, repeating a scalar. Fails for a vector of another width.
pub fn broadcast_operand(operand: &[Register], width: usize) -> Result<Operand, String> {
    match *operand {
        [scalar] => Ok(vec![scalar; width]),
        _ if operand.len() == width => Ok(operand.to_vec()),
        _ => Err(format!("expected {width} components, found {}", operand.len())),
    }
}

/// Calls `emit` for each component of the result, with that component of every argument. Scalars are broadcast.
pub fn map_components(
    arguments: &[Operand],
    mut emit: impl FnMut(&[Register]) -> Register,
) -> Result<Operand, String> {
    let width = arguments.iter().map(Vec::len).max().unwrap_or(1);
    let arguments =
        arguments.iter().map(|argument| broadcast_operand(argument, width)).collect::<Result<Vec<_>, _>>()?;
    let gather_component =
        |index| arguments.iter().map(|argument: &Operand| argument[index]).collect::<Vec<_>>();
    Ok((0..width).map(|index| emit(&gather_component(index))).collect())
}

pub fn add(x: f64, y: f64) -> f64 {
    x + y
}

pub fn subtract(x: f64, y: f64) -> f64 {
    x - y
}

pub fn multiply(x: f64, y: f64) -> f64 {
    x * y
}

pub fn equal(x: f64, y: f64) -> f64 {
    f64::from(x == y)
}

pub fn less_or_equal(x: f64, y: f64) -> f64 {
    f64::from(x <= y)
}

pub fn logical_and(x: f64, y: f64) -> f64 {
    f64::from(x != 0.0 && y != 0.0)
}

pub fn logical_or(x: f64, y: f64) -> f64 {
    f64::from(x != 0.0 || y != 0.0)
}

fn emit_clamp(program: &mut Program, arguments: &[Register]) -> Register {
    let lower_bounded = program.emit_binary(f64::max, arguments[0], arguments[1]);
    program.emit_binary(f64::min, lower_bounded, arguments[2])
}

fn emit_mix(program: &mut Program, from: Register, to: Register, amount: Register) -> Register {
    let difference = program.emit_binary(subtract, to, from);
    let offset = program.emit_binary(multiply, difference, amount);
    program.emit_binary(add, from, offset)
}

fn emit_random(program: &mut Program, arguments: &[Register]) -> Register {
    let amount = program.emit(Instruction::Random);
    emit_mix(program, arguments[0], arguments[1], amount)
}

fn emit_random_integer(program: &mut Program, arguments: &[Register]) -> Register {
    let number = emit_random(program, arguments);
    program.emit_unary(f64::floor, number)
}

fn emit_unbounded_random_integer(program: &mut Program, _: &[Register]) -> Register {
    let limits = [i32::MIN, i32::MAX].map(|limit| program.add_constant(limit.into()));
    emit_random_integer(program, &limits)
}

fn emit_between(program: &mut Program, arguments: &[Register]) -> Register {
    let is_above_min = program.emit_binary(less_or_equal, arguments[1], arguments[0]);
    let is_below_max = program.emit_binary(less_or_equal, arguments[0], arguments[2]);
    program.emit_binary(logical_and, is_above_min, is_below_max)
}

fn emit_approximate_equality(program: &mut Program, arguments: &[Register]) -> Register {
    let distance = program.emit_binary(|x, y| (x - y).abs(), arguments[0], arguments[1]);
    program.emit_binary(less_or_equal, distance, arguments[2])
}

fn emit_membership_test(program: &mut Program, arguments: &[Register]) -> Register {
    let first = program.emit_binary(equal, arguments[0], arguments[1]);
    arguments[2..].iter().fold(first, |any_match, &candidate| {
        let matches = program.emit_binary(equal, arguments[0], candidate);
        program.emit_binary(logical_or, any_match, matches)
    })
}

/// Emits `if(condition, value, ..., otherwise)`.
fn emit_conditional(program: &mut Program, arguments: &[Register]) -> Register {
    arguments.as_chunks::<2>().0.iter().rev().fold(arguments[arguments.len() - 1], |otherwise, case| {
        program.emit(Instruction::Select { condition: case[0], then: case[1], otherwise })
    })
}

/// Emits `smooth([id], value, [rise, [fall]])`. A constant first argument followed by a non-constant one is the ID.
///
/// Packs reuse IDs for unrelated values, so each call has its own state and the ID is ignored.
fn emit_smooth(program: &mut Program, arguments: &[Register]) -> Register {
    let has_id = arguments.len() == 4
        || (arguments.len() > 1
            && program.get_constant(arguments[0]).is_some()
            && program.get_constant(arguments[1]).is_none());
    let arguments = &arguments[usize::from(has_id)..];
    let rise = arguments.get(1).copied().unwrap_or_else(|| program.add_constant(1.0));
    program.emit(Instruction::Smooth {
        target: arguments[0],
        rise,
        fall: arguments.get(2).copied().unwrap_or(rise),
    })
}
