//! Conversions between Godot's types and those of the other crates.

use gdiris_scene::mesh::SurfaceData;
use gdiris_scene::{Bounds, ObjectId, ResourceHandle};
use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4};
use godot::classes::image::Format;
use godot::classes::{Image, Json};
use godot::prelude::*;
use image::RgbaImage;

pub fn to_vec3(vector: Vector3) -> Vec3 {
    Vec3::from_array(vector.to_array())
}

pub fn to_vector3(vector: Vec3) -> Vector3 {
    Vector3::from_array(vector.to_array())
}

pub fn to_rgba(color: Color) -> Vec4 {
    Vec4::new(color.r, color.g, color.b, color.a)
}

pub fn to_mat4(projection: Projection) -> Mat4 {
    Mat4::from_cols_array_2d(&projection.cols.map(|column| column.to_array()))
}

pub fn to_transform(affine: Affine3A) -> Transform3D {
    let [x_axis, y_axis, z_axis, origin] = affine.to_cols_array_2d().map(Vector3::from_array);
    Transform3D::from_cols(x_axis, y_axis, z_axis, origin)
}

pub fn to_affine(transform: Transform3D) -> Affine3A {
    let [x_axis, y_axis, z_axis] = transform.basis.to_cols();
    Affine3A::from_cols_array_2d(&[x_axis, y_axis, z_axis, transform.origin].map(|column| column.to_array()))
}

pub fn to_bounds(aabb: Aabb) -> Bounds {
    Bounds::from_position_size(to_vec3(aabb.position), to_vec3(aabb.size))
}

pub fn to_aabb(bounds: Bounds) -> Aabb {
    Aabb::new(to_vector3(bounds.min), to_vector3(bounds.size()))
}

pub fn to_handle(rid: Rid) -> ResourceHandle {
    ResourceHandle(rid.to_u64())
}

pub fn to_rid(handle: ResourceHandle) -> Rid {
    Rid::new(handle.0)
}

pub fn to_object_id(id: InstanceId) -> ObjectId {
    ObjectId(id.to_i64())
}

/// The first mip level of `image`, in any format.
pub fn to_rgba_image(image: &Gd<Image>) -> Option<RgbaImage> {
    let width = image.get_width();
    let height = image.get_height();
    let mut copy =
        Image::create_from_data(width, height, image.has_mipmaps(), image.get_format(), &image.get_data())?;
    copy.clear_mipmaps();
    if copy.is_compressed() {
        copy.decompress();
    }
    copy.convert(Format::RGBA8);
    RgbaImage::from_raw(width as u32, height as u32, copy.get_data().to_vec())
}

pub fn to_godot_image(pixels: &RgbaImage) -> Option<Gd<Image>> {
    let data = pixels.as_raw().as_slice().into();
    Image::create_from_data(pixels.width() as i32, pixels.height() as i32, false, Format::RGBA8, &data)
}

/// `value` must serialize as a map.
pub fn to_dictionary(value: &impl serde::Serialize) -> VarDictionary {
    let json = serde_json::to_string(value).unwrap_or_default();
    Json::parse_string(&json).try_to().unwrap_or_default()
}

/// `surface` is a result of `RenderingServer.mesh_get_surface`.
pub fn to_surface_data(surface: &VarDictionary) -> SurfaceData {
    let get_integer = |key| surface.get_or_nil(key).try_to::<i64>().unwrap_or(0);
    let get_bytes = |key| surface.get_or_nil(key).try_to::<PackedByteArray>().unwrap_or_default().to_vec();
    let uv_scale = surface.get_or_nil("uv_scale").try_to::<Vector4>().unwrap_or_default();
    SurfaceData {
        format: get_integer("format").cast_unsigned(),
        vertex_count: get_integer("vertex_count") as usize,
        index_count: get_integer("index_count") as usize,
        bounds: to_bounds(surface.get_or_nil("aabb").try_to().unwrap_or_default()),
        uv_scale: Vec2::new(uv_scale.x, uv_scale.y),
        vertex_data: get_bytes("vertex_data"),
        attribute_data: get_bytes("attribute_data"),
        index_data: get_bytes("index_data"),
    }
}
