//! Expression constructors. They do not check types, so the caller must pass valid operands.

use super::{BOOL, Binary, Expr, FLOAT, INT, Module, Op, Scalar, Type, ValueType, ValueTypeExt, evaluate};

impl Expr {
    /// Creates an expression and folds it if its operands allow.
    pub fn new(op: Op, ty: impl Into<Type>, args: Vec<Self>) -> Self {
        Self { op, ty: ty.into(), args }.fold_constants()
    }

    pub fn literal(ty: ValueType, components: impl IntoIterator<Item = f64>) -> Self {
        let components =
            components.into_iter().map(|number| evaluate::round_to_scalar(ty.scalar, number)).collect();
        Self { op: Op::Literal(components), ty: ty.into(), args: Vec::new() }
    }

    /// A literal whose components are all `number`.
    pub fn splat(ty: ValueType, number: f64) -> Self {
        Self::literal(ty, std::iter::repeat_n(number, ty.component_count()))
    }

    pub fn float(number: f64) -> Self {
        Self::splat(FLOAT, number)
    }

    pub fn int(number: u32) -> Self {
        Self::splat(INT, number.into())
    }

    pub fn boolean(value: bool) -> Self {
        Self::splat(BOOL, u8::from(value).into())
    }

    pub fn identity(ty: ValueType) -> Self {
        Self::construct(ty, vec![Self::float(1.0)])
    }

    pub fn construct(ty: impl Into<Type>, args: Vec<Self>) -> Self {
        Self::new(Op::Construct, ty, args)
    }

    pub fn builtin(name: &str, ty: impl Into<Type>, args: Vec<Self>) -> Self {
        Self::new(Op::Builtin(name.into()), ty, args)
    }

    /// Calls a built-in function that returns the type of its first argument.
    pub fn apply_builtin(self, name: &str, other_arguments: impl IntoIterator<Item = Self>) -> Self {
        Self::builtin(name, self.ty.clone(), std::iter::once(self).chain(other_arguments).collect())
    }

    pub fn binary(self, op: Binary, right: Self) -> Self {
        let ty = self.ty.as_value().and_then(|left| op.result_type(left, right.value_type())).unwrap_or(BOOL);
        Self::new(Op::Binary(op), ty, vec![self, right])
    }

    pub fn assign(self, value: Self) -> Self {
        Self::new(Op::Assign(None), self.ty.clone(), vec![self, value])
    }

    /// Returns `self += 1` or `self -= 1`, where `op` is `Add` or `Subtract`.
    pub fn increment_or_decrement(self, op: Binary) -> Self {
        let one = Self::splat(ValueType::vector(self.value_type().scalar, 1), 1.0);
        Self::new(Op::Assign(Some(op)), self.ty.clone(), vec![self, one])
    }

    pub fn select(self, then: Self, otherwise: Self) -> Self {
        Self::new(Op::Select, then.ty.clone(), vec![self, then, otherwise])
    }

    /// Returns `(self, next)`: the comma operator.
    pub fn followed_by(self, next: Self) -> Self {
        Self::new(Op::Sequence, next.ty.clone(), vec![self, next])
    }

    pub fn index(self, index: Self) -> Self {
        let (element, _) = self.ty.elements().unwrap_or_default();
        Self::new(Op::Index, element, vec![self, index])
    }

    pub fn element(&self, index: impl Into<u32>) -> Self {
        self.clone().index(Self::int(index.into()))
    }

    pub fn member(self, field: usize, module: &Module) -> Self {
        Self::new(Op::Member(field), module.fields(&self.ty)[field].ty.clone(), vec![self])
    }

    /// Selects the components at `indices`, of which there are one to four, from a scalar or vector.
    pub fn swizzle(self, indices: impl IntoIterator<Item = u8>) -> Self {
        let mut components = [0; 4];
        let mut rows = 0;
        for (component, index) in components.iter_mut().zip(indices) {
            *component = index;
            rows += 1;
        }
        let ty = ValueType::vector(self.value_type().scalar, rows);
        if self.value_type().is_scalar() {
            Self::construct(ty, vec![self])
        } else {
            Self::new(Op::Swizzle(components), ty, vec![self])
        }
    }

    pub fn component(&self, row: u8) -> Self {
        self.clone().swizzle([row])
    }

    /// Returns each component in column-major order. Each result contains a copy of `self`.
    pub fn to_scalars(&self) -> Vec<Self> {
        let value_type = self.value_type();
        if value_type.is_matrix() {
            (0..value_type.columns).flat_map(|column| self.element(column).to_scalars()).collect()
        } else {
            (0..value_type.rows).map(|row| self.component(row)).collect()
        }
    }

    /// The inverse of [`Self::to_scalars`]. Extra scalars are ignored.
    pub fn from_scalars(ty: ValueType, scalars: impl IntoIterator<Item = Self>) -> Self {
        let mut scalars = scalars.into_iter().map(|scalar| scalar.convert(ty.scalar));
        let mut column =
            || Self::construct(ty.column_type(), scalars.by_ref().take(ty.rows.into()).collect());
        if ty.is_matrix() {
            Self::construct(ty, (0..ty.columns).map(|_| column()).collect())
        } else {
            column()
        }
    }

    pub fn convert(self, scalar: Scalar) -> Self {
        Self::construct(self.value_type().with_scalar(scalar), vec![self])
    }

    /// Keeps the low `bit_count` bits of each integer component, and extends the sign of an `int`.
    pub fn truncate_bits(self, bit_count: u32) -> Self {
        let shift = Self::int(32 - bit_count);
        self.binary(Binary::ShiftLeft, shift.clone()).binary(Binary::ShiftRight, shift)
    }

    /// Converts to `scalar` and preserves the bit pattern. Conversions to and from `bool` are by value.
    pub fn reinterpret(self, scalar: Scalar) -> Self {
        let function = match (self.value_type().scalar, scalar) {
            (Scalar::Float, Scalar::Int) => "floatBitsToInt",
            (Scalar::Float, Scalar::Uint) => "floatBitsToUint",
            (Scalar::Int, Scalar::Float) => "intBitsToFloat",
            (Scalar::Uint, Scalar::Float) => "uintBitsToFloat",
            _ => return self.convert(scalar),
        };
        Self::builtin(function, self.value_type().with_scalar(scalar), vec![self])
    }

    /// Converts to `ty`, truncating or padding with (0, 0, 0, 1) as OpenGL does for vertex attributes.
    pub fn resize_to(self, ty: ValueType) -> Self {
        let source_type = self.value_type();
        match (source_type.is_matrix(), ty.is_matrix()) {
            (true, true) => Self::construct(ty, vec![self]),
            (false, false) if source_type.rows >= ty.rows => self.swizzle(0..ty.rows).convert(ty.scalar),
            (false, false) => {
                let padding = (source_type.rows..ty.rows).map(|row| f64::from(u8::from(row == 3)));
                let padding =
                    Self::literal(ValueType::vector(ty.scalar, ty.rows - source_type.rows), padding);
                Self::construct(ty, vec![self.convert(ty.scalar), padding])
            }
            _ => Self::splat(ty, 0.0),
        }
    }
}

macro_rules! impl_arithmetic_operators {
    ($($name:ident $method:ident $op:ident),*) => {$(
        impl std::ops::$name for Expr {
            type Output = Self;

            fn $method(self, right: Self) -> Self {
                self.binary(Binary::$op, right)
            }
        }
    )*};
}

impl_arithmetic_operators!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide);
