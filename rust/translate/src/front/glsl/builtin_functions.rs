//! The signatures of the built-in functions.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use smol_str::{SmolStr, format_smolstr};

use super::types::{BuiltinType, find_builtin_type};
use crate::ir::texture::TextureFunction;
use crate::ir::{Expr, Opaque, Scalar, Type, ValueType, ivec, matrix, vec};

pub struct Signature {
    pub result: Type,
    pub parameters: Vec<Type>,
}

/// Each row has function names and their overloads. An overload is a result type followed by parameter types.
///
/// `F`, `I`, `U` and `B` are float, int, uint and bool scalars or vectors, all of the same size, and `T` is
/// any of them. `V` and `C` are `F` and `B` without the scalars. `M` is a matrix with as many rows as `V`,
/// `N` its transpose, `R` one of its rows, and `S` a square matrix.
const FUNCTIONS: &[(&str, &str)] = &[
    ("radians degrees sin cos tan asin acos sinh cosh tanh asinh acosh atanh", "F F"),
    ("exp log exp2 log2 sqrt inversesqrt floor trunc round roundEven ceil fract normalize", "F F"),
    ("dFdx dFdy fwidth dFdxFine dFdyFine fwidthFine dFdxCoarse dFdyCoarse fwidthCoarse", "F F"),
    ("atan", "F F, F F F"),
    ("pow modf reflect", "F F F"),
    ("abs sign", "F F, I I"),
    ("mod", "F F F, F F float"),
    ("min max", "F F F, F F float, I I I, I I int, U U U, U U uint"),
    ("clamp", "F F F F, F F float float, I I I I, I I int int, U U U U, U U uint uint"),
    ("mix", "F F F F, F F F float, T T T B"),
    ("step", "F F F, F float F"),
    ("smoothstep", "F F F F, F float float F"),
    ("fma faceforward", "F F F F"),
    ("isnan isinf", "B F"),
    ("floatBitsToInt", "I F"),
    ("floatBitsToUint", "U F"),
    ("intBitsToFloat", "F I"),
    ("uintBitsToFloat", "F U"),
    ("frexp ldexp", "F F I"),
    ("packUnorm2x16 packSnorm2x16 packHalf2x16", "uint vec2"),
    ("packUnorm4x8 packSnorm4x8", "uint vec4"),
    ("unpackUnorm2x16 unpackSnorm2x16 unpackHalf2x16", "vec2 uint"),
    ("unpackUnorm4x8 unpackSnorm4x8", "vec4 uint"),
    ("length", "float F"),
    ("distance dot", "float F F"),
    ("cross", "vec3 vec3 vec3"),
    ("refract", "F F F float"),
    ("matrixCompMult", "M M M"),
    ("outerProduct", "M V R"),
    ("transpose", "N M"),
    ("determinant", "float S"),
    ("inverse", "S S"),
    ("lessThan lessThanEqual greaterThan greaterThanEqual", "C F F, C I I, C U U"),
    ("equal notEqual", "C T T"),
    ("any all", "bool C"),
    ("not", "C C"),
    ("uaddCarry usubBorrow", "U U U U"),
    ("umulExtended", "void U U U U"),
    ("imulExtended", "void I I I I"),
    ("bitfieldExtract", "I I int int, U U int int"),
    ("bitfieldInsert", "I I I int int, U U U int int"),
    ("bitfieldReverse", "I I, U U"),
    ("bitCount findLSB findMSB", "I I, I U"),
    (
        "atomicAdd atomicMin atomicMax atomicAnd atomicOr atomicXor atomicExchange",
        "int int int, uint uint uint",
    ),
    ("atomicCompSwap", "int int int int, uint uint uint uint"),
    (
        "barrier memoryBarrier memoryBarrierBuffer memoryBarrierShared memoryBarrierImage groupMemoryBarrier",
        "void",
    ),
    ("subgroupBarrier subgroupMemoryBarrier subgroupMemoryBarrierBuffer", "void"),
    ("subgroupMemoryBarrierShared subgroupMemoryBarrierImage", "void"),
    ("EmitVertex EndPrimitive", "void"),
    ("subgroupElect", "bool"),
    ("subgroupAll subgroupAny", "bool bool"),
    ("subgroupAllEqual", "bool T"),
    ("subgroupBallot", "uvec4 bool"),
    ("subgroupInverseBallot", "bool uvec4"),
    ("subgroupBallotBitExtract", "bool uvec4 uint"),
    ("subgroupBallotBitCount subgroupBallotInclusiveBitCount subgroupBallotExclusiveBitCount", "uint uvec4"),
    ("subgroupBallotFindLSB subgroupBallotFindMSB", "uint uvec4"),
    ("subgroupAdd subgroupMul subgroupMin subgroupMax subgroupAnd subgroupOr subgroupXor", "T T"),
    ("subgroupInclusiveAdd subgroupInclusiveMul subgroupInclusiveMin subgroupInclusiveMax", "T T"),
    ("subgroupExclusiveAdd subgroupExclusiveMul subgroupExclusiveMin subgroupExclusiveMax", "T T"),
    (
        "subgroupBroadcastFirst subgroupQuadSwapHorizontal subgroupQuadSwapVertical subgroupQuadSwapDiagonal",
        "T T",
    ),
    ("subgroupBroadcast subgroupQuadBroadcast subgroupShuffle subgroupShuffleXor", "T T uint"),
    ("subgroupShuffleUp subgroupShuffleDown", "T T uint"),
    ("subgroupInclusiveAnd subgroupInclusiveOr subgroupInclusiveXor", "I I, U U, B B"),
    ("subgroupExclusiveAnd subgroupExclusiveOr subgroupExclusiveXor", "I I, U U, B B"),
    (
        "subgroupClusteredAdd subgroupClusteredMul subgroupClusteredMin subgroupClusteredMax",
        "F F uint, I I uint, U U uint",
    ),
    ("subgroupClusteredAnd subgroupClusteredOr subgroupClusteredXor", "I I uint, U U uint, B B uint"),
];

