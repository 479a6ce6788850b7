//! Expressions and their operators.

use std::rc::Rc;

use smol_str::SmolStr;

use super::{BOOL, FLOAT, FunctionId, Scalar, Type, ValueType, ValueTypeExt, VariableId, matrix, vec};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Expr {
    pub op: Op,
    pub ty: Type,
    pub args: Vec<Expr>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Op {
    /// The components of a scalar, vector or matrix, in column-major order. An `f64` holds every 32-bit value
    /// exactly.
    Literal(Rc<[f64]>),
    Variable(VariableId),
    Member(usize),
    /// Component indices. Only the first N are used, where N is the size of the result type.
    Swizzle([u8; 4]),
    Index,
    /// The length of the runtime-sized array at the end of a storage buffer.
    Length,
    Unary(Unary),
    /// The operands have the same scalar type, except in shifts.
    Binary(Binary),
    Assign(Option<Binary>),
    /// `++` or `--` after its operand. The prefix forms are assignments.
    Postfix(Binary),
    Select,
    /// The comma operator.
    #[default]
    Sequence,
    /// An array or struct from its parts; a vector from scalars and vectors that fill it exactly, or from one scalar;
    /// a matrix from its columns, its diagonal or another matrix; or a conversion between scalar types.
    Construct,
    Call(FunctionId),
    /// A function of GLSL 4.50.
    Builtin(SmolStr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Negate,
    Not,
    Complement,
}

impl Unary {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Negate => "-",
            Self::Not => "!",
            Self::Complement => "~",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    Greater,
    LessOrEqual,
    GreaterOrEqual,
    Equal,
    NotEqual,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Or,
}

impl Binary {
    pub fn symbol(self) -> &'static str {
        ["*", "/", "%", "+", "-", "<<", ">>", "<", ">", "<=", ">=", "==", "!=", "&", "^", "|", "&&", "||"]
            [self as usize]
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }

    /// Whether this is a linear algebra product instead of a component-wise operation.
    pub fn is_matrix_product(self, left: ValueType, right: ValueType) -> bool {
        self == Self::Multiply
            && (left.is_matrix() || right.is_matrix())
            && !left.is_scalar()
            && !right.is_scalar()
    }

    /// Returns the result type, or `None` if GLSL does not define the operator for `left` and `right`.
    pub fn result_type(self, left: ValueType, right: ValueType) -> Option<ValueType> {
        let (is_defined, result) = match self {
            Self::ShiftLeft | Self::ShiftRight => {
                let sizes_match = right.is_scalar() || right.rows == left.rows;
                (left.is_integer() && right.is_integer() && sizes_match, left)
            }
            _ if left.scalar != right.scalar => return None,
            _ if self.is_matrix_product(left, right) && left.is_matrix() => {
                (left.columns == right.rows, matrix(right.columns, left.rows))
            }
            _ if self.is_matrix_product(left, right) => (left.rows == right.rows, vec(right.columns)),
            Self::Multiply | Self::Divide | Self::Add | Self::Subtract => {
                (left.scalar != Scalar::Bool, broadcast_types(left, right)?)
            }
            Self::Remainder | Self::BitAnd | Self::BitXor | Self::BitOr => {
                (left.is_integer(), broadcast_types(left, right)?)
            }
            Self::Less | Self::Greater | Self::LessOrEqual | Self::GreaterOrEqual => {
                (left.scalar != Scalar::Bool && left.is_scalar() && right.is_scalar(), BOOL)
            }
            Self::Equal | Self::NotEqual => (left == right, BOOL),
            Self::And | Self::Or => (left == BOOL && right == BOOL, BOOL),
        };
        if is_defined { Some(result) } else { None }
    }
}

/// Returns the result type of a component-wise operation, whose operands must match unless one is a scalar.
fn broadcast_types(left: ValueType, right: ValueType) -> Option<ValueType> {
    if left.is_scalar() {
        Some(right)
    } else if right.is_scalar() || left == right {
        Some(left)
    } else {
        None
    }
}

impl Expr {
    /// The type of a scalar, vector or matrix expression. Returns `float` for any other expression.
    pub fn value_type(&self) -> ValueType {
        self.ty.as_value().unwrap_or(FLOAT)
    }

    pub fn as_literal(&self) -> Option<&[f64]> {
        if let Op::Literal(components) = &self.op { Some(components) } else { None }
    }

    /// The value of a scalar literal.
    pub fn as_scalar_literal(&self) -> Option<f64> {
        if let [number] = self.as_literal()? { Some(*number) } else { None }
    }

    pub fn as_variable(&self) -> Option<VariableId> {
        if let Op::Variable(id) = self.op { Some(id) } else { None }
    }

    /// Whether this is a literal, or an array or struct constructed from literals.
    pub fn is_constant(&self) -> bool {
        self.as_literal().is_some() || self.op == Op::Construct && self.args.iter().all(Self::is_constant)
    }

    /// Whether this is a member access, a swizzle or an index.
    pub fn is_access(&self) -> bool {
        matches!(self.op, Op::Member(_) | Op::Swizzle(_) | Op::Index)
    }

    /// The innermost operand of a chain of member accesses, swizzles and indices.
    pub fn access_root(&self) -> &Self {
        if self.is_access() { self.args[0].access_root() } else { self }
    }

    /// Returns the first `N` operands.
    pub fn into_operands<const N: usize>(self) -> [Self; N] {
        let mut args = self.args.into_iter();
        std::array::from_fn(|_| args.next().unwrap_or_default())
    }

    /// Visits this expression and its subexpressions, in pre-order.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        for arg in &self.args {
            arg.visit(visit);
        }
    }

    /// Whether `predicate` holds for this expression or any subexpression.
    pub fn any(&self, predicate: &impl Fn(&Self) -> bool) -> bool {
        predicate(self) || self.args.iter().any(|arg| arg.any(predicate))
    }

    /// Folds each expression and replaces it with the result of `rewrite`, in post-order.
    pub fn rewrite(&mut self, rewrite: &mut impl FnMut(Self) -> Self) {
        for arg in &mut self.args {
            arg.rewrite(rewrite);
        }
        *self = rewrite(std::mem::take(self).fold_constants());
    }
}
