//! Tests of the crate's public API. They share one binary to reduce link time.

mod atlas;
mod custom;
mod packs;
mod sky;
mod standard;

use gdiris_pack::plan::{CustomUniform, IdMaps, Settings};
use gdiris_pack::{Diagnostic, Location, Scalar, ValueType};
use gdiris_world::{Camera, Uniforms, World};
use glam::{Mat4, Vec3};

/// A [`Uniforms`] with the world and the camera that are passed to it.
struct UniformsFixture {
    uniforms: Uniforms,
    warnings: Vec<Diagnostic>,
    world: World,
    camera: Camera,
}

impl UniformsFixture {
    /// Each line of `definitions` has the form `type name = expression`.
    fn new(settings: &Settings, definitions: &str) -> Self {
        let custom: Vec<_> =
            (1..).zip(definitions.lines()).map(|(line, text)| parse_definition(line, text)).collect();
        let (uniforms, warnings) = Uniforms::from_parts(settings, &IdMaps::default(), &custom);
        Self { uniforms, warnings, world: World::default(), camera: Camera::default() }
    }

    fn from_definitions(definitions: &str) -> Self {
        Self::new(&Settings::default(), definitions)
    }

    /// Creates a fixture without custom uniforms and computes the first frame of `world`.
    fn from_world(world: World) -> Self {
        let mut fixture = Self { world, ..Self::from_definitions("") };
        fixture.advance(0.0);
        fixture
    }

    fn advance(&mut self, seconds: f32) -> &Self {
        self.uniforms.advance(&self.world, &self.camera, seconds);
        self
    }

    fn get_columns(&self, name: &str) -> [[f64; 4]; 4] {
        self.uniforms
            .get(self.uniforms.slot(name).unwrap_or_else(|| panic!("unknown uniform {name}")))
            .columns
    }

    fn get_scalar(&self, name: &str) -> f64 {
        self.get_columns(name)[0][0]
    }

    fn get_vector(&self, name: &str) -> Vec3 {
        self.get_matrix(name).x_axis.truncate()
    }

    fn get_matrix(&self, name: &str) -> Mat4 {
        glam::DMat4::from_cols_array_2d(&self.get_columns(name)).as_mat4()
    }
}

fn parse_definition(line: u32, text: &str) -> CustomUniform {
    let (declaration, expression) = text.split_once('=').unwrap();
    let (ty, name) = declaration.trim().split_once(' ').unwrap();
    let ty = match ty {
        "bool" => ValueType::vector(Scalar::Bool, 1),
        "int" => ValueType::vector(Scalar::Int, 1),
        "float" => ValueType::vector(Scalar::Float, 1),
        vector => ValueType::vector(Scalar::Float, vector[3..].parse().unwrap()),
    };
    let location = Location { file: "shaders/shaders.properties".into(), line, included_from: None };
    CustomUniform { name: name.into(), ty, expression: expression.into(), location }
}

#[track_caller]
fn assert_scalar_near(actual: f64, expected: f64) {
    assert!((actual - expected).abs() < 1e-4, "expected {expected}, got {actual}");
}

#[track_caller]
fn assert_vector_near(actual: Vec3, expected: Vec3) {
    assert!(actual.abs_diff_eq(expected, 1e-3), "expected {expected}, got {actual}");
}
