//! Random expressions without side effects.
//!
//! Every float is an integer from -64 to 64, and every product is reduced to that range, so no operation rounds.
//! Integers wrap, and are masked wherever their magnitude matters.

use super::program::Generator;
use super::types::{BOOL, INT, NUMERIC_SCALARS, SCALARS, Scalar, Type};

impl Generator {
    pub fn generate_expression(&mut self, ty: &Type, depth: u32) -> String {
        if depth == 0 || self.random.u8(..5) == 0 {
            return self
                .generate_variable_access(ty, depth, false)
                .unwrap_or_else(|| self.generate_constructor(ty, 0));
        }
        let depth = depth - 1;
        match (self.random.u8(..10), ty) {
            (0, _) => format!(
                "({} ? {} : {})",
                self.generate_expression(&BOOL, depth),
                self.generate_expression(ty, depth),
                self.generate_expression(ty, depth)
            ),
            (1, _) if let Some(call) = self.generate_pure_call(ty, depth) => call,
            (2, _) | (_, Type::Array(..) | Type::Struct(..)) => self.generate_constructor(ty, depth),
            (3, &Type::Vector(scalar, rows)) => {
                let source_rows = self.random.usize(2..=4);
                let letters = self.choose_random(&["xyzw", "rgba", "stpq"]).as_bytes();
                let swizzle: String =
                    (0..rows).map(|_| char::from(letters[self.random.usize(..source_rows)])).collect();
                format!("({}).{swizzle}", self.generate_expression(&Type::Vector(scalar, source_rows), depth))
            }
            (_, &Type::Vector(Scalar::Bool, rows)) => self.generate_boolean(rows, depth),
            (_, &Type::Vector(Scalar::Float, rows)) => self.generate_float(rows, depth),
            (_, &Type::Vector(scalar, rows)) => self.generate_integer(scalar, rows, depth),
            (_, &Type::Matrix(columns, rows)) => self.generate_matrix(columns, rows, depth),
        }
    }

    /// Chooses one of `templates` and replaces each `@` with an expression of `ty`, each `$` with one of `ty` or its
    /// scalar type, each `#` with one of `operand_type`, and each `Y` with the name of `ty`.
    fn expand_template(&mut self, templates: &[&str], ty: &Type, operand_type: &Type, depth: u32) -> String {
        let scalar = Type::Vector(if let Type::Vector(scalar, _) = ty { *scalar } else { Scalar::Float }, 1);
        let expanded = self.choose_random(templates).chars().map(|character| match character {
            '$' if self.random.bool() => self.generate_expression(&scalar, depth),
            '@' | '$' => self.generate_expression(ty, depth),
            '#' => self.generate_expression(operand_type, depth),
            'Y' => ty.to_string(),
            _ => character.into(),
        });
        expanded.collect()
    }

    /// Returns a constructor call for `ty` with a random argument list, or a literal for a scalar at depth 0.
    pub fn generate_constructor(&mut self, ty: &Type, depth: u32) -> String {
        let (scalar, mut remaining_components) = match *ty {
            Type::Vector(scalar, 1) if depth == 0 => return self.generate_literal(scalar),
            Type::Vector(scalar, rows) => (scalar, rows),
            Type::Matrix(columns, rows) => (Scalar::Float, columns * rows),
            _ => {
                let members: Vec<_> = ty
                    .list_members()
                    .iter()
                    .map(|(_, member)| self.generate_expression(member, depth))
                    .collect();
                return format!("{ty}({})", members.join(", "));
            }
        };
        let mut members = Vec::new();
        while remaining_components > 0 {
            // GLSL allows the last argument to have more components than are consumed.
            let rows = if depth == 0 { 1 } else { self.random.usize(1..=4) };
            let source_scalar = if depth == 0 { scalar } else { self.choose_random(&SCALARS) };
            let member = self.generate_expression(&Type::Vector(source_scalar, rows), depth);
            members.push(match (source_scalar, scalar) {
                (Scalar::Int | Scalar::Uint, Scalar::Float) => {
                    format!("{member} & {}", if source_scalar == Scalar::Int { "31" } else { "31u" })
                }
                (Scalar::Float, Scalar::Uint) => format!("abs({member})"),
                _ => member,
            });
            remaining_components = remaining_components.saturating_sub(rows);
        }
        format!("{ty}({})", members.join(", "))
    }

    fn generate_literal(&mut self, scalar: Scalar) -> String {
        match scalar {
            Scalar::Bool => self.random.bool().to_string(),
            Scalar::Int => format!("({})", self.random.i32(-9..40)),
            Scalar::Uint => format!("{:#x}u", self.random.u32(..) >> self.random.u32(..32)),
            Scalar::Float => format!("({}.0)", self.random.i32(-9..10)),
        }
    }

