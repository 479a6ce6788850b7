//! Limits on the size of a program. They are far above what packs need, and bound the time, memory and stack
//! that the translator and the downstream compilers use.

use crate::error::{Result, bail};

/// The nesting depth of parentheses, square brackets and braces.
pub const MAX_BRACKET_DEPTH: usize = 128;
/// The height of the syntax tree. Each chained operator or `else if` adds a level.
pub const MAX_TREE_HEIGHT: u32 = 1024;
/// The nesting depth of structs and arrays.
pub const MAX_TYPE_DEPTH: u32 = 32;
/// Scalars in one variable outside a storage buffer.
pub const MAX_COMPONENT_COUNT: u64 = 1 << 18;
/// The length of a call chain.
pub const MAX_CALL_DEPTH: u32 = 128;
/// Calls that a stage makes once every function is inlined, as drivers do.
pub const MAX_INLINED_CALL_COUNT: u64 = 1 << 18;
/// Scalars in one varying or output.
pub const MAX_INTERFACE_COMPONENT_COUNT: u64 = 1024;
/// Globals in a stage, structs in a program, members of a struct, and cases in a switch.
pub const MAX_DECLARATION_COUNT: usize = 8192;
/// Overloads of one name, and unsized arrays in a stage. Each costs a linear search.
pub const MAX_LINEAR_SEARCH_COUNT: usize = 256;
/// Expressions that one pass may add by copying constants, functions or arguments.
pub const MAX_COPIED_EXPRESSION_COUNT: usize = 1 << 20;

/// Returns an error if `count` exceeds `limit`. `item_name` is the plural noun for what is counted.
pub fn check_count(count: usize, limit: usize, item_name: &str) -> Result<()> {
    if count > limit {
        bail!("there are more than {limit} {item_name}");
    }
    Ok(())
}
