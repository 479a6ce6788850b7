//! Resource limits. A pack that exceeds one is rejected with an error that states the limit.

pub const MIB: u64 = 1 << 20;

/// The size of a zip archive.
pub const MAX_ZIP_BYTES: u64 = 256 * MIB;
/// Files and directories in a zip archive, or under a pack's `shaders` directory.
pub const MAX_ENTRY_COUNT: usize = 50_000;
/// The total uncompressed size of the files under `shaders`.
pub const MAX_PACK_BYTES: u64 = 384 * MIB;
/// The total size of the source that programs can include, and the size of any one text file.
pub const MAX_SOURCE_BYTES: usize = 32 * MIB as usize;
/// The size of an `.mcmeta` file.
pub const MAX_METADATA_BYTES: u64 = MIB;
/// Values in the lists of all options.
pub const MAX_OPTION_VALUE_COUNT: usize = 2_000_000;
/// Option declarations, and separately the settings of all profiles together.
pub const MAX_OPTION_COUNT: usize = 100_000;
/// Tokens in one text file. Each directive counts as a few additional tokens.
pub const MAX_FILE_TOKEN_COUNT: usize = 2_000_000;
/// Tokens in all the distinct files that one plan reads.
pub const MAX_PACK_TOKEN_COUNT: usize = 8_000_000;
/// The nesting depth of `#include` directives.
pub const MAX_INCLUDE_DEPTH: usize = 32;
/// Inclusions in one shader stage, counting repeated files each time.
pub const MAX_INCLUDE_COUNT: usize = 20_000;
/// The nesting depth of macro expansions, conditionals, brackets and profile inheritance.
pub const MAX_NESTING_DEPTH: usize = 128;
/// Tokens and directives that one stage reads or expands. A token costs 1, plus 1 for every 8 bytes.
pub const MAX_STAGE_EXPANSION_COST: usize = 2_000_000;
/// The sum of the expansion costs of all stages in one plan.
pub const MAX_PLAN_EXPANSION_COST: usize = 12_000_000;
/// Warnings kept from one file, and from one plan.
pub const MAX_WARNING_COUNT: usize = 200;
/// Enabled programs in one dimension.
pub const MAX_PROGRAM_COUNT: usize = 1024;
/// The value of `countInstances`. A larger value is ignored with a warning.
pub const MAX_INSTANCE_COUNT: u32 = 16;
/// Render targets that one program lists.
pub const MAX_OUTPUT_COUNT: usize = 8;
/// Samplers and images that one program uses.
pub const MAX_SAMPLER_COUNT: usize = 128;
/// `texture.`, `customTexture.` and `image.` entries.
pub const MAX_CUSTOM_TEXTURE_COUNT: usize = 128;
/// The width or height of a 1D or 2D texture, in pixels.
pub const MAX_TEXTURE_EXTENT: u32 = 16_384;
/// The width, height or depth of a 3D texture, in pixels.
pub const MAX_3D_TEXTURE_EXTENT: u32 = 2048;
/// The width or height of a view-relative texture, as a multiple of the view's.
pub const MAX_RELATIVE_EXTENT: f32 = 4.0;
/// The total decoded size of the textures that are read from files or generated.
pub const MAX_TEXTURE_DATA_BYTES: u64 = 256 * MIB;
/// The size of one storage buffer at [`REFERENCE_VIEW`].
pub const MAX_BUFFER_BYTES: u64 = 2048 * MIB;
/// The size of the file that initializes a storage buffer.
pub const MAX_BUFFER_FILE_BYTES: u64 = 32 * MIB;
/// The total size of all render targets, images, textures and storage buffers at [`REFERENCE_VIEW`].
pub const MAX_VIDEO_MEMORY_BYTES: u64 = 6144 * MIB;
/// The view size at which memory limits are checked, because a plan is independent of the view size.
pub const REFERENCE_VIEW: [u32; 2] = [1920, 1080];
/// Work groups in one dispatch.
pub const MAX_WORK_GROUP_COUNT: u32 = 1 << 31;
