//! Prints literals so that they keep their exact values.

use super::Dialect;
use crate::ir::{Scalar, ValueType, ValueTypeExt};

pub fn print_literal(dialect: Dialect, ty: ValueType, components: &[f64], output: &mut String) {
    if ty.is_scalar() {
        return output.push_str(&format_scalar(dialect, ty.scalar, components[0]));
    }
    let is_splat =
        !ty.is_matrix() && components.iter().all(|other| other.to_bits() == components[0].to_bits());
    let argument_type = if ty.is_matrix() { ty.column_type() } else { ValueType::vector(ty.scalar, 1) };
    output.push_str(&ty.name());
    for (index, argument) in
        components.chunks(argument_type.component_count()).take(if is_splat { 1 } else { 4 }).enumerate()
    {
        output.push_str(if index == 0 { "(" } else { ", " });
        print_literal(dialect, argument_type, argument, output);
    }
    output.push(')');
}

fn format_scalar(dialect: Dialect, scalar: Scalar, number: f64) -> String {
    match scalar {
        Scalar::Bool => (number != 0.0).to_string(),
        Scalar::Int => (number as i32).to_string(),
        Scalar::Uint => format!("{}u", number as u32),
        Scalar::Float => format_float(dialect, number as f32),
    }
}

/// Godot passes floats to its GLSL compiler with 14 decimals, so a smaller `number` is written as an exact
/// quotient.
fn format_float(dialect: Dialect, number: f32) -> String {
    const MIN_EXACT_MAGNITUDE: f32 = 1e-6;
    const SCALE: f32 = (1u64 << 50) as f32;
    if number.is_nan() {
        "(0.0 / 0.0)".into()
    } else if number.is_infinite() {
        format!("({:?} / 0.0)", number.signum())
    } else if dialect == Dialect::Godot && number != 0.0 && number.abs() < MIN_EXACT_MAGNITUDE {
        format!("({} / {SCALE:.1})", format_float(dialect, number * SCALE))
    } else {
        format!("{number:?}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Godot reads each number as a float and prints it with 14 decimals, and glslang divides in double precision.
    fn round_trip_through_godot(text: &str) -> f32 {
        let reprint =
            |number: &str| format!("{:.14}", number.trim_matches(['(', ')']).parse::<f32>().unwrap());
        text.split(" / ")
            .map(|number| reprint(number).parse::<f64>().unwrap())
            .reduce(|dividend, divisor| dividend / divisor)
            .unwrap() as f32
    }

    #[test]
    fn preserves_floats_of_every_magnitude_through_godot() {
        let samples = (0..u32::MAX).step_by(40_009).map(f32::from_bits).filter(|number| !number.is_nan());
        for number in samples.chain([1.234_567_8e-20, 1e-6, -0.0, f32::MAX, f32::NEG_INFINITY]) {
            assert_eq!(
                round_trip_through_godot(&format_float(Dialect::Godot, number)).to_bits(),
                number.to_bits(),
                "{number:e}"
            );
        }
    }
}