/// The functions of vendor extensions, which `lower_extension_builtins` replaces. 16-bit types are 32 bits wide here.
const EXTENSION_FUNCTIONS: &[(&str, &str)] = &[
    ("min3 max3 mid3", "F F F F, I I I I, U U U U"),
    ("packInt2x16", "int ivec2"),
    ("packUint2x16", "uint uvec2"),
    ("unpackInt2x16", "ivec2 int"),
    ("unpackUint2x16", "uvec2 uint"),
    ("float16BitsToInt16", "I F"),
    ("float16BitsToUint16", "U F"),
    ("int16BitsToFloat16", "F I"),
    ("uint16BitsToFloat16", "F U"),
];

/// Whether `name` is built in only with an extension, so that a pack's own function of that name hides it.
pub fn is_extension_function(name: &str) -> bool {
    EXTENSION_FUNCTIONS.iter().any(|(names, _)| names.split(' ').any(|candidate| candidate == name))
}

/// The result, which is `None` for `void`, and then the parameters.
type Overload = Vec<Option<ValueType>>;

static OVERLOADS: LazyLock<FxHashMap<&str, Vec<Overload>>> = LazyLock::new(|| {
    let mut table = FxHashMap::default();
    for (names, patterns) in FUNCTIONS.iter().chain(EXTENSION_FUNCTIONS) {
        let mut overloads = Vec::new();
        for overload in patterns.split(", ").flat_map(expand_pattern) {
            if !overloads.contains(&overload) {
                overloads.push(overload);
            }
        }
        table.extend(names.split(' ').map(|name| (name, overloads.clone())));
    }
    table
});

/// Returns the concrete overloads of a pattern in [`FUNCTIONS`], with duplicates.
fn expand_pattern(pattern: &str) -> impl Iterator<Item = Overload> {
    let sizes = (1..=4).flat_map(|rows| (2..=4).map(move |columns| (columns, rows)));
    let scalars = [Scalar::Float, Scalar::Int, Scalar::Uint, Scalar::Bool];
    sizes.flat_map(move |size| scalars.map(|generic_scalar| (size, generic_scalar))).filter_map(
        move |((columns, rows), generic_scalar)| {
            let resolve_placeholder = |placeholder| match placeholder {
                "V" | "C" | "M" | "N" | "R" | "S" if rows == 1 => None,
                "F" | "V" => Some(Some(vec(rows))),
                "I" => Some(Some(ivec(rows))),
                "U" => Some(Some(ValueType::vector(Scalar::Uint, rows))),
                "B" | "C" => Some(Some(ValueType::vector(Scalar::Bool, rows))),
                "T" => Some(Some(ValueType::vector(generic_scalar, rows))),
                "M" => Some(Some(matrix(columns, rows))),
                "N" => Some(Some(matrix(rows, columns))),
                "R" => Some(Some(vec(columns))),
                "S" => Some(Some(matrix(rows, rows))),
                name => Some(if let Some(BuiltinType::Value(ty)) = find_builtin_type(name) {
                    Some(ty)
                } else {
                    None
                }),
            };
            pattern.split(' ').map(resolve_placeholder).collect()
        },
    )
}

