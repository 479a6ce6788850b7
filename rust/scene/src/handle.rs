//! The identifiers by which the extracted scene refers to its own entries and to Godot's objects.

/// The instance ID of a Godot object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(pub i64);

/// The ID of a `RenderingServer` resource. The default is the invalid ID.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ResourceHandle(pub u64);

/// Identifies an instance. A GridMap has many parts, and any other node has only part 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InstanceKey {
    pub node: ObjectId,
    pub part: u64,
}

/// Identifies a material. A material that comes to need other shaders gets a new key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MaterialKey(pub u64);

/// Identifies one revision of a mesh. A mesh that changes gets a new key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MeshKey(pub u64);