    fn generate_boolean(&mut self, rows: usize, depth: u32) -> String {
        let ty = Type::Vector(Scalar::Bool, rows);
        let numeric_type = Type::Vector(self.choose_random(&NUMERIC_SCALARS), rows);
        if rows > 1 {
            return self.expand_template(
                &["not(@)", "equal(@, @)", "lessThan(#, #)", "notEqual(#, #)", "greaterThanEqual(#, #)"],
                &ty,
                &numeric_type,
                depth,
            );
        }
        let compared_type = self.generate_type(1);
        let boolean_vector_type = Type::Vector(Scalar::Bool, self.random.usize(2..=4));
        match self.random.u8(..4) {
            0 => self.expand_template(&["(# == #)", "(# != #)"], &ty, &compared_type, depth),
            1 => self.expand_template(
                &["any(#)", "all(#)", "!@", "(@ && @)", "(@ || @)", "(@ ^^ @)"],
                &ty,
                &boolean_vector_type,
                depth,
            ),
            _ => self.expand_template(&["(# < #)", "(# >= #)", "(# > #)"], &ty, &numeric_type, depth),
        }
    }

    fn generate_integer(&mut self, scalar: Scalar, rows: usize, depth: u32) -> String {
        const TEMPLATES: [&str; 20] = [
            "(@ + $)",
            "($ - @)",
            "(@ * $)",
            "(@ - (@ - $))",
            "(@ & $)",
            "($ | @)",
            "(@ ^ $)",
            "(~@)",
            "(- @)",
            "(- - @)",
            "(@ << (# & 7))",
            "(@ >> uint(# & 7))",
            "((@ & 1023) / (1 + (# & 7)))",
            "((# & 255) % (1 + (@ & 7)))",
            "min(@, $)",
            "max(@, $)",
            "Y(bitCount(@))",
            "Y(findMSB(@) - 1)",
            "bitfieldExtract(@, # & 7, 5)",
            "(@ + #)",
        ];
        self.expand_template(&TEMPLATES, &Type::Vector(scalar, rows), &INT, depth)
    }

    fn generate_float(&mut self, rows: usize, depth: u32) -> String {
        const TEMPLATES: [&str; 14] = [
            "clamp(@ + $, -64, 64)",
            "clamp($ - (@ - $), -64.0, 64.0)",
            "(mod(@ * $, 64.0) - 32)",
            "(- @)",
            "(-(- @))",
            "abs(@)",
            "sign(@)",
            "min(@, $)",
            "step($, @)",
            "floor(@ * 0.25)",
            "floor(@ / 2)",
            "clamp(@ + (# & 3), -64, 64)",
            "(@ * 8.673617379884035e-19 * 1152921504606846976.0)",
            "Y(mod(dot(@, @), 32.0))",
        ];
        let ty = Type::Vector(Scalar::Float, rows);
        let inner_size = self.random.usize(2..=4);
        let operand_type = Type::Vector(Scalar::Float, inner_size);
        match self.random.u8(..8) {
            0 if rows > 1 => format!(
                "mod({} * {}, 64.0)",
                self.generate_expression(&Type::Matrix(inner_size, rows), depth),
                self.generate_expression(&operand_type, depth)
            ),
            1 if rows > 1 => format!(
                "mod({} * {}, 64.0)",
                self.generate_expression(&operand_type, depth),
                self.generate_expression(&Type::Matrix(rows, inner_size), depth)
            ),
            2 => self.expand_template(&["mix(@, @, #)"], &ty, &Type::Vector(Scalar::Bool, rows), depth),
            _ => self.expand_template(&TEMPLATES, &ty, &INT, depth),
        }
    }

    fn generate_matrix(&mut self, columns: usize, rows: usize, depth: u32) -> String {
        let ty = Type::Matrix(columns, rows);
        let inner_size = self.random.usize(2..=4);
        let create_column_type = |rows| Type::Vector(Scalar::Float, rows);
        let (prefix, left, separator, right) = match self.random.u8(..6) {
            0 => ("(", Type::Matrix(inner_size, rows), " * ", Type::Matrix(columns, inner_size)),
            1 => ("outerProduct(", create_column_type(rows), ", ", create_column_type(columns)),
            2 => return self.expand_template(&["transpose(#)"], &ty, &Type::Matrix(rows, columns), depth),
            3 => {
                return self.expand_template(
                    &["Y(#)", "Y(#[0].x)"],
                    &ty,
                    &Type::Matrix(inner_size, columns),
                    depth,
                );
            }
            _ => {
                return self.expand_template(
                    &["(- @)", "reduce(@ + $)", "reduce($ - @)", "reduce(matrixCompMult(@, @))"],
                    &ty,
                    &ty,
                    depth,
                );
            }
        };
        format!(
            "reduce({prefix}{}{separator}{}))",
            self.generate_expression(&left, depth),
            self.generate_expression(&right, depth)
        )
    }
}