/// Maps the name of a legacy or extension function to its GLSL 4.50 name. The flag is set if the legacy
/// function returns a `vec4` where the current one returns a `float`.
pub fn normalize_function_name(name: &str) -> (SmolStr, bool) {
    const STEMS: [(&str, &str); 4] = [
        ("texture", "texture"),
        ("shadow", "texture"),
        ("texelFetch", "texelFetch"),
        ("textureSize", "textureSize"),
    ];
    let renamed = STEMS.iter().find_map(|(legacy_stem, current_stem)| {
        let rest = name.strip_prefix(legacy_stem)?;
        let rest = ["1D", "2DRect", "2D", "3D"]
            .iter()
            .find_map(|dimensionality| rest.strip_prefix(dimensionality))?;
        let rest = rest.strip_suffix("ARB").or_else(|| rest.strip_suffix("EXT")).unwrap_or(rest);
        Some((format_smolstr!("{current_stem}{rest}"), *legacy_stem == "shadow"))
    });
    renamed.unwrap_or_else(|| match name {
        "textureQueryLOD" => ("textureQueryLod".into(), false),
        "anyInvocation" | "anyInvocationARB" => ("subgroupAny".into(), false),
        "allInvocations" | "allInvocationsARB" => ("subgroupAll".into(), false),
        "allInvocationsEqual" | "allInvocationsEqualARB" => ("subgroupAllEqual".into(), false),
        "packFloat2x16" => ("packHalf2x16".into(), false),
        "unpackFloat2x16" => ("unpackHalf2x16".into(), false),
        "halfBitsToInt16" => ("float16BitsToInt16".into(), false),
        "halfBitsToUint16" => ("float16BitsToUint16".into(), false),
        "int16BitsToHalf" => ("int16BitsToFloat16".into(), false),
        "uint16BitsToHalf" => ("uint16BitsToFloat16".into(), false),
        "truncate" => ("trunc".into(), false),
        _ => (name.into(), false),
    })
}

/// Returns the overloads of the built-in function `name` whose parameter sizes match `arguments`.
pub fn find_signatures(name: &str, arguments: &[Expr]) -> Vec<Signature> {
    if let Some(opaque) = arguments.first().and_then(|first| first.ty.as_opaque()) {
        let signature = if opaque.is_image {
            get_image_signature(name, opaque)
        } else {
            get_texture_signature(name, opaque, arguments)
        };
        let prepend_opaque = |(result, other_parameters): (Type, Vec<Type>)| Signature {
            result,
            parameters: std::iter::once(Type::Opaque(opaque)).chain(other_parameters).collect(),
        };
        return signature.map(prepend_opaque).into_iter().collect();
    }
    let ty = |value: &Option<ValueType>| value.map_or(Type::Void, Type::Value);
    let has_matching_sizes = |overload: &&Overload| {
        let size = |value_type: ValueType| (value_type.columns, value_type.rows);
        overload[1..].iter().flatten().copied().map(size).eq(arguments.iter().map(Expr::value_type).map(size))
    };
    let overloads = OVERLOADS.get(name).into_iter().flatten().filter(has_matching_sizes);
    overloads
        .map(|types| Signature { result: ty(&types[0]), parameters: types[1..].iter().map(ty).collect() })
        .collect()
}

/// Returns the result type of a texture function, and the types of its parameters after the sampler.
fn get_texture_signature(name: &str, sampler: Opaque, arguments: &[Expr]) -> Option<(Type, Vec<Type>)> {
    let function = TextureFunction::from_name(name).filter(|_| sampler.dimension_count().is_some())?;
    let mut parameters = function.parameters(sampler, arguments.get(1).map(Expr::value_type));
    let omits_last_argument = arguments.len() == parameters.len();
    parameters.pop_if(|(role, _)| omits_last_argument && role.is_optional());
    Some((function.result_type(sampler).into(), parameters.into_iter().map(|(_, ty)| ty).collect()))
}

/// Returns the result type of an image function, and the types of its parameters after the image.
fn get_image_signature(name: &str, image: Opaque) -> Option<(Type, Vec<Type>)> {
    let position = Type::from(ivec(image.dimension_count()?));
    let [scalar, texel] = [1, 4].map(|rows| Type::from(ValueType::vector(image.scalar, rows)));
    Some(match name.strip_prefix("image")? {
        "Size" => (position, Vec::new()),
        "Load" => (texel, vec![position]),
        "Store" => (Type::Void, vec![position, texel]),
        "AtomicCompSwap" => (scalar.clone(), vec![position, scalar.clone(), scalar]),
        "AtomicAdd" | "AtomicMin" | "AtomicMax" | "AtomicAnd" | "AtomicOr" | "AtomicXor"
        | "AtomicExchange" => (scalar.clone(), vec![position, scalar]),
        _ => return None,
    })
}
